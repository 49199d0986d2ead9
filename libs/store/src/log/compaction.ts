import type { Queryable, Transaction } from '../store';
import { type Dataset, lockDataset, versionsOf } from './datasets';
import { dependenciesOf, dependencyTable } from './dependencies';
import { numberList } from './read-versions';

const STEP_ROWS = 2000;
const REMOVAL_ROWS = 2 * STEP_ROWS;
const SWEEP_ROWS = 20_000;

/** How far one rule has come through a dataset's log. */
export interface CompactionCursor {
  datasetKey: number;
  rule: string;
  nextOffset: number;
  /** The `ts` of the version there, if there was one. It tells when the rule has work, with no look at the log. */
  nextTs: number | null;
  /** When it last caught up, and the dataset's `nextOffset` then. */
  doneAt: Date | null;
  doneSize: number;
}

const CONDITIONS = {
  replacing: 'previous is not null',
  latest: 'latest is not false',
  deletion: 'latest is not false and deleted',
  // The caller checks that the field is the entity's own, and not a nested one.
  retracting: `previous is not null and strpos(body, '"$retract":true') > 0`,
};
export type VersionKind = keyof typeof CONDITIONS;

export async function findCompactionCursors(db: Queryable): Promise<CompactionCursor[]> {
  const { rows } = await db.query<CompactionCursor>(
    `select dataset_key as "datasetKey", rule, next_offset as "nextOffset", next_ts as "nextTs",
       done_at as "doneAt", done_size as "doneSize" from compaction`,
  );
  return rows;
}

export async function saveCompactionCursor(
  db: Queryable,
  dataset: Dataset,
  { rule, nextOffset, isDone }: { rule: string; nextOffset: number; isDone: boolean },
): Promise<void> {
  await db.query(
    `insert into compaction as old values (
       $1, $2, $3, (select ts from ${versionsOf(dataset)} where "offset" >= $3 order by "offset" limit 1),
       case when $4 then now() end, case when $4 then $5::bigint else 0 end
     ) on conflict (dataset_key, rule) do update set next_offset = excluded.next_offset, next_ts = excluded.next_ts,
       done_at = coalesce(excluded.done_at, old.done_at), done_size = greatest(excluded.done_size, old.done_size)`,
    [dataset.key, rule, nextOffset, isDone, dataset.nextOffset],
  );
}

/** Looks at the next few versions of the range. Gives the offsets of those of the kind, and where to go on. */
export async function findOfKind(
  db: Queryable,
  dataset: Dataset,
  kind: VersionKind,
  [start, end]: [number, number],
): Promise<{ offsets: number[]; next: number }> {
  const { rows } = await db.query<{ offsets: number[] | null; next: number | null }>(
    `select json_agg("offset") filter (where matches) as offsets, max("offset") + 1 as next from (
       select "offset", ${CONDITIONS[kind]} as matches from ${versionsOf(dataset)}
       where "offset" >= $1 and "offset" < $2 order by "offset" limit ${STEP_ROWS}
     ) page`,
    [start, end],
  );
  return { offsets: rows[0]!.offsets ?? [], next: rows[0]!.next ?? end };
}

/**
 * Counts back from each of the versions, itself included, and removes what lies beyond `keep`. With none to keep, the
 * entity goes, if the version is still its latest. What goes is always the oldest end of a chain, and only so much
 * at a time: call it again while some is left.
 */
export async function removeBeyond(
  tx: Transaction,
  dataset: Dataset,
  offsets: readonly number[],
  keep: number,
): Promise<{ count: number; isLeft: boolean }> {
  const table = versionsOf(await lockDataset(tx, dataset));
  // `until` is when a version stopped being true.
  const { rows } = await tx.query<{ count: number }>(
    `with recursive chain as (
       (select distinct on (id) "offset", previous, ts, 1 as depth,
          case when deleted then ts else (extract(epoch from now()) * 1000)::bigint * 1000 end as until
        from ${table} where "offset" = any($2::bigint[]) and ($3 > 0 or latest is not false)
        order by id, "offset" desc)
       union all
       select older."offset", older.previous, older.ts, depth + 1, chain.ts
       from chain, lateral (select "offset", previous, ts from ${table} where "offset" = chain.previous offset 0) older
     ), doomed as (
       select "offset", until from chain where depth > $3 order by 1 limit ${REMOVAL_ROWS}
     ), removed as (
       delete from ${table} where "offset" = any(array(select "offset" from doomed)) returning "offset", latest, deleted
     ), total as (
       select count(*), count(*) filter (where latest and not deleted) as live,
         count(*) filter (where latest and deleted) as deletions, max("offset") filter (where latest and deleted) as last
       from removed
     ) update dataset set removed_count = removed_count + count, live_count = live_count - live,
       deleted_count = deleted_count - deletions, last_removed_delete = greatest(last_removed_delete, last),
       whole_from = greatest(whole_from, (select to_timestamp(max(until) / 1e6) from doomed))
     from total where key = $1 and count > 0 returning count`,
    [dataset.key, numberList(offsets), keep],
  );
  const count = rows[0]?.count ?? 0;
  return { count, isLeft: count === REMOVAL_ROWS };
}

/** Keeps the pump from starting its dependencies over until the transaction ends. False if it has none to search. */
export async function lockDependencies(tx: Transaction, pumpKey: number): Promise<boolean> {
  const table = dependencyTable(pumpKey);
  if (!(await table.isIndexed(tx))) return false;
  await tx.query(`lock table ${table.name} in row exclusive mode`);
  return true;
}

export type SweepCursor = [key: number, offset: number];

/** Looks at the next few dependencies, and drops those of versions that are gone. Gives where to go on, if anywhere. */
export async function sweepDependencies(
  tx: Transaction,
  pumpKey: number,
  source: Dataset,
  after: SweepCursor = [-1, -1],
): Promise<SweepCursor | undefined> {
  const table = dependenciesOf(pumpKey);
  const { rows } = await tx.query<{ key: number; offset: number }>(
    `with page as (
       select ctid, * from ${table} where (key, "offset") > ($1, $2) order by key, "offset" limit ${SWEEP_ROWS}
     ), removed as (
       delete from ${table} where ctid = any(array(
         select ctid from page where (select true from ${versionsOf(source)} where "offset" = page."offset") is null
       ))
     ) select key, "offset" from page order by key desc, "offset" desc limit 1`,
    after,
  );
  return rows[0] && [rows[0].key, rows[0].offset];
}

export async function markSwept(db: Queryable, { key, removedCount }: Dataset): Promise<void> {
  await db.query('update dataset set swept_count = $2 where key = $1', [key, removedCount]);
}
