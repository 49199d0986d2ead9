import { setTimeout as sleep } from 'node:timers/promises';
import { indexForSearch } from '@tahini/engine';
import { journal } from '@tahini/journal';
import { messageOf } from '@tahini/problem';
import { type Events, Loop } from '@tahini/queue';
import { isLoading, type Store } from '@tahini/store';

/** Changes gather for so long, so that each does not make a segment of its own. */
const GATHER_MS = 3000;
/** For events that are lost. */
const POLL_MS = 60_000;
/** While datasets are written, indexing rests this many times as long as it works. */
const RESTS_PER_WORK = 30;
const LONGEST_REST_MS = 5000;

/** Every worker has one, and a lock in Postgres lets one at a time through. */
export function startSearchIndexer(store: Store, events: Events): { close(): Promise<void> } {
  let hasChanged = false;
  let workStart = 0;

  async function pace(): Promise<void> {
    const worked = performance.now() - workStart;
    if (await isLoading(store))
      await sleep(Math.min(RESTS_PER_WORK * worked, LONGEST_REST_MS), undefined, { signal: loop.signal });
    loop.signal.throwIfAborted();
    workStart = performance.now();
  }

  const loop: Loop = new Loop(async () => {
    try {
      await sleep(GATHER_MS, undefined, { signal: loop.signal });
      [hasChanged, workStart] = [false, performance.now()];
      // New changes gather first, or a steady trickle would keep this going.
      while ((await indexForSearch(store, pace)) && !hasChanged);
    } catch (error) {
      if (!loop.signal.aborted)
        journal('error', `Indexing for search failed, and is tried again later: ${messageOf(error)}`);
    }
    return Date.now() + POLL_MS;
  });
  loop.start();
  const stopListening = events.on('dataset', () => {
    hasChanged = true;
    loop.wake();
  });
  return {
    close() {
      stopListening();
      return loop.close();
    },
  };
}
