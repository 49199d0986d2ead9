import { randomBytes } from 'node:crypto';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Hub, rotateKey, setSecrets, WHOLE_HUB } from '@tahini/engine';
import { hasOtherUsers, Store } from '@tahini/store';
import { createFolder, createHubDatabase, eventually, isSeparate, startHub, tahini } from '@tahini/testing';

async function withHub(url, key, work) {
  const store = await Store.open(url, { name: 'test' });
  return work(new Hub({ store, key: Buffer.from(key) })).finally(() => store.close());
}

/** Postgres ends the sessions of a process a moment after the process. */
const untilUnused = (url) =>
  withHub(url, 'key', ({ store }) =>
    eventually(async () => expect(await store.transaction(hasOtherUsers)).toBe(false)),
  );

async function plant(hub) {
  await setSecrets(hub, 'test', WHOLE_HUB, [['word', 'sesame']]);
  await hub.vault.memoryOf('api').update(async () => 'refresh token');
}

const recall = async ({ vault }) => [
  (await vault.unlock(['word']))('word'),
  await vault.memoryOf('api').read(),
];

// Separate services have no key file. The next test rotates TAHINI_KEY, which they have.
const withKeyFile = isSeparate ? test.skip : test;

withKeyFile(
  'rotation waits for a stop, survives a crash, keeps what is sealed, and ends tokens',
  async () => {
    await using hub = await startHub();
    const file = join(hub.dataDir, 'hub.key');
    const readKey = async () => (await readFile(file, 'utf8')).trim();
    const oldKey = await readKey();
    await withHub(hub.databaseUrl, oldKey, plant);

    expect((await hub.command('rotate-key')).stderr).toContain('Stop it');
    expect(await readKey()).toBe(oldKey);
    await hub.stop();
    await untilUnused(hub.databaseUrl);
    expect((await hub.command('rotate-key')).stderr).toContain('Values sealed anew: 2.');
    const newKey = await readKey();

    // As if it had died between the commit and the rename.
    await rename(file, `${file}.next`);
    await writeFile(file, oldKey);
    await expect(hub.start()).rejects.toThrow(/has been rotated.*run it again/);
    await untilUnused(hub.databaseUrl);
    expect((await hub.command('rotate-key')).stderr).toContain('An earlier call');
    expect(await readKey()).toBe(newKey);

    await expect(withHub(hub.databaseUrl, oldKey, plant)).rejects.toThrow('has been rotated');
    await expect(withHub(hub.databaseUrl, oldKey, recall)).rejects.toThrow('another key');
    expect(await withHub(hub.databaseUrl, newKey, recall)).toEqual(['sesame', 'refresh token']);
    await hub.start();
    expect((await hub.request('GET', '/api/pipes')).status).toBe(401);
  },
  120_000,
);

test('a key from the environment is rotated to another, and a wrong one changes nothing', async () => {
  await using database = await createHubDatabase();
  const [oldKey, newKey, stranger] = [1, 2, 3].map(() => randomBytes(32).toString('base64'));
  await withHub(database.url, oldKey, plant);
  const rotate = (from, to) =>
    withHub(database.url, from, ({ store }) => rotateKey(store, Buffer.from(from), Buffer.from(to)));

  await expect(rotate(stranger, newKey)).rejects.toThrow('another key');
  const env = { DATABASE_URL: database.url, TAHINI_KEY: oldKey };
  expect((await tahini(['rotate-key'], { env })).stderr).toContain('go together');
  await using folder = await createFolder({});
  const astray = await tahini(['rotate-key', '--data-dir', folder.path], {
    env: { ...env, DATABASE_URL: '', TAHINI_NEW_KEY: newKey },
  });
  expect(astray.stderr).toContain('There is no hub in this folder');
  const { stderr } = await tahini(['rotate-key', '--data-dir', folder.path], {
    env: { ...env, TAHINI_NEW_KEY: newKey },
  });
  expect(stderr).toContain('Now give the hub the new key');
  expect(await withHub(database.url, newKey, recall)).toEqual(['sesame', 'refresh token']);
  await expect(rotate(newKey, oldKey)).rejects.toThrow('has had');
});

test('rotation knows every column that holds a sealed value', async () => {
  await using database = await createHubDatabase();
  const { rows } = await withHub(database.url, 'key', ({ store }) =>
    store.query(
      `select table_name::text from information_schema.columns where column_name like '%sealed%' order by 1`,
    ),
  );
  expect(rows.map(({ table_name }) => table_name)).toEqual(['secret', 'system_memory']);
});
