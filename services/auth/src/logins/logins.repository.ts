import { HELD_ROLES, prepared, type Queryable, type Transaction } from '@tahini/store';
import { digest, newToken } from '../credentials';

export const LOGIN_SECONDS = 14 * 24 * 3600;

/** Where a request comes from. */
export interface Visitor {
  address: string;
  browser: string;
}

export interface StoredLogin extends Visitor {
  id: string;
  method: string;
  createdAt: Date;
  lastUsedAt: Date;
}

/** Whose a login is, and the roles that it has just now. */
export interface Holder {
  accountId: string;
  roles: string[];
  expiresAt: Date;
}

/** Gives the cookie's value. The caller holds the account's lock. */
export async function insertLogin(
  tx: Transaction,
  accountId: string,
  { address, browser }: Visitor,
  provider?: { id: string; name: string },
): Promise<string> {
  const cookie = newToken();
  await tx.query('delete from login where account_id = $1 and expires_at <= now()', [accountId]);
  await tx.query(
    `insert into login (token_hash, account_id, expires_at, address, browser, method, provider_id)
     values ($1, $2, now() + make_interval(secs => $3), $4, $5, $6, $7)`,
    [digest(cookie), accountId, LOGIN_SECONDS, address, browser, provider?.name ?? 'Password', provider?.id],
  );
  await tx.query('update account set last_login_at = now() where id = $1', [accountId]);
  return cookie;
}

/** Notes the use at most once a minute, so that a read seldom costs a write. */
export async function useLogin(db: Queryable, id: string): Promise<Holder | undefined> {
  const { rows } = await db.query<Holder & { isStale: boolean }>(
    prepared(`select account_id as "accountId", ${HELD_ROLES} as roles, expires_at as "expiresAt",
       last_used_at < now() - interval '1 minute' as "isStale"
     from login join account on account.id = account_id where token_hash = $1 and expires_at > now()`),
    [id],
  );
  if (rows[0]?.isStale) await db.query('update login set last_used_at = now() where token_hash = $1', [id]);
  return rows[0];
}

export async function listLogins(db: Queryable, accountId: string): Promise<StoredLogin[]> {
  const { rows } = await db.query<StoredLogin>(
    `select token_hash as id, method, address, browser, created_at as "createdAt", last_used_at as "lastUsedAt"
     from login where account_id = $1 and expires_at > now() order by created_at desc`,
    [accountId],
  );
  return rows;
}

export async function isProviderLogin(db: Queryable, id: string): Promise<boolean> {
  const { rowCount } = await db.query('select from login where token_hash = $1 and provider_id is not null', [
    id,
  ]);
  return rowCount === 1;
}

export async function deleteLogin(db: Queryable, accountId: string, id: string): Promise<boolean> {
  const { rowCount } = await db.query('delete from login where account_id = $1 and token_hash = $2', [
    accountId,
    id,
  ]);
  return rowCount === 1;
}

export async function deleteLogins(db: Queryable, accountId: string, keptId?: string): Promise<void> {
  await db.query('delete from login where account_id = $1 and token_hash is distinct from $2', [
    accountId,
    keptId,
  ]);
}

export async function deletePasswordLogins(db: Queryable): Promise<void> {
  await db.query('delete from login where provider_id is null');
}
