import { copyLines, NEXT, NULL } from '../copy-lines';
import { type Dataset, mergePartsOf } from '../log/datasets';
import { idList } from '../log/read-versions';
import { storedId, unstoredId } from '../log/version';
import type { Queryable, Transaction } from '../store';

/** An entity of one of a merge's datasets. */
export interface PartId {
  input: number;
  id: string;
}

export interface Group {
  /** Each with the offset of the version that the group was made from. */
  parts: readonly (PartId & { offset: number })[];
  /** The id of the merged entity, in its stored form. A deleted entity claims none. */
  stagedId?: string;
  /** Another group claims that id too. */
  isClashing: boolean;
}

/** The offset of a part whose group must be worked out again. */
const LOOSE = -1;
const LIST = `trim_array(string_to_array($1, E'\\n'), 1)`;

const nameOf = ({ input, id }: PartId): string => `${input}|${storedId(id)}`;

function partNamed(name: string): PartId {
  const bar = name.indexOf('|');
  return { input: Number(name.slice(0, bar)), id: unstoredId(name.slice(bar + 1)) };
}

/** A row for each part. The first of a group leads it, and lists its members: that saves an index. */
export async function createMergeParts(tx: Transaction, staging: Dataset): Promise<void> {
  const table = mergePartsOf(staging);
  await tx.query(`create table ${table} (primary key (name)) inherits (merge_part);
    create index on ${table} (staged_id) where staged_id is not null;
    create index on ${table} (name) where "offset" = ${LOOSE};
    create index on ${table} (name) where is_clashing`);
}

export async function findLooseParts(db: Queryable, staging: Dataset, limit: number): Promise<PartId[]> {
  const { rows } = await db.query<{ name: string }>(
    `select name from ${mergePartsOf(staging)} where "offset" = ${LOOSE} limit $1`,
    [limit],
  );
  return rows.map(({ name }) => partNamed(name));
}

/** Forgets the parts, and sets the other members of their groups loose. Gives the ids that those groups had. */
export async function dissolveGroups(
  tx: Transaction,
  staging: Dataset,
  parts: readonly PartId[],
): Promise<string[]> {
  const table = mergePartsOf(staging);
  const { rows } = await tx.query<{ id: string }>(
    `with gone as (
       delete from ${table} where name = any(${LIST}) returning name, leader
     ), dissolved as (
       select members, staged_id from ${table} where name = any(array(select leader from gone))
     ), loosened as (
       update ${table} set "offset" = ${LOOSE}, leader = null, members = null, staged_id = null, is_clashing = false
       where name = any(array(select string_to_table(members, E'\\t') from dissolved except select name from gone))
     ) select staged_id as id from dissolved where staged_id is not null`,
    [idList(parts.map(nameOf))],
  );
  return rows.map(({ id }) => id);
}

export async function saveGroups(tx: Transaction, staging: Dataset, groups: readonly Group[]): Promise<void> {
  const lines: string[] = [];
  for (const { parts, stagedId, isClashing } of groups) {
    const names = parts.map(nameOf);
    parts.forEach(({ offset }, at) => {
      const own = at === 0 && stagedId !== undefined;
      const led = own
        ? `${names.join('\t')}${NEXT}${stagedId}${NEXT}${isClashing}`
        : `${NULL}${NEXT}${NULL}${NEXT}f`;
      lines.push(`${names[at]}${NEXT}${offset}${NEXT}${names[0]}${NEXT}${led}\n`);
    });
  }
  await copyLines(tx, mergePartsOf(staging), lines);
}

/** Those of the ids that a group claims. */
export async function findClaimed(
  db: Queryable,
  staging: Dataset,
  stagedIds: readonly string[],
): Promise<Set<string>> {
  const { rows } = await db.query<{ id: string }>(
    `select staged_id as id from ${mergePartsOf(staging)} where staged_id = any(${LIST})`,
    [idList(stagedIds)],
  );
  return new Set(rows.map(({ id }) => id));
}

export async function loosenClaimants(
  tx: Transaction,
  staging: Dataset,
  stagedIds: readonly string[],
): Promise<void> {
  if (stagedIds.length === 0) return;
  await tx.query(`update ${mergePartsOf(staging)} set "offset" = ${LOOSE} where staged_id = any(${LIST})`, [
    idList(stagedIds),
  ]);
}

/** The first parts of groups that claim one id, if there are such. */
export async function findClash(db: Queryable, staging: Dataset): Promise<PartId[]> {
  const table = mergePartsOf(staging);
  const { rows } = await db.query<{ name: string }>(
    `select name from ${table} where staged_id = (select staged_id from ${table} where is_clashing limit 1) order by 1`,
  );
  return rows.map(({ name }) => partNamed(name));
}

/** The parts of a live merged entity, each with the offset that it was merged from. */
export async function findGroup(db: Queryable, staging: Dataset, id: string): Promise<Group['parts']> {
  const table = mergePartsOf(staging);
  const { rows } = await db.query<{ name: string; offset: number }>(
    `select name, "offset" from ${table}
     where name = any(array(select string_to_table(members, E'\\t') from ${table} where staged_id = $1))`,
    [storedId(id)],
  );
  return rows.map(({ name, offset }) => ({ ...partNamed(name), offset }));
}

/** The live merged entity that has the part. */
export async function findMergedId(
  db: Queryable,
  staging: Dataset,
  part: PartId,
): Promise<string | undefined> {
  const table = mergePartsOf(staging);
  const { rows } = await db.query<{ id: string }>(
    `select staged_id as id from ${table}
     where name = (select leader from ${table} where name = $1) and staged_id is not null`,
    [nameOf(part)],
  );
  return rows[0] && unstoredId(rows[0].id);
}
