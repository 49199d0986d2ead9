import type { Queryable, Transaction } from '../store';

export interface NodeResult {
  id: number;
  taskKey: string;
  name: string;
  kind: 'table' | 'text' | 'html' | 'image';
  mediaType: string;
  size: number;
  columns: string[];
  rowCount: number;
  /** Its task's. */
  quotes: string[];
}

const RESULTS = `select id, task_key as "taskKey", name, kind, media_type as "mediaType", size, columns,
  row_count as "rowCount", quotes from node_result join node_task on key = task_key where size is not null`;

/** In the order in which they were begun. */
export const findResults = async (db: Queryable, taskKeys: readonly string[]): Promise<NodeResult[]> =>
  (await db.query<NodeResult>(`${RESULTS} and task_key = any($1) order by id`, [taskKeys])).rows;

export const findResult = async (db: Queryable, id: number): Promise<NodeResult | undefined> =>
  (await db.query<NodeResult>(`${RESULTS} and id = $1`, [id])).rows[0];

/** Nobody sees it until it is finished. */
export async function beginResult(
  db: Queryable,
  { taskKey, name, kind, mediaType }: Pick<NodeResult, 'taskKey' | 'name' | 'kind' | 'mediaType'>,
): Promise<number> {
  const { rows } = await db.query<{ id: number }>(
    'insert into node_result (task_key, name, kind, media_type) values ($1, $2, $3, $4) returning id',
    [taskKey, name, kind, mediaType],
  );
  return rows[0]!.id;
}

/** `reach` counts the rows of a table, or the bytes of anything else, up to the piece's end. */
export async function addResultPiece(db: Queryable, id: number, reach: number, bytes: Buffer): Promise<void> {
  await db.query('insert into node_result_piece values ($1, $2, $3)', [id, reach, bytes]);
}

/** It replaces any other of its name. */
export async function finishResult(
  tx: Transaction,
  { id, taskKey, name, size, columns, rowCount }: Omit<NodeResult, 'kind' | 'mediaType' | 'quotes'>,
): Promise<void> {
  await tx.query('delete from node_result where task_key = $1 and name = $2 and size is not null', [
    taskKey,
    name,
  ]);
  await tx.query('update node_result set size = $2, columns = $3, row_count = $4 where id = $1', [
    id,
    size,
    JSON.stringify(columns),
    rowCount,
  ]);
}

export async function dropResult(db: Queryable, id: number): Promise<void> {
  await db.query('delete from node_result where id = $1', [id]);
}

export async function dropUnfinishedResults(db: Queryable, taskKey: string): Promise<void> {
  await db.query('delete from node_result where task_key = $1 and size is null', [taskKey]);
}

/** From the piece that holds the row or the byte at `from`. */
export async function* readResultPieces(
  db: Queryable,
  id: number,
  from = 0,
): AsyncGenerator<{ reach: number; bytes: Buffer }> {
  for (let after = from; ;) {
    const { rows } = await db.query<{ reach: number; bytes: Buffer }>(
      'select reach, bytes from node_result_piece where result_id = $1 and reach > $2 order by reach limit 1',
      [id, after],
    );
    if (!rows[0]) return;
    yield rows[0];
    after = rows[0].reach;
  }
}
