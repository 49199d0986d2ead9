import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  createFolder,
  dataset,
  dtl,
  eventually,
  hops,
  manual,
  pipe,
  receiver,
  serve,
  spawnTahini,
  startHub,
  tahini,
} from '@tahini/testing';

const CALLS = 12_000;

let old, fresh, outside;
const sent = [];

const get = async (hub, path) => (await hub.request('GET', `/api/${path}`)).body;
const push = async (hub, id, entities) =>
  expect(await hub.request('POST', `/api/receivers/${id}/entities`, entities)).toMatchObject({ status: 200 });
const pumpOf = async (hub, id) => (await get(hub, `pipes/${id}/pump`)).runtime;
const both = (name, other, url = old.url) => [
  name,
  `--${other}`,
  url,
  `--${other}-jwt`,
  old.token,
  '--node',
  fresh.url,
  '--jwt',
  fresh.token,
];
const migrate = (...more) => tahini([...both('migrate', 'from'), ...more]);
const compare = (...more) => tahini([...both('compare', 'with'), ...more]);

beforeAll(async () => {
  outside = createServer(async (request, response) => {
    let body = '';
    for await (const chunk of request) body += chunk;
    if (request.method === 'POST') sent.push(...JSON.parse(body).map(({ _id }) => _id));
    else sent.push(request.url);
    response
      .setHeader('content-type', 'application/json')
      .end(request.method === 'POST' ? '{}' : '[{"_id": "t", "_updated": 7}]');
  }).listen(0, '127.0.0.1');
  await once(outside, 'listening');
  const configs = [
    { _id: 'port', type: 'system:url', base_url: '$ENV(url)' },
    { _id: 'bank', type: 'system:url', base_url: '$ENV(url)', headers: { key: '$SECRET(bank key)' } },
    receiver('vessels', { compaction: { keep_versions: 2 } }),
    receiver('calls'),
    receiver('flags'),
    pipe(
      'tide',
      { type: 'json', system: 'port', url: 'tide', supports_since: true },
      { ...manual, disable_set_last_seen: true },
    ),
    pipe('copy', dataset('vessels'), manual),
    pipe('flagged', dataset('vessels'), {
      transform: dtl(['add', 'country', hops('flags f', ['eq', '_S.flag', 'f._id'], { return: 'f.name' })]),
    }),
    pipe('out', dataset('vessels'), { ...manual, sink: { type: 'json', system: 'port', url: 'in' } }),
  ];
  const files = { 'test-env.json': { url: `http://127.0.0.1:${outside.address().port}/` } };
  [old, fresh] = await Promise.all([startHub({ configs, files }), startHub()]);
  await push(old, 'flags', [{ _id: 'no', name: 'Norway' }]);
  await push(
    old,
    'calls',
    Array.from({ length: CALLS }, (_, n) => ({ _id: `c${n}`, note: 'x'.repeat(50) })),
  );
  for (const n of [1, 2, 1, 3]) await push(old, 'vessels', [{ _id: 'a', flag: 'no', n }]);
  await push(
    old,
    'vessels',
    '[{"_id": "b", "big": 9007199254740993, "price": "~f1.50", "f": 2.0}, {"_id": "c", "_deleted": true}]',
  );
  for (const id of ['tide', 'copy', 'flagged', 'out']) await old.run(id);
  await old.request('POST', '/api/datasets/vessels', new URLSearchParams({ operation: 'compact' }));
  await old.request('POST', '/api/pipes/copy/pump', new URLSearchParams({ operation: 'disable' }));
  sent.length = 0;
}, 90_000);
afterAll(async () => {
  outside?.close();
  await Promise.all([old, fresh].map((hub) => hub?.[Symbol.asyncDispose]()));
});

