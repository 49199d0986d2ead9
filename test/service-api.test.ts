import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import yazl from 'yazl';
import { readArchive } from '@tahini/config';
import {
  dataset,
  describedApi,
  dtl,
  embedded,
  hops,
  isSeparate,
  manual,
  pipe,
  receiver,
  serve,
  startHub,
} from '@tahini/testing';

let hub, api;
beforeAll(async () => {
  hub = await startHub({ options: isSeparate ? [] : ['--developer-mode'] });
  api = await describedApi(hub);
}, 60_000);
afterAll(() => hub?.[Symbol.asyncDispose]());
beforeEach(() => api('PUT', '/config-all', []));

const plain = (id, more = {}) => pipe(id, embedded({ _id: 'a' }), { ...manual, ...more });
const idsAt = async (path) => (await api('GET', path)).body.map(({ _id }) => _id);
const form = (fields) => new URLSearchParams(fields);

function zip(files) {
  const archive = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files))
    archive.addBuffer(Buffer.from(typeof content === 'string' ? content : JSON.stringify(content)), name);
  archive.end();
  return buffer(archive.outputStream);
}

// Separate services have no developer mode.
const inDeveloperMode = isSeparate ? test.skip : test;

inDeveloperMode(
  'replies are as the document describes them',
  async () => {
    await using outside = await serve(() => ({}));
    const columns = ['_id'];
    const joined = pipe('joined', dataset('in'), {
      ...manual,
      transform: dtl(['add', 'x', hops('in i', ['eq', '_S.n', 'i.n'])]),
    });
    const system = { _id: 'port', type: 'system:url', base_url: outside.url };
    const calls = [
      ['POST', '/systems', [system]],
      ['POST', '/pipes', [receiver('in'), joined, plain('spare')]],
      ...Object.entries({ http: {}, csv: { columns }, excel: { columns }, xml: { wrapper: 'all' } }).map(
        ([type, more]) => [
          'POST',
          '/pipes',
          pipe(type, embedded(), { sink: { type: `${type}_endpoint`, ...more } }),
        ],
      ),
      ['POST', '/receivers/in/entities', [{ _id: 'a', n: 1 }]],
      ['POST', '/pipes/run-all-pipes?reset_pipes_and_delete_sink_datasets=False&delete_input_datasets=False'],
      ['POST', '/pipes/joined/pump', form({ operation: 'set-last-seen-to-end' })],
      ['POST', '/datasets/in', form({ operation: 'compact' })],
      ['POST', '/datasets/in/entities?force=true', [{ _id: 'a', n: 1 }]],
      ['POST', '/datasets/copy/import', [{ _id: 'a', _updated: 4 }]],
      ['PUT', '/pipes/spare/config', plain('spare', { name: 'Spare', unknown: 1 })],
      ['PUT', '/systems/port/config', system],
      ['PUT', '/metadata', [{ _id: 'node', type: 'metadata' }]],
      ...['POST', 'PUT', 'PATCH'].map((method) => [method, '/env', { depth: 7 }]),
      ...['POST', 'PUT'].flatMap((method) =>
        ['', '/systems/port'].map((scope) => [method, `${scope}/secrets`, { key: 'k' }]),
      ),
      ['POST', '/systems/port/test'],
      ['POST', '/pipes/stop-run-all-pipes'],
      ...`/ /health /ping /auth/status /env /secrets /metadata /namespaces /config /config/none /config-all /config.schema.json
      /config-history/entity?entity_id=spare /config-history/entity?entity_id=depth&reverse=true
      /pipes /pipes?fields=-config /pipes/joined /pipes/joined/config /pipes/joined/pump /pipes/joined/log /pipes/joined/entities
      /pipes/joined/generate-schema-definition /pipes/joined/entity-types/source /pipes/joined/entity-types/sink
      /pipes/get-pipe-runner-status /pipes/get-run-all-pipes-log
      /systems /systems/port /systems/port/config /systems/port/secrets /systems/port/status /systems/port/proxy/x
      /datasets /datasets/in /datasets/in/entities /datasets/in/entities/a /datasets/in/entity?entity_id=a&uncommitted=true
      /datasets/in/indexes /datasets/in/generate-schema-definition
      /publishers/http/entities /publishers/csv/csv/all.csv /publishers/excel/excel /publishers/xml/xml`
        .split(/\s+/)
        .map((path) => ['GET', path]),
      ...'/env/depth /secrets/key /systems/port/secrets/key /metadata /pipes/spare /systems/port /datasets/copy'
        .split(' ')
        .map((path) => ['DELETE', path]),
    ];

    const failed = [];
    for (const [method, path, body] of calls) {
      const reply = await api(method, path, body);
      if (reply.status !== 200) failed.push([method, path, reply.body]);
    }

    expect(failed).toEqual([]);
    expect(await api('GET', '/pipes/none')).toMatchObject({ status: 404 });
    expect((await api('GET', '/datasets/in/entities')).body).toHaveLength(2);
    expect(await idsAt('/pipes/joined/log?history=false&reverse=true')).toEqual([
      'pump-completed',
      'pump-started',
    ]);
    expect(Object.keys((await api('GET', '/pipes/joined?fields=runtime')).body)).toEqual(['_id', 'runtime']);

    const [index] = (await api('GET', '/datasets/in/indexes')).body;
    await api('DELETE', `/datasets/in/indexes/${index.id}`);
    expect((await api('GET', '/datasets/in/indexes')).body).toEqual([]);
    await api('POST', '/receivers/in/entities', [{ _id: 'b', n: 1 }]);
    await hub.run('joined');
    expect((await hub.live('joined')).map(({ x }) => x.length)).toEqual([2, 2]);
  },
  30_000,
);

