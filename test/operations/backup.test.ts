import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { jest } from '@jest/globals';
import { verify } from '@node-rs/argon2';
import pg from 'pg';
import { Store } from '@tahini/store';
import {
  administrator,
  createDatabase,
  createFolder,
  createHubDatabase,
  eventually,
  redisUrl,
  startHub,
  tahini,
} from '@tahini/testing';
import { openHubWith } from '../engine/open-hub';
import { history } from '../faults/cluster';
import { Shop } from '../faults/shop';
import { releasedDatabase, releasedVersions, STORE_KEY, STORED_SECRET } from '../stores/released';

// Five tests at a time run commands.
jest.setTimeout(180_000);

const kept = [];
const keep = (resource) => (kept.push(resource), resource);
let folder, released, file, saved;

async function sql({ url }, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** An empty database with a data folder of its own. */
async function newPlace(database = undefined) {
  const { url } = keep(database ?? (await createDatabase()));
  const dataDir = join(folder.path, crypto.randomUUID());
  const command = (args, env = {}, input = '') =>
    tahini([...args, '--data-dir', dataDir], {
      env: { DATABASE_URL: url, REDIS_URL: redisUrl(), ...env },
      input,
    });
  return { url, dataDir, command };
}

const tablesOf = async (place) =>
  (await sql(place, `select tablename from pg_tables where schemaname = 'public' order by 1`)).map(
    ({ tablename }) => tablename,
  );

/** Every table's definition and rows, by another way than the backup's. */
async function everythingIn(place) {
  const parts = (await tablesOf(place)).map(
    (name) => `select '${name}' as name, array(select t::text from only "${name}" t order by 1) as rows`,
  );
  const definitions = `
    select 'columns', array(select concat_ws(' ', attrelid::regclass, attname, atttypid::regtype, attnotnull, attcollation, attstorage,
        attcompression, attoptions, attidentity, attinhcount, reloptions, relpersistence, pg_get_expr(adbin, adrelid))
      from pg_attribute join pg_class c on c.oid = attrelid left join pg_attrdef on adrelid = attrelid and adnum = attnum
      where relkind = 'r' and relnamespace = 'public'::regnamespace and attnum > 0 and not attisdropped order by 1)
    union all select 'indexes', array(select indexdef from pg_indexes where schemaname = 'public' order by 1)
    union all select 'constraints', array(select conrelid::regclass || pg_get_constraintdef(oid) from pg_constraint
      where connamespace = 'public'::regnamespace order by 1)
    union all select 'triggers', array(select pg_get_triggerdef(oid) || tgenabled::text from pg_trigger where not tgisinternal order by 1)
    union all select 'sequences', array(select concat_ws(' ', sequencename, last_value) from pg_sequences
      where sequencename <> 'log_entry_id_seq' order by 1)`;
  const rows = await sql(place, [...parts, definitions].join(' union all '));
  return Object.fromEntries(rows.map(({ name, rows }) => [name, rows]));
}

const edited = (bytes, from, to) =>
  gzipSync(Buffer.from(gunzipSync(bytes).toString('latin1').replace(from, to), 'latin1'));
const flipped = (bytes, at) => bytes.map((byte, index) => (index === at ? byte ^ 1 : byte));

beforeAll(async () => {
  folder = await createFolder();
  released = await newPlace(await releasedDatabase('0.1.0'));
  await folder.write({ [`${released.dataDir.slice(folder.path.length)}/hub.key`]: STORE_KEY });
  file = join(folder.path, 'released.backup');
  saved = await released.command(['backup', file]);
});
afterAll(async () => {
  await Promise.all(kept.map((each) => each[Symbol.asyncDispose]()));
  await folder[Symbol.asyncDispose]();
});

test('a backup taken under load restores to equal datasets, and pipes go on beside the original', async () => {
  const random = (n) =>
    Math.floor(parseInt(createHash('md5').update(`${draws++}`).digest('hex').slice(0, 8), 16) % n);
  let draws = 0;
  const shop = new Shop('shop', random);
  const ids = shop.configs.map(({ _id }) => _id);
  await using original = await startHub({ configs: shop.configs });
  await shop.pushChanges([original]);

  const loaded = join(folder.path, 'loaded.backup');
  let backup;
  void original.command('backup', loaded).then((result) => (backup = result));
  const before = shop.changeCount;
  while (!backup) {
    // Few at a time, or a slow backup would leave both hubs far behind.
    await shop.pushChanges([original], 2);
    // A reset drops tables, also while the backup looks for them.
    await original.request('POST', '/api/pipes/shop-lines/pump', 'operation=reset');
  }
  expect(backup.status).toBe(0);

  const place = await newPlace();
  // A backup holds only a key that the hub has from its data folder.
  const { TAHINI_KEY: givenKey } = original.env;
  expect((await place.command(['restore', loaded], { TAHINI_KEY: givenKey })).status).toBe(0);
  const opened = await openHubWith({ database: { url: place.url, [Symbol.asyncDispose]() {} } });
  const restored = Object.fromEntries(
    await Promise.all(ids.map(async (id) => [id, await opened.versions(id)])),
  );
  await opened[Symbol.asyncDispose]();
  for (const id of ids)
    expect(restored[id]).toEqual((await history(original, id)).slice(0, restored[id].length));
  expect(restored['shop-orders'].length + restored['shop-customers'].length).toBeGreaterThanOrEqual(before);

  // Given what it has missed, the copy comes to the same as the original, with no version lost or doubled.
  const env = {
    DATABASE_URL: place.url,
    REDIS_URL: redisUrl(),
    TAHINI_KEY: givenKey ?? (await readFile(join(place.dataDir, 'hub.key'), 'utf8')),
  };
  await using copy = await startHub({ privateServers: true, env });
  for (const id of ['shop-customers', 'shop-orders']) {
    const missed = (await history(original, id)).slice(restored[id].length);
    await copy.request('POST', `/api/receivers/${id}/entities`, missed);
  }
  for (const hub of [copy, original]) {
    await eventually(async () => {
      await shop.expectLatest(hub);
      await shop.expectHistories(hub);
    }, 60_000);
  }
  const identities = await Promise.all(
    [copy, original].map(async ({ request }) => {
      const { headers } = await request('GET', '/api/datasets/shop-orders/entities?limit=1');
      return [headers.get('x-dataset-generation'), (await request('GET', '/api/')).text];
    }),
  );
  expect(new Set(identities.flat()).size).toBe(4);
});

test.concurrent('a backup of an older release migrates nothing, and says what it holds', async () => {
  expect(saved).toMatchObject({ status: 0, stdout: '' });
  expect(saved.stderr).toContain('9 datasets with 36 versions, 1 account and 1 secret');
  expect(saved.stderr).toContain("The backup holds the hub's key");
  expect((await stat(file)).mode & 0o777).toBe(0o600);
  expect(await tablesOf(released)).not.toContain('run_total');
});

test.concurrent('a command does not migrate the database of an older hub that is running', async () => {
  const place = await newPlace(await releasedDatabase('0.1.0'));
  const running = await Store.open(place.url, { migrates: false });
  const refused = await place.command(['export', 'orders']).finally(() => running.close());
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('An older version') });
  expect(await tablesOf(place)).not.toContain('run_total');
  const sessions = `select from pg_stat_activity where datname = current_database() and application_name = 'tahini'`;
  await eventually(async () => expect(await sql(place, sessions)).toEqual([]));
  expect(await place.command(['export', 'orders'])).toMatchObject({ status: 0 });
});

