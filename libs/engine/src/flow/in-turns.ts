import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 5;
const ITEMS_PER_LOOK = 32;

/** Slow work pauses this often, for the writes, leases and other runs that share the thread. */
export async function inTurns(count: number, work: (index: number) => void, turnMs = TURN_MS): Promise<void> {
  let turnEnd = performance.now() + turnMs;
  for (let index = 0; index < count; index++) {
    work(index);
    if (index % ITEMS_PER_LOOK !== 0 || performance.now() < turnEnd) continue;
    await nextTurn();
    turnEnd = performance.now() + turnMs;
  }
}
