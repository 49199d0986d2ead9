import { setImmediate as nextTurn } from 'node:timers/promises';

/** A batch's transaction takes a dozen round trips, and each waits for a turn. With longer turns, Postgres idles. */
const TURN_MS = 1;
const ITEMS_PER_LOOK = 32;

/** One clock for the thread, so that short steps in a row pause too. */
let turnEnd = 0;

/** Work pauses this often, for the writes, leases and other runs that share the thread. */
export async function inTurns(count: number, work: (index: number) => void): Promise<void> {
  for (let index = 0; index < count; index++) {
    work(index);
    if (index % ITEMS_PER_LOOK !== 0 || performance.now() < turnEnd) continue;
    await nextTurn();
    turnEnd = performance.now() + TURN_MS;
  }
}

export async function mapInTurns<Item, Result>(
  items: readonly Item[],
  work: (item: Item, index: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  await inTurns(items.length, (index) => results.push(work(items[index]!, index)));
  return results;
}
