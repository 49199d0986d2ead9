import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import pg from 'pg';
import { openPostgres, openServers, prepareDataDir } from '@tahini/launcher';
import { eventually, processes, redisUrl, running, serverPids } from '@tahini/testing';
// eslint-disable-next-line @nx/enforce-module-boundaries
import { compile } from '../scripts/setup.mjs';

const isRoot = process.geteuid() === 0;
const ordinaryUser = 65534;
const scratch = fs.mkdtempSync('/tmp/tahini-launcher-');
const dataDir = join(scratch, 'data');
const say = () => undefined;
const users = [];
let launcher;

/** A command in a process group of its own, which uses its servers while it shuts down, as the hub does. */
function spawnUser(folder = dataDir, { env = {}, uid = undefined } = {}) {
  const script = `
    import { existsSync } from 'node:fs';
    import pg from 'pg';
    const [launcher, dataDir, uid] = process.argv.slice(1);
    const { openServers } = await import(launcher);
    if (uid) process.setgid(+uid), process.setuid(+uid);
    const { DIE_AT } = process.env;
    if (DIE_AT) setInterval(() => existsSync(DIE_AT) && process.kill(0, 'SIGKILL'), 5);
    const servers = await openServers({ dataDir, say: console.error });
    process.on('SIGINT', async () => {
      const client = new pg.Client(servers.databaseUrl);
      await client.connect();
      console.log((await client.query("select 'in order' as how")).rows[0].how);
      await client.end();
      await servers.close();
      process.exit();
    });
    console.log(JSON.stringify(servers));
    process.stdin.resume();`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, launcher, folder, uid ?? ''], {
    detached: true,
    env: { ...process.env, ...env },
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const user = { child, pid: child.pid, said: '', ended: once(child, 'close'), nextLine };
  child.stderr.on('data', (text) => (user.said += text));
  users.push(user);
  return user;

  async function nextLine() {
    const { value, done } = await lines.next();
    if (done) throw new Error(await user.ended.then(() => user.said));
    return value;
  }
}

async function startUser(...call) {
  const user = spawnUser(...call);
  return Object.assign(user, JSON.parse(await user.nextLine()));
}

async function stop(user) {
  process.kill(-user.pid, 'SIGINT');
  expect(await user.nextLine()).toBe('in order');
  await user.ended;
}

