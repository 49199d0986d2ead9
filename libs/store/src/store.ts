import 'reflect-metadata';
import pg from 'pg';
import { DataSource, DefaultNamingStrategy } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { unwatchedSocket } from '@tahini/network';
import { messageOf, Problem } from '@tahini/problem';
import { committing } from './after-commit';
import { LOCK } from './locks';
import { migrations } from './migrations';
import { compareMigrations, readAppliedMigrations } from './migrations/ledger';
import { hasOtherUsers } from './other-users';
import type { Prepared } from './prepared';
import { tables } from './tables';

export interface Queryable {
  query<Row extends pg.QueryResultRow>(
    text: string | Prepared,
    values?: unknown[],
  ): Promise<pg.QueryResult<Row>>;
}

export type Transaction = pg.PoolClient;

const FROZEN_AFTER = '15s';

// A dataset's table is read before it has statistics, and the planner would then scan or sort it once per page.
// The timeout frees the locks of a worker that froze in mid-transaction.
const SESSION_SETTINGS = `set jit = off; set enable_seqscan = off; set enable_bitmapscan = off;
  set idle_in_transaction_session_timeout = '${FROZEN_AFTER}'`;

class SnakeCase extends DefaultNamingStrategy {
  override columnName(property: string, custom: string | undefined): string {
    return custom ?? property.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }
}

/** Offsets, counts and times in microseconds all stay below 2^53. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

async function prepareSession(client: pg.Client): Promise<void> {
  // A lost connection fails the query that next uses it. Unheard, it would end the process.
  client.on('error', () => undefined);
  await client.query(SESSION_SETTINGS);
}

export interface StoreOptions {
  connections?: number;
  name?: string;
  migrates?: boolean | 'if-unused';
}

async function refuseUpgradeInUse(tx: Transaction): Promise<void> {
  const applied = await readAppliedMigrations(tx);
  if (!applied || compareMigrations(applied).pending.length === 0 || !(await hasOtherUsers(tx))) return;
  throw new Problem('database-older', {
    kind: 'conflict',
    problem: 'An older version of Tahini is using the database, and this command would migrate it.',
    remedy: "Use that version's command, or upgrade the hub first.",
  });
}

/** Postgres: TypeORM for the small tables, and its pool directly for the dataset log. */
export class Store implements Queryable {
  private readonly pool: pg.Pool;

  private constructor(
    readonly orm: DataSource,
    readonly url: string,
  ) {
    this.pool = (orm.driver as PostgresDriver).master as pg.Pool;
  }

  /** Connects, and brings the schema up to date unless told not to. `if-unused` spares a running hub of an older version. */
  static async open(
    url: string,
    { connections = 10, name = 'tahini', migrates = true }: StoreOptions = {},
  ): Promise<Store> {
    const orm = new DataSource({
      type: 'postgres',
      driver: pg,
      extra: {
        connectionString: url,
        application_name: name,
        max: connections,
        // Or a query to a server that has vanished would wait for hours.
        keepAlive: true,
        keepAliveInitialDelayMillis: 10_000,
        types,
        stream: unwatchedSocket,
        onConnect: prepareSession,
      },
      entities: tables,
      migrations,
      namingStrategy: new SnakeCase(),
      installExtensions: false,
      poolErrorHandler: () => undefined,
    });
    await orm.initialize().catch((error: unknown) => {
      throw new Problem('postgres-unreachable', {
        kind: 'unavailable',
        problem: `Could not connect to Postgres: ${messageOf(error)}.`,
        remedy: 'Check that it runs, and that DATABASE_URL is right if you set it.',
      });
    });
    const store = new Store(orm, url);
    if (!migrates) return store;
    await store.migrate(migrates === 'if-unused').catch(async (error: unknown) => {
      await store.close();
      throw error;
    });
    return store;
  }

  query<Row extends pg.QueryResultRow>(
    text: string | Prepared,
    values?: unknown[],
  ): Promise<pg.QueryResult<Row>> {
    return this.pool.query<Row>(text, values);
  }

  async transaction<Result>(work: (tx: Transaction) => Promise<Result>, begin = 'begin'): Promise<Result> {
    const tx = await this.pool.connect();
    let isBroken = false;
    try {
      await tx.query(begin);
      return await committing(tx, async () => {
        const result = await work(tx);
        // After a failed statement, Postgres answers a commit by rolling back, with no error.
        if ((await tx.query('commit')).command !== 'COMMIT')
          throw new Error('A statement of the transaction failed.');
        return result;
      });
    } catch (error) {
      await tx.query('rollback').catch(() => (isBroken = true));
      throw error;
    } finally {
      tx.release(isBroken);
    }
  }

  /** Every query of `work` sees the same moment, however slowly its results are consumed. */
  snapshot<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    return this.transaction(
      work,
      'begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = 0',
    );
  }

  /** Frees the locks of a writer that froze in mid-statement, as in a COPY. No timeout of Postgres's ends that. */
  async endFrozenWrites(): Promise<void> {
    await this.query(
      `select pg_terminate_backend(pid) from pg_stat_activity
       where datname = current_database() and usename = session_user and application_name = current_setting('application_name')
         and state = 'active' and wait_event_type = 'Client' and backend_xid is not null
         and query_start < now() - interval '${FROZEN_AFTER}'
         and pid in (select unnest(pg_blocking_pids(pid)) from pg_stat_activity where wait_event_type = 'Lock')`,
    );
  }

  close(): Promise<void> {
    return this.orm.destroy();
  }

  /** Until the transaction ends, no other process migrates or opens the database. */
  async lockSchema(tx: Transaction): Promise<void> {
    await tx.query('set local idle_in_transaction_session_timeout = 0');
    await tx.query('select pg_advisory_xact_lock($1)', [LOCK.migration]);
    await this.refuseUnfitDatabase(tx);
  }

  private migrate(onlyIfUnused: boolean): Promise<void> {
    return this.transaction(async (tx) => {
      await this.lockSchema(tx);
      if (onlyIfUnused) await refuseUpgradeInUse(tx);
      await this.orm.runMigrations({ transaction: 'all' });
    });
  }

  private async refuseUnfitDatabase(tx: Transaction): Promise<void> {
    const { rows } = await tx.query<{ encoding: string }>('select getdatabaseencoding() as encoding');
    const { encoding } = rows[0]!;
    if (encoding !== 'UTF8') {
      throw new Problem('database-encoding', {
        problem: `The database's encoding is ${encoding}, which cannot hold every entity.`,
        remedy: 'Give Tahini a database created with ENCODING UTF8.',
      });
    }
    await this.refuseNewerDatabase(tx);
  }

  async refuseNewerDatabase(db: Queryable = this): Promise<void> {
    if (compareMigrations((await readAppliedMigrations(db)) ?? []).unknown.length > 0) {
      throw new Problem('database-newer', {
        problem: 'The database was written by a newer version of Tahini.',
        remedy: 'Upgrade Tahini.',
      });
    }
  }
}
