import type { Queryable } from './store';

export interface ServerFacts {
  major: number;
  version: string;
  encoding: string;
  isReadOnly: boolean;
  /** Those of its settings that are off, and without which a crash loses what was committed. */
  unsafeSettings: string[];
  freeConnections: number;
  /** How many locks the server has room for, and about how many a restore of this hub takes. */
  locks: number;
  locksToRestore: number;
  now: Date;
}

export async function readServerFacts(db: Queryable): Promise<ServerFacts> {
  const { rows } = await db.query<ServerFacts>(
    `select current_setting('server_version_num')::integer / 10000 as major,
       split_part(current_setting('server_version'), ' ', 1) as version, getdatabaseencoding() as encoding,
       current_setting('transaction_read_only')::boolean as "isReadOnly",
       array(select name from unnest(array['fsync', 'synchronous_commit']) name where current_setting(name) = 'off')
         as "unsafeSettings",
       current_setting('max_connections')::integer - (select sum(numbackends) from pg_stat_database) as "freeConnections",
       current_setting('max_connections')::integer * current_setting('max_locks_per_transaction')::integer as locks,
       (select count(*) + count(*) filter (where relkind = 'r') from pg_class where oid >= 16384) as "locksToRestore",
       clock_timestamp() as now`,
  );
  return rows[0]!;
}
