import type { Queryable } from '../store';
import { migrations } from './index';

export interface MigrationState {
  /** Those that this version has yet to apply. */
  pending: string[];
  /** Those that a newer version has applied. */
  unknown: string[];
}

/** Gives nothing for a database that holds no hub. */
export async function readAppliedMigrations(db: Queryable): Promise<string[] | undefined> {
  if ((await db.query(`select where to_regclass('hub') is not null`)).rowCount === 0) return undefined;
  return (await db.query<{ name: string }>('select name from migrations order by id')).rows.map(
    ({ name }) => name,
  );
}

export function compareMigrations(applied: readonly string[]): MigrationState {
  const known = migrations.map((Migration) => new Migration().name);
  return {
    pending: known.filter((name) => !applied.includes(name)),
    unknown: applied.filter((name) => !known.includes(name)),
  };
}
