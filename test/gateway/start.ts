import { randomBytes, randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { createClient } from 'graphql-ws';
import WebSocket from 'ws';
import { auth, Setup } from '@tahini/auth';
import { Hub } from '@tahini/engine';
import { composeSupergraph, serveGateway } from '@tahini/gateway';
import { issueToken } from '@tahini/keys';
import { logs } from '@tahini/logs';
import { Events, PumpQueue } from '@tahini/queue';
import { Store } from '@tahini/store';
import { createHubDatabase, redisUrl } from '@tahini/testing';
import { harbour } from './harbour';

const subgraphs = [auth, logs, harbour];
const { supergraph } = await composeSupergraph(subgraphs);

export const ADMIN = { email: 'ada@example.org', password: 'correct horse' };

/** The gateway in the test's own process, where a test can reach its store and events. */
export async function startGateway({
  servers = undefined,
  studioFolder = '/nonexistent',
  port = 0,
  replicaOf = undefined,
} = {}) {
  const database = servers || replicaOf ? undefined : await createHubDatabase();
  const redis = replicaOf?.redis ?? { url: servers?.redisUrl ?? redisUrl(), hubId: randomUUID() };
  const databaseUrl = (replicaOf ?? servers)?.databaseUrl ?? database.url;
  const store = await Store.open(databaseUrl);
  const [events, key] = [await Events.open(redis), replicaOf?.key ?? randomBytes(32)];
  const providers = [{ provide: Hub, useValue: new Hub({ store, key, events }) }];
  const resources = { store, events, queue: new PumpQueue(redis), key, providers };
  const release = async () => {
    await resources.queue.close();
    resources.events.close();
    await store.close();
    await database?.[Symbol.asyncDispose]();
  };
  const options = { resources, subgraphs, supergraph, studioFolder, host: '127.0.0.1', port };
  const { url, application } = await serveGateway(options).catch((error) =>
    release().then(() => Promise.reject(error)),
  );
  const bearer = {
    authorization: `Bearer ${await issueToken(resources.key, new Date(Date.now() + 3_600_000))}`,
  };

  async function request(path, { headers = bearer, ...init } = {}) {
    const response = await fetch(url + path, { method: init.body ? 'POST' : 'GET', headers, ...init });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  async function post(path, body, headers = {}) {
    const json = { ...headers, 'content-type': 'application/json' };
    const answer = await request(path, { headers: json, body: JSON.stringify(body) });
    return { ...answer, login: { cookie: answer.headers.get('set-cookie')?.split(';')[0] } };
  }

  const newSetupToken = async () => (await application.get(Setup).newLink(url))?.split('#')[1];

  /** `closed` gives the socket's close code, and `failed` why it never opened. */
  function connect({ headers = {}, params = undefined } = { params: bearer }) {
    let onClosed, onFailed;
    const closed = new Promise((resolve) => (onClosed = resolve));
    const failed = new Promise((resolve) => (onFailed = resolve));
    const client = createClient({
      url: `${url.replace('http', 'ws')}/graphql`,
      webSocketImpl: class extends WebSocket {
        constructor(address, protocols) {
          super(address, protocols, { headers });
        }
      },
      connectionParams: params,
      lazy: false,
      retryAttempts: 0,
      onNonLazyError: () => undefined,
      on: { closed: ({ code }) => onClosed(code), error: ({ message }) => onFailed(message) },
    });
    const iterate = (query, variables = {}) => client.iterate({ query, variables });
    async function first(query, variables = {}) {
      for await (const result of iterate(query, variables)) return result;
    }
    const dispose = () => Promise.resolve(client.dispose()).catch(() => undefined);
    return { iterate, first, closed, failed, [Symbol.asyncDispose]: dispose };
  }

  return {
    ...resources,
    url,
    databaseUrl,
    redis,
    application,
    bearer,
    request,
    post,
    connect,
    newSetupToken,
    query: async (query, headers = bearer) => (await post('/graphql', { query }, headers)).body,
    /** Creates the administrator, and gives the headers of that login. */
    setUp: async () => (await post('/api/auth/setup', { token: await newSetupToken(), ...ADMIN })).login,
    addPipe: async (id, updatedBy = undefined) => {
      await store.query(
        `insert into config (kind, id, text, updated_by, revision) values ('pipe', $1, '{}', $2, 0)`,
        [id, updatedBy],
      );
      await store.query('insert into pump (pipe_id) values ($1)', [id]);
    },
    async [Symbol.asyncDispose]() {
      await application.close();
      await release();
    },
  };
}

export async function until(isTrue) {
  while (!(await isTrue())) await setTimeout(20);
}
