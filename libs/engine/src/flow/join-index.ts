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
  type Version,
} from '@tahini/store';
import { followKeys } from './follow-keys';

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
    const keysOf = (version: Version): string[] => index.keysOf(entityOf(version));
    const nextOffset = await followKeys(oneAtATime(tx), { dataset, table, start, keysOf }, signal);
    if (start === 0 && nextOffset > 0) await table.ensureIndex(tx);
    await saveIndexOffset(tx, { key, nextOffset });
    return key;
  });
}
