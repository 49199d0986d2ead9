import type { Transaction } from './store';

/** Whether a hub or a command uses the database. Whoever asks has one connection, or has opened the store under another name. */
export async function hasOtherUsers(tx: Transaction): Promise<boolean> {
  const { rowCount } = await tx.query(
    `select from pg_stat_activity where datname = current_database() and application_name = 'tahini'
       and pid <> pg_backend_pid()`,
  );
  return rowCount !== 0;
}
