import { LeaseLost } from '../leases';
import { LOCK } from '../locks';
import { storable } from '../log-entries';
import type { Queryable, Transaction } from '../store';
import { FIRST_CHANGES, type Leased, NODE_LEASE } from './node-work';

export interface MirrorPlace {
  runsetId: string;
  /** Empty for a plugin that needs no system. */
  systemId: string;
  /** For the project, a slash and the plugin's id. */
  nodeId: string;
}

/** A runset's project, or a node's task, in another system. Both texts are JSON. */
export interface Mirror extends MirrorPlace {
  /** What the last change that was queued asks for. Null once that is its deletion. */
  wanted: string | null;
  /** Null until it has been created. */
  remote: string | null;
}

export interface NewMirrorChange extends MirrorPlace {
  pluginId: string;
  action: 'create' | 'update' | 'protect' | 'refresh' | 'delete';
  /** JSON text, like `wanted`. */
  spec: string;
  author: { id: string; name: string; email: string | null };
}

export interface MirrorChange extends NewMirrorChange, Leased {
  id: number;
  /** With the one that may be going on. */
  tries: number;
  error: string | null;
  failedAt: Date | null;
  dueAt: Date;
  queuedAt: Date;
}

const PLACE = 'runset_id as "runsetId", system_id as "systemId", node_id as "nodeId"';
const AT_PLACE = '(runset_id, system_id, node_id) = ($1, $2, $3)';
const CHANGE = `id, key, lease, ${PLACE}, plugin_id as "pluginId", action, spec, author, tries, error,
  failed_at as "failedAt", due_at as "dueAt", queued_at as "queuedAt"`;

const valuesOf = ({ runsetId, systemId, nodeId }: MirrorPlace): string[] => [runsetId, systemId, nodeId];

export async function findMirrors(db: Queryable, runsetId?: string): Promise<Mirror[]> {
  const { rows } = await db.query<Mirror>(
    `select ${PLACE}, wanted, remote from mirror where $1::text is null or runset_id = $1 order by 1, 2, 3`,
    [runsetId],
  );
  return rows;
}

/** Oldest first. */
export async function findMirrorChanges(db: Queryable, runsetId?: string): Promise<MirrorChange[]> {
  const { rows } = await db.query<MirrorChange>(
    `select ${CHANGE} from mirror_change where $1::text is null or runset_id = $1 order by id`,
    [runsetId],
  );
  return rows;
}

/**
 * A change outdates those of the same thing that have not gone through. So one that the other system refuses is mended
 * by saving again, and an outage leaves a short queue.
 */
export async function queueMirrorChange(tx: Transaction, change: NewMirrorChange): Promise<void> {
  const { pluginId, action, spec, author } = change;
  const place = valuesOf(change);
  const outdated = { create: [], update: ['update'], protect: ['protect'], refresh: ['refresh'] };
  await tx.query(`delete from mirror_change where ${AT_PLACE} and lease is null and action = any($4)`, [
    ...place,
    action === 'delete' ? Object.values(outdated).flat() : outdated[action],
  ]);
  if (action === 'update')
    await tx.query(`update mirror_change set spec = $4 where ${AT_PLACE} and action = 'create'`, [
      ...place,
      spec,
    ]);
  await tx.query(
    `insert into mirror_change (runset_id, system_id, node_id, plugin_id, action, spec, author)
     values ($1, $2, $3, $4, $5, $6, $7)`,
    [...place, pluginId, action, spec, author],
  );
  if (action === 'refresh') return;
  await tx.query(
    `insert into mirror values ($1, $2, $3, $4) on conflict (runset_id, system_id, node_id) do update set wanted = $4`,
    [...place, action === 'delete' ? null : spec],
  );
}

/** Ends the wait of those that have failed. */
export async function hastenMirrorChanges(db: Queryable, runsetIds: readonly string[]): Promise<void> {
  await db.query('update mirror_change set due_at = now() where runset_id = any($1) and lease is null', [
    runsetIds,
  ]);
}

export async function claimMirrorChanges(db: Queryable, limit: number): Promise<MirrorChange[]> {
  const { rows } = await db.query<MirrorChange>(
    `update mirror_change set lease = gen_random_uuid(), due_at = ${NODE_LEASE}, tries = tries + 1
     where id = any(array(
       select id from mirror_change where id in (${FIRST_CHANGES}) and due_at <= now()
         order by id limit $1 for update skip locked))
     returning ${CHANGE}`,
    [limit],
  );
  return rows;
}

/** Changes are queued and ended one transaction at a time. */
export const lockMirrors = (tx: Transaction): Promise<unknown> =>
  tx.query(`select pg_advisory_xact_lock(${LOCK.mirrors})`);

/** `remote` is JSON text, null if the thing is gone, or undefined to leave it. */
export async function endMirrorChange(
  tx: Transaction,
  change: MirrorChange,
  remote?: string | null,
): Promise<void> {
  await lockMirrors(tx);
  const { rowCount } = await tx.query(
    'delete from mirror_change where id = $1 and lease is not distinct from $2',
    [change.id, change.lease],
  );
  if (rowCount === 0) throw new LeaseLost();
  const place = valuesOf(change);
  if (remote !== undefined)
    await tx.query(`update mirror set remote = $4 where ${AT_PLACE}`, [...place, remote]);
  await tx.query(
    `delete from mirror where ${AT_PLACE} and wanted is null and not exists (select from mirror_change where ${AT_PLACE})`,
    place,
  );
}

export async function releaseMirrorChange(
  db: Queryable,
  { id, lease }: MirrorChange,
  dueInMs: number,
  error?: string,
): Promise<void> {
  await db.query(
    `update mirror_change set lease = null, due_at = clock_timestamp() + $3 * interval '1 ms',
       error = coalesce($4, error), failed_at = case when $4::text is null then failed_at else clock_timestamp() end
     where id = $1 and lease = $2`,
    [id, lease, dueInMs, error && storable(error)],
  );
}

/** False if a config has changed since. Otherwise none can until the transaction ends. */
export async function holdConfigVersion(tx: Transaction, version: number): Promise<boolean> {
  return (await tx.query('select from hub where config_version = $1 for share', [version])).rowCount === 1;
}
