import { ACCOUNT_ROLES, HELD_ROLES, type Queryable, type Transaction } from '@tahini/store';

/**
 * An account that is not verified has only the credential that it was made with, and none of its roles count.
 * An invitation is such an account with no credential at all.
 */
export interface StoredAccount {
  id: string;
  email: string;
  name: string;
  roles: string[];
  isVerified: boolean;
  passwordHash: string | null;
  /** The names of those that it has logged in with. */
  providers: string[];
  createdAt: Date;
  lastLoginAt: Date | null;
}

export type AccountKey = { id: string } | { email: string };

const FIELDS = `id, email, name, ${ACCOUNT_ROLES} as roles, is_verified as "isVerified", password_hash as "passwordHash",
  created_at as "createdAt", last_login_at as "lastLoginAt",
  array(select distinct provider.name from provider_identity join login_provider provider on provider.id = provider_id
        where account_id = account.id order by 1) as providers`;

export async function listAccounts(db: Queryable, ids?: readonly string[]): Promise<StoredAccount[]> {
  const { rows } = await db.query<StoredAccount>(
    `select ${FIELDS} from account where $1::text[] is null or id = any($1) order by email`,
    [ids],
  );
  return rows;
}

export async function findAccount(
  db: Queryable,
  key: AccountKey,
  lock = '',
): Promise<StoredAccount | undefined> {
  const [column, value] = 'id' in key ? ['id', key.id] : ['email', key.email];
  const { rows } = await db.query<StoredAccount>(
    `select ${FIELDS} from account where ${column} = $1 ${lock}`,
    [value],
  );
  return rows[0];
}

/** Whatever adds or removes a way into an account holds this lock, so nothing slips past a takeover. */
export const lockAccount = (tx: Transaction, key: AccountKey): Promise<StoredAccount | undefined> =>
  findAccount(tx, key, 'for no key update');

export async function hasAccounts(db: Queryable): Promise<boolean> {
  return (await db.query('select from account limit 1')).rowCount === 1;
}

type NewAccount = Pick<StoredAccount, 'email'> &
  Partial<Pick<StoredAccount, 'name' | 'isVerified' | 'passwordHash'>>;

/** Undefined if the address is taken. */
export async function insertAccount(db: Queryable, account: NewAccount): Promise<StoredAccount | undefined> {
  const { email, name = '', isVerified = false, passwordHash } = account;
  const { rows } = await db.query<StoredAccount>(
    `insert into account (email, name, is_verified, password_hash) values ($1, $2, $3, $4)
     on conflict (email) do nothing returning ${FIELDS}`,
    [email, name, isVerified, passwordHash],
  );
  return rows[0];
}

/** Writes all but the roles as they are given, so the account must have been read under its lock. */
export async function updateAccount(tx: Transaction, account: StoredAccount): Promise<void> {
  const { id, name, isVerified, passwordHash } = account;
  await tx.query('update account set name = $2, is_verified = $3, password_hash = $4 where id = $1', [
    id,
    name,
    isVerified,
    passwordHash,
  ]);
}

/**
 * Someone has proved the address. If nobody had before, every earlier way in goes, and the rest of the account
 * stays. Tells whether there was one.
 */
export async function takeOver(tx: Transaction, account: StoredAccount, name = ''): Promise<boolean> {
  if (account.isVerified) return false;
  await updateAccount(tx, { ...account, name: account.name || name, isVerified: true, passwordHash: null });
  for (const table of ['provider_identity', 'login', 'named_token', 'account_link'])
    await tx.query(`delete from ${table} where account_id = $1`, [account.id]);
  return account.lastLoginAt !== null;
}

export async function deleteAccount(db: Queryable, id: string): Promise<void> {
  await db.query('delete from account where id = $1', [id]);
}

/** Changes of who holds a role take turns, so that two administrators cannot each remove the other. */
export async function lockHolders(tx: Transaction, role: string): Promise<string[]> {
  await tx.query('select from role where id = $1 for no key update', [role]);
  const { rows } = await tx.query<{ id: string }>(`select id from account where $1 = any(${HELD_ROLES})`, [
    role,
  ]);
  return rows.map(({ id }) => id);
}

export async function saveSetupLink(db: Queryable, tokenHash: string): Promise<void> {
  await db.query(
    'insert into setup_link (token_hash) values ($1) on conflict (is_only) do update set token_hash = $1',
    [tokenHash],
  );
}

export async function useSetupLink(tx: Transaction, tokenHash: string): Promise<boolean> {
  const { rowCount } = await tx.query(
    'delete from setup_link where token_hash = $1 and not exists (select from account)',
    [tokenHash],
  );
  return rowCount === 1;
}
