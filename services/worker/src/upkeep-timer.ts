import { type Hub, readRetention, runUpkeep } from '@tahini/engine';
import { journal } from '@tahini/journal';
import { messageOf } from '@tahini/problem';
import { Loop } from '@tahini/queue';

const PAUSE_MS = 60_000;
/** Finding old runs takes a look at each pipe's, so most rounds leave it out. */
const ROUNDS_PER_RETENTION = 10;

/** Every worker has one, and a lock in Postgres lets one at a time through. */
export function startUpkeepTimer(hub: Hub): Loop {
  const retention = readRetention();
  let round = 0;
  const loop: Loop = new Loop(async () => {
    const options = { signal: loop.signal, ...(round++ % ROUNDS_PER_RETENTION === 0 && { retention }) };
    await runUpkeep(hub, options).catch((error: unknown) =>
      journal('error', `Upkeep failed, and is tried again later: ${messageOf(error)}`),
    );
    return Date.now() + PAUSE_MS;
  });
  return loop.start();
}
