import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { dataset, dtl, embedded, eventually, manual, pipe, receiver, serve, startHub } from '@tahini/testing';

let hub;
beforeAll(async () => (hub = await startHub()));
afterAll(() => hub[Symbol.asyncDispose]());

const create = async (...configs) =>
  expect(await hub.request('POST', '/api/pipes', configs)).toMatchObject({ status: 200 });
const get = async (path) => (await hub.request('GET', path)).body;
const operate = (id, fields) => hub.request('POST', `/api/pipes/${id}/pump`, new URLSearchParams(fields));
const ids = (entities) => entities.map(({ _id }) => _id);

test('a pipe is created, read, changed and deleted, and its dataset stays', async () => {
  const id = 'crm:kunder på.no';
  const path = `/api/pipes/${encodeURIComponent(id)}`;
  const config = pipe(id, embedded({ _id: 'a' }), manual);
  await create(config);
  expect(await get(path)).toMatchObject({
    _id: id,
    config: { original: config, effective: { sink: { type: 'dataset', dataset: id } } },
    runtime: { 'is-valid-config': true, 'config-errors': [], 'is-running': false },
  });
  expect(await hub.request('POST', '/api/pipes', [config])).toMatchObject({ status: 409 });

  const text = JSON.stringify(config).replace('"a"', '"b","n":9007199254740993');
  expect((await hub.request('PUT', `${path}/config`, text)).text).toContain('9007199254740993');
  expect((await hub.request('GET', `${path}/config`)).text).toBe(text);
  await hub.run(id);
  await hub.request('DELETE', path);
  expect(await hub.request('GET', path)).toMatchObject({ status: 404 });
  expect(ids(await hub.live(id))).toEqual(['b']);
});

test('a list of configs with one invalid among them changes nothing', async () => {
  const { status, body } = await hub.request('POST', '/api/pipes', [
    pipe('fine', embedded()),
    pipe('typo', { type: 'jsonn' }),
  ]);

  expect(status).toBe(400);
  expect(body.message).toMatch(
    /^pipe "typo":1:\d+, source\.type: There is no source type "jsonn"\. Did you mean "json"\?$/,
  );
  expect(body.findings).toMatchObject([{ code: 'unknown-type', path: 'source.type' }]);
  expect(ids(await get('/api/pipes'))).not.toContain('fine');
});

test("a dataset's entities are read with since, limit, history, deleted and reverse", async () => {
  await create(receiver('log'));
  const pushed = [{ _id: 'a' }, { _id: 'b/c' }, { _id: 'a', n: 1 }, { _id: 'd', _deleted: true }];
  expect(await hub.request('POST', '/api/receivers/log/entities', pushed)).toMatchObject({
    status: 200,
    body: {},
  });
  const offsets = async (query) =>
    (await get(`/api/datasets/log/entities?${query}`)).map(({ _updated }) => _updated);

  expect(await offsets('')).toEqual([0, 1, 2, 3]);
  expect(await offsets('since=0&limit=2')).toEqual([1, 2]);
  expect(await offsets('history=false')).toEqual([1, 2, 3]);
  expect(await offsets('history=False&deleted=false&reverse=true')).toEqual([2, 1]);
  expect(await offsets('since=3')).toEqual([]);
  expect(await get('/api/datasets/log/entity?entity_id=a')).toMatchObject({ n: 1 });
  expect(await get('/api/datasets/log/entity?entity_id=a&offset=0')).not.toHaveProperty('n');
  expect(await get('/api/datasets/log/entities/b/c')).toMatchObject({ _id: 'b/c' });
  expect((await get('/api/datasets/log')).runtime).toMatchObject({
    'count-index-exists': 3,
    'count-log-exists': 4,
  });
  expect(await hub.request('GET', '/api/datasets/log/entity?entity_id=a&offset=1')).toMatchObject({
    status: 404,
  });
  expect((await get('/api/datasets/log/entities?histroy=false')).message).toContain(
    'Did you mean "history"?',
  );

  await hub.request('POST', '/api/datasets/log/entities', { _id: 'e' });
  expect(await offsets('since=3')).toEqual([4]);
  await hub.request('DELETE', '/api/datasets/log');
  expect(await hub.request('GET', '/api/datasets/log/entities')).toMatchObject({ status: 404 });
});

test('broken JSON sent to a receiver is refused with its line, and logged', async () => {
  await create(receiver('inbox'));
  const { status, body } = await hub.request(
    'POST',
    '/api/receivers/inbox/entities',
    '[{"_id": "a"},\n{"_id": }]',
  );

  expect([status, body.message]).toEqual([400, expect.stringMatching(/line 2/)]);
  expect(await hub.live('inbox')).toEqual([]);
  const { pipe: inbox } = await hub.query('{ pipe(id: "inbox") { status logEntries { kind } } }');
  expect(inbox).toEqual({ status: 'FAILED', logEntries: [{ kind: 'AUDIT' }, { kind: 'ERROR' }] });
});

