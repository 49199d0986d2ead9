import { copyLines, NEXT } from '../copy-lines';
import type { Lease } from '../leases';
import type { Queryable, Transaction } from '../store';
import { type Dataset, versionsOf } from './datasets';
import { idList, listedIds, numberList } from './read-versions';
import { storedId, unstoredId } from './version';

/** Which source entity gives which output. A pump has one only once it has given an entity under another id. */
export const lineageOf = (pumpKey: number): string => `lineage_${pumpKey}`;

/** Ids are in their stored form. */
export interface Descent {
  source: string;
  output: string;
  /** The version of the source entity. */
  offset: number;
  /** It is the rule's target, and not an entity that the rule created. */
  isTarget: boolean;
}

export async function dropLineage(tx: Transaction, { pumpKey }: Lease): Promise<void> {
  await tx.query(`drop table if exists ${lineageOf(pumpKey)}`);
}

/**
 * Until now, each entity of the sink came from the source entity with the same id. That is not known of those that a
 * full read has yet to reach, from `unreadFrom` to where the source ended when it began.
 */
export async function createLineage(
  tx: Transaction,
  { pumpKey }: Lease,
  source: Dataset,
  sink: Dataset,
  unreadFrom = source.nextOffset,
): Promise<void> {
  const table = lineageOf(pumpKey);
  await tx.query(`create table ${table} (primary key (source, output)) inherits (lineage);
    create index on ${table} (output, "offset");
    create index on ${table} ("offset") where is_stale`);
  await tx.query(
    `insert into ${table} (source, output, "offset", is_target)
    select id, id, source."offset", true from ${versionsOf(source)} source join ${versionsOf(sink)} sink using (id)
    where source.latest and sink.latest and not sink.deleted and (source."offset" < $1 or source."offset" >= $2)`,
    [unreadFrom, source.nextOffset],
  );
}

export async function takeDescents(
  tx: Transaction,
  { pumpKey }: Lease,
  sources: readonly string[],
): Promise<Descent[]> {
  const { rows } = await tx.query<Descent>(
    `delete from ${lineageOf(pumpKey)} where source = any(${listedIds('$1')})
     returning source, output, "offset", is_target as "isTarget"`,
    [idList(sources)],
  );
  return rows;
}

export async function addDescents(
  tx: Transaction,
  { pumpKey }: Lease,
  descents: readonly Descent[],
): Promise<void> {
  if (descents.length === 0) return;
  await tx.query(
    `insert into ${lineageOf(pumpKey)} (source, output, "offset", is_target)
     select * from unnest(${listedIds('$1')}, ${listedIds('$2')}, $3::bigint[], $4::boolean[]) on conflict do nothing`,
    [
      idList(descents.map(({ source }) => source)),
      idList(descents.map(({ output }) => output)),
      numberList(descents.map(({ offset }) => offset)),
      numberList(descents.map(({ isTarget }) => Number(isTarget))),
    ],
  );
}

/** Quicker, for source entities whose descents have been taken. No pair of ids may come twice. */
export function putDescents(
  tx: Transaction,
  { pumpKey }: Lease,
  descents: readonly Descent[],
): Promise<void> {
  const lines = descents.map(
    ({ source, output, offset, isTarget }) => `${source}${NEXT}${output}${NEXT}${isTarget}${NEXT}${offset}\n`,
  );
  return copyLines(tx, `${lineageOf(pumpKey)} (source, output, is_target, "offset")`, lines);
}

/** Those of the outputs that some source entity still gives. With `marksStale`, the newest is to be computed again. */
export async function findStillGiven(
  tx: Transaction,
  { pumpKey }: Lease,
  outputs: readonly string[],
  marksStale: boolean,
): Promise<string[]> {
  if (outputs.length === 0) return [];
  const table = lineageOf(pumpKey);
  const { rows } = await tx.query<{ output: string }>(
    `with given as (
       select newest.* from unnest(${listedIds('$1')}) as id, lateral (
         select source, output from ${table} where output = id order by "offset" desc limit 1
       ) newest
     ), marked as (
       update ${table} set is_stale = true where $2 and (source, output) in (select * from given)
     ) select output from given`,
    [idList(outputs), marksStale],
  );
  return rows.map(({ output }) => output);
}

export async function findStale(
  db: Queryable,
  { pumpKey }: Lease,
  after: number,
  limit: number,
): Promise<number[]> {
  const { rows } = await db.query<{ offset: number }>(
    `select distinct "offset" from ${lineageOf(pumpKey)} where is_stale and "offset" > $1 order by 1 limit $2`,
    [after, limit],
  );
  return rows.map(({ offset }) => offset);
}

export async function findParents(
  db: Queryable,
  pumpKey: number,
  output: string,
  limit: number,
): Promise<string[]> {
  const { rows } = await db.query<{ source: string }>(
    `select source from ${lineageOf(pumpKey)} where output = $1 order by "offset" desc limit $2`,
    [storedId(output), limit],
  );
  return rows.map(({ source }) => unstoredId(source));
}

export async function findChildren(
  db: Queryable,
  pumpKey: number,
  sources: readonly string[],
  limit: number,
): Promise<string[]> {
  const { rows } = await db.query<{ output: string }>(
    `select output from ${lineageOf(pumpKey)} where source = any(${listedIds('$1')}) limit $2`,
    [idList(sources.map(storedId)), limit],
  );
  return rows.map(({ output }) => unstoredId(output));
}
