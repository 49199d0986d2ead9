import { dropOwnedDatasets } from './log/datasets';
import { dependenciesOf } from './log/dependencies';
import { lineageOf } from './log/lineage';
import { OffsetSet } from './log/offset-set';
import { sliceMembersOf } from './log/slice-members';
import { dropScopes, findScopes } from './runsets/scopes';
import { prepared } from './prepared';
import type { Queryable, Transaction } from './store';

export interface PumpState {
  position: string | null;
  /** What the requests of a full push have brought so far. */
  seen: OffsetSet | null;
}

export async function addPumps(
  tx: Transaction,
  pipeIds: readonly string[],
  areDisabled = false,
): Promise<void> {
  await tx.query(
    'insert into pump (pipe_id, is_disabled) select unnest($1::text[]), $2 on conflict do nothing',
    [pipeIds, areDisabled],
  );
}

/** Their runs and schedules go with them. */
export async function dropPumps(tx: Transaction, pipeIds: readonly string[]): Promise<void> {
  // First, since a writer locks its dataset before its pump.
  await dropOwnedDatasets(tx, 'pipe', pipeIds);
  await dropScopes(tx, await findScopes(tx, pipeIds));
  const { rows } = await tx.query<{ key: number }>('delete from pump where pipe_id = any($1) returning key', [
    pipeIds,
  ]);
  await tx.query('delete from run_total where pipe_id = any($1)', [pipeIds]);
  for (const { key } of rows) await dropTracking(tx, key);
}

async function dropTracking(tx: Transaction, pumpKey: number): Promise<void> {
  await tx.query(
    `drop table if exists ${dependenciesOf(pumpKey)}, ${lineageOf(pumpKey)}, ${sliceMembersOf(pumpKey)}`,
  );
}

/** Forgets all that the pump has tracked. */
export async function replacePumpState(
  tx: Transaction,
  pipeId: string,
  position: string | null,
): Promise<void> {
  await savePumpState(tx, pipeId, { position, seen: null });
  const { rows } = await tx.query<{ key: number }>('select key from pump where pipe_id = $1', [pipeId]);
  for (const { key } of rows) await dropTracking(tx, key);
}

export async function isPumpDisabled(db: Queryable, pipeId: string): Promise<boolean> {
  const { rowCount } = await db.query(prepared('select from pump where pipe_id = $1 and is_disabled'), [
    pipeId,
  ]);
  return rowCount === 1;
}

/** The rows are locked in one order, so that two such changes cannot deadlock. */
export async function markPumpsDisabled(
  tx: Transaction,
  pipeIds: readonly string[],
  isDisabled: boolean,
): Promise<void> {
  await tx.query(
    `update pump set is_disabled = $2
     where pipe_id = any(array(select pipe_id from pump where pipe_id = any($1) order by pipe_id for no key update))`,
    [pipeIds, isDisabled],
  );
}

export async function lockPumpState(tx: Transaction, pipeId: string): Promise<PumpState> {
  const { rows } = await tx.query<{ position: string | null; seen: Buffer | null }>(
    'select position, seen from pump where pipe_id = $1 for no key update',
    [pipeId],
  );
  const { position = null, seen } = rows[0] ?? {};
  return { position, seen: seen ? new OffsetSet(seen) : null };
}

export async function savePumpState(
  tx: Transaction,
  pipeId: string,
  { position, seen }: PumpState,
): Promise<void> {
  await tx.query('update pump set position = $2, seen = $3, is_caught_up = false where pipe_id = $1', [
    pipeId,
    position,
    seen?.toBuffer(),
  ]);
}
