import type { JoinIndex } from '@tahini/dtl';
import {
  createIndex,
  type Dataset,
  entityOf,
  findIndex,
  joinKeysOf,
  lockIndex,
  oneAtATime,
  saveIndexOffset,
  type Store,
} from '@tahini/store';
import { followKeys, type KeyedLog } from './follow-keys';

/** Readers keep an index up to date, so a writer pays nothing for it. Gives the index's key. */
export async function catchUpIndex(
  store: Store,
  dataset: Dataset,
  index: JoinIndex,
  signal: AbortSignal,
): Promise<number> {
  const found = await findIndex(store, dataset, index.expression);
  if (found && found.nextOffset >= dataset.nextOffset) return found.key;
  if (!found) await store.transaction((tx) => createIndex(tx, dataset, index.expression));

  return store.transaction(async (tx) => {
    const { key, nextOffset: start } = await lockIndex(tx, dataset, index.expression);
    const table = joinKeysOf(key);
    const keysOf: KeyedLog['keysOf'] = (version, onFailure) => index.keysOf(entityOf(version), onFailure);
    const nextOffset = await followKeys(
      oneAtATime(tx),
      { dataset, table, start, use: 'join', keysOf },
      signal,
    );
    if (start === 0 && nextOffset > 0) await table.ensureIndex(tx);
    await saveIndexOffset(tx, { key, nextOffset });
    return key;
  });
}
