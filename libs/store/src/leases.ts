import { Problem } from '@tahini/problem';
import { prepared } from './prepared';
import type { Queryable, Transaction } from './store';

const LEASE_SECONDS = 10;

/** The right to run a pipe. Whoever takes it over raises the fence, and the earlier holder's writes are refused. */
export interface Lease {
  pipeId: string;
  pumpKey: number;
  fence: number;
}

export class LeaseLost extends Problem {
  constructor() {
    super('lease-lost', {
      kind: 'conflict',
      problem: 'The run was stopped, or another worker took it over.',
    });
  }
}

async function updateLeased(
  db: Queryable,
  lease: Lease,
  assignments: string,
  values: unknown[] = [],
): Promise<void> {
  const { rowCount } = await db.query(
    prepared(`update pump set ${assignments} where key = $1 and fence = $2`),
    [lease.pumpKey, lease.fence, ...values],
  );
  if (rowCount === 0) throw new LeaseLost();
}

const EXTEND = `lease_until = clock_timestamp() + interval '${LEASE_SECONDS} s'`;

export async function takeLease(
  tx: Transaction,
  pipeId: string,
): Promise<(Lease & { position: string | null; scope: string }) | undefined> {
  const { rows } = await tx.query<Lease & { position: string | null; scope: string }>(
    prepared(`update pump set fence = fence + 1, is_caught_up = false, ${EXTEND}
     where pipe_id = $1 and (lease_until is null or lease_until < now())
     returning pipe_id as "pipeId", key as "pumpKey", fence, position, scope`),
    [pipeId],
  );
  return rows[0];
}

export const renewLease = (db: Queryable, lease: Lease): Promise<void> => updateLeased(db, lease, EXTEND);

/** Goes in the transaction of the batch that it follows. */
export const saveCheckpoint = (tx: Transaction, lease: Lease, position: string): Promise<void> =>
  updateLeased(tx, lease, `position = $3, ${EXTEND}`, [position]);

/** Postgres's clock in nanoseconds since 1970. With a lease, only for as long as that is held. */
export async function stampOf(db: Queryable, lease?: Lease): Promise<bigint> {
  const { rows } = await db.query<{ micros: string }>(
    `select (extract(epoch from statement_timestamp()) * 1000000)::bigint::text as micros
     where $1::bigint is null or exists (select from pump where key = $1 and fence = $2)`,
    [lease?.pumpKey, lease?.fence],
  );
  if (!rows[0]) throw new LeaseLost();
  return BigInt(rows[0].micros) * 1000n;
}

export const releaseLease = (tx: Transaction, lease: Lease, isCaughtUp: boolean): Promise<void> =>
  updateLeased(tx, lease, 'fence = fence + 1, lease_until = null, is_caught_up = $3', [isCaughtUp]);

// A frozen worker may hold the row until its transaction times out, and the scheduler must not wait for that.
const EXPIRED =
  '(select pipe_id from pump where pipe_id = $1 and lease_until < now() for no key update skip locked)';

/** Ends the lease whoever holds it, or only if its holder has gone silent. */
export async function revokeLease(
  tx: Transaction,
  pipeId: string,
  { ifExpired = false } = {},
): Promise<boolean> {
  const { rowCount } = await tx.query(
    `update pump set fence = fence + 1, lease_until = null where pipe_id = ${ifExpired ? EXPIRED : '$1'}`,
    [pipeId],
  );
  return rowCount === 1;
}

export async function findExpiredLeases(db: Queryable): Promise<string[]> {
  const { rows } = await db.query<{ pipeId: string }>(
    'select pipe_id as "pipeId" from pump where lease_until < now()',
  );
  return rows.map(({ pipeId }) => pipeId);
}
