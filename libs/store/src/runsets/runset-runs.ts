import { LOCK } from '../locks';
import { storable } from '../log-entries';
import type { ActsAs } from '../nodes';
import type { RunCounts } from '../runs';
import type { Queryable, Store, Transaction } from '../store';

export type RunsetRunStatus = 'queued' | 'running' | 'succeeded' | 'failed' | 'cancelled';

export interface RunsetRequest {
  runsetId: string;
  scheduleId: string | null;
  workingSetId: string | null;
  /** JSON text of a list of names with their values. */
  variables: string;
  /** Two runs do not go on at once if one writes what the other reads or writes. */
  writes: string[];
  reads: string[];
  isDry: boolean;
  confirmsDeletes: boolean;
  trigger: 'manual' | 'schedule';
  startedBy: string | null;
  /** Null if it has no nodes. */
  actsAs: ActsAs | null;
}

export interface RunsetRun extends RunsetRequest {
  id: number;
  status: RunsetRunStatus;
  /** One more for each time that it was resumed. */
  attempt: number;
  requestedAt: Date;
  startedAt: Date | null;
  finishedAt: Date | null;
  error: string | null;
  errorCode: string | null;
}

export interface RunsetEnding {
  status: Exclude<RunsetRunStatus, 'queued' | 'running'>;
  error?: string | null;
  errorCode?: string | null;
}

export interface PlannedNode {
  id: string;
  type: string;
  name: string;
  systemId: string | null;
}

export type PlannedStep = { stage: 'pickers' | 'pipelines' | 'pushers'; scope: string } & (
  { pipeId: string; node: null } | { pipeId: null; node: PlannedNode }
);

export type StepRun = PlannedStep & StepState;
export type PipeStepRun = Extract<StepRun, { node: null }>;
export type NodeStepRun = Exclude<StepRun, PipeStepRun>;

interface StepState {
  runId: number;
  position: number;
  status: 'waiting' | 'running' | RunsetEnding['status'];
  pipeRunId: number | null;
  interruptions: number;
  startedAt: Date | null;
  finishedAt: Date | null;
  counts: RunCounts | null;
  error: string | null;
  errorCode: string | null;
  /** Of a running step: its pipe's run. Null if that is gone. */
  pipeRun: { status: string; error: string | null; errorCode: string | null } | null;
  /** Of a node's step that has begun. */
  task: { key: string; progress: number | null; trouble: string | null; quotes: string[] } | null;
}

const RUN = `id, runset_id as "runsetId", schedule_id as "scheduleId", working_set_id as "workingSetId", variables, writes,
  reads, is_dry as "isDry", confirms_deletes as "confirmsDeletes", status, attempt, trigger, started_by as "startedBy",
  acts_as as "actsAs",  requested_at as "requestedAt", started_at as "startedAt", finished_at as "finishedAt", error, error_code as "errorCode"`;

const REQUESTED = [
  'runsetId',
  'scheduleId',
  'workingSetId',
  'variables',
  'writes',
  'reads',
  'isDry',
  'confirmsDeletes',
  'trigger',
  'startedBy',
  'actsAs',
] as const;

const COUNTS = `json_build_object('read', entities_read, 'written', entities_written, 'deleted', entities_deleted,
  'failed', entities_failed)`;

/** Runs of runsets change one at a time. Take this before a pump's lock, never after. */
export const lockRunsetRuns = (tx: Transaction): Promise<unknown> =>
  tx.query(`select pg_advisory_xact_lock(${LOCK.runsets})`);

export const changeRunsetRuns = <Result>(
  store: Store,
  work: (tx: Transaction) => Promise<Result>,
): Promise<Result> => store.transaction((tx) => lockRunsetRuns(tx).then(() => work(tx)));

const select = async (db: Queryable, rest: string, values?: unknown[]): Promise<RunsetRun[]> =>
  (await db.query<RunsetRun>(`select ${RUN} from runset_run ${rest}`, values)).rows;

export const findRunsetRun = async (db: Queryable, id: number): Promise<RunsetRun | undefined> =>
  (await select(db, 'where id = $1', [id]))[0];

/** Those that are queued or running, oldest first. */
export const findOpenRunsetRuns = (db: Queryable): Promise<RunsetRun[]> =>
  select(db, 'where finished_at is null order by id');

/** Newest first. */
export const findRunsetRuns = (
  db: Queryable,
  runsetId: string,
  limit: number,
  before?: number,
): Promise<RunsetRun[]> =>
  select(db, 'where runset_id = $1 and ($3::bigint is null or id < $3) order by id desc limit $2', [
    runsetId,
    limit,
    before,
  ]);

/** Of each runset or schedule. Dry runs do not count. */
export function findLastRunsetRuns(
  db: Queryable,
  of: 'runset' | 'schedule',
  ids: readonly string[],
): Promise<RunsetRun[]> {
  const last = `select max(id) from runset_run where ${of}_id = owner and not is_dry`;
  return select(db, `where id = any(array(select (${last}) from unnest($1::text[]) owner))`, [ids]);
}

export async function addRunsetRun(
  tx: Transaction,
  request: RunsetRequest,
  steps: readonly PlannedStep[],
): Promise<RunsetRun> {
  const { rows } = await tx.query<RunsetRun>(
    `insert into runset_run (runset_id, schedule_id, working_set_id, variables, writes, reads, is_dry, confirms_deletes,
       trigger, started_by, acts_as) values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) returning ${RUN}`,
    REQUESTED.map((key) => request[key]),
  );
  await tx.query(
    `insert into runset_step (run_id, stage, pipe_id, scope, node, position)
     select $1, * from unnest($2::text[], $3::text[], $4::text[], $5::json[]) with ordinality`,
    [
      rows[0]!.id,
      ...(['stage', 'pipeId', 'scope', 'node'] as const).map((key) => steps.map((step) => step[key])),
    ],
  );
  return rows[0]!;
}

