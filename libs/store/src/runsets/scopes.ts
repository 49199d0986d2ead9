import { dropDataset, findDataset, internalId } from '../log/datasets';
import { dependenciesOf } from '../log/dependencies';
import { lineageOf } from '../log/lineage';
import { stagingId } from '../staging/cursors';
import { prepared } from '../prepared';
import type { Queryable, Transaction } from '../store';

// A pump holds the state of the scope that it last ran with. That of its other scopes is parked.

/** A pipe with one set of values. A pipe that has only run by itself has no row. */
export interface Scope {
  key: number;
  pipeId: string;
  scope: string;
  /** JSON text of a list of names with their values. */
  variables: string;
  /** What it writes to. Null if that was never noted. */
  sink: string | null;
  position: string | null;
  isParked: boolean;
  /** The key of the dataset in which its claims are complete. */
  claimsIn: number | null;
  /** The run of a runset in which it broke off after it had written something. */
  unfinishedRunId: number | null;
  usedAt: Date;
}

export async function findScopes(db: Queryable, pipeIds: readonly string[]): Promise<Scope[]> {
  const { rows } = await db.query<Scope>(
    prepared(`select own.key, pipe_id as "pipeId", own.scope, variables, sink, own.scope <> pump.scope as "isParked",
       case own.scope when pump.scope then pump.position else own.position end as position,
       claims_in as "claimsIn", unfinished_run_id as "unfinishedRunId", used_at as "usedAt"
     from pump_scope own join pump using (pipe_id) where pipe_id = any($1) order by pipe_id, own.key`),
    [pipeIds],
  );
  return rows;
}

export async function noteScope(
  tx: Transaction,
  { pipeId, scope, variables, sink }: Pick<Scope, 'pipeId' | 'scope' | 'variables' | 'sink'>,
): Promise<void> {
  await tx.query(
    `insert into pump_scope (pipe_id, scope, variables, sink) values ($1, $2, $3, $4)
     on conflict (pipe_id, scope) do update set variables = $3, sink = $4, used_at = now()`,
    [pipeId, scope, variables, sink],
  );
}

/** Where a pump's tracking is: its two tables, and its staging dataset. */
type Shelf = [lineage: string, dependencies: string, staging: string];

const inUse = (pipeId: string, pumpKey: number): Shelf => [
  lineageOf(pumpKey),
  dependenciesOf(pumpKey),
  stagingId(pipeId),
];
const parked = (key: number): Shelf => [
  `parked_lineage_${key}`,
  `parked_dependency_${key}`,
  internalId('parked', String(key)),
];

async function move(tx: Transaction, from: Shelf, to: Shelf): Promise<void> {
  await tx.query(
    `alter table if exists ${from[0]} rename to ${to[0]}; alter table if exists ${from[1]} rename to ${to[1]}`,
  );
  await tx.query('update dataset set id = $2 where id = $1', [from[2], to[2]]);
}

async function clear(tx: Transaction, [lineage, dependencies, staging]: Shelf): Promise<void> {
  await tx.query(`drop table if exists ${lineage}, ${dependencies}`);
  const dataset = await findDataset(tx, staging);
  if (dataset) await dropDataset(tx, dataset);
}

async function lockPump(
  tx: Transaction,
  pipeId: string,
): Promise<{ key: number; scope: string; position: string | null }> {
  const { rows } = await tx.query<{ key: number; scope: string; position: string | null }>(
    'select key, scope, position from pump where pipe_id = $1 for no key update',
    [pipeId],
  );
  return rows[0]!;
}

/** Parks the pump's state, brings back that of a scope that has been noted, and gives its position. */
export async function switchScope(tx: Transaction, pipeId: string, scope: string): Promise<string | null> {
  const pump = await lockPump(tx, pipeId);
  if (pump.scope === scope) return pump.position;
  const shelf = inUse(pipeId, pump.key);
  if (pump.position === null) {
    await clear(tx, shelf);
    await tx.query('delete from failed_entity where pipe_id = $1', [pipeId]);
    await tx.query('delete from pump_scope where pipe_id = $1 and scope = $2', [pipeId, pump.scope]);
  } else {
    const { rows } = await tx.query<{ key: number }>(
      `insert into pump_scope (pipe_id, scope, position) values ($1, $2, $3)
       on conflict (pipe_id, scope) do update set position = $3 returning key`,
      [pipeId, pump.scope, pump.position],
    );
    await move(tx, shelf, parked(rows[0]!.key));
    await tx.query(
      `with gone as (delete from failed_entity where pipe_id = $1 returning *)
       insert into parked_failure select $2, row_to_json(gone) from gone`,
      [pipeId, rows[0]!.key],
    );
  }
  const { rows } = await tx.query<{ key: number; position: string | null }>(
    `update pump set scope = own.scope, position = own.position from pump_scope own
     where pump.pipe_id = $1 and (own.pipe_id, own.scope) = ($1, $2) returning own.key, own.position`,
    [pipeId, scope],
  );
  const { key, position } = rows[0]!;
  await move(tx, parked(key), shelf);
  await tx.query(
    `with back as (delete from parked_failure where scope_key = $1 returning failure)
     insert into failed_entity select failed.* from back, json_populate_record(null::failed_entity, failure) failed`,
    [key],
  );
  return position;
}

export async function saveParkedPosition(tx: Transaction, { key }: Scope, position: string): Promise<void> {
  await tx.query('update pump_scope set position = $2 where key = $1', [key, position]);
}

/** `runId` is null once the scope has run to its end. */
export async function markUnfinished(
  tx: Transaction,
  pipeId: string,
  scope: string,
  runId: number | null,
): Promise<void> {
  await tx.query('update pump_scope set unfinished_run_id = $3 where pipe_id = $1 and scope = $2', [
    pipeId,
    scope,
    runId,
  ]);
}

/** With what they have parked, and their claims. */
export async function dropScopes(tx: Transaction, scopes: readonly Scope[]): Promise<void> {
  for (const { key, claimsIn } of scopes) {
    await clear(tx, parked(key));
    await tx.query('delete from claim where dataset_key = $1 and scope_key = $2', [claimsIn, key]);
    await tx.query('delete from pump_scope where key = $1', [key]);
  }
}
