import { findPrivatePostgres, findPrivateRedis } from '@tahini/launcher';
import { messageOf, Problem } from '@tahini/problem';
import { compareMigrations, readAppliedMigrations, type Store } from '@tahini/store';
import { type Finding, warn } from '../doctor/finding';
import { checkKey, checkMigrations, checkProject, checkTrial, checkWorkers } from '../doctor/hub';
import { checkDisk, checkProgram, checkSettings, checkVersions } from '../doctor/machine';
import { checkPostgres, checkRedis } from '../doctor/servers';
import { withStore } from '../hub/open-store';

export interface DoctorOptions {
  dataDir: string;
  json?: boolean;
}

type Check = (topic: string, run: () => Finding[] | Promise<Finding[]>) => Promise<void>;

const failureOf = (error: unknown): Finding =>
  error instanceof Problem
    ? {
        status: 'fail',
        message: [error.at?.file, error.problem].filter(Boolean).join(': '),
        remedy: error.remedy,
      }
    : { status: 'fail', message: messageOf(error) };

/** Gives whether the database holds a hub. */
async function checkDatabase(check: Check, store: Store, dataDir: string): Promise<boolean> {
  await check('postgres', () => checkPostgres(store));
  const applied = await readAppliedMigrations(store);
  if (!applied) {
    await check('migrations', () => [
      warn('The database holds no hub yet.', 'Start one, or check DATABASE_URL.'),
    ]);
    return false;
  }
  await check('migrations', () => checkMigrations(applied));
  await check('key', () => checkKey(dataDir, store));
  await check('workers', () => checkWorkers(store));
  if (compareMigrations(applied).pending.length === 0) await check('trial', () => checkTrial(store));
  await check('project', () => checkProject(store));
  return true;
}

/** It installs, creates and migrates nothing. Like `tahini export`, it runs the Postgres of a stopped hub for a moment. */
export async function doctor({ dataDir, json }: DoctorOptions): Promise<void> {
  const all: (Finding & { topic: string })[] = [];
  const check: Check = async (topic, run) => {
    const findings = await (async () => run())().catch((error: unknown) => [failureOf(error)]);
    for (const finding of findings) {
      const { status, message, remedy } = finding;
      all.push({ topic, ...finding });
      if (!json)
        console.log(
          `${(status === 'fail' ? 'FAIL' : status).padEnd(5)}${topic.padEnd(11)}${message}${remedy ? ` ${remedy}` : ''}`,
        );
    }
  };
  const { DATABASE_URL, REDIS_URL } = process.env;

  await check('versions', checkVersions);
  await check('settings', checkSettings);
  if (!DATABASE_URL) await check('disk', () => checkDisk(dataDir));
  await check('redis', async () =>
    REDIS_URL ? checkRedis(REDIS_URL) : checkProgram(await findPrivateRedis()),
  );
  let hasHub = false;
  await check('postgres', async () => {
    const own = DATABASE_URL ? undefined : await findPrivatePostgres(dataDir);
    if (own && !own.hasData)
      return [
        ...checkProgram(own),
        warn(`There is no hub in ${dataDir} yet.`, 'Start one, or name its folder with --data-dir.'),
      ];
    if (own && !own.file) return checkProgram(own, true);
    hasHub = await withStore(dataDir, (store) => checkDatabase(check, store, dataDir), {
      name: 'tahini doctor',
      migrates: false,
    });
    return [];
  });
  if (!hasHub) await check('key', () => checkKey(dataDir));

  if (json) console.log(JSON.stringify(all, null, 2));
  if (all.some(({ status }) => status === 'fail')) process.exitCode = 1;
}
