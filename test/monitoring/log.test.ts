import { once } from 'node:events';
import { get } from 'node:http';
import { expect, jest, test } from '@jest/globals';
import WebSocket from 'ws';
import { appendLogEntry } from '@tahini/store';
import { eventually, jsonLines, spawnTahini, tahini } from '@tahini/testing';
import { useStillClock } from '../engine/still-clock';
import { startGateway, until } from '../gateway/start';

const write = (hub, message, more = {}) =>
  appendLogEntry(hub.store, { kind: 'info', path: 'test', message, ...more });
const fill = (hub, count, message) =>
  hub.store.query(
    `insert into log_entry (time, kind, path, message) select now(), 'info', 'flood', $2 from generate_series(1, $1)`,
    [count, message],
  );
const connection = (hub) => ['--node', hub.url, '--jwt', hub.bearer.authorization.split(' ')[1]];

useStillClock();

async function read(hub, args) {
  const { data, errors } = await hub.query(`{ log(${args}) { rest entries { message } } }`);
  return errors?.[0].message ?? data.log.entries.map(({ message }) => message).join();
}

test('the graph, the download and the command apply the same filters', async () => {
  await using hub = await startGateway();
  await write(hub, 'foo', { path: 'pipes/docks', runId: 7 });
  await write(hub, 'foobar', { path: 'pipes/docks-2', kind: 'audit', change: 'delete' });
  await write(hub, 'Other 100%', { path: 'auth', kind: 'error' });
  await hub.store.query(`update log_entry set time = '2020-01-01Z'::timestamptz + id * interval '1 day'`);

  for (const [args, query, expected] of [
    ['exclude: "foo"', 'exclude=foo', 'Other 100%'],
    ['exclude: "foo", include: "foobar"', 'exclude=foo&include=foobar', 'foobar,Other 100%'],
    ['exclude: "^auth$|Delete"', 'exclude=^auth$|Delete', 'foo'],
    ['exclude: "Other", last: 1', 'exclude=Other&last=1', 'foobar'],
    ['path: "/pipes/"', 'path=/pipes/', 'foo,foobar'],
    ['path: "pipes/docks"', 'path=pipes/docks', 'foo'],
    ['kinds: [AUDIT, ERROR]', 'kind=audit,error', 'foobar,Other 100%'],
    ['changes: [DELETE]', 'change=delete', 'foobar'],
    ['runId: "7"', 'run=7', 'foo'],
    ['text: "other 100%"', 'text=other+100%25', 'Other 100%'],
    ['after: "1"', 'after=1', 'foobar,Other 100%'],
    [
      'since: "2020-01-03T00:00:00Z", until: "2020-01-04T00:00:00Z"',
      'since=2020-01-03T00:00:00Z&until=2020-01-04T00:00:00Z',
      'foobar',
    ],
  ]) {
    const text = await (await fetch(`${hub.url}/api/log?${query}`, { headers: hub.bearer })).text();
    const downloaded = jsonLines(text).map(({ message }) => message);
    expect([args, await read(hub, args), downloaded.join()]).toEqual([args, expected, expected]);
  }
  expect(
    (await tahini(['logs', ...connection(hub), '--exclude', 'foo|Err', '--include', 'bar'])).stdout,
  ).toBe('2020-01-03T00:00:00.000Z Audit+Delete pipes/docks-2: foobar\n');
  for (const query of ['kind=warning', 'since=2020-01-01', 'exclude=(', 'level=1', 'text=%00'])
    expect([query, (await hub.request(`/api/log?${query}`)).status]).toEqual([query, 400]);

  await write(hub, 'two\nlines \u001b[2J');
  expect((await hub.request('/api/log?format=text&last=1')).body).toMatch(/ test: two\\nlines \\x1b\[2J\n$/);
});

test('a pattern that would backtrack for ever is answered, and a huge one is refused', async () => {
  await using hub = await startGateway();
  const message = `${'a'.repeat(200)}!`;
  await write(hub, message);
  expect(await read(hub, 'exclude: "^(a+)+$"')).toBe(message);
  expect(await read(hub, 'exclude: "(a?){900}b{900}"')).toMatch(/^The exclude pattern is too large/);
  expect(await read(hub, 'exclude: "a", include: "(?=a)"')).toMatch(/^The include pattern is not valid/);
});

test('an entry is found behind thousands of hidden ones, from either end', async () => {
  await using hub = await startGateway();
  await using socket = hub.connect();
  await fill(hub, 2500, 'noise');
  await write(hub, 'signal');
  await fill(hub, 2500, 'noise');
  const { data } = await socket.first('subscription { logged(after: "0", exclude: "noise") { message } }');
  expect(data.logged).toEqual([{ message: 'signal' }]);
  expect((await hub.request('/api/log?format=text&exclude=noise&last=5')).body).toMatch(/^[^\n]+signal\n$/);
});

test('the hub reads no further for a client that has stalled, which later misses nothing', async () => {
  const count = 15_000;
  await using hub = await startGateway();
  // Far more than the buffers of a socket hold.
  await fill(hub, count, 'x'.repeat(2000));
  const queries = jest.spyOn(hub.store, 'query');
  const reads = (size) => queries.mock.calls.filter(([, values]) => values?.[5] === size + 1).length;

  async function subscribe(isStalled) {
    const socket = new WebSocket(`${hub.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
    await once(socket, 'open');
    socket.send(JSON.stringify({ type: 'connection_init', payload: hub.bearer }));
    await once(socket, 'message');
    const ids = [];
    socket.on('message', (text) => ids.push(...JSON.parse(text).payload.data.logged.map(({ id }) => +id)));
    if (isStalled) socket.pause();
    const query = 'subscription { logged(after: "0") { id message } }';
    socket.send(JSON.stringify({ id: '1', type: 'subscribe', payload: { query } }));
    return { socket, ids };
  }
  const stalled = await subscribe(true);
  const [download] = await once(get(`${hub.url}/api/log`, { headers: hub.bearer }), 'response');
  // A client that keeps up is the clock: left to itself, the hub would have read as much for the others.
  const healthy = await subscribe(false);
  await until(() => healthy.ids.length === count);

  for (const entriesRead of [500 * reads(500) - count, 1000 * reads(1000)]) {
    expect(entriesRead).toBeGreaterThan(0);
    expect(entriesRead).toBeLessThan(count / 2);
  }
  stalled.socket.resume();
  await until(() => stalled.ids.length === count);
  expect(stalled.ids).toEqual(healthy.ids);
  download.destroy();
  for (const { socket } of [stalled, healthy]) socket.terminate();
});

test('tahini logs --follow prints the newest entries, and then each new one once', async () => {
  await using hub = await startGateway();
  for (const message of ['a', 'b']) await write(hub, message);
  const { child, output, ended } = spawnTahini([
    'logs',
    ...connection(hub),
    '--follow',
    '--json',
    '--last',
    '1',
  ]);
  const printed = () => jsonLines(output.stdout).map(({ message }) => message);
  try {
    await eventually(() => expect(printed()).toEqual(['b']));
    for (const message of ['c', 'd']) await write(hub, message);
    await eventually(() => expect(printed()).toEqual(['b', 'c', 'd']));
  } finally {
    child.kill();
    await ended;
  }
});

test('an audit entry, and no other, tells the studio that the hub has changed', async () => {
  await using hub = await startGateway();
  await using socket = hub.connect();
  await write(hub, 'routine');
  const queries = jest.spyOn(hub.store, 'query');
  const changed = socket.first('subscription { hubChanged(after: "0") }');
  await until(() => queries.mock.calls.some(([text]) => text.includes?.('order by id asc')));
  await write(hub, 'saved', { kind: 'audit' });
  hub.events.announce('log');
  expect(await changed).toEqual({ data: { hubChanged: '2' } });
});
