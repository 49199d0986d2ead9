import { setTimeout as sleep } from 'node:timers/promises';
import { to as copyTo } from 'pg-copy-streams';
import { Problem } from '@tahini/problem';
import { readAppliedMigrations } from '../migrations/ledger';
import type { Store, Transaction } from '../store';
import {
  COPY_SETTINGS,
  copyTarget,
  describeSequences,
  describeTables,
  explainLockShortage,
  type FoundTable,
  type SequenceLayout,
  type TableLayout,
} from './layout';

export interface DatabaseLayout {
  migrations: string[];
  sequences: SequenceLayout[];
  /** In the order of their creation. */
  tables: TableLayout[];
  /** The names of those that have rows, in the order in which the rows follow. */
  filled: string[];
}

export interface Dump {
  /** For queries before the first rows are asked for. It sees the same moment as they do. */
  tx: Transaction;
  layout: DatabaseLayout;
  /** For each filled table, its rows in the text format of COPY. Read each to its end. */
  rows: AsyncIterable<AsyncIterable<Buffer>>;
}

const PATIENCE_MS = 10 * 60_000;
/** A table is gone, or its lock was not to be had. XX000 is how the catalog's functions tell of one that is gone. */
const RACES = new Set(['42P01', '55P03', '40P01', 'XX000']);

/** Largest first, in classes by the power of two of their size. */
function bySize(tables: FoundTable[]): FoundTable[][] {
  const classes: FoundTable[][] = [];
  for (const table of tables) (classes[Math.ceil(Math.log2(table.bytes + 1))] ??= []).push(table);
  return classes.filter(Boolean).reverse();
}

/** Gives nothing if a table was dropped, renamed or rewritten between the snapshot and its lock. */
async function holdTables(tx: Transaction): Promise<FoundTable[] | undefined> {
  // Shorter than Postgres's wait before it looks for a deadlock, so that the backup gives way, and never a run.
  await tx.query(`begin isolation level repeatable read read only; set local lock_timeout = '250ms'`);
  const tables = await describeTables(tx);
  // A lock keeps a pipe from dropping the table. Each class has a savepoint, so it is let go once it has been read.
  for (const group of bySize(tables))
    await tx.query(
      `savepoint class; lock ${group.map(({ name }) => `only ${name}`).join()} in access share mode`,
    );
  const { rowCount } = await tx.query(
    `select from unnest($1::text[], $2::oid[], $3::oid[]) seen (name, id, file)
     where to_regclass(name) is distinct from id or pg_relation_filenode(id) is distinct from file`,
    [tables.map(({ name }) => name), tables.map(({ oid }) => oid), tables.map(({ file }) => file)],
  );
  await tx.query('set local lock_timeout = 0');
  const isWhole = tables.every(({ indexes, foreignKeys }) => [...indexes, ...foreignKeys].every(Boolean));
  return rowCount === 0 && isWhole ? tables : undefined;
}

async function holdTablesPatiently(tx: Transaction, signal: AbortSignal): Promise<FoundTable[]> {
  for (const until = Date.now() + PATIENCE_MS; Date.now() < until; await sleep(50, undefined, { signal })) {
    const tables = await holdTables(tx).catch((error: { code?: string }) =>
      RACES.has(error.code ?? '') ? undefined : explainLockShortage(error),
    );
    if (tables) return tables;
    await tx.query('rollback');
  }
  throw new Problem('tables-busy', {
    kind: 'unavailable',
    problem: "For ten minutes, one of the hub's tables was always locked or being dropped.",
    remedy: 'Try again when no migration is going on.',
  });
}

/** The whole database at one moment, while the hub goes on. It keeps a connection until the store is closed. */
export async function dumpDatabase(store: Store, signal: AbortSignal): Promise<Dump> {
  const tx = (await store.orm.createQueryRunner().connect()) as Transaction;
  await tx.query(COPY_SETTINGS);
  const tables = await holdTablesPatiently(tx, signal);
  const groups = bySize(tables).reverse();

  async function* rows(): AsyncGenerator<AsyncIterable<Buffer>> {
    for (const group of groups) {
      for (const table of group.filter(({ bytes }) => bytes > 0))
        yield tx.query(copyTo(`copy ${copyTarget(table)} to stdout`));
      await tx.query('rollback to class; release class; set local lock_timeout = 0');
    }
    await tx.query('commit');
  }

  const layout = {
    migrations: (await readAppliedMigrations(tx)) ?? [],
    // Sequences know no snapshot. Read after it, they are past every number in it.
    sequences: await describeSequences(tx),
    tables: tables.map(({ name, columns, create, indexes, foreignKeys }) => ({
      name,
      columns,
      create,
      indexes,
      foreignKeys,
    })),
    filled: groups.flat().flatMap(({ name, bytes }) => (bytes > 0 ? name : [])),
  };
  return { tx, layout, rows: rows() };
}
