import type { Queryable } from './store';
import type { RunRow } from './tables/run-rows';

/** Asks a run to read a part of its source, or to delete what came from that part. */
export interface SliceRequest {
  slice: Readonly<Record<string, string>>;
  removes?: boolean;
}

export interface FailedSlice {
  slice: SliceRequest['slice'];
  /** What was being done. Undefined for a read of the whole source. */
  during?: SliceRequest;
  code: string;
  error: string;
}

export type RunProgress = Pick<RunRow, 'id' | 'status' | 'waitingFor' | 'error' | 'errorCode'> & {
  isSliced: boolean;
  slices: SliceRequest[];
  failedSlices: FailedSlice[];
};

export async function saveFailedSlices(
  db: Queryable,
  runId: number,
  failed: readonly FailedSlice[],
): Promise<void> {
  await db.query('update run set failed_slices = $2 where id = $1', [runId, JSON.stringify(failed)]);
}

export async function countQueuedSlices(db: Queryable, pipeId: string): Promise<number> {
  const { rows } = await db.query<{ count: number }>(
    `select jsonb_array_length(slices) as count from run where pipe_id = $1 and status = 'queued'`,
    [pipeId],
  );
  return rows[0]?.count ?? 0;
}

/** The run, and the pipe's next one. */
export async function findRunAndNext(db: Queryable, pipeId: string, runId: number): Promise<RunProgress[]> {
  const { rows } = await db.query<RunProgress>(
    `select id, status, waiting_for as "waitingFor", error, error_code as "errorCode", is_sliced as "isSliced",
       slices, failed_slices as "failedSlices"
     from run where pipe_id = $1 and id >= $2 order by id limit 2`,
    [pipeId, runId],
  );
  return rows;
}
