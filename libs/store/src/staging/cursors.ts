import { type Dataset, internalId, versionsOf } from '../log/datasets';
import type { Queryable, Transaction } from '../store';

/** How far a staging dataset has come in one of its inputs. */
export interface StagingCursor {
  /** The input's place among the source's datasets. */
  input: number;
  datasetKey: number;
  /** Every change below it is staged. */
  nextOffset: number;
  /** For a merge: it holds the keys of what was live when the log ended here. */
  indexedOffset: number;
}

export const stagingId = (pipeId: string): string => internalId('source', pipeId);

/** What it was staged from. Undefined until it has been begun. */
export async function findStaging(
  db: Queryable,
  staging: Dataset,
): Promise<{ basis: string; cursors: StagingCursor[] } | undefined> {
  const { rows } = await db.query<{ basis: string; cursors: StagingCursor[] }>(
    `select basis, (select coalesce(json_agg(c), '[]') from (
       select input, dataset_key as "datasetKey", next_offset as "nextOffset", indexed_offset as "indexedOffset"
       from staging_cursor where staging_key = $1) c) as cursors
     from staging where dataset_key = $1`,
    [staging.key],
  );
  return rows[0];
}

export async function beginStaging(tx: Transaction, staging: Dataset, basis: string): Promise<void> {
  await tx.query('insert into staging values ($1, $2)', [staging.key, basis]);
}

export async function saveStagingCursor(
  tx: Transaction,
  staging: Dataset,
  { input, datasetKey, nextOffset, indexedOffset }: StagingCursor,
): Promise<void> {
  await tx.query(
    `insert into staging_cursor values ($1, $2, $3, $4, $5)
     on conflict (staging_key, input) do update set next_offset = $4, indexed_offset = $5`,
    [staging.key, input, datasetKey, nextOffset, indexedOffset],
  );
}

/** The first `limit` offsets that an input has from `start` to before `end`. */
export async function findOffsets(
  db: Queryable,
  input: Dataset,
  { start, end, limit }: { start: number; end: number; limit: number },
): Promise<number[]> {
  const { rows } = await db.query<{ offsets: number[] | null }>(
    `select json_agg("offset") as offsets from (
       select "offset" from ${versionsOf(input)} where "offset" >= $1 and "offset" < $2 order by 1 limit $3
     ) page`,
    [start, end, limit],
  );
  return rows[0]!.offsets ?? [];
}

/** How far each staging dataset that reads the dataset has come. */
export async function findStagedOffsets(db: Queryable, { key }: Dataset): Promise<number[]> {
  const { rows } = await db.query<{ offset: number }>(
    'select next_offset as offset from staging_cursor where dataset_key = $1',
    [key],
  );
  return rows.map(({ offset }) => offset);
}

/** For each pipe with a staging dataset: where it goes on in each input, by the input's key. */
export async function findStagingProgress(
  db: Queryable,
  pipeIds: readonly string[],
): Promise<Map<string, Map<number, number>>> {
  const { rows } = await db.query<{ id: string; offsets: [number, number][] }>(
    `select id, json_agg(array[dataset_key, staging_cursor.next_offset]) as offsets
     from staging_cursor join dataset on key = staging_key where id = any($1) group by id`,
    [pipeIds.map(stagingId)],
  );
  return new Map(rows.map(({ id, offsets }) => [id.slice(stagingId('').length), new Map(offsets)]));
}
