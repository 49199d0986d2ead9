import { LOCK } from './locks';
import type { Queryable, Store, Transaction } from './store';

const REMOVAL_SIZE = 10_000;

/** Does nothing if another process is at it. The lock goes with the connection, should this one die. */
export function takeUpkeepTurn(store: Store, work: () => Promise<void>): Promise<void> {
  return store.transaction(async (tx) => {
    const { rowCount } = await tx.query(`select where pg_try_advisory_xact_lock(${LOCK.upkeep})`);
    if (rowCount === 1) await work();
  }, 'begin; set local idle_in_transaction_session_timeout = 0');
}

/** True if no other configs are in force or in use by a run. They then stay so until the transaction ends. */
export async function holdConfigs(tx: Transaction, version: number): Promise<boolean> {
  const { rowCount } = await tx.query(
    `select from hub where config_version = $1
       and not exists (select from run where status = 'running' and started_at <= config_changed_at) for share`,
    [version],
  );
  return rowCount === 1;
}

/** Takes from the oldest end, which needs no index on the time. Gives whether it removed any. */
export async function dropSomeLogEntries(db: Queryable, keptDays: number, ofAudit = false): Promise<boolean> {
  const { rowCount } = await db.query(
    `delete from log_entry
     where id in (select id from log_entry where kind ${ofAudit ? '=' : '<>'} 'audit' order by id limit $1)
       and time < now() - make_interval(days => $2)`,
    [REMOVAL_SIZE, keptDays],
  );
  return rowCount !== 0;
}

/** A pipe keeps so many runs, or else those of so many hours and its last. Gives whether it removed any. */
export async function dropSomeRuns(
  db: Queryable,
  keptPerPipe: number,
  hoursByPipe: ReadonlyMap<string, number>,
): Promise<boolean> {
  const { rowCount } = await db.query(
    `delete from run where id = any(array(
       select old.id from pump
       left join unnest($2::text[], $3::float8[]) own (pipe_id, hours) using (pipe_id), lateral (
         select id, finished_at from run where pipe_id = pump.pipe_id and finished_at is not null
         order by id desc offset case when hours is null then $1::bigint else 1 end
       ) old
       where hours is null or finished_at < now() - hours * interval '1 hour' limit ${REMOVAL_SIZE}
     ))`,
    [keptPerPipe, [...hoursByPipe.keys()], [...hoursByPipe.values()]],
  );
  return rowCount !== 0;
}
