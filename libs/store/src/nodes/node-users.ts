import { HELD_ROLES } from '../roles';
import type { Queryable } from '../store';

/** Whom a run's nodes act as. */
export interface ActsAs {
  id: string;
  /** Those of the login or the token that started the run. Without them, the account's. */
  roles?: readonly string[];
}

export async function findAccountFacts(
  db: Queryable,
  id: string,
): Promise<{ name: string; email: string; roles: string[] } | undefined> {
  const { rows } = await db.query<{ name: string; email: string; roles: string[] }>(
    `select name, email, ${HELD_ROLES} as roles from account where id = $1`,
    [id],
  );
  return rows[0];
}

/** Undefined once the task's step has ended. */
export async function findActsAsOfTask(db: Queryable, key: string): Promise<ActsAs | undefined> {
  const { rows } = await db.query<{ actsAs: ActsAs }>(
    `select acts_as as "actsAs" from node_task join runset_run on id = run_id where key = $1 and due_at is not null`,
    [key],
  );
  return rows[0]?.actsAs;
}

export async function noteServedUrl(db: Queryable, url: string | null): Promise<void> {
  await db.query('update hub set served_url = $1', [url]);
}

/** The one in the settings, or else where the hub last listened. */
export async function findHubUrl(db: Queryable): Promise<string | undefined> {
  const { rows } = await db.query<{ url: string | null }>(
    `select coalesce(nullif(hub_url, ''), served_url) as url from hub, login_policy`,
  );
  return rows[0]!.url ?? undefined;
}