export async function startRunsetRun(tx: Transaction, id: number): Promise<void> {
  await tx.query(
    `update runset_run set status = 'running', started_at = coalesce(started_at, clock_timestamp()) where id = $1`,
    [id],
  );
}

export async function endRunsetRun(
  tx: Transaction,
  id: number,
  { status, error, errorCode }: RunsetEnding,
): Promise<void> {
  await tx.query(
    'update runset_run set status = $2, error = $3, error_code = $4, finished_at = clock_timestamp() where id = $1',
    [id, status, error && storable(error), errorCode],
  );
}

/** Queues it again, with the steps that did not succeed waiting. */
export async function reopenRunsetRun(
  tx: Transaction,
  id: number,
  { writes, reads, confirmsDeletes, startedBy, actsAs }: RunsetRequest,
): Promise<void> {
  await tx.query(
    `update runset_run set status = 'queued', attempt = attempt + 1, finished_at = null, error = null, error_code = null,
       writes = $2, reads = $3, confirms_deletes = $4, started_by = $5, acts_as = $6 where id = $1`,
    [id, writes, reads, confirmsDeletes, startedBy, actsAs],
  );
  await tx.query(
    `delete from node_result where task_key in (select task_key from runset_step where run_id = $1 and status <> 'succeeded')`,
    [id],
  );
  await tx.query(
    `update runset_step set status = 'waiting', interruptions = 0, pipe_run_id = null, started_at = null, finished_at = null,
       counts = null, error = null, error_code = null, rehearsal = null, task_key = null
     where run_id = $1 and status <> 'succeeded'`,
    [id],
  );
}

/** In order. A step that is running has the counts that its pipe has reached. */
export async function findSteps(db: Queryable, runIds: readonly number[]): Promise<StepRun[]> {
  const { rows } = await db.query<StepRun>(
    `select run_id as "runId", position, stage, step.pipe_id as "pipeId", scope, step.status, pipe_run_id as "pipeRunId",
       interruptions, step.started_at as "startedAt", step.finished_at as "finishedAt", step.error,
       step.error_code as "errorCode", case when run.id is null then counts else ${COUNTS} end as counts,
       case when run.id is not null then json_build_object('status', run.status, 'error', run.error, 'errorCode', run.error_code)
         end as "pipeRun", node,
       (select json_build_object('key', key, 'progress', progress, 'trouble', trouble, 'quotes', quotes)
         from node_task where key = task_key) as task
     from runset_step step left join run on run.id = pipe_run_id and step.status = 'running'
     where run_id = any($1) order by run_id, position`,
    [runIds],
  );
  return rows;
}

type StepKey = Pick<StepRun, 'runId' | 'position'>;

/** False if the step is not waiting any more, or its run has ended. Call it with the runs locked. */
export async function takeStep(
  tx: Transaction,
  { runId, position }: StepKey,
  pipeRunId: number,
): Promise<boolean> {
  const { rowCount } = await tx.query(
    `update runset_step set status = 'running', pipe_run_id = $3, started_at = coalesce(started_at, clock_timestamp())
     where run_id = $1 and position = $2 and status = 'waiting'
       and exists (select from runset_run where id = $1 and status = 'running')`,
    [runId, position, pipeRunId],
  );
  return rowCount === 1;
}

export async function endStep(
  tx: Transaction,
  step: StepRun,
  { status, error, errorCode }: RunsetEnding,
): Promise<void> {
  await tx.query(
    `update runset_step set status = $3, error = $4, error_code = $5, counts = $6, finished_at = clock_timestamp()
     where run_id = $1 and position = $2`,
    [step.runId, step.position, status, error && storable(error), errorCode, step.counts],
  );
}

/** Lets a step be taken again after its pipe's run broke off. */
export async function releaseStep(
  tx: Transaction,
  { runId, position }: StepKey,
  interruptions: number,
): Promise<void> {
  await tx.query(
    `update runset_step set status = 'waiting', interruptions = $3 where run_id = $1 and position = $2`,
    [runId, position, interruptions],
  );
}

export async function saveRehearsal(
  db: Queryable,
  { runId, position }: StepKey,
  rehearsal: string,
): Promise<void> {
  await db.query('update runset_step set rehearsal = $3 where run_id = $1 and position = $2', [
    runId,
    position,
    rehearsal,
  ]);
}

export async function findRehearsal(db: Queryable, { runId, position }: StepKey): Promise<string | null> {
  const { rows } = await db.query<{ rehearsal: string | null }>(
    'select rehearsal from runset_step where run_id = $1 and position = $2',
    [runId, position],
  );
  return rows[0]?.rehearsal ?? null;
}

/**
 * Each runset keeps so many, and one that was deleted none. A dry run holds entities, and is kept for a day. One whose
 * task is yet to be cancelled in another system stays.
 */
export async function dropOldRunsetRuns(db: Queryable, kept: number): Promise<void> {
  await db.query(
    `delete from runset_run where finished_at is not null
       and id not in (select run_id from node_task where due_at is not null) and id in (
       select id from (select id, runset_id, is_dry, finished_at,
         row_number() over (partition by runset_id order by id desc) as place from runset_run) run
       where place > $1 or (is_dry and finished_at < now() - interval '1 day')
         or not exists (select from config where (kind, config.id) = ('runset', runset_id)))`,
    [kept],
  );
}
