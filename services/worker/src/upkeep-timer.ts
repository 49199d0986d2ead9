import { setTimeout as sleep } from 'node:timers/promises';
import { type Hub, readRetention, runUpkeep } from '@tahini/engine';
import { journal } from '@tahini/journal';
import { messageOf } from '@tahini/problem';

const PAUSE_MS = 60_000;
/** Finding old runs takes a look at each pipe's, so most rounds leave it out. */
const ROUNDS_PER_RETENTION = 10;

/** Every worker has one, and a lock in Postgres lets one at a time through. */
export function startUpkeepTimer(hub: Hub): { close(): Promise<void> } {
  const retention = readRetention();
  const closing = new AbortController();
  const { signal } = closing;
  const looping = (async (): Promise<void> => {
    for (let round = 0; !signal.aborted; round++) {
      await runUpkeep(hub, { signal, ...(round % ROUNDS_PER_RETENTION === 0 && { retention }) }).catch(
        (error: unknown) => journal('error', `Upkeep failed, and is tried again later: ${messageOf(error)}`),
      );
      await sleep(PAUSE_MS, undefined, { signal }).catch(() => undefined);
    }
  })();
  return {
    close() {
      closing.abort();
      return looping;
    },
  };
}
