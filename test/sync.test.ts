import { cp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { createFolder, embedded, manual, pipe, startHub, tahini } from '@tahini/testing';

const quay = (description) => pipe('quay', embedded({ _id: 'a' }), { ...manual, description });
const FILES = {
  'pipes/north/the-quay.conf.json': `\uFEFF${JSON.stringify(quay('first'), null, '\t').replaceAll('\n', '\r\n')}\r\n`,
  'pipes/pair.conf.json': `[ {"_id": "left", "type": "pipe", "source": {"type": "empty"}},\n{"_id": "Å:b", "type": "pipe",
    "source": {"type": "embedded", "entities": [{"_id": "n", "n": 9007199254740993, "f": 1.50}]}} ]`,
  'systems/port.conf.json': { _id: 'port', type: 'system:url', base_url: '$ENV(url)' },
  'node-metadata.conf.json': { _id: 'node', type: 'metadata' },
  'test-env.json': '{"url": "http://127.0.0.1:1/", "depth": 1, "depth": 9007199254740993}',
  'README.md': 'Not a config.',
};

let hub, state;
beforeAll(async () => {
  [hub, state] = [await startHub(), await createFolder()];
}, 60_000);
afterAll(() => Promise.all([hub, state].map((each) => each?.[Symbol.asyncDispose]())));
beforeEach(() => hub.request('PUT', '/api/config-all', []));

const run = (name, { path }, ...more) =>
  tahini([name, path, '--node', hub.url, '--jwt', hub.token, ...more], {
    env: { XDG_STATE_HOME: state.path },
  });
const editInHub = (description) => hub.request('PUT', '/api/pipes/quay/config', quay(description));
const inHub = async () => (await hub.request('GET', '/api/pipes/quay/config')).body.description;

async function snapshot({ path }) {
  const files = {};
  for (const file of await readdir(path, { recursive: true })) {
    const info = await stat(join(path, file));
    if (info.isFile()) files[file] = [await readFile(join(path, file), 'utf8'), info.mtimeMs];
  }
  return files;
}

async function uploaded() {
  const project = await createFolder(FILES);
  expect(await run('upload', project, '--force')).toMatchObject({ status: 0 });
  return project;
}

test('neither an upload nor the download after it changes a file, and a new folder gets the same project', async () => {
  await using project = await createFolder(FILES);
  await using empty = await createFolder();
  const before = await snapshot(project);

  expect((await run('upload', project)).stdout).toContain('created pipe "Å:b"');
  expect(await run('download', project)).toMatchObject({ status: 0, stdout: '' });
  expect(await run('download', empty)).toMatchObject({ status: 0 });

  expect(await snapshot(project)).toEqual(before);
  const fetched = await snapshot(empty);
  expect(Object.keys(fetched).sort()).toEqual(
    Object.keys(FILES)
      .filter((file) => file !== 'README.md')
      .sort(),
  );
  expect(fetched['pipes/pair.conf.json'][0]).toContain('"n": 9007199254740993, "f": 1.50');
  expect(fetched['test-env.json'][0]).toContain('"depth": 9007199254740993');
  expect(await run('status', empty, '--exit-code')).toMatchObject({ status: 0, stdout: '' });
});

test("an upload is refused over the hub's newer edit, until that has been downloaded", async () => {
  await using project = await uploaded();
  await editInHub('theirs');
  await project.write({ 'pipes/new.conf.json': pipe('new', embedded()) });
  const before = await snapshot(project);

  const refused = await run('upload', project);
  expect(refused).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/pipe "quay".*changed in the hub/),
  });
  expect(await hub.request('GET', '/api/pipes/new')).toMatchObject({ status: 404 });

  expect(await run('download', project)).toMatchObject({ status: 0, stdout: 'changed pipe "quay"\n' });
  const file = 'pipes/north/the-quay.conf.json';
  expect(await snapshot(project)).toEqual({
    ...before,
    [file]: [expect.stringContaining('theirs'), expect.any(Number)],
  });

  await project.write({ [file]: quay('mine') });
  expect(await run('upload', project)).toMatchObject({ status: 0 });
  expect(await inHub()).toBe('mine');
});

test('an edit on both sides stops both commands, and status shows the lines', async () => {
  await using project = await uploaded();
  await editInHub('theirs');
  await project.write({ 'pipes/north/the-quay.conf.json': quay('mine') });

  const [up, down] = [await run('upload', project), await run('download', project)];
  const status = await run('status', project, '--diff', '--exit-code');

  expect([up.status, down.status, status.status, await inHub()]).toEqual([1, 1, 1, 'theirs']);
  expect(status.stdout).toMatch(/changed in both[^]*\n-.*theirs[^]*\n\+.*mine/);
});

test('a fresh checkout may replace an earlier upload, but not an edit made in the hub', async () => {
  await using project = await uploaded();
  await using first = await createFolder();
  await using second = await createFolder();
  for (const { path } of [first, second]) await cp(project.path, path, { recursive: true });
  await first.write({ 'pipes/north/the-quay.conf.json': quay('from git') });
  await rm(join(first.path, 'pipes/pair.conf.json'));

  expect((await run('upload', first)).stdout).toBe(
    'deleted pipe "left"\nchanged pipe "quay"\ndeleted pipe "Å:b"\n',
  );
  expect(await run('upload', project)).toMatchObject({ status: 1 });
  await editInHub('by hand');
  expect(await run('upload', second)).toMatchObject({ status: 1 });
  expect(await inHub()).toBe('by hand');
});

test("a refused upload changes no variable, and no upload touches another team's group", async () => {
  await using project = await uploaded();
  await hub.request('PUT', '/api/config/crane', [pipe('crane', embedded())]);
  await project.write({
    'test-env.json': { url: 'http://127.0.0.1:2/' },
    'pipes/bad.conf.json': pipe('bad', { type: 'jsonn' }),
  });

  expect(await run('upload', project)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('pipes/bad.conf.json:'),
  });
  expect((await hub.request('GET', '/api/env')).body.url).toBe('http://127.0.0.1:1/');

  await rm(join(project.path, 'pipes/bad.conf.json'));
  expect(await run('upload', project)).toMatchObject({ status: 0 });
  expect((await hub.request('GET', '/api/env')).body).toEqual({ url: 'http://127.0.0.1:2/' });
  expect((await hub.request('GET', '/api/config/crane')).body).toMatchObject([{ _id: 'crane' }]);
});

test('the key, in the data folder or TAHINI_KEY, stands in for a token, and a wrong token is named', async () => {
  await using project = await createFolder(FILES);
  const call = (more, env = {}) =>
    tahini(['status', project.path, '--node', `${hub.url}/api/`, ...more], {
      env: { XDG_STATE_HOME: state.path, ...env },
    });

  expect(await call(['--data-dir', hub.dataDir], hub.env)).toMatchObject({ status: 0 });
  expect(await call(['--jwt', 'a.b.c'])).toMatchObject({ status: 1, stderr: expect.stringContaining('401') });
  expect(await call(['--data-dir', project.path])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--jwt'),
  });
});
