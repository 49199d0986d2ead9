import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { Store } from '@tahini/store';
import { configFiles, createHubDatabase, createFolder, dataset, embedded, pipe } from '@tahini/testing';
import { checkProject, ProjectTests } from '@tahini/verify';

export const published = { sink: { type: 'http_endpoint' } };
export const namespaced = {
  'node-metadata.conf.json': { _id: 'node', type: 'metadata', namespaced_identifiers: true },
};

/** The pipe "out", which publishes a dataset. */
export const out = (id = 'dock', more = {}) => pipe('out', dataset(id), { ...published, ...more });
export const expecting = (output, spec = {}) => ({
  'expected/out.test.json': spec,
  'expected/out.json': output,
});

/** The smallest project: "dock" holds the entities, and "out" publishes them. */
export const dock = (entities, more = {}) =>
  configFiles(pipe('dock', embedded(...entities)), out('dock', more));

/** `tahini test` and `tahini check` in the test's own process, on one folder and database for a whole file of tests. */
export function useProject() {
  const options = { signal: new AbortController().signal, say: (message) => said.push(message) };
  const said = [];
  let database, root, store, tests;
  const path = (file = '') => join(root.path, 'node', file);

  beforeAll(async () => {
    [database, root] = [await createHubDatabase(), await createFolder({ 'node/pipes/.keep': '' })];
    store = await Store.open(database.url, { connections: 20 });
    tests = new ProjectTests(store, path(), options);
  });
  afterAll(async () => {
    await store.close();
    await database[Symbol.asyncDispose]();
    await root[Symbol.asyncDispose]();
  });

  const write = (files) =>
    root.write(Object.fromEntries(Object.entries(files).map(([file, content]) => [`node/${file}`, content])));
  async function replace(files) {
    for (const name of await readdir(root.path)) await rm(join(root.path, name), { recursive: true });
    await write({ 'pipes/.keep': '', ...files });
  }
  async function pass(more = {}) {
    const unset = {
      profile: undefined,
      whitelist: undefined,
      update: false,
      pipes: undefined,
      secrets: undefined,
    };
    Object.assign(options, unset, more);
    said.length = 0;
    return tests.pass();
  }

  return {
    said,
    path,
    write,
    pass,
    query: (text) => store.query(text),
    read: (file) => readFile(path(file), 'utf8'),
    /** Gives, by name, "passed", "skipped" or what a test failed with. */
    async test(files = undefined, more = {}) {
      if (files) await replace(files);
      const results = await pass(more);
      return Object.fromEntries(
        results.map(({ name, status, details }) => [name, details.join('\n') || status]),
      );
    },
    async check(files = undefined, more = {}) {
      if (files) await replace(files);
      return (await checkProject(path(), more)).findings;
    },
  };
}
