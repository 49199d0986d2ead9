import { numberList } from './log/read-versions';
import { storable } from './log-entries';
import { prepared } from './prepared';
import type { Queryable, Transaction } from './store';

/**
 * A `blocking` entity fails each run that reaches it. The others are set aside: `retrying` is tried again by every
 * run, `dead` has used up its retries, and a user has `dismissed` it.
 */
export type FailureState = 'blocking' | 'retrying' | 'dead' | 'dismissed';

export interface FailedEntity {
  pipeId: string;
  /** A hash of the source entity's id, or of its content if it has none. */
  key: number;
  entityId: string | null;
  hash: string;
  /** The source entity in transit JSON. */
  body: string;
  state: FailureState;
  attempts: number;
  error: string;
  runId: number;
  failedAt: Date;
}

const COLUMNS = `pipe_id as "pipeId", key, entity_id as "entityId", hash, body, state, attempts, error,
  run_id as "runId", failed_at as "failedAt"`;

export async function findFailures(
  db: Queryable,
  pipeId: string,
  { state, after = -1, limit = 100 }: { state?: FailureState; after?: number; limit?: number },
): Promise<FailedEntity[]> {
  const { rows } = await db.query<FailedEntity>(
    `select ${COLUMNS} from failed_entity
     where pipe_id = $1 and ($2::text is null or state = $2) and key > $3 order by key limit $4`,
    [pipeId, state, after, limit],
  );
  return rows;
}

export type FailureCounts = Record<FailureState, number>;

export async function countFailures(
  db: Queryable,
  pipeIds: readonly string[],
): Promise<Map<string, FailureCounts>> {
  const { rows } = await db.query<{ pipeId: string; state: FailureState; count: number }>(
    prepared(
      'select pipe_id as "pipeId", state, count(*) from failed_entity where pipe_id = any($1) group by 1, 2',
    ),
    [pipeIds],
  );
  const counts = new Map(pipeIds.map((id) => [id, { blocking: 0, retrying: 0, dead: 0, dismissed: 0 }]));
  for (const { pipeId, state, count } of rows) counts.get(pipeId)![state] = count;
  return counts;
}

export type FailureStanding = Pick<FailedEntity, 'key' | 'hash' | 'state' | 'attempts'>;

export async function findFailureStandings(
  db: Queryable,
  pipeId: string,
  keys: readonly number[],
): Promise<FailureStanding[]> {
  const { rows } = await db.query<FailureStanding>(
    'select key, hash, state, attempts from failed_entity where pipe_id = $1 and key = any($2::bigint[])',
    [pipeId, numberList(keys)],
  );
  return rows;
}

export type NewFailure = Omit<FailedEntity, 'failedAt'>;

/** Each key may come once. What a user has dismissed since the run looked it up stays dismissed. */
export async function saveFailures(tx: Transaction, failures: readonly NewFailure[]): Promise<void> {
  const rows = failures.map(({ pipeId, key, entityId, hash, body, state, attempts, error, runId }) => [
    ...[pipeId, key, entityId && storable(entityId), hash],
    ...[body, state, attempts, storable(error), runId],
  ]);
  if (!rows[0]) return;
  await tx.query(
    `insert into failed_entity as old (pipe_id, key, entity_id, hash, body, state, attempts, error, run_id)
     select * from unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::text[], $6::text[], $7::integer[],
       $8::text[], $9::bigint[])
     on conflict (pipe_id, key) do update
     set hash = excluded.hash, body = excluded.body, attempts = excluded.attempts, error = excluded.error,
       run_id = excluded.run_id, failed_at = now(),
       state = case when (old.state, old.hash) = ('dismissed', excluded.hash) then old.state else excluded.state end`,
    rows[0].map((_, column) => rows.map((row) => row[column])),
  );
}

/** Gives the keys and ids of those that there were. */
export async function clearFailures(
  tx: Transaction,
  pipeId: string,
  keys: readonly number[],
): Promise<Pick<FailedEntity, 'key' | 'entityId' | 'state'>[]> {
  const { rows } = await tx.query<Pick<FailedEntity, 'key' | 'entityId' | 'state'>>(
    'delete from failed_entity where pipe_id = $1 and key = any($2::bigint[]) returning key, entity_id as "entityId", state',
    [pipeId, numberList(keys)],
  );
  return rows;
}

/** After a run that reached its end nothing blocks. After a full read, what it did not meet has left the source. */
export async function clearPassedFailures(
  tx: Transaction,
  pipeId: string,
  runId: number,
  isFull: boolean,
): Promise<void> {
  await tx.query(
    `delete from failed_entity where pipe_id = $1 and (state = 'blocking' or ($3 and run_id <> $2))`,
    [pipeId, runId, isFull],
  );
}

/** Acts on the given keys, or on all that are not dismissed. A blocking entity needs no marking to be tried again. */
export async function markFailures(
  db: Queryable,
  pipeId: string,
  state: 'retrying' | 'dismissed',
  keys: readonly number[] | undefined,
): Promise<number> {
  const { rowCount } = await db.query(
    `update failed_entity set attempts = 0, state = case when state = 'blocking' and $2 = 'retrying' then state else $2 end
     where pipe_id = $1 and coalesce(key = any($3::bigint[]), state <> 'dismissed')`,
    [pipeId, state, keys],
  );
  return rowCount ?? 0;
}

export async function forgetFailures(tx: Transaction, pipeId: string): Promise<void> {
  await tx.query('delete from failed_entity where pipe_id = $1', [pipeId]);
}
