import { afterAll, afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { appendLogEntry } from '@tahini/store';
import { startGateway, until } from './gateway/start';

const hub = await startGateway();
const listeners = () => hub.events.listeners.listenerCount('log');

afterAll(() => hub[Symbol.asyncDispose]());
afterEach(() => void jest.restoreAllMocks());
beforeEach(async () => {
  // The last test's subscriptions end a moment after their sockets.
  await until(() => listeners() === 0);
  await hub.store.query('truncate log_entry, run, pump, config restart identity cascade');
});

const write = (db, message, more = {}) =>
  appendLogEntry(db, { kind: 'info', path: 'test', message, ...more });
const messages = (entries) => entries.map(({ message }) => message);

async function addRun(pipeId) {
  const insert = `insert into run (pipe_id, status, trigger) values ($1, 'succeeded', 'manual') returning id`;
  return (await hub.store.query(insert, [pipeId])).rows[0].id;
}

test('the log is filtered and paged, oldest first', async () => {
  await write(hub.store, 'a', { pipeId: 'docks', runId: 7 });
  await write(hub.store, 'b', { pipeId: 'docks', kind: 'error' });
  await write(hub.store, 'c', { pipeId: 'ferries' });
  await write(hub.store, 'd', { pipeId: 'docks', runId: 7 });
  await write(hub.store, 'e');
  const read = async (args) => {
    const { log } = (await hub.query(`{ log(${args}) { cursor entries { message } } }`)).data;
    return `${messages(log.entries).join('')} ${log.cursor}`;
  };

  expect(await read('last: 2')).toBe('de 5');
  expect(await read('last: 2, before: "4"')).toBe('bc 5');
  expect(await read('last: 0')).toBe(' 5');
  expect(await read('pipeId: "docks"')).toBe('abd 5');
  expect(await read('runId: "7"')).toBe('ad 5');
  expect(await read('kinds: [ERROR, AUDIT], pipeId: null')).toBe('b 5');
  for (const args of ['last: -1', 'last: 5001', 'before: "x"', 'runId: "1e3"']) {
    expect((await hub.query(`{ log(${args}) { cursor } }`)).errors[0].extensions.code).toBe(
      'invalid-argument',
    );
  }
});

test('an entry names its pipe and run while they exist', async () => {
  await hub.addPipe('docks');
  const runId = await addRun('docks');
  await write(hub.store, 'here', { pipeId: 'docks', runId });
  await write(hub.store, 'gone', { pipeId: 'ferries', runId: 99, accountId: 'command' });

  expect(await hub.query('{ log { entries { pipeId pipe { id } run { id } account { id } } } }')).toEqual({
    data: {
      log: {
        entries: [
          { pipeId: 'docks', pipe: { id: 'docks' }, run: { id: String(runId) }, account: null },
          { pipeId: 'ferries', pipe: null, run: null, account: null },
        ],
      },
    },
  });
});

test('a page of pipes costs a query per field, not per row', async () => {
  const { me } = (await hub.query('{ me { id } }', await hub.setUp())).data;
  for (let number = 10; number < 30; number++) {
    const pipeId = `p${number}`;
    await hub.addPipe(pipeId);
    const runId = await addRun(pipeId);
    for (const step of 'abc')
      await write(hub.store, `${pipeId} ${step}`, { pipeId, runId, accountId: me.id });
  }
  const queries = jest.spyOn(hub.store, 'query');

  const { data } = await hub.query(`{ pipes {
    one: logEntries(last: 1) { message }
    two: logEntries(last: 2) { message }
    runs { logEntries { message account { email } } }
  } }`);

  expect(data.pipes).toHaveLength(20);
  const { one, two, runs } = data.pipes[7];
  expect([one, two, runs[0].logEntries].map(messages)).toEqual([
    ['p17 c'],
    ['p17 b', 'p17 c'],
    ['p17 a', 'p17 b', 'p17 c'],
  ]);
  const reading = (table) =>
    queries.mock.calls.filter(([query]) => (query.text ?? query).includes(`from ${table} `));
  expect(['log_entry', 'run', 'account'].map((table) => reading(table).length)).toEqual([3, 1, 1]);
});

test('each event of a subscription is joined afresh', async () => {
  await using socket = hub.connect();
  await hub.addPipe('docks');
  const events = socket.iterate(
    'subscription ($last: Int!) { news: logged(pipeId: "docks", after: "0") { kind pipe { config logEntries(last: $last) { message } } } }',
    { last: 1 },
  );

  for (const message of ['first', 'second']) {
    await hub.store.query('update config set text = $1', [message]);
    await write(hub.store, 'of no pipe');
    await write(hub.store, message, { pipeId: 'docks' });
    hub.events.announce('log');
    expect((await events.next()).value).toEqual({
      data: { news: [{ kind: 'INFO', pipe: { config: message, logEntries: [{ message }] } }] },
    });
  }
});

test('without a cursor a subscription starts at the present, and a bad cursor is refused', async () => {
  await using socket = hub.connect();
  await write(hub.store, 'old');
  const listening = jest.spyOn(hub.events, 'on');
  const next = socket.first('subscription { logged { message } }');
  await until(() => listening.mock.calls.some(([topic]) => topic === 'log'));
  await write(hub.store, 'new');
  hub.events.announce('log');

  expect((await next).data.logged).toEqual([{ message: 'new' }]);
  const { errors } = await socket.first('subscription { logged(after: "soon") { id } }');
  expect(errors[0].extensions.code).toBe('invalid-argument');
});

test('resuming among concurrent writers skips and repeats nothing, though most announcements are lost', async () => {
  const writers = Array.from({ length: 6 }, async (_, writer) => {
    for (let line = 0; line < 150; line++) {
      // The pause lets a later writer commit first, were nothing to prevent it.
      await hub.store.transaction(async (tx) => {
        await write(tx, `${writer} ${line}`, { pipeId: writer % 3 ? 'docks' : 'ferries' });
        if (line % 10 === writer) await tx.query('select pg_sleep(0.005)');
      });
      if (line % 7 === 0 && line < 100) hub.events.announce('log');
    }
  });

  const seen = [];
  let connections = 0;
  while (seen.length < 600) {
    await using socket = hub.connect();
    connections++;
    let batches = 0;
    const query = 'subscription ($after: ID) { logged(pipeId: "docks", after: $after) { id message } }';
    for await (const { data } of socket.iterate(query, { after: seen.at(-1)?.id ?? '0' })) {
      seen.push(...data.logged);
      // No one batch holds all, so there is a second connection however late the first begins.
      if (++batches === Math.min(connections, 2) || seen.length >= 600) break;
    }
  }
  await Promise.all(writers);

  const { rows } = await hub.store.query(
    `select id::text, message from log_entry where pipe_id = 'docks' order by log_entry.id`,
  );
  expect(seen).toEqual(rows);
  expect(connections).toBeGreaterThan(1);
});

test('a long backlog comes in bounded batches, and leaving ends the listening', async () => {
  await using socket = hub.connect();
  await hub.store.query(
    `insert into log_entry (time, kind, path, message) select now(), 'info', '', '' from generate_series(1, 1200)`,
  );
  const events = socket.iterate('subscription { logged(after: "0") { id } }');
  const lastIds = [];
  for (let batch = 0; batch < 3; batch++) lastIds.push((await events.next()).value.data.logged.at(-1).id);
  expect(lastIds).toEqual(['500', '1000', '1200']);

  await until(() => listeners() === 1);
  await events.return();
  await until(() => listeners() === 0);
});