test("a zip comes as Sesam's client sends it, and goes back with its files as they were", async () => {
  const files = {
    'pipes/north/quay.conf.json': JSON.stringify(plain('quay'), null, 4),
    'node-metadata.conf.json': '{"_id": "node", "type": "metadata"}',
  };
  const body = new FormData();
  body.set(
    'file',
    new Blob([await zip({ ...files, 'notes.txt': 'x', '__MACOSX/pipes/._quay.conf.json': '\0' })]),
    'config',
  );

  const reply = await api('PUT', '/config?force=false', body);

  expect([reply.body, reply.headers.get('content-type')]).toEqual([
    { validation_errors: [] },
    'application/json',
  ]);
  const { bytes } = await api('GET', '/config', undefined, { accept: 'application/zip' });
  expect(Object.fromEntries(await readArchive(bytes))).toEqual(files);
});

test('an upload with one error changes nothing, unless it is forced', async () => {
  await api('PUT', '/config', [plain('old')]);
  const configs = [plain('fine'), pipe('typo', { type: 'jsonn' })];

  const refused = await api('PUT', '/config', configs);

  expect(refused).toMatchObject({
    status: 400,
    body: {
      validation_errors: [{ 'posted-config': { _id: 'typo' }, 'config-errors': [{ level: 'error' }] }],
    },
  });
  expect(await idsAt('/config')).toEqual(['old']);
  expect(await api('PUT', '/config?force=true', configs)).toMatchObject({ status: 200 });
  expect((await api('GET', '/pipes')).body.map(({ runtime }) => runtime['is-valid-config'])).toEqual([
    true,
    false,
  ]);
});

test("a config group is replaced alone, and cannot take another's pipe", async () => {
  await api('PUT', '/config', [plain('quay')]);
  await api('PUT', '/config/crane', [plain('hook'), plain('jib')]);
  await api('PUT', '/config/crane', [plain('hook')]);
  await api('PUT', '/config', [plain('quay'), plain('shed')]);

  expect(await api('PUT', '/config/crane', [plain('quay')])).toMatchObject({ status: 409 });
  expect((await api('GET', '/config/crane')).body).toMatchObject([
    { _id: 'hook', metadata: { '$config-group': 'crane' } },
  ]);
  expect([await idsAt('/config'), await idsAt('/config-all')]).toEqual([
    ['quay', 'shed'],
    ['hook', 'quay', 'shed'],
  ]);
});

