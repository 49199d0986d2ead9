import { xxh3 } from '@node-rs/xxhash';
import type { Lease } from '../leases';
import type { Queryable, Transaction } from '../store';
import { type Dataset, versionsOf } from './datasets';
import { idList, listedIds } from './read-versions';
import { storedId } from './version';

/** Which slices each entity of a pump's dataset came from. Only a source that has slices gets one. */
export const sliceMembersOf = (pumpKey: number): string => `slice_member_${pumpKey}`;

/** One for each of the source's keys, in their order. */
export type SliceValues = readonly (string | undefined)[];

/** Ids are in their stored form. */
export interface SliceMember {
  source: string;
  output: string;
  values: SliceValues;
}

/** A value may have any length and any character. At 128 bits, no two are taken for each other. */
const digestOf = (value: string | undefined): string | null =>
  value === undefined ? null : xxh3.xxh128(storedId(value)).toString(16).padStart(32, '0');

/** Only the last key, the narrowest, may use its index: without statistics the planner could choose a wide one. */
function isIn(slice: SliceValues): string {
  const last = slice.findLastIndex((value) => value !== undefined);
  const tests = slice.flatMap((value, at) =>
    value === undefined ? [] : `key_${at} ${at === last ? '=' : 'is not distinct from'} '${digestOf(value)}'`,
  );
  return tests.join(' and ') || 'true';
}

export async function dropSliceMembers(tx: Transaction, { pumpKey }: Lease): Promise<void> {
  await tx.query(`drop table if exists ${sliceMembersOf(pumpKey)}`);
}

/** `pass` names the last read that gave the row. It has no index, and pages have room, so that renewing it is cheap. */
export async function createSliceMembers(tx: Transaction, { pumpKey }: Lease, keys: number): Promise<void> {
  const table = sliceMembersOf(pumpKey);
  const columns = Array.from({ length: keys }, (_, at) => `key_${at}`);
  await tx.query(`create table ${table} (pass bigint not null, ${columns.map((each) => `${each} uuid`).join()},
      output text collate "C", source text collate "C", primary key (output, source)) with (fillfactor = 50);
    ${columns.map((each) => `create index on ${table} (${each})`).join(';')}`);
}

/** No two of the members may have both ids in common. */
export async function saveSliceMembers(
  tx: Transaction,
  { pumpKey }: Lease,
  pass: number,
  members: readonly SliceMember[],
): Promise<void> {
  if (members.length === 0) return;
  const keys = [...members[0]!.values.keys()];
  await tx.query(
    `insert into ${sliceMembersOf(pumpKey)}
     select $1, * from unnest(${keys.map((at) => `$${at + 4}::uuid[]`).join()}, ${listedIds('$2')}, ${listedIds('$3')})
     on conflict (output, source) do update set pass = $1, ${keys.map((at) => `key_${at} = excluded.key_${at}`).join()}`,
    [
      pass,
      idList(members.map(({ output }) => output)),
      idList(members.map(({ source }) => source)),
      ...keys.map((at) => members.map(({ values }) => digestOf(values[at]))),
    ],
  );
}

/** Counts a slice, or one source entity in it, as given by the pass. Gives the offsets of those entities. */
export async function keepSliceMembers(
  db: Queryable,
  { pumpKey }: Lease,
  pass: number,
  { slice, source, sink }: { slice: SliceValues; source?: string; sink: Dataset },
): Promise<number[]> {
  const { rows } = await db.query<{ offset: number }>(
    `with kept as (
       update ${sliceMembersOf(pumpKey)} set pass = $1 where ${isIn(slice)} and ($2::text is null or source = $2)
       returning output
     ) select "offset" from kept, lateral (select "offset" from ${versionsOf(sink)} where latest and id = output) version`,
    [pass, source],
  );
  return rows.map(({ offset }) => offset);
}

/** The slice's members that the pass has not given, and the live entities that would go with them. */
export async function countLeftSlice(
  db: Queryable,
  { pumpKey }: Lease,
  pass: number,
  { slice, sink }: { slice: SliceValues; sink: Dataset },
): Promise<{ members: number; entities: number }> {
  const table = sliceMembersOf(pumpKey);
  const isLeft = `${isIn(slice)} and pass <> $1`;
  const { rows } = await db.query<{ members: number; entities: number }>(
    `select count(*) as members, count(distinct output) filter (
       where (select bool_and((${isLeft}) is true) from ${table} where output = member.output)
         and (select not deleted from ${versionsOf(sink)} where latest and id = member.output)
     ) as entities from ${table} member where ${isLeft}`,
    [pass],
  );
  return rows[0]!;
}

/** Removes some members that the pass has not given. Gives the ids that nothing gives now, or undefined at the end. */
export async function takeLeftSlice(
  tx: Transaction,
  { pumpKey }: Lease,
  pass: number,
  { slice, limit }: { slice: SliceValues; limit: number },
): Promise<string[] | undefined> {
  const table = sliceMembersOf(pumpKey);
  const taken = await tx.query<{ output: string }>(
    `delete from ${table} where ctid = any(array(select ctid from ${table} where ${isIn(slice)} and pass <> $1 limit $2))
     returning output`,
    [pass, limit],
  );
  if (taken.rows.length === 0) return undefined;
  const { rows } = await tx.query<{ id: string }>(
    `select distinct id from unnest(${listedIds('$1')}) id where (select true from ${table} where output = id limit 1) is null`,
    [idList(taken.rows.map(({ output }) => output))],
  );
  return rows.map(({ id }) => id);
}

/** After a whole read, whose deletions are made. */
export async function sweepSliceMembers(tx: Transaction, { pumpKey }: Lease, pass: number): Promise<void> {
  await tx.query(`delete from ${sliceMembersOf(pumpKey)} where pass <> $1`, [pass]);
}
