import type { Queryable } from '../store';

export type Contents = Record<'pipes' | 'systems' | 'datasets' | 'versions' | 'accounts' | 'secrets', number>;

/** A backup migrates nothing, so this asks only for what every release has. */
export async function countContents(db: Queryable): Promise<Contents> {
  const { rows } = await db.query<Contents>(
    `select (select count(*) from config where kind = 'pipe') as pipes,
       (select count(*) from config where kind = 'system') as systems,
       count(*) as datasets, coalesce(sum(next_offset - removed_count), 0)::bigint as versions,
       (select count(*) from account) as accounts, (select count(*) from secret) as secrets
     from dataset where id not like '%/%'`,
  );
  return rows[0]!;
}