test.concurrent(
  'restored into a hub that was only started, it is migrated, with accounts and secrets working',
  async () => {
    const place = await newPlace(await createHubDatabase());
    await sql(place, 'create table mine as select 1 as n');
    const { stderr } = await place.command(['restore', file]);
    expect(stderr).toMatch(/^Restored 9 pipes/);
    expect(await sql(place, 'table mine')).toEqual([{ n: 1 }]);

    const key = Buffer.from((await readFile(join(place.dataDir, 'hub.key'), 'utf8')).trim());
    await using opened = await openHubWith({ key, database: { url: place.url, [Symbol.asyncDispose]() {} } });
    for (const [id, texts] of Object.entries(await releasedVersions('0.1.0')))
      expect(await opened.texts(id)).toEqual(texts);
    expect((await opened.hub.vault.unlock(['erp']))('erp')).toBe(STORED_SECRET);
    const [{ password_hash: hash }] = await sql(place, 'table account');
    expect(await verify(hash, administrator.password)).toBe(true);

    const again = await place.command(['restore', file]);
    expect(again).toMatchObject({ status: 1, stderr: expect.stringContaining('a restore replaces nothing') });
  },
);

test.concurrent('every table comes back whole, also one that no migration has made', async () => {
  const from = await newPlace(await releasedDatabase('0.1.0'));
  await (await Store.open(from.url)).close();
  await sql(
    from,
    `create table "Later" (key serial primary key, n integer generated always as identity, at timestamptz,
      "odd name" text collate "C" not null default '\\.' check (key > 0), twice integer generated always as (2 * key) stored,
      pipe_id text references pump) with (fillfactor = 70);
    create index on "Later" (lower("odd name")) where at is null;
    insert into "Later" (at, pipe_id) select now(), 'people' from generate_series(1, 40000)`,
  );
  const [to, whole, env] = [await newPlace(), join(folder.path, 'whole.backup'), { TAHINI_KEY: STORE_KEY }];
  expect((await from.command(['backup', whole], env)).stderr).toContain("does not hold the hub's key");
  const bytes = await readFile(whole);
  expect(gunzipSync(bytes).includes(STORE_KEY)).toBe(false);

  expect((await to.command(['restore', whole])).stderr).toContain(
    'Set TAHINI_KEY to the key that the hub had.',
  );
  // From a pipe, the damage shows only when nearly all is loaded.
  const damaged = await to.command(['restore', '-'], env, flipped(bytes, bytes.length - 6));
  expect(damaged).toMatchObject({ status: 1, stderr: expect.stringContaining('cut short or damaged') });
  expect(await tablesOf(to)).toEqual([]);
  expect((await to.command(['restore', '-', '--keep-id'], env, bytes)).status).toBe(0);

  await sql(to, `delete from log_entry where message like 'Restored the backup%'`);
  for (const place of [from, to]) await sql(place, `update dataset set generation = md5(id)::uuid`);
  expect(await everythingIn(to)).toEqual(await everythingIn(from));
});