test('a migration that is killed halfway runs no pipe, and the next goes on from there', async () => {
  const requests = [];
  // Passes requests on to the node, but stalls in the middle of the calls.
  const relay = createServer(async (request, response) => {
    requests.push(`${request.method} ${request.url}`);
    const reply = await fetch(old.url + request.url, {
      headers: { authorization: request.headers.authorization },
    });
    const text = await reply.text();
    response.writeHead(
      reply.status,
      Object.fromEntries([...reply.headers].filter(([name]) => name.startsWith('x-dataset'))),
    );
    if (text.length > 1e6) response.write(text.slice(0, text.length * 0.7));
    else response.end(text);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const { child, ended } = spawnTahini(both('migrate', 'from', `http://127.0.0.1:${relay.address().port}`));
  try {
    await eventually(async () =>
      expect((await get(fresh, 'datasets/calls')).runtime['count-log-exists']).toBeGreaterThan(0),
    );
  } finally {
    child.kill('SIGKILL');
    await ended;
    relay.close().closeAllConnections();
  }
  const { runtime } = await get(fresh, 'datasets/calls');
  expect(runtime.populated).toBe(false);
  expect(runtime['count-log-exists']).toBeLessThan(CALLS);
  expect(await pumpOf(fresh, 'flagged')).toMatchObject({ 'is-disabled': true, 'last-started': null });
  expect(requests.filter((line) => !line.startsWith('GET '))).toEqual([]);

  const { status, stdout } = await migrate();

  expect(status).toBe(0);
  expect(stdout).toContain(
    `calls: copied ${(CALLS - runtime['count-log-exists']).toLocaleString('en')} versions`,
  );
  expect(stdout).toContain('out: it sends to a json sink.');
  expect(stdout).toContain("tahini secret 'bank key' --system bank");
}, 60_000);

test('every version has its offset, time and values, also where compaction has left gaps', async () => {
  expect((await get(old, 'datasets/vessels/entities')).map(({ _updated }) => _updated)).toEqual([2, 3, 4, 5]);
  for (const id of ['vessels', 'calls', 'tide']) {
    const [theirs, ours] = await Promise.all(
      [old, fresh].map((hub) => hub.request('GET', `/api/datasets/${id}/entities`)),
    );
    // The first version after a gap follows none that is here.
    expect(ours.text).toBe(
      theirs.text.replace('"_previous":1,', id === 'vessels' ? '"_previous":null,' : '$&'),
    );
    for (const header of ['generation', 'max-updated', 'populated'])
      expect(ours.headers.get(`x-dataset-${header}`)).toBe(theirs.headers.get(`x-dataset-${header}`));
  }
  expect((await get(fresh, 'datasets/vessels')).runtime['count-log-exists']).toBe(4);
  expect(await get(fresh, 'env')).toEqual(await get(old, 'env'));
  expect(await compare()).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/same calls: 12,000 entities[^]*\n6 same, 0 different\n$/),
  });
});

test('pipes go on from their offsets, joins are followed, and nothing is sent twice', async () => {
  expect(await pumpOf(fresh, 'out')).toMatchObject({ 'is-disabled': true, 'last-seen': 5 });
  expect(await pumpOf(fresh, 'copy')).toMatchObject({ 'is-disabled': true, 'last-seen': 5 });
  expect(await pumpOf(fresh, 'tide')).toMatchObject({ 'is-disabled': false, 'last-seen': 7 });
  expect(await fresh.run('flagged')).toMatchObject({ status: 'SUCCEEDED' });
  expect((await get(fresh, 'datasets/flagged')).runtime['is-copy']).toBe(true);
  expect(sent).toEqual([]);

  await push(fresh, 'vessels', [{ _id: 'd' }]);
  await push(fresh, 'flags', [{ _id: 'no', name: 'Norge' }]);
  for (const id of ['flagged', 'out', 'tide']) await fresh.run(id);

  expect(sent).toEqual(['d', '/tide?since=7']);
  expect(await get(fresh, 'datasets/flagged/entity?entity_id=a')).toMatchObject({ country: ['Norge'] });
});

test('compare names the entities and fields that differ', async () => {
  await push(old, 'calls', [{ _id: 'c7', _deleted: true }, { _id: 'late' }]);

  const { status, stdout } = await compare();

  expect(status).toBe(1);
  expect(stdout).toContain(
    'DIFFERS flags: 1 different, 0 only here, 0 only there, 0 same\n  "no"\n    name: "Norge" here, "Norway" there\n',
  );
  expect(stdout).toContain('11,999 same\n  "c7" is only here\n  "late" is only there\n');
  expect(await compare('--dataset', 'flags', '--ignore', 'na*')).toMatchObject({ status: 0 });
});

