import { pipeline } from 'node:stream/promises';
import { from as copyFrom } from 'pg-copy-streams';
import { MigrationExecutor, type QueryRunner } from 'typeorm';
import { Problem } from '@tahini/problem';
import { compareMigrations, readAppliedMigrations } from '../migrations/ledger';
import { hasOtherUsers } from '../other-users';
import type { Store, Transaction } from '../store';
import type { DatabaseLayout } from './dump';
import { COPY_SETTINGS, copyTarget, describeTables, explainLockShortage, listObjects } from './layout';

export interface RestoreOptions {
  /** The rows of the next filled table. */
  nextRows(): AsyncIterable<Buffer>;
  /** Otherwise the hub gets a new id, and so shares neither Redis keys nor containers with its original. */
  keepsId?: boolean;
  isTrial?: boolean;
  /** Called when all is in place and up to date. If it throws, nothing has changed. */
  beforeCommit(tx: Transaction, replaced: { hadHub: boolean }): Promise<void>;
}

/** They are not recorded: the table `migrations` comes with the backup, like any other. */
async function applyMigrations(runner: QueryRunner, names: readonly string[]): Promise<void> {
  for (const name of names) await runner.dataSource.migrations.find((each) => each.name === name)!.up(runner);
}

async function refuseUsedHub(tx: Transaction): Promise<void> {
  const { rowCount } = await tx.query(
    `select where exists (table config) or exists (table dataset) or exists (table account) or exists (table secret)
       or exists (table variable)`,
  );
  if (rowCount !== 0) {
    throw new Problem('hub-not-empty', {
      kind: 'conflict',
      problem: 'This hub has configs, data, accounts or secrets, and a restore replaces nothing.',
      remedy: 'Name a new folder with --data-dir, or an empty database with DATABASE_URL.',
    });
  }
  if (await hasOtherUsers(tx)) {
    throw new Problem('hub-running', {
      kind: 'conflict',
      problem: 'A hub or a command is using the database.',
      remedy: 'Stop it, restore, and start it again.',
    });
  }
}

/** Its migrations are run once more in a schema aside, to learn what is the hub's. Nothing else is dropped. */
async function dropUnusedHub(runner: QueryRunner, tx: Transaction, applied: string[]): Promise<void> {
  await tx.query('savepoint aside; create schema tahini_aside; set local search_path = tahini_aside');
  await applyMigrations(runner, applied);
  const objects = [...(await listObjects(tx)), 'table migrations'];
  await tx.query('rollback to aside; release aside');
  await tx.query(objects.map((object) => `drop ${object} cascade`).join(';'));
}

async function load(tx: Transaction, layout: DatabaseLayout, options: RestoreOptions): Promise<void> {
  const runAll = (statements: string[]): Promise<unknown> => tx.query(statements.join(';'));
  const saved = new Map(layout.tables.map((table) => [table.name, table]));
  const migrated = (await describeTables(tx)).filter(({ name }) => saved.has(name));
  const names = migrated.map(({ name }) => name);
  const others = new Set(layout.tables.filter(({ name }) => !names.includes(name)));
  const serials = layout.sequences.filter(({ isIdentity }) => !isIdentity);
  const { rows: unlinks } = await tx.query<{ statement: string }>(
    `select format('alter table %s drop constraint %I', conrelid::regclass, conname) as statement
     from pg_constraint where contype = 'f' and conrelid = any($1::regclass[])`,
    [names],
  );
  // The rows are as they were: triggers must not count or number them again, and they come in any order.
  await runAll([
    ...unlinks.map(({ statement }) => statement),
    ...names.map((name) => `truncate only ${name}; alter table only ${name} disable trigger user`),
    ...serials.map(({ name }) => `create sequence if not exists ${name}`),
    ...Array.from(others, ({ create }) => create),
    ...serials.flatMap(({ name, owner }) => (owner ? `alter sequence ${name} owned by ${owner}` : [])),
  ]);
  for (const name of layout.filled) {
    const copy = `copy ${copyTarget(saved.get(name)!)} from stdin (freeze)`;
    await pipeline(options.nextRows(), tx.query(copyFrom(copy)));
  }
  for (const { indexes } of others) await runAll(indexes);
  await runAll([
    ...[...migrated, ...others].flatMap(({ foreignKeys }) => foreignKeys),
    ...names.map((name) => `alter table only ${name} enable trigger user`),
  ]);
  await tx.query(
    'select setval(name, value) from unnest($1::regclass[], $2::bigint[]) saved (name, value) where value is not null',
    [layout.sequences.map(({ name }) => name), layout.sequences.map(({ value }) => value)],
  );
}

/**
 * No worker of the original is here, so what was running is taken up at once. Offsets past the backup will be given
 * out again, and a new generation tells clients that their `since` no longer holds.
 */
async function leaveOriginal(tx: Transaction, { keepsId, isTrial = false }: RestoreOptions): Promise<void> {
  await tx.query(`delete from worker; update pump set lease_until = '-infinity' where lease_until is not null;
    update dataset set generation = gen_random_uuid()`);
  if (!keepsId) await tx.query('update hub set id = gen_random_uuid()');
  await tx.query('update hub set is_trial = $1', [isTrial]);
  if (isTrial) await leaveWorkToOriginal(tx);
}

/** A node's task is let go of, since stopping it would cancel it in the other system. */
async function leaveWorkToOriginal(tx: Transaction): Promise<void> {
  const ended = `error = 'The hub was restored as a trial.', error_code = 'trial', finished_at = now()`;
  await tx.query(`update run set status = 'stopped', waiting_for = null, ${ended} where finished_at is null;
    update runset_run set status = 'cancelled', ${ended} where finished_at is null;
    update runset_step set status = 'cancelled', ${ended} where status = 'running';
    update node_task set due_at = null, lease = null;
    delete from alert where due_at is not null`);
}

export function refuseNewerBackup({ migrations }: DatabaseLayout, version: string): void {
  if (compareMigrations(migrations).unknown.length === 0) return;
  throw new Problem('backup-newer', {
    problem: `The backup is of a newer version of Tahini (it was taken with ${version}).`,
    remedy: 'Upgrade Tahini, and restore it with that.',
  });
}

/**
 * Builds the schema that the backup had, fills it, and migrates it, all in one transaction. Give it a store that is
 * only connected, under a name of its own, and close that afterwards: this is what undoes a restore that failed.
 */
export async function restoreDatabase(
  store: Store,
  layout: DatabaseLayout,
  options: RestoreOptions,
): Promise<void> {
  const runner = store.orm.createQueryRunner();
  const tx = (await runner.connect()) as Transaction;
  await tx.query(COPY_SETTINGS);
  await runner.startTransaction();
  await store.lockSchema(tx);
  const applied = await readAppliedMigrations(tx);
  if (applied) {
    await refuseUsedHub(tx);
    await dropUnusedHub(runner, tx, applied);
  }
  await applyMigrations(runner, layout.migrations);
  await load(tx, layout, options).catch(explainLockShortage);
  await new MigrationExecutor(store.orm, runner).executePendingMigrations();
  await leaveOriginal(tx, options);
  await options.beforeCommit(tx, { hadHub: !!applied });
  await runner.commitTransaction();
}
