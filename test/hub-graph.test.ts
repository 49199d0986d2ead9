import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  createHubDatabase,
  dataset,
  embedded,
  eventually,
  manual,
  pipe,
  receiver,
  redisUrl,
  serve,
  startHub,
} from '@tahini/testing';

const JOINED = `{ pipes {
  id status system { id type secrets { name } pipes { id } } schedule { description } updatedBy { email }
  sinkDataset { id liveCount writers { id } readers { id } }
  runs { status entitiesWritten pipe { id } logEntries { message } }
  logEntries { kind run { id } }
} }`;

/** Passes a database's traffic on, and keeps what the client sends. */
async function tap(databaseUrl) {
  const url = new URL(databaseUrl);
  const [folder, port] = [url.searchParams.get('host'), url.searchParams.get('port') ?? (url.port || 5432)];
  const socketFolder =
    folder ?? (url.hostname.startsWith('%2F') ? decodeURIComponent(url.hostname) : undefined);
  const target = socketFolder ? { path: `${socketFolder}/.s.PGSQL.${port}` } : { host: url.hostname, port };
  const sent = [];
  const server = createServer((client) => {
    const upstream = connect(target).on('error', () => client.destroy());
    client.on('data', (bytes) => sent.push(bytes.toString('latin1'))).on('error', () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  url.searchParams.set('host', '127.0.0.1');
  url.searchParams.set('port', server.address().port);
  return { url: url.href, sent, [Symbol.dispose]: () => server.close() };
}

test('one query joins all six subgraphs, with no SQL query per row', async () => {
  await using api = await serve(() => [{ _id: 'a' }]);
  await using database = await createHubDatabase();
  using tapped = await tap(database.url);
  const pipes = Array.from({ length: 60 }, (_, n) =>
    pipe(`p${n}`, { type: 'json', system: `s${n % 20}`, url: '/' }, manual),
  );
  const systems = Array.from({ length: 20 }, (_, n) => ({
    _id: `s${n}`,
    type: 'system:url',
    url_pattern: api.url,
  }));
  const env = { DATABASE_URL: tapped.url, REDIS_URL: redisUrl() };
  await using hub = await startHub({
    configs: [...pipes, ...systems, pipe('reader', dataset('p0'), manual)],
    env,
  });
  for (const { _id } of pipes) await hub.request('POST', `/api/pipes/${_id}/pump`, 'operation=start');
  await eventually(async () => {
    const statuses = (await hub.query('{ pipes { status } }')).pipes.map(({ status }) => status);
    expect(statuses.filter((status) => status === 'SUCCEEDED')).toHaveLength(pipes.length);
  });

  // The indexer and the monitor add queries of their own now and then.
  const { answer, statements } = await eventually(async () => {
    tapped.sent.length = 0;
    const answer = await hub.query(JOINED);
    const statements = tapped.sent.filter((text) => /select/i.test(text)).length;
    expect(statements).toBeLessThan(50);
    return { answer, statements };
  });

  expect(answer.pipes[0]).toEqual({
    id: 'p0',
    status: 'SUCCEEDED',
    system: {
      id: 's0',
      type: 'system:url',
      secrets: [],
      pipes: [{ id: 'p0' }, { id: 'p20' }, { id: 'p40' }],
    },
    schedule: { description: 'By hand' },
    updatedBy: null,
    sinkDataset: { id: 'p0', liveCount: 1, writers: [{ id: 'p0' }], readers: [{ id: 'reader' }] },
    runs: [
      {
        status: 'SUCCEEDED',
        entitiesWritten: 1,
        pipe: { id: 'p0' },
        logEntries: [
          { message: 'Started by hand.' },
          { message: expect.stringContaining('read 1, wrote 1') },
        ],
      },
    ],
    logEntries: [
      { kind: 'AUDIT', run: null },
      ...Array(2).fill({ kind: 'INFO', run: { id: expect.any(String) } }),
    ],
  });
  expect(answer.pipes.at(-1)).toMatchObject({ id: 'reader', system: null, sinkDataset: null });
  expect(statements).toBeGreaterThan(5);
});

describe('a small hub', () => {
  let hub;
  beforeAll(async () => {
    hub = await startHub({
      configs: [pipe('a', embedded({ _id: 'x' }), manual), pipe('b', embedded(), manual), receiver('docks')],
    });
  });
  afterAll(() => hub?.[Symbol.asyncDispose]());

  test('runs arrive live, joined to their datasets, and a subscriber resumes from its cursor', async () => {
    const subscription =
      'subscription ($after: ID) { runChanged(after: $after) { id cursor status pipe { id sinkDataset { liveCount } } } }';
    const live = hub.subscribe(subscription, { after: (await hub.query('{ runCursor }')).runCursor });
    await hub.run('a');
    await eventually(() =>
      expect(live.at(-1).runChanged).toMatchObject({
        status: 'SUCCEEDED',
        pipe: { id: 'a', sinkDataset: { liveCount: 1 } },
      }),
    );

    const after = live.at(-1).runChanged.cursor;
    const missed = [await hub.run('b'), await hub.run('a')];
    const resumed = hub.subscribe(subscription, { after });
    await eventually(() =>
      expect(resumed.map(({ runChanged }) => runChanged.id)).toEqual(missed.map(({ id }) => id)),
    );
  });

  test("a dataset's entities are paged newest first, and one entity's history is found by its id", async () => {
    await hub.request('POST', '/api/receivers/docks/entities', [
      { _id: 'a' },
      { _id: 'b' },
      { _id: 'a', n: 1 },
      { _id: 'c', _deleted: true },
    ]);
    const page = async (args) => {
      const { versions, next } = (
        await hub.query(`{ dataset(id: "docks") { entities(${args}) { versions { offset } next } } }`)
      ).dataset.entities;
      return [versions.map(({ offset }) => Number(offset)), next];
    };

    expect(await page('first: 1')).toEqual([[2], '2']);
    expect(await page('first: 1, before: 2')).toEqual([[1], null]);
    expect(await page('history: true, deleted: true')).toEqual([[3, 2, 1, 0], null]);
    expect(await page('entityId: "a", history: true')).toEqual([[2, 0], null]);
    expect(await page('entityId: "a"')).toEqual([[2], null]);
  });
});
