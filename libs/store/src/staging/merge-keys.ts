import { type Dataset, mergeKeysOf } from '../log/datasets';
import { KeyTable } from '../log/key-table';
import { numberList } from '../log/read-versions';
import type { Queryable } from '../store';

const INPUTS = 1024;

/** One number for a version of any of a merge's datasets. */
export const versionNumber = (input: number, offset: number): number => offset * INPUTS + input;
export const placeOfVersion = (version: number): { input: number; offset: number } => ({
  input: version % INPUTS,
  offset: Math.floor(version / INPUTS),
});

/** Its offsets are version numbers. */
export const mergeKeyTable = (staging: Dataset): KeyTable => new KeyTable(mergeKeysOf(staging), 'merge_key');

/** At most `limit` of the versions that have any of the keys. A key is a hash, so the caller checks each. */
export async function findKeyHolders(
  db: Queryable,
  staging: Dataset,
  keys: readonly number[],
  limit: number,
): Promise<number[]> {
  const { rows } = await db.query<{ versions: number[] }>(
    `select coalesce(json_agg(version), '[]') as versions from (
       select distinct version from ${mergeKeysOf(staging)} where key = any($1::bigint[]) limit $2
     ) found`,
    [numberList(keys), limit],
  );
  return rows[0]!.versions;
}
