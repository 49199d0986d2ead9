import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from './store';

/** Well within the time after which Postgres ends an idle transaction. */
const KEEP_ALIVE_MS = 3000;

/**
 * Does lasting work that one process at a time may do, and nothing if another is at it. The turn passes on when this
 * process dies or freezes. If it is lost, the signal that `work` gets is aborted.
 */
export function takeSoleTurn(
  store: Store,
  lock: number,
  work: (lost: AbortSignal) => Promise<void>,
): Promise<void> {
  return store.transaction(async (tx) => {
    const { rowCount } = await tx.query('select where pg_try_advisory_xact_lock($1)', [lock]);
    if (rowCount === 0) return;
    const turn = new AbortController();
    const keeping = (async (): Promise<void> => {
      // With no parameters, a query leaves no snapshot behind that would hold up vacuuming.
      for (; ; await sleep(KEEP_ALIVE_MS, undefined, { signal: turn.signal })) await tx.query('select');
    })().catch((error: unknown) => turn.abort(error));
    try {
      await work(turn.signal);
    } finally {
      turn.abort();
      await keeping;
    }
  });
}
