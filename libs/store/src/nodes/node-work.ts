import type { Queryable } from '../store';

// A task and a change for another system are both taken by setting `lease`. `due_at` is then when the lease runs out,
// so work whose taker has died is simply due again.

export const NODE_LEASE = `clock_timestamp() + interval '10 seconds'`;

/** Of each runset and system, only the oldest change may be sent. */
export const FIRST_CHANGES = 'select min(id) from mirror_change group by runset_id, system_id';

export interface Leased {
  key: string;
  lease: string;
}

/** The milliseconds until some is due. Undefined if there is none. */
export async function findNodeWork(db: Queryable): Promise<number | undefined> {
  const { rows } = await db.query<{ ms: number | null }>(
    `select 1000 * extract(epoch from least((select min(due_at) from node_task),
       (select min(due_at) from mirror_change where id in (${FIRST_CHANGES}))) - clock_timestamp())::float as ms`,
  );
  return rows[0]!.ms ?? undefined;
}

/** Gives those that still hold, each with whether its step has ended. */
export async function renewNodeLeases(db: Queryable, held: readonly Leased[]): Promise<Map<string, boolean>> {
  const renew = (table: string, isStopped: string): string =>
    `update ${table} set due_at = ${NODE_LEASE} where key = any($1) and lease = any($2) returning lease, ${isStopped}`;
  const { rows } = await db.query<{ lease: string; isStopped: boolean }>(
    `with tasks as (${renew('node_task', 'is_stopped as "isStopped"')}), changes as (${renew('mirror_change', 'false')})
     select * from tasks union all select * from changes`,
    [held.map(({ key }) => key), held.map(({ lease }) => lease)],
  );
  return new Map(rows.map(({ lease, isStopped }) => [lease, isStopped]));
}