test('compare leaves no files behind when it is interrupted', async () => {
  await using temporary = await createFolder({});
  await using node = await serve(({ url, response }) =>
    url.pathname === '/api/datasets' ? [{ _id: 'flags' }] : void response.write('[{"_id": "no"},'),
  );
  const hubs = ['--node', node.url, '--jwt', 'any', '--with', node.url, '--with-jwt', 'any'];
  const { child, ended } = spawnTahini(['compare', ...hubs], {
    env: { TMPDIR: temporary.path },
  });
  const left = async () =>
    (await readdir(temporary.path)).filter((name) => name.startsWith('tahini-compare-'));
  await eventually(async () => expect([node.requests.length, (await left()).length]).toEqual([4, 1]));

  child.kill('SIGINT');

  expect(await ended).toMatchObject({ status: 1, stderr: expect.stringContaining('was interrupted') });
  expect(await left()).toEqual([]);
});

test('another migration catches up where it can, and only --replace undoes what this hub has written', async () => {
  const again = await migrate();
  expect(again.stdout).toMatch(/calls: copied 2 versions/);
  expect(again.stdout).toMatch(/vessels: left as it is/);
  expect(await pumpOf(fresh, 'out')).toMatchObject({ 'last-seen': 6 });

  await push(old, 'vessels', [{ _id: 'e' }, { _id: 'f' }]);
  for (const id of ['flagged', 'out']) await old.run(id);
  sent.length = 0;
  expect(await migrate('--replace')).toMatchObject({ status: 0 });

  for (const id of ['flagged', 'out'])
    expect(await fresh.run(id)).toMatchObject({ status: 'SUCCEEDED', entitiesWritten: 0 });
  expect(sent).toEqual([]);
  expect(await compare()).toMatchObject({ status: 0 });
}, 60_000);

test('a node that gives no more than its API promises is copied too, over a connection that breaks', async () => {
  const replies = {
    '/api/': { status: {} },
    '/api/env': {},
    '/api/secrets': [],
    '/api/config-all': [pipe('odd', { type: 'jsonn' }), { _id: 'alert', type: 'notification' }],
    '/api/pipes': [{ _id: 'odd' }],
    '/api/datasets': [{ _id: 'bare' }, { _id: 'system:pump:odd' }],
  };
  const versions = [3, 8, 9].map((_updated) => ({ _id: 'same', _updated }));
  let hasBrokenOff = false;
  await using node = await serve(({ url, response }) => {
    if (url.pathname in replies) return replies[url.pathname];
    const since = url.searchParams.get('since') ?? -1;
    if (since === -1 || hasBrokenOff) return versions.filter(({ _updated }) => _updated > since).slice(0, 2);
    hasBrokenOff = true;
    response.write('[{"_id": "same", "_upd', () => response.destroy());
  });

  const { status, stdout } = await tahini(both('migrate', 'from', node.url));

  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/bare: copied 3 versions[^]*Left out "alert"[^]*jsonn[^]*odd: it cannot run yet/),
  ]);
  expect(await get(fresh, 'datasets/bare/entities')).toMatchObject(versions);
  expect(stdout).not.toContain('system:pump');
  expect(
    await tahini([
      'migrate',
      '--from',
      fresh.url,
      '--from-jwt',
      fresh.token,
      '--node',
      node.url,
      '--jwt',
      'x',
    ]),
  ).toMatchObject({ status: 1, stderr: expect.stringContaining('not a Tahini hub') });
});

test('a misspelt --skip is named', async () => {
  await using node = await serve(({ request }) =>
    request.url === '/api/datasets' ? [{ _id: 'orders' }] : {},
  );
  const hubs = ['--from', node.url, '--from-jwt', 'any', '--node', fresh.url, '--jwt', fresh.token];
  expect(await tahini(['migrate', ...hubs, '--skip', 'ordres'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Did you mean "orders"?'),
  });
});

test('a hub is not migrated to itself', async () => {
  expect(
    await tahini([
      'migrate',
      '--from',
      fresh.url.replace('127.0.0.1', 'localhost'),
      '--from-jwt',
      fresh.token,
      '--node',
      fresh.url,
      '--jwt',
      fresh.token,
    ]),
  ).toMatchObject({ status: 2 });
});
