import { didYouMean, Problem } from '@tahini/problem';
import type { Queryable, Transaction } from './store';

export interface Role {
  id: string;
  name: string;
  description: string;
  isBuiltIn: boolean;
}

export const ACCOUNT_ROLES =
  'array(select role_id from account_role where account_id = account.id order by 1)';

/** The roles that count, in a query that has `account`. */
export const HELD_ROLES = `(case when account.is_verified then ${ACCOUNT_ROLES} else '{}' end)`;

/** The built-in ones first. */
export async function listRoles(db: Queryable): Promise<Role[]> {
  const { rows } = await db.query<Role>(
    'select id, name, description, is_built_in as "isBuiltIn" from role order by position',
  );
  return rows;
}

export async function refuseUnknownRoles(db: Queryable, ids: readonly string[]): Promise<void> {
  const known = (await listRoles(db)).map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown === undefined) return;
  throw new Problem('unknown-role', {
    problem: `There is no role "${unknown}".`,
    remedy: didYouMean(unknown, known) ?? `Use ${known.join(', ')}.`,
  });
}

export async function setAccountRoles(
  tx: Transaction,
  accountId: string,
  roleIds: readonly string[],
): Promise<void> {
  await refuseUnknownRoles(tx, roleIds);
  await tx.query('delete from account_role where account_id = $1', [accountId]);
  await tx.query('insert into account_role select distinct $1::text, unnest($2::text[])', [
    accountId,
    roleIds,
  ]);
}
