import { existsSync } from 'node:fs';
import { chmod, chown, mkdir, open, readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { Problem } from '@tahini/problem';
import { run, runOrThrow } from './command';
import { findOrInstall } from './install';
import type { ServerKind } from './private-server';
import { isRoot, type Account, type Program } from './program';

export const OLDEST_POSTGRES = 15;
const newestMajor = 18;

/** Postgres refuses root. No system hands out this id, so no other process can look into the server's. */
const serverAccount: Account = { uid: 65530, gid: 65530 };
/** Unlike the server, initdb wants an account with a name. */
const nobody: Account = { uid: 65534, gid: 65534 };

const settings = {
  listen_addresses: '',
  port: 5432,
  // Relative, so the folder's path may be longer than a socket's.
  unix_socket_directories: '.',
  unix_socket_permissions: '0700',
  max_connections: 200,
  // Each dataset is a table with indexes, and a backup locks them all.
  max_locks_per_transaction: 256,
  shared_buffers: '128MB',
  work_mem: '16MB',
  maintenance_work_mem: '128MB',
  wal_buffers: '16MB',
  wal_level: 'minimal',
  max_wal_senders: 0,
  max_wal_size: '2GB',
  random_page_cost: 1.1,
  jit: 'off',
  timezone: 'UTC',
  log_checkpoints: 'off',
};

/** For data that is thrown away, where nothing has to survive a power cut. */
const scratchSettings = { fsync: 'off', synchronous_commit: 'off', full_page_writes: 'off' };

export const clusterMajor = async (folder: string): Promise<number | undefined> =>
  existsSync(folder) ? Number(await readFile(join(folder, 'PG_VERSION'), 'utf8')) : undefined;

const postgresKind = (isScratch: boolean): ServerKind => ({
  name: 'Postgres',
  variable: 'DATABASE_URL',
  url: (socketDir) =>
    `postgresql://tahini@localhost:${settings.port}/postgres?host=${socketDir}&sslmode=disable`,

  async connect(connectionString) {
    const socket = new Socket();
    const client = new pg.Client({
      connectionString,
      application_name: 'tahini-launcher',
      stream: () => socket,
    });
    await client.on('error', () => undefined).connect();
    return socket;
  },

  async prepare(folder, lock, say) {
    const account = isRoot() ? await usableServerAccount() : undefined;
    const major = await clusterMajor(folder);
    const server = await findOrInstall({ ...postgresProgram(major), account }, say);
    if (major === undefined)
      await createCluster(join(dirname(await realpath(server)), 'initdb'), folder, lock, isScratch);

    if (account && (await stat(folder)).uid !== account.uid) {
      await runOrThrow(['chown', '-hR', `${account.uid}:${account.gid}`, folder]);
    }
    await chmod(folder, 0o700);
    // After a power cut these may name a process that is now something else, and Postgres would refuse to start.
    for (const stale of ['postmaster.pid', `.s.PGSQL.${settings.port}.lock`]) {
      await rm(join(folder, stale), { force: true });
    }
    const options = Object.entries({ ...settings, ...(isScratch && scratchSettings) }).map(
      ([name, value]) => `--${name}=${value}`,
    );
    return { command: [server, '-D', asOpened(folder), ...options], cwd: '/', account };
  },
});

export const postgres = postgresKind(false);
export const scratchPostgres = postgresKind(true);

async function usableServerAccount(): Promise<Account> {
  const probe = await run(['true'], serverAccount).catch(() => undefined);
  if (probe && process.platform === 'linux') return serverAccount;
  throw new Problem('postgres-refuses-root', {
    problem: 'Postgres refuses to run as root, and on this system Tahini cannot run it as another user.',
    remedy: 'Run Tahini as an ordinary user, or set DATABASE_URL to use an existing server.',
  });
}

/** Through its descriptor, a folder can be reached by an account that may not enter the folders above it. */
const asOpened = (folder: string): string => (process.platform === 'linux' ? '/proc/self/fd/4' : folder);

export function postgresProgram(major: number | undefined): Program {
  const wanted = major ?? newestMajor;
  return {
    title: major ? `Postgres ${major}, which made this data folder,` : `Postgres ${OLDEST_POSTGRES} or later`,
    commands: ['postgres'],
    folders: [
      '/usr/lib/postgresql/*/bin',
      '/usr/pgsql-*/bin',
      '/opt/homebrew/opt/postgresql@*/bin',
      '/usr/local/opt/postgresql@*/bin',
      '/home/linuxbrew/.linuxbrew/opt/postgresql@*/bin',
    ],
    accepts(version) {
      const found = Number(/\(PostgreSQL\) (\d+)/.exec(version)?.[1]);
      return major ? found === major : found >= OLDEST_POSTGRES;
    },
    packages: {
      conda: `postgresql=${wanted}`,
      apt: major ? `postgresql-${major}` : 'postgresql',
      brew: `postgresql@${wanted}`,
    },
    otherwise: major
      ? 'Or put the folder of its programs on the PATH.'
      : 'Or set DATABASE_URL to use an existing server.',
  };
}

/** The cluster gets its name only when it is whole, so an interrupted first start leaves nothing that counts. */
async function createCluster(
  initdb: string,
  folder: string,
  lock: number,
  isScratch: boolean,
): Promise<void> {
  const draft = `${folder}.new`;
  const account = isRoot() ? nobody : undefined;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  if (account) await chown(draft, account.uid, account.gid);

  await using directory = await open(draft);
  const options = [
    '--username=tahini',
    '--encoding=UTF8',
    '--locale=C',
    '--auth-local=trust',
    '--auth-host=reject',
    ...(isScratch ? ['--no-sync'] : []),
  ];
  await runOrThrow([initdb, '-D', asOpened(draft), ...options], { ...account, files: [lock, directory.fd] });

  await rename(draft, folder);
  // Were the new name lost in a power cut, the next start would take committed data for a draft.
  await using parent = await open(dirname(folder));
  await parent.sync();
}