test('a publisher pages by since and limit, and never splits what one entity gives', async () => {
  const transform = dtl(['filter', ['neq', '_S._id', '_B.skip']], ['create', '_S.parts'], ['copy', '_id']);
  await create(
    receiver('stock'),
    pipe('feed', dataset('stock'), { transform, sink: { type: 'http_endpoint' } }),
  );
  await hub.request('POST', '/api/receivers/stock/entities', [
    { _id: 'a', parts: [{ _id: 'a1' }] },
    { _id: 'b' },
    { _id: 'c' },
  ]);

  const first = await hub.request('GET', '/api/publishers/feed/entities?limit=1');
  expect(first.body).toMatchObject([
    { _id: 'a1', _updated: 0 },
    { _id: 'a', _updated: 0 },
  ]);
  expect(first.headers.get('x-dataset-max-updated')).toBe('2');
  expect(ids(await get('/api/publishers/feed/entities?since=0&skip=b'))).toEqual(['c']);
  expect(await hub.request('GET', '/api/publishers/feed/entities?since=soon')).toMatchObject({ status: 400 });
  expect(await hub.request('GET', '/api/publishers/stock/entities')).toMatchObject({ status: 404 });
  expect((await operate('feed', { operation: 'start' })).body.message).toContain(
    '/api/publishers/feed/entities',
  );
});

test('a pump is started, moved, disabled and stopped', async () => {
  await using api = await serve(() => [{ _id: 'a', _updated: 7 }]);
  await create(pipe('poll', { type: 'json', url: api.url, supports_since: true }, manual));
  await operate('poll', { operation: 'start' });
  await eventually(async () =>
    expect((await get('/api/pipes/poll/pump')).runtime).toMatchObject({ success: true, 'last-seen': 7 }),
  );

  await operate('poll', { operation: 'update-last-seen', 'last-seen': '3' });
  expect((await operate('poll', { operation: 'disable' })).body.runtime['is-disabled']).toBe(true);
  api.answer = () => undefined;
  await operate('poll', { operation: 'start' });
  await eventually(() => expect(api.requests.at(-1).search).toBe('?since=3'));
  expect((await operate('poll', { operation: 'stop' })).body.runtime).toMatchObject({
    'is-running': false,
    success: false,
  });

  api.answer = () => [];
  expect(await hub.run('poll')).toMatchObject({ status: 'SUCCEEDED' });
  expect((await operate('poll', { operation: 'strat' })).body.message).toContain('Did you mean "start"?');
  expect((await operate('poll', { operation: 'start', 'slice.depot': 'a' })).body.code).toBe('invalid-slice');
});

test.each([
  ['9007199254740993', '9007199254740993'],
  ['"W/\\"a\\\\b\\""', 'W/"a\\b"'],
  ['"~t2027-01-31T12:00:00Z"', '~t2027-01-31T12:00:00Z'],
])('the last seen %s is shown as it is', async (json, lastSeen) => {
  await operate('poll', { operation: 'import-last-seen', 'last-seen': json });
  expect(await hub.query('{ pipe(id: "poll") { lastSeen } }')).toEqual({ pipe: { lastSeen } });
});

test('a system uses variables and write-only secrets, and cannot be deleted while in use', async () => {
  await using api = await serve(({ request }) => [
    { _id: 'a', isLet: request.headers['x-key'] === 'open sesame' },
  ]);
  const system = {
    _id: 'api',
    type: 'system:url',
    url_pattern: '$ENV(base)/%s',
    headers: { 'x-key': '$SECRET(key)' },
  };
  await hub.request('POST', '/api/systems', [system]);
  await create(pipe('guarded', { type: 'json', system: 'api', url: 'docks' }, manual));
  expect((await hub.run('guarded')).error).toContain('The variable "base" is not set.');

  expect((await hub.request('PUT', '/api/env', { base: api.url })).body).toEqual({ base: api.url });
  expect((await hub.request('POST', '/api/systems/api/secrets', { key: 'open sesame' })).body).toEqual([
    'key',
  ]);
  await hub.run('guarded');
  expect(await hub.live('guarded')).toMatchObject([{ isLet: true }]);
  expect(await get('/api/secrets')).toEqual([]);
  expect((await hub.request('GET', '/api/systems/api')).text).not.toContain('open sesame');
  expect(await hub.request('DELETE', '/api/systems/api')).toMatchObject({ status: 409 });

  await hub.request('DELETE', '/api/systems/api/secrets/key');
  expect((await hub.run('guarded')).errorCode).toBe('missing-secret');
});

test('a variable that would make a config invalid is refused', async () => {
  await hub.request('POST', '/api/env', { seconds: 3600 });
  await create(pipe('timed', embedded(), { pump: { schedule_interval: '$ENV(seconds)' } }));

  expect((await hub.request('POST', '/api/env', { seconds: 'soon' })).body.message).toContain(
    'pump.schedule_interval',
  );
  expect((await get('/api/env')).seconds).toBe(3600);
});

test.each(['pipes', 'datasets', 'systems', 'secrets', 'env', 'publishers/feed/entities'])(
  '/api/%s needs a token',
  async (path) => {
    expect((await fetch(`${hub.url}/api/${path}`)).status).toBe(401);
  },
);
