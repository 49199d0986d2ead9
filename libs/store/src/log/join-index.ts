import { xxh3 } from '@node-rs/xxhash';
import type { Queryable, Transaction } from '../store';
import { type Dataset, keysOf } from './datasets';
import { KeyTable } from './key-table';

export interface StoredIndex {
  key: number;
  /** It holds the keys of the versions that were live and latest when the log ended here. */
  nextOffset: number;
}

export const joinKeysOf = (indexKey: number): KeyTable => new KeyTable(keysOf(indexKey), 'join_key');

/** 53 bits, so that it stays a plain number. Two keys that collide cost time, never a wrong result. */
export const hashKey = (key: string): number => Number(BigInt.asUintN(53, xxh3.xxh64(key)));

const FIND = `select key, next_offset as "nextOffset" from join_index where dataset_key = $1 and md5(expression) = md5($2)`;

export async function findIndex(
  db: Queryable,
  dataset: Dataset,
  expression: string,
): Promise<StoredIndex | undefined> {
  return (await db.query<StoredIndex>(FIND, [dataset.key, expression])).rows[0];
}

/** Those who bring it up to date take turns. */
export async function lockIndex(tx: Transaction, dataset: Dataset, expression: string): Promise<StoredIndex> {
  const { rows } = await tx.query<StoredIndex>(`${FIND} for update`, [dataset.key, expression]);
  return rows[0]!;
}

export async function createIndex(tx: Transaction, dataset: Dataset, expression: string): Promise<void> {
  const { rows } = await tx.query<{ key: number }>(
    'insert into join_index (dataset_key, expression) values ($1, $2) on conflict do nothing returning key',
    [dataset.key, expression],
  );
  if (rows[0]) await joinKeysOf(rows[0].key).create(tx);
}

export interface ListedIndex extends StoredIndex {
  datasetId: string;
  expression: string;
}

/** Those of one dataset, or all. */
export async function listIndexes(db: Queryable, dataset?: Dataset): Promise<ListedIndex[]> {
  const { rows } = await db.query<ListedIndex>(
    `select join_index.key, join_index.next_offset as "nextOffset", dataset.id as "datasetId", expression
     from join_index join dataset on dataset.key = dataset_key where $1::integer is null or dataset_key = $1`,
    [dataset?.key],
  );
  return rows;
}

export async function dropIndex(tx: Transaction, { key }: StoredIndex): Promise<void> {
  await tx.query('delete from join_index where key = $1', [key]);
  await tx.query(`drop table if exists ${keysOf(key)}`);
}

export async function saveIndexOffset(tx: Transaction, { key, nextOffset }: StoredIndex): Promise<void> {
  await tx.query('update join_index set next_offset = $2 where key = $1', [key, nextOffset]);
}
