import type { Entry, Resource } from '@tahini/policy';
import { prepared } from './prepared';
import type { Queryable, Transaction } from './store';

export interface PermissionList extends Resource {
  entries: readonly Entry[];
}

/** Grows with each change of a list. */
export async function readPermissionsVersion(db: Queryable): Promise<number> {
  return (await db.query<{ version: number }>(prepared('select permissions_version as version from hub')))
    .rows[0]!.version;
}

export async function readPermissionLists(db: Queryable): Promise<PermissionList[]> {
  return (await db.query<PermissionList>('select kind, id, entries from permission_list')).rows;
}

export async function writePermissionList(
  tx: Transaction,
  { kind, id, entries }: PermissionList,
): Promise<void> {
  await tx.query('update hub set permissions_version = permissions_version + 1');
  await tx.query('delete from permission_list where kind = $1 and id = $2', [kind, id]);
  if (entries.length > 0)
    await tx.query('insert into permission_list values ($1, $2, $3)', [kind, id, JSON.stringify(entries)]);
}

export async function readPermissionList(db: Queryable, { kind, id }: Resource): Promise<readonly Entry[]> {
  const { rows } = await db.query<PermissionList>(
    'select entries from permission_list where kind = $1 and id = $2',
    [kind, id],
  );
  return rows[0]?.entries ?? [];
}

export async function lockPermissionLists(tx: Transaction): Promise<void> {
  await tx.query('select from hub for update');
}

/** A deleted config keeps its denials, which guard its history. A new one with its id must not be born open. */
export async function keepOnlyDenials(tx: Transaction, deleted: readonly Resource[]): Promise<void> {
  if (deleted.length === 0) return;
  const keys = new Set(deleted.map(({ kind, id }) => `${kind}/${id}`));
  for (const list of await readPermissionLists(tx)) {
    if (keys.has(`${list.kind}/${list.id}`))
      await writePermissionList(tx, {
        ...list,
        entries: list.entries.filter(([effect]) => effect === 'deny'),
      });
  }
}