async function query(url, statement) {
  const client = new pg.Client(url).on('error', say);
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

async function askRedis(url, ...command) {
  const redis = new Redis(url, { retryStrategy: () => null }).on('error', say);
  return redis.call(...command).finally(() => redis.disconnect());
}

async function expectToWork({ databaseUrl, redisUrl }) {
  expect(await query(databaseUrl, 'select 1 as one')).toEqual([{ one: 1 }]);
  expect(await askRedis(redisUrl, 'ping')).toBe('PONG');
}

const childrenOf = ({ pid }, word) =>
  processes()
    .filter(({ parent, args }) => parent === pid && args.some((each) => each.endsWith(word)))
    .map((each) => each.pid);
const modeOf = (path) => fs.statSync(path).mode & 0o777;

beforeAll(async () => {
  launcher = await compile('libs/launcher/src/index.ts');
  const user = await startUser(dataDir, { env: { LC_ALL: 'nb_NO.ISO-8859-1', PGPORT: '1', PGDATA: '/' } });
  await query(user.databaseUrl, "create table boat as select 'Måken' as name");
  await stop(user);
});
afterEach(async () => {
  await Promise.all(users.splice(0).map(({ child, ended }) => (child.kill('SIGKILL'), ended)));
  // Or the next test could join servers that still count a killed command as their user.
  const pids = serverPids(dataDir);
  await eventually(() => expect(running(pids)).toEqual([]));
});
afterAll(() => fs.rmSync(scratch, { recursive: true, maxRetries: 10 }));

describe('the data folder', () => {
  test.each(['new', 'empty'])('is made private and hidden from Git when it is %s', async (kind) => {
    const folder = join(scratch, kind, 'hub');
    if (kind === 'empty') fs.mkdirSync(folder, { recursive: true, mode: 0o755 });
    expect(await prepareDataDir(`${folder}/../hub`)).toBe(folder);
    expect(modeOf(folder)).toBe(0o700);
    expect(fs.readFileSync(join(folder, '.gitignore'), 'utf8')).toBe('*\n');
  });

  test("is left as it is when it holds the user's own files", async () => {
    const folder = join(scratch, 'project');
    fs.mkdirSync(folder);
    fs.chmodSync(folder, 0o755);
    fs.writeFileSync(join(folder, '.gitignore'), 'mine');
    await prepareDataDir(folder);
    expect(modeOf(folder)).toBe(0o755);
    expect(fs.readFileSync(join(folder, '.gitignore'), 'utf8')).toBe('mine');
  });

  test('cannot be a file', async () => {
    const opening = openServers({ dataDir: join(dataDir, '.gitignore'), say });
    await expect(opening).rejects.toMatchObject({ code: 'unusable-data-dir' });
  });
});

describe('private servers', () => {
  test('keep their data, in UTF-8 with C collation, and listen on no port', async () => {
    const { databaseUrl, redisUrl, close } = await openServers({ dataDir, say });
    const [settings] = await query(
      databaseUrl,
      `select (table boat), current_setting('server_encoding') as encoding, datcollate,
         current_setting('listen_addresses') as listen, current_setting('fsync') as fsync,
         current_setting('synchronous_commit') as commit
       from pg_database where datname = current_database()`,
    );
    const config = (name) =>
      askRedis(redisUrl, 'config', 'get', name).then((got) => Object.values(got).at(-1));
    const redisSettings = await Promise.all(['port', 'maxmemory-policy', 'save'].map(config));
    await close();

    const durable = { fsync: 'on', commit: 'on' };
    expect(settings).toEqual({ name: 'Måken', encoding: 'UTF8', datcollate: 'C', listen: '', ...durable });
    expect(redisSettings).toEqual(['0', 'noeviction', '']);
    expect([scratch, dataDir, join(dataDir, 'servers')].map(modeOf)).toEqual([0o700, 0o700, 0o700]);
  });

  test('are each replaced by an existing server', async () => {
    const folder = join(scratch, 'existing');
    const env = { DATABASE_URL: 'postgresql:///elsewhere', REDIS_URL: redisUrl() };
    expect(await startUser(folder, { env })).toMatchObject({
      databaseUrl: env.DATABASE_URL,
      redisUrl: env.REDIS_URL,
    });
    expect(fs.existsSync(folder)).toBe(false);

    await expectToWork(await startUser(dataDir, { env: { REDIS_URL: redisUrl() } }));
    expect(running(serverPids(dataDir)).map(({ pid }) => pid)).toEqual([serverPids(dataDir)[0]]);
  });

  test('are shared by commands that start together on a new folder, whose path is long and odd', async () => {
    const folder = join(scratch, `Bjørn's "hub" $HOME #1, 100%?`, ...Array(6).fill('long '.repeat(40)));
    const [last, ...others] = await Promise.all([1, 2, 3].map(() => startUser(folder)));
    const pids = serverPids(folder);
    await Promise.all(others.map(stop));
    await expectToWork(last);
    expect(serverPids(folder)).toEqual(pids);
    await stop(last);
    expect(running(pids)).toEqual([]);
    expect(fs.existsSync(join(last.redisUrl, '..'))).toBe(false);
  });

  test('outlast the command that started them, each for as long as it has a user', async () => {
    const hub = await startUser();
    const exporting = await openPostgres({ dataDir, say });
    const [postgres, redis] = serverPids(dataDir);
    process.kill(-hub.pid, 'SIGKILL');
    await eventually(() => expect(running([redis])).toEqual([]));
    expect(running([postgres])).toHaveLength(1);
    await exporting.close();
    expect(running([postgres])).toEqual([]);
  });

  test('start again when they die', async () => {
    const [first, second] = [await startUser(), await startUser()];
    const dead = serverPids(dataDir);
    dead.forEach((pid) => process.kill(pid, 'SIGKILL'));
    await eventually(() => expectToWork(first));
    expect(await query(second.databaseUrl, 'table boat')).toEqual([{ name: 'Måken' }]);
    expect(first.said + second.said).toContain('Postgres has stopped. Starting it again.');
    await Promise.all([first, second].map(stop));
    expect(running(serverPids(dataDir))).toEqual([]);
  });

  (isRoot ? test : test.skip)('run for an ordinary user, whose folder root then leaves alone', async () => {
    const home = fs.mkdtempSync('/tmp/tahini-launcher-');
    fs.chownSync(home, ordinaryUser, ordinaryUser);
    const user = await startUser(home, { uid: ordinaryUser, env: { REDIS_URL: redisUrl() } });
    await expectToWork(user);
    await stop(user);
    await expect(openPostgres({ dataDir: home, say })).rejects.toThrow('another user made it');
    fs.rmSync(home, { recursive: true });
  });
});

describe('no server is left behind', () => {
  test.each([
    ['SIGTERM', 'process'],
    ['SIGHUP', 'group'],
    ['SIGKILL', 'process'],
    ['SIGKILL', 'group'],
  ])('after %s to the %s', async (signal, target) => {
    const user = await startUser();
    const pids = [...serverPids(dataDir), ...childrenOf(user, 'tahini-watcher')];
    expect(running(pids)).toHaveLength(4);
    process.kill(target === 'group' ? -user.pid : user.pid, signal);
    await eventually(() => expect(running(pids)).toEqual([]));
  });

  test('after the watchers are killed, and then the command', async () => {
    const user = await startUser();
    const pids = serverPids(dataDir);
    const watchers = childrenOf(user, 'tahini-watcher');
    watchers.forEach((pid) => process.kill(pid, 'SIGKILL'));
    const replacements = () => childrenOf(user, 'tahini-watcher').filter((pid) => !watchers.includes(pid));
    await eventually(() => expect(replacements()).toHaveLength(2));
    expect(running(pids)).toHaveLength(2);
    user.child.kill('SIGKILL');
    await eventually(() => expect(running(pids)).toEqual([]));
  });

  test('when the folder is deleted before the command is killed', async () => {
    const folder = join(scratch, 'deleted');
    fs.cpSync(dataDir, folder, { recursive: true, filter: (path) => !/\.sock$|\.s\.PGSQL/.test(path) });
    const user = await startUser(folder);
    const pids = serverPids(folder);
    fs.rmSync(folder, { recursive: true, maxRetries: 10 });
    user.child.kill('SIGKILL');
    await eventually(() => expect(running(pids)).toEqual([]));
  });
});

describe('the next start works', () => {
  test('at once after a kill', async () => {
    const user = await startUser();
    process.kill(-user.pid, 'SIGKILL');
    const servers = await openServers({ dataDir, say });
    await user.ended;
    await expectToWork(servers);
    await servers.close();
  });

  test('after a power cut, when the old pids belong to something else', async () => {
    const user = await startUser();
    const pids = [user.pid, ...childrenOf(user, 'tahini-watcher'), ...serverPids(dataDir)];
    for (const signal of ['SIGSTOP', 'SIGKILL']) pids.forEach((pid) => process.kill(pid, signal));
    const bystander = spawn('sleep', ['60'], { uid: fs.statSync(join(dataDir, 'servers/postgres')).uid });
    for (const name of [
      'postgres.pid',
      'redis.pid',
      'postgres/postmaster.pid',
      'postgres/.s.PGSQL.5432.lock',
    ]) {
      const file = join(dataDir, 'servers', name);
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/^\d+/, bystander.pid));
    }

    const next = await startUser();
    expect(await query(next.databaseUrl, 'table boat')).toEqual([{ name: 'Måken' }]);
    await stop(next);
    expect(running([bystander.pid])).toHaveLength(1);
    bystander.kill();
  });

  test('after the first one was killed while it made the database', async () => {
    const folder = join(scratch, 'interrupted');
    // It watches for the moment itself, which this process could miss.
    const draft = join(folder, 'servers/postgres.new/PG_VERSION');
    expect(await spawnUser(folder, { env: { DIE_AT: draft } }).ended).toEqual([null, 'SIGKILL']);
    expect(fs.existsSync(draft)).toBe(true);
    const next = await startUser(folder);
    await expectToWork(next);
    await stop(next);
  });
});

describe('a start that fails', () => {
  const withChanged = async (name, text, check) => {
    const file = join(dataDir, 'servers/postgres', name);
    const original = fs.readFileSync(file);
    await stop(await startUser());
    fs.writeFileSync(file, text);
    await check().finally(() => fs.writeFileSync(file, original));
    expect(running(serverPids(dataDir))).toEqual([]);
  };

  test('names the version of Postgres that the folder needs', () =>
    withChanged('PG_VERSION', '99\n', async () => {
      const env = { PATH: scratch, TAHINI_CACHE_DIR: join(scratch, 'cache'), REDIS_URL: redisUrl() };
      await expect(startUser(dataDir, { env })).rejects.toThrow('Postgres 99, which made this data folder,');
    }));

  test("gives the server's own reason, and stops the other server", () =>
    withChanged('postgresql.auto.conf', 'no_such_setting = 1\n', async () => {
      await expect(openServers({ dataDir, say })).rejects.toThrow(/did not start.*"no_such_setting"/s);
    }));
});
