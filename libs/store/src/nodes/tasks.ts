import { LeaseLost } from '../leases';
import { storable } from '../log-entries';
import type { Queryable, Transaction } from '../store';
import { type Leased, NODE_LEASE } from './node-work';

/** One go at a node's step. It is open while it has a `due_at`, which may outlast the step if it must be cancelled. */
export interface Task<Spec> extends Leased {
  runId: number;
  position: number;
  spec: Spec;
  /** `called` is stored before `execute` or `submit` is, and so tells after a crash that it may have had effect. */
  phase: 'ready' | 'called' | 'submitted';
  /** JSON text. */
  handle: string | null;
  /** In a row. */
  failures: number;
  trouble: string | null;
  /** The datasets and the system that its results, its log and its error may quote, as in `dataset/orders`. */
  quotes: string[];
  /** Its step has ended, and all that is left is to stop it in the other system. */
  isStopped: boolean;
  /** Whoever had it last did not give it back. */
  wasCutOff: boolean;
  startedAt: Date;
  ageMs: number;
}

/** Starts the step too. Call it with the runs locked. */
export async function addTask(
  tx: Transaction,
  { runId, position }: { runId: number; position: number },
  task: { pluginId: string; spec: unknown; quotes: readonly string[] },
): Promise<void> {
  await tx.query(
    `with task as (insert into node_task (run_id, position, plugin_id, spec, quotes) values ($1, $2, $3, $4, $5) returning *)
     update runset_step set status = 'running', task_key = key, started_at = task.started_at from task
     where (runset_step.run_id, runset_step.position) = ($1, $2)`,
    [runId, position, task.pluginId, JSON.stringify(task.spec), task.quotes],
  );
}

export async function claimTasks<Spec>(db: Queryable, limit: number): Promise<Task<Spec>[]> {
  const { rows } = await db.query<Task<Spec>>(
    `with due as materialized (
       select key, lease from node_task where due_at <= now()
       order by due_at limit $1 for no key update skip locked)
     update node_task task set lease = gen_random_uuid(), due_at = ${NODE_LEASE}, is_nudged = false
     from due where task.key = due.key
     returning task.key, task.lease, run_id as "runId", position, spec, phase, handle, failures, trouble, quotes,
       is_stopped as "isStopped", due.lease is not null as "wasCutOff", started_at as "startedAt",
       1000 * extract(epoch from clock_timestamp() - started_at)::float as "ageMs"`,
    [limit],
  );
  return rows;
}

type TaskChange = Partial<
  Pick<Task<unknown>, 'spec' | 'phase' | 'handle' | 'failures' | 'trouble' | 'quotes'> & { progress: number }
>;

/** Throws unless the lease holds. Gives whether the task has been stopped meanwhile. */
export async function updateTask(
  db: Queryable,
  { key, lease }: Leased,
  change: TaskChange = {},
): Promise<boolean> {
  const { spec, phase, handle, failures, progress, quotes, trouble } = change;
  const { rows } = await db.query<{ isStopped: boolean }>(
    `update node_task set phase = coalesce($3, phase), handle = coalesce($4, handle), failures = coalesce($5, failures),
       progress = coalesce($6, progress), quotes = array(select distinct unnest(quotes || $7::text[])),
       trouble = case when $8 then $9 else trouble end, spec = coalesce($10, spec)
     where key = $1 and lease = $2 returning is_stopped as "isStopped"`,
    [
      key,
      lease,
      phase,
      handle,
      failures,
      progress,
      quotes,
      trouble !== undefined,
      trouble && storable(trouble),
      spec,
    ],
  );
  if (!rows[0]) throw new LeaseLost();
  return rows[0].isStopped;
}

/** Without a time, it is closed. */
export async function releaseTask(db: Queryable, { key, lease }: Leased, dueInMs?: number): Promise<void> {
  await db.query(
    `update node_task set lease = null, trouble = case when $3::float is not null then trouble end,
       due_at = clock_timestamp() + $3 * interval '1 ms' * (not is_nudged)::int
     where key = $1 and lease = $2`,
    [key, lease, dueInMs],
  );
}

const NUDGE = 'is_nudged = true, due_at = case when lease is null then now() else due_at end';

/** False if its step has ended. */
export async function nudgeTask(db: Queryable, key: string): Promise<boolean> {
  const { rowCount } = await db.query(
    `update node_task set ${NUDGE} where key = $1 and due_at is not null and not is_stopped`,
    [key],
  );
  return rowCount === 1;
}

export async function stopTask(tx: Transaction, key: string): Promise<void> {
  await tx.query(
    `update node_task set is_stopped = true, failures = 0, trouble = null, ${NUDGE} where key = $1 and due_at is not null`,
    [key],
  );
}

/** Those that wait for their node to be mirrored. */
export async function nudgeReadyTasks(db: Queryable, runsetId: string): Promise<void> {
  await db.query(
    `update node_task set ${NUDGE} where due_at is not null and phase = 'ready'
       and run_id in (select id from runset_run where runset_id = $1 and finished_at is null)`,
    [runsetId],
  );
}

/** For each of the runs that has come to a node: how many it has begun, and whether one is going on. */
export async function findNodeTurns(
  db: Queryable,
  runIds: readonly number[],
): Promise<Map<number, { begun: number; isAwaited: boolean }>> {
  const { rows } = await db.query<{ runId: number; begun: number; isAwaited: boolean }>(
    `select run_id as "runId", count(*) as begun, bool_or(status = 'running') as "isAwaited" from runset_step
     where run_id = any($1) and task_key is not null group by 1`,
    [runIds],
  );
  return new Map(rows.map(({ runId, ...turn }) => [runId, turn]));
}
