import { buffer } from 'node:stream/consumers';
import { findFailures, LogEntryRow } from '@tahini/store';
import { dataset, pipe, receiver, serve } from '@tahini/testing';
import { openHub } from '../engine/open-hub';

/** Stands before the server. `front.meddle` sees each bulk request, and may hold it, change it or answer it. */
export async function serveFront(server) {
  const front = await serve(async ({ url, request, response }) => {
    const body = await buffer(request);
    const pass = async (text = body) => {
      const answer = await fetch(server.url + request.url, {
        method: request.method,
        headers: { 'content-type': request.headers['content-type'] ?? 'application/json' },
        body: text.length > 0 ? text : undefined,
      });
      return { status: answer.status, text: await answer.text() };
    };
    const isBulk = url.pathname === '/_bulk';
    const meddled = isBulk ? await front.meddle?.(String(body), pass, request) : undefined;
    const { status = 200, text = '{}', headers } = meddled ?? (await pass());
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(text);
  });
  return front;
}

export const indexPipe = (index, sink = {}, more = {}) =>
  pipe('index', dataset('docks'), {
    sink: { type: 'elasticsearch', system: 'search', default_index: index, ...sink },
    ...more,
  });

/** A hub whose receiver "docks" is indexed by the pipe "index", through a front. */
export async function openIndexHub(server, sink = {}, more = {}, system = {}) {
  const index = server.newName('docks');
  const front = await serveFront(server);
  const hub = await openHub(
    { _id: 'search', type: 'system:elasticsearch', hosts: [front.url], rate_limiting_delay: 0.01, ...system },
    receiver('docks'),
    indexPipe(index, sink, more),
  );
  async function sync(...entities) {
    if (entities.length > 0) await hub.push('docks', entities);
    const { status, error, counts } = await hub.run('index');
    if (status !== 'succeeded') throw new Error(error);
    return counts;
  }
  return {
    ...hub,
    index,
    front,
    sync,
    configure: (sink, changed = more) => hub.save(indexPipe(index, sink, changed)),
    documents: (name = index) => server.documents(name),
    failures: () => findFailures(hub.store, 'index', {}),
    logged: async () =>
      (await hub.store.orm.manager.find(LogEntryRow)).map(({ message }) => message).join('\n'),
    async [Symbol.asyncDispose]() {
      await hub[Symbol.asyncDispose]();
      await front[Symbol.asyncDispose]();
    },
  };
}