test.each(['/pipes/quay/config', '/systems/port/config', '/metadata', '/config'])(
  '%s refuses a save with an old ETag',
  async (path) => {
    await api('PUT', '/config', [
      plain('quay'),
      { _id: 'port', type: 'system:url', base_url: 'http://127.0.0.1:1/' },
    ]);
    const { body, headers } = await api('GET', path);
    const save = (description) =>
      api(
        'PUT',
        path,
        Array.isArray(body) ? body.map((each) => ({ ...each, description })) : { ...body, description },
        { 'if-match': headers.get('etag') },
      );

    expect([(await save('first')).status, (await save('second')).status]).toEqual([200, 412]);
    expect((await api('GET', path)).bytes.toString()).toContain('first');
  },
);

test('a zip that unpacks to too much, lies about its size, leads outside or holds no config is refused', async () => {
  await api('PUT', '/config', [plain('quay')]);
  const bomb = await zip({ 'pipes/a.conf.json': ' '.repeat(33 * 2 ** 20) });
  const liar = Buffer.from(bomb);
  liar.writeUInt32LE(10, liar.lastIndexOf('PK\x01\x02') + 24);
  const outside = Buffer.from(
    (await zip({ 'xx/a.conf.json': plain('a') })).toString('latin1').replaceAll('xx/a', '../a'),
    'latin1',
  );

  const replies = [];
  for (const body of [bomb, liar, outside, await zip({ 'a.txt': '' }), bomb.subarray(0, 100), ''])
    replies.push(await api('PUT', '/config', body));

  expect(replies.map(({ body }) => body.code)).toEqual([
    'zip-too-large',
    ...Array(4).fill('invalid-zip'),
    'invalid-config',
  ]);
  expect(await idsAt('/config')).toEqual(['quay']);
});

test('a body past the limit is refused at its first byte', async () => {
  const headers = { authorization: `Bearer ${hub.token}`, 'content-length': 2 ** 30 };
  const sending = request(`${hub.url}/api/config`, { method: 'PUT', headers }).on('error', () => undefined);
  // A gateway that runs alone passes the headers on together with the start of the body.
  sending.write('[');

  const { statusCode } = await new Promise((resolve) => sending.once('response', resolve));

  sending.destroy();
  expect(statusCode).toBe(413);
});

test('an import never mixes with versions from elsewhere, and keeps time from going back', async () => {
  const send = (id, versions, generation = '00000000-0000-0000-0000-000000000001') =>
    api('POST', `/datasets/${id}/import?generation=${generation}`, versions);
  await send('moved', [
    { _id: 'a', _updated: 2, _ts: 5000 },
    { _id: 'a', _updated: 7, _ts: 4000 },
  ]);

  expect((await send('moved', [{ _id: 'a', _updated: 7 }])).body).toMatchObject({ imported: 0 });
  expect(
    await send('moved', [
      { _id: 'b', _updated: 9 },
      { _id: 'c', _updated: 8 },
    ]),
  ).toMatchObject({ status: 400 });
  expect(await send('moved', [], '00000000-0000-0000-0000-000000000002')).toMatchObject({ status: 409 });
  await api('POST', '/datasets/moved/entities', [{ _id: 'own' }]);
  expect(await send('moved', [{ _id: 'b', _updated: 20 }])).toMatchObject({ status: 409 });
  expect((await api('GET', '/datasets/moved/entities')).body).toMatchObject([
    { _updated: 2, _ts: 5000 },
    { _updated: 7, _previous: 2, _ts: 5000 },
    { _id: 'own', _updated: 8 },
  ]);
});

test('a subset is taken before the limit', async () => {
  await api(
    'POST',
    '/datasets/fleet/import',
    ['tug', 'ferry', 'tug', 'ferry', 'ferry'].map((kind, n) => ({ _id: `v${n}`, _updated: n, kind })),
  );
  const subset = encodeURIComponent('["eq", "_S.kind", "ferry"]');

  expect(await idsAt(`/datasets/fleet/entities?subset=${subset}&limit=2`)).toEqual(['v1', 'v3']);
  expect(await api('GET', `/datasets/fleet/entity?entity_id=v0&subset=${subset}`)).toMatchObject({
    status: 404,
  });
  expect(await api('GET', '/datasets/fleet/entities?subset=7')).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining('subset') },
  });
});
