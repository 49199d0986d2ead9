import { storable } from './log-entries';
import type { SliceRequest } from './run-slices';
import { prepared } from './prepared';
import type { Queryable, Transaction } from './store';
import type { RunStatus, RunTrigger } from './tables/run-rows';

// A change to a run takes one lock for the whole table until it commits. Take a pump's lock first, never after.

export interface RunRequest {
  pipeId: string;
  trigger: RunTrigger;
  startedBy?: string | null;
  confirmsDeletes?: boolean;
  /** It reads the whole source, even if it could go on from where it was. */
  isRescan?: boolean;
  slices?: readonly SliceRequest[];
  /** It does its slices, and no ordinary read. */
  isSliced?: boolean;
}

export interface StartedRun extends RunRequest {
  id: number;
  slices: readonly SliceRequest[];
}

export interface RunCounts {
  read: number;
  written: number;
  deleted: number;
  /** Source entities that were set aside. */
  failed: number;
}

export const noCounts = (): RunCounts => ({ read: 0, written: 0, deleted: 0, failed: 0 });

export interface RunEnding {
  status: Exclude<RunStatus, 'queued' | 'running'>;
  error?: string;
  errorCode?: string;
}

const STARTED = `id, pipe_id as "pipeId", trigger, started_by as "startedBy", confirms_deletes as "confirmsDeletes",
  is_rescan as "isRescan", slices, is_sliced as "isSliced"`;

/** A pipe has at most one queued run, which serves every request made before it starts. */
export async function queueRun(db: Queryable, request: RunRequest): Promise<number> {
  const { rows } = await db.query<{ id: number }>(
    prepared(`insert into run (pipe_id, status, trigger, started_by, confirms_deletes, is_rescan, slices, is_sliced)
     values ($1, 'queued', $2, $3, $4, $5, $6, $7)
     on conflict (pipe_id) where status = 'queued' do update set
       trigger = case when excluded.trigger in ('manual', 'runset') then excluded.trigger else run.trigger end,
       started_by = coalesce(excluded.started_by, run.started_by),
       confirms_deletes = run.confirms_deletes or excluded.confirms_deletes,
       is_rescan = run.is_rescan or excluded.is_rescan,
       slices = case when excluded.trigger = 'recovery' then excluded.slices || run.slices else run.slices || excluded.slices end,
       is_sliced = run.is_sliced and excluded.is_sliced
     returning id`),
    [
      request.pipeId,
      request.trigger,
      request.startedBy,
      !!request.confirmsDeletes,
      !!request.isRescan,
      JSON.stringify(request.slices ?? []),
      !!request.isSliced,
    ],
  );
  return rows[0]!.id;
}

export async function startQueuedRun(tx: Transaction, pipeId: string): Promise<StartedRun | undefined> {
  const { rows } = await tx.query<StartedRun>(
    prepared(`update run set status = 'running', started_at = clock_timestamp(), waiting_for = null
     where pipe_id = $1 and status = 'queued' returning ${STARTED}`),
    [pipeId],
  );
  return rows[0];
}

/** Gives the run's id if it did not already wait for that dataset. */
export async function markWaiting(
  db: Queryable,
  pipeId: string,
  datasetId: string,
): Promise<number | undefined> {
  const { rows } = await db.query<{ id: number }>(
    `update run set waiting_for = $2 where pipe_id = $1 and status = 'queued' and waiting_for is distinct from $2
     returning id`,
    [pipeId, datasetId],
  );
  return rows[0]?.id;
}

export async function saveRunCounts(db: Queryable, runId: number, counts: RunCounts): Promise<void> {
  await db.query(
    'update run set entities_read = $2, entities_written = $3, entities_deleted = $4, entities_failed = $5 where id = $1',
    [runId, counts.read, counts.written, counts.deleted, counts.failed],
  );
}

/** Ends the pipe's runs that have one of `statuses`. */
export async function endRuns(
  tx: Transaction,
  pipeId: string,
  statuses: readonly ('queued' | 'running')[],
  { status, error, errorCode }: RunEnding,
  counts?: RunCounts,
): Promise<StartedRun[]> {
  const { rows } = await tx.query<StartedRun>(
    prepared(`update run set status = $2, error = $3, error_code = $4, finished_at = clock_timestamp(), waiting_for = null,
       entities_read = coalesce($5, entities_read), entities_written = coalesce($6, entities_written),
       entities_deleted = coalesce($7, entities_deleted), entities_failed = coalesce($8, entities_failed)
     where pipe_id = $1 and (${statuses.map((each) => `status = '${each}'`).join(' or ')}) returning ${STARTED}`),
    [
      pipeId,
      status,
      error && storable(error),
      errorCode,
      counts?.read,
      counts?.written,
      counts?.deleted,
      counts?.failed,
    ],
  );
  return rows;
}

/** How many of the pipe's last `count` finished runs ended with one of the codes. */
export async function countLatestEndings(
  db: Queryable,
  pipeId: string,
  count: number,
  errorCodes: readonly string[],
): Promise<number> {
  const { rows } = await db.query(
    `select from (select error_code from run where pipe_id = $1 and finished_at is not null order by id desc limit $2) latest
     where error_code = any($3)`,
    [pipeId, count, errorCodes],
  );
  return rows.length;
}

/** Pushes run side by side without a lease, so one is recorded when it has ended. */
export async function recordPush(
  db: Queryable,
  push: { pipeId: string; startedBy?: string; startedAt: Date },
  { status, error, errorCode }: RunEnding,
  { read, written, deleted }: RunCounts,
): Promise<number | undefined> {
  const { rows } = await db.query<{ id: number }>(
    prepared(`insert into run (pipe_id, trigger, started_by, requested_at, started_at, finished_at, status, error, error_code,
       entities_read, entities_written, entities_deleted)
     select pipe_id, 'push', $2, $3, $3, now(), $4, $5, $6, $7, $8, $9 from pump where pipe_id = $1 returning id`),
    [
      push.pipeId,
      push.startedBy,
      push.startedAt,
      status,
      error && storable(error),
      errorCode,
      read,
      written,
      deleted,
    ],
  );
  return rows[0]?.id;
}
