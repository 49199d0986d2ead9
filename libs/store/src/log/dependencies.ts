import type { Lease } from '../leases';
import type { Queryable, Transaction } from '../store';
import { type Dataset, versionsOf } from './datasets';
import { KeyTable } from './key-table';
import type { OffsetSet } from './offset-set';
import { numberList } from './read-versions';
import { unstoredId } from './version';

/** Which version of a pipe's source looked up which join key, whether or not it found anything. */
export const dependenciesOf = (pumpKey: number): string => `dependency_${pumpKey}`;
export const dependencyTable = (pumpKey: number): KeyTable =>
  new KeyTable(dependenciesOf(pumpKey), 'dependency');

export async function dropDependencies(tx: Transaction, { pumpKey }: Lease): Promise<void> {
  await tx.query(`drop table if exists ${dependenciesOf(pumpKey)}`);
}

/** Adds the source versions that looked up any of the keys. One key may have millions, so they come as bits. */
export async function collectDependents(
  db: Queryable,
  { pumpKey }: Lease,
  keys: readonly number[],
  dependents: OffsetSet,
): Promise<void> {
  const { rows } = await db.query<{ word: number; bits: number }>(
    `select "offset" / 32 as word, bit_or(1 << ("offset" % 32)::integer) as bits
     from ${dependenciesOf(pumpKey)} where key = any($1::bigint[]) group by 1`,
    [numberList(keys)],
  );
  for (const { word, bits } of rows) {
    for (let byte = 0; byte < 4; byte++) dependents.addByte(4 * word + byte, (bits >>> (8 * byte)) & 0xff);
  }
}

/** The ids of live source entities whose latest version looked up any of the keys. */
export async function findSomeDependents(
  db: Queryable,
  pumpKey: number,
  source: Dataset,
  keys: readonly number[],
  limit: number,
): Promise<string[]> {
  const { rows } = await db.query<{ id: string }>(
    `select distinct id from unnest($1::bigint[]) wanted, lateral (
       select id from ${dependenciesOf(pumpKey)} dependency, lateral (
         select id from ${versionsOf(source)} where "offset" = dependency."offset" and latest is not false and not deleted offset 0
       ) version where key = wanted order by "offset" desc limit $2
     ) dependents limit $2`,
    [numberList(keys), limit],
  );
  return rows.map(({ id }) => unstoredId(id));
}
