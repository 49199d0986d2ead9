import { randomBytes } from 'node:crypto';
import { readProject, splitConfigs } from '@tahini/config';
import { changeConfigs, Hub, loadProject, receive, runPipe, startPump } from '@tahini/engine';
import { findDataset, readVersions, Store, textOf } from '@tahini/store';
import { createHubDatabase, createFolder } from '@tahini/testing';

/** An entity without the fields that the hub adds. */
export const content = (entity) =>
  Object.fromEntries(Object.entries(entity).filter(([key]) => key === '_id' || !key.startsWith('_')));

/** The engine in the test's own process, on a database of its own, with no scheduler: pipes run when told to. */
export const openHub = (...configs) => openHubWith({}, ...configs);

/** Given a `database` with a hub in it, this opens that hub as it is. */
export async function openHubWith({ database: given = undefined, ...options }, ...configs) {
  const database = given ?? (await createHubDatabase());
  const folder = await createFolder({ 'pipes/.keep': '' });
  const store = await Store.open(database.url);
  const hub = new Hub({ store, key: randomBytes(32), ...options });
  const signal = new AbortController().signal;
  if (!given) await loadProject(hub, await readProject(folder.path), () => undefined);

  const save = (...more) =>
    changeConfigs(hub, undefined, () => ({ saved: splitConfigs({ text: JSON.stringify(more) }) }));
  if (!given) await save(...configs);

  async function texts(id, filter = {}) {
    const dataset = await findDataset(store, id);
    const all = [];
    if (dataset) for await (const page of readVersions(store, dataset, filter)) all.push(...page.map(textOf));
    return all;
  }
  const versions = async (id, filter = {}) => (await texts(id, filter)).map((text) => JSON.parse(text));
  const live = async (id) =>
    (await versions(id, { latestOnly: true, liveOnly: true }))
      .map(content)
      .sort((a, b) => (a._id < b._id ? -1 : 1));

  return {
    hub,
    store,
    folder,
    databaseUrl: database.url,
    save,
    texts,
    versions,
    live,
    liveIds: async (id) => (await live(id)).map(({ _id }) => _id),
    run: (pipeId, { confirmsDeletes = false, isRescan = false, ...options } = {}) =>
      runPipe(hub, pipeId, {
        signal,
        request: { pipeId, trigger: 'manual', confirmsDeletes, isRescan },
        ...options,
      }),
    /** Each is a slice to read, or `{ remove: slice }`. */
    async runSlices(pipeId, ...wanted) {
      const slices = wanted.map((each) =>
        each.remove ? { slice: each.remove, removes: true } : { slice: each },
      );
      await startPump(hub, 'test', pipeId, { slices });
      return runPipe(hub, pipeId, { signal });
    },
    push(pipeId, entities, options = {}) {
      async function* body() {
        yield Buffer.from(typeof entities === 'string' ? entities : JSON.stringify(entities));
      }
      const defaults = {
        accountId: 'test',
        isFull: false,
        isFirst: false,
        isLast: false,
        confirmsDeletes: false,
      };
      return receive(hub, pipeId, { ...defaults, body: body(), signal, ...options });
    },
    async [Symbol.asyncDispose]() {
      await store.close();
      await database[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}

export const numbered = (count, more = () => ({})) =>
  Array.from({ length: count }, (_, n) => ({ _id: `e${String(n).padStart(6, '0')}`, ...more(n) }));
