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
  {
    key,
    state,
    after = -1,
    limit = 100,
  }: { key?: number; state?: FailureState; after?: number; limit?: number },
): Promise<FailedEntity[]> {
  const { rows } = await db.query<FailedEntity>(
    `select ${COLUMNS} from failed_entity
     where pipe_id = $1 and ($2::bigint is null or key = $2) and ($3::text is null or state = $3) and key > $4
     order by key limit $5`,
    [pipeId, key, state, after, limit],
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

export async function saveFailure(tx: Transaction, failure: Omit<FailedEntity, 'failedAt'>): Promise<void> {
  const { pipeId, key, entityId, hash, body, state, attempts, error, runId } = failure;
  await tx.query(
    `insert into failed_entity (pipe_id, key, entity_id, hash, body, state, attempts, error, run_id)
     values ($1, $2, $3, $4, $5, $6, $7, $8, $9)
     on conflict (pipe_id, key) do update
     set hash = $4, body = $5, state = $6, attempts = $7, error = $8, run_id = $9, failed_at = now()`,
    [pipeId, key, entityId && storable(entityId), hash, body, state, attempts, storable(error), runId],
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
