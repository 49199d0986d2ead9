import { LOCK } from '../locks';
import { type Dataset, versionsOf } from '../log/datasets';
import type { Queryable, Transaction } from '../store';

/** The search index of the versions from `start` up to `end`. It is never changed, only replaced. */
export interface Segment {
  key: number;
  datasetKey: number;
  start: number;
  end: number;
  /** How many versions it was made from. */
  versionCount: number;
  /** About the bytes that building it takes. */
  weight: number;
}

const COLUMNS = `key, dataset_key as "datasetKey", start_offset as start, end_offset as end,
  version_count as "versionCount", weight`;

/** By dataset key, oldest first. A dataset's segments cover its log from the start, with no gaps. */
export async function findSegments(
  db: Queryable,
  datasets: readonly Dataset[],
): Promise<Map<number, Segment[]>> {
  const { rows } = await db.query<Segment>(
    `select ${COLUMNS} from search_segment where dataset_key = any($1) order by dataset_key, start_offset`,
    [datasets.map(({ key }) => key)],
  );
  const segments = new Map(datasets.map(({ key }) => [key, [] as Segment[]]));
  for (const segment of rows) segments.get(segment.datasetKey)!.push(segment);
  return segments;
}

/** The datasets whose index is behind, or is mostly of versions that compaction has removed. The least work comes first. */
export async function findDueForIndexing(db: Queryable): Promise<string[]> {
  const { rows } = await db.query<{ id: string }>(
    `select id from dataset, lateral (
       select coalesce(max(end_offset), 0) as indexed, sum(version_count) as versions
       from search_segment where dataset_key = dataset.key
     ) segments
     where id not like '%/%' and (indexed < next_offset or versions > 2 * (next_offset - removed_count))
     order by next_offset - indexed`,
  );
  return rows.map(({ id }) => id);
}

/** A segment that has lost more than half of its versions. */
export async function findWornSegment(db: Queryable, dataset: Dataset): Promise<Segment | undefined> {
  const { rows } = await db.query<Segment>(
    `select ${COLUMNS} from search_segment where dataset_key = $1 and version_count > 2 * (
       select count(*) from ${versionsOf(dataset)} where "offset" >= start_offset and "offset" < end_offset
     ) limit 1`,
    [dataset.key],
  );
  return rows[0];
}

/** Takes the place of the segments in its range, and gives its key. */
export async function replaceSegments(tx: Transaction, segment: Omit<Segment, 'key'>): Promise<number> {
  const { datasetKey, start, end, versionCount, weight } = segment;
  // In the order that deleting the dataset takes its locks. Writers of versions are not held up by this one.
  await tx.query('select from dataset where key = $1 for key share', [datasetKey]);
  await tx.query(
    'delete from search_segment where dataset_key = $1 and start_offset >= $2 and start_offset < $3',
    [datasetKey, start, end],
  );
  const { rows } = await tx.query<{ key: number }>(
    `insert into search_segment (dataset_key, start_offset, end_offset, version_count, weight)
     values ($1, $2, $3, $4, $5) returning key`,
    [datasetKey, start, end, versionCount, weight],
  );
  return rows[0]!.key;
}

/** False if another process is indexing. */
export async function takeIndexingTurn(tx: Transaction): Promise<boolean> {
  await tx.query('set local idle_in_transaction_session_timeout = 0');
  return (await tx.query(`select where pg_try_advisory_xact_lock(${LOCK.searchIndex})`)).rowCount === 1;
}

/** Whether any dataset was written in the last second. */
export async function isLoading(db: Queryable): Promise<boolean> {
  const { rowCount } = await db.query(
    `select from dataset where updated_at > clock_timestamp() - interval '1 second' limit 1`,
  );
  return rowCount === 1;
}
