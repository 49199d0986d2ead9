import { HELD_ROLES, prepared, type Queryable, type Transaction } from '@tahini/store';

export interface StoredToken {
  id: string;
  name: string;
  /** Null for one that was made with a token from `tahini token`. */
  accountId: string | null;
  roles: string[];
  createdAt: Date;
  expiresAt: Date;
  lastUsedAt: Date | null;
}

const ROLES = 'array(select role_id from token_role where token_id = token.id order by 1)';

export async function listTokens(db: Queryable, accountId?: string | null): Promise<StoredToken[]> {
  const { rows } = await db.query<StoredToken>(
    `select id, name, account_id as "accountId", ${ROLES} as roles, created_at as "createdAt",
       expires_at as "expiresAt", last_used_at as "lastUsedAt"
     from named_token token where $1 or account_id is not distinct from $2 order by created_at desc`,
    [accountId === undefined, accountId],
  );
  return rows;
}

export async function insertToken(
  tx: Transaction,
  { name, accountId, roles, expiresAt }: Pick<StoredToken, 'name' | 'accountId' | 'roles' | 'expiresAt'>,
): Promise<StoredToken> {
  const { rows } = await tx.query<Pick<StoredToken, 'id' | 'createdAt'>>(
    `insert into named_token (name, account_id, expires_at) values ($1, $2, $3)
     returning id, created_at as "createdAt"`,
    [name, accountId, expiresAt],
  );
  await tx.query('insert into token_role (token_id, role_id) select $1, unnest($2::text[])', [
    rows[0]!.id,
    roles,
  ]);
  return { ...rows[0]!, name, accountId, roles, expiresAt, lastUsedAt: null };
}

type UsedToken = Pick<StoredToken, 'accountId' | 'roles'> & { ownerRoles: string[] };

/** Notes the use at most once a minute, so that a read seldom costs a write. */
export async function useToken(db: Queryable, id: string): Promise<UsedToken | undefined> {
  const { rows } = await db.query<UsedToken & { isFresh: boolean | null }>(
    prepared(`select account_id as "accountId", ${ROLES} as roles, ${HELD_ROLES} as "ownerRoles",
       last_used_at > now() - interval '1 minute' as "isFresh"
     from named_token token left join account on account.id = account_id where token.id = $1`),
    [id],
  );
  if (rows[0] && !rows[0].isFresh)
    await db.query('update named_token set last_used_at = now() where id = $1', [id]);
  return rows[0];
}

export async function deleteToken(db: Queryable, id: string): Promise<void> {
  await db.query('delete from named_token where id = $1', [id]);
}

export async function commandTokensRevokedAt(db: Queryable): Promise<Date | null> {
  const { rows } = await db.query<{ time: Date | null }>(
    prepared('select command_tokens_revoked_at as time from login_policy'),
  );
  return rows[0]!.time;
}

/** Those that such a token made go too. */
export async function revokeCommandTokens(tx: Transaction, time: Date): Promise<void> {
  await tx.query('update login_policy set command_tokens_revoked_at = $1', [time]);
  await tx.query('delete from named_token where account_id is null');
}