test.concurrent.each([
  ['cut short', (bytes) => bytes.subarray(0, -4), 'cut short or damaged'],
  [
    'of a newer version',
    (bytes) => edited(bytes, 'CreateHub17', 'CreateHub99'),
    'newer version of Tahini',
    false,
  ],
  ['of another kind', () => Buffer.from('{}'), 'not a backup of Tahini'],
])('a file that is %s is refused, and leaves nothing', async (name, spoil, message) => {
  const [place, path, bytes] = [await newPlace(), join(folder.path, name), spoil(await readFile(file))];
  await writeFile(path, bytes);
  const refusal = await place.command(['restore', path]);
  expect(refusal).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect([await tablesOf(place), existsSync(place.dataDir)]).toEqual([[], false]);
});

test.concurrent('a backup replaces no other file, and is refused with the wrong key', async () => {
  await using target = await createFolder({ 'notes.txt': 'mine' });
  const [taken, wrong] = await Promise.all([
    released.command(['backup', join(target.path, 'notes.txt')]),
    released.command(['backup', join(target.path, 'new')], { TAHINI_KEY: 'x'.repeat(32) }),
  ]);
  expect(taken).toMatchObject({ status: 1, stderr: expect.stringContaining('is not a backup') });
  expect(wrong).toMatchObject({ status: 1, stderr: expect.stringContaining("The key is not this hub's.") });
  expect(await readdir(target.path)).toEqual(['notes.txt']);
  expect(await readFile(join(target.path, 'notes.txt'), 'utf8')).toBe('mine');
});

describe('tahini doctor', () => {
  const statuses = ({ stdout }) => JSON.parse(stdout).map(({ status, topic }) => `${status} ${topic}`);

  test.concurrent('tells of migrations to come, and applies none', async () => {
    const result = await released.command(['doctor', '--json']);
    expect(result.status).toBe(0);
    expect(statuses(result)).toEqual(expect.arrayContaining(['warn migrations', 'warn key', 'ok redis']));
    expect(await tablesOf(released)).not.toContain('run_total');
  });

  test.concurrent('goes on past each failure, and says what to do', async () => {
    const env = {
      TAHINI_KEY: 'x'.repeat(32),
      TAHINI_WORKERS: 'many',
      REDIS_URL: join(folder.path, 'none.sock'),
    };
    const result = await released.command(['doctor', '--json'], env);
    const failures = JSON.parse(result.stdout).filter(({ status }) => status === 'fail');
    expect(result.status).toBe(1);
    expect(failures).toMatchObject([
      { topic: 'settings', remedy: 'Give a number from 1 to 99.' },
      { topic: 'redis', remedy: expect.stringContaining('REDIS_URL') },
      {
        topic: 'key',
        message: expect.stringContaining('erp'),
        remedy: expect.stringContaining('TAHINI_KEY'),
      },
    ]);
  });

  test.concurrent('makes no hub where there is none', async () => {
    const dataDir = join(folder.path, 'nowhere');
    expect((await tahini(['doctor', '--data-dir', dataDir])).stdout).toContain('There is no hub in');
    expect(existsSync(dataDir)).toBe(false);
  });
});
