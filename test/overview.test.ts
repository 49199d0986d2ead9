import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { dataset, dtl, embedded, eventually, hops, manual, pipe, serve, startHub } from '@tahini/testing';

const from = (id, source, more = {}) => pipe(id, dataset(source), { ...manual, ...more });
const toShop = { sink: { type: 'json', system: 'shop', url: 'in' } };

let hub, shop;

beforeAll(async () => {
  shop = await serve(({ url, response }) =>
    url.pathname === '/gone' ? void response.writeHead(404).end() : [],
  );
  hub = await startHub({
    configs: [
      { _id: 'shop', type: 'system:url', url_pattern: `${shop.url}/%s`, comment: '$ENV(note)' },
      { _id: 'bank', type: 'system:url', url_pattern: `${shop.url}/%s`, headers: { key: '$SECRET(key)' } },
      pipe('crm', embedded({ _id: 'ada' }, { _id: 'bo' }, { _id: 'cy' }), manual),
      from('crm-clean', 'crm'),
      from('crm-audit', 'crm'),
      pipe('web', { type: 'json', system: 'shop', url: 'gone' }, manual),
      pipe(
        'person',
        { type: 'union_datasets', datasets: ['crm-clean', 'web'] },
        { ...manual, metadata: { global: true } },
      ),
      from('letters', 'person', {
        transform: dtl(['add', 'rate', hops('rates r', [['eq', '_S._id', 'r._id']])]),
      }),
      from('letters-out', 'letters', toShop),
      pipe('rates', { type: 'json', system: 'bank', url: 'rates' }, manual),
      from('rates-out', 'rates', { ...toShop, disable_set_last_seen: true }),
      from('hen', 'egg'),
      from('egg', 'hen'),
    ],
  });
  for (const id of ['crm', 'web']) await hub.run(id);
});

afterAll(async () => {
  for (const each of [hub, shop]) await each?.[Symbol.asyncDispose]();
});

const ids = (list) => list.map(({ id }) => id);
const operate = async (operation, pipeIds) =>
  (
    await hub.query(
      'mutation ($operation: PumpOperation!, $pipeIds: [ID!]!) { operatePumps(operation: $operation, pipeIds: $pipeIds) { pipeId code } }',
      { operation, pipeIds },
    )
  ).operatePumps;

test('flows run between the ends and the global datasets, and leave no pipe out', async () => {
  const { flows } = await hub.query('{ flows { id direction globalDatasetIds pipes { id } } }');
  const [cycle] = flows.filter(({ id }) => ['hen', 'egg'].includes(id));

  expect(ids(cycle.pipes).sort()).toEqual(['egg', 'hen']);
  expect(
    flows
      .filter((flow) => flow !== cycle)
      .map((flow) => [flow.id, flow.direction, flow.globalDatasetIds, ids(flow.pipes)]),
  ).toEqual([
    ['crm', 'INBOUND', ['person'], ['crm', 'crm-clean', 'person']],
    ['crm-audit', 'INTERNAL', [], ['crm', 'crm-audit']],
    ['letters-out', 'OUTBOUND', ['person'], ['letters', 'letters-out']],
    ['rates-out', 'OUTBOUND', [], ['rates', 'rates-out']],
    ['web', 'INBOUND', ['person'], ['web', 'person']],
  ]);
});

test('a flow counts its failing and disabled pipes, and sums their queues', async () => {
  await operate('DISABLE', ['person']);
  const fields = 'failingCount disabledCount backlog';
  expect(
    await hub.query(
      `{ crm: flow(id: "crm") { ${fields} } web: flow(id: "web") { ${fields} } queuedPipes { id } }`,
    ),
  ).toEqual({
    crm: { failingCount: 0, disabledCount: 1, backlog: 3 },
    web: { failingCount: 1, disabledCount: 1, backlog: 0 },
    queuedPipes: [{ id: 'crm-audit' }, { id: 'crm-clean' }],
  });
});

test("a pipe's surroundings follow joins, and reach as far as asked", async () => {
  const around = async (steps) =>
    ids(
      (await hub.query('query ($steps: Int) { pipesAround(id: "letters", steps: $steps) { id } }', { steps }))
        .pipesAround,
    ).sort();
  expect(await around(1)).toEqual(['letters', 'letters-out', 'person', 'rates']);
  expect(await around(null)).toEqual([
    'crm',
    'crm-clean',
    'letters',
    'letters-out',
    'person',
    'rates',
    'web',
  ]);
});

test('the totals and the throughput count what the runs did', async () => {
  await hub.request(
    'PUT',
    '/api/pipes/crm/config',
    pipe('crm', embedded({ _id: 'ada', age: 36 }, { _id: 'bo' }), manual),
  );
  await hub.run('crm');
  const terminal = '{ systemId type pipeCount failingCount }';
  const { totals, throughput } = await hub.query(`{
    totals { systems pipes entities deletedEntities olderVersions sources ${terminal} sinks ${terminal} }
    throughput(minutes: 5, last: 12) { start entitiesRead entitiesWritten runs failedRuns }
  }`);

  expect(totals).toEqual({
    systems: 2,
    pipes: 11,
    entities: 2,
    deletedEntities: 1,
    olderVersions: 2,
    sources: [
      { systemId: null, type: 'embedded', pipeCount: 1, failingCount: 0 },
      { systemId: 'bank', type: 'system:url', pipeCount: 1, failingCount: 0 },
      { systemId: 'shop', type: 'system:url', pipeCount: 1, failingCount: 1 },
    ],
    sinks: [{ systemId: 'shop', type: 'system:url', pipeCount: 2, failingCount: 0 }],
  });
  const sum = (name) => throughput.reduce((total, span) => total + span[name], 0);
  expect(['entitiesRead', 'entitiesWritten', 'runs', 'failedRuns'].map(sum)).toEqual([5, 5, 3, 1]);
  expect(
    throughput.map(({ start }) => (Date.parse(start) - Date.parse(throughput[0].start)) / 300_000),
  ).toEqual([...Array(12).keys()]);
  await expect(hub.query('{ throughput(minutes: 0) { runs } }')).rejects.toThrow('at least one minute');
});

test('a secret and a variable know what depends on them', async () => {
  const fields = '{ systemIds pipeIds }';
  expect(
    await hub.query(`{
      key: secretUsage(name: "key") ${fields}
      elsewhere: secretUsage(name: "key", systemId: "shop") ${fields}
      note: variableUsage(name: "note") ${fields}
    }`),
  ).toEqual({
    key: { systemIds: ['bank'], pipeIds: ['rates'] },
    elsewhere: { systemIds: [], pipeIds: [] },
    note: { systemIds: ['shop'], pipeIds: ['letters-out', 'rates-out', 'web'] },
  });
});

test('a pump that refuses a bulk action does not stop the others, and a bulk deletion is all or none', async () => {
  expect(await operate('RESTART', ['rates-out', 'nowhere', 'crm-clean'])).toEqual([
    { pipeId: 'rates-out', code: 'reset-disabled' },
    { pipeId: 'nowhere', code: 'unknown-pipe' },
  ]);
  await eventually(async () => expect(await hub.live('crm-clean')).toHaveLength(2));
  expect(await operate('DISABLE', ['hen', 'nowhere', 'egg'])).toEqual([
    { pipeId: 'nowhere', code: 'unknown-pipe' },
  ]);
  expect(
    await hub.query(
      '{ pipes(ids: ["hen", "egg"]) { isDisabled } log(kinds: [AUDIT], last: 2) { entries { pipeId message } } }',
    ),
  ).toEqual({
    pipes: [{ isDisabled: true }, { isDisabled: true }],
    log: { entries: ['hen', 'egg'].map((pipeId) => ({ pipeId, message: 'Disabled the pump.' })) },
  });

  const remove = (list) => hub.query('mutation ($list: [ID!]!) { deletePipes(ids: $list) }', { list });
  const left = async () => ids((await hub.query('{ pipes(ids: ["hen", "egg"]) { id } }')).pipes);
  await expect(remove(['hen', 'nowhere'])).rejects.toThrow('nowhere');
  expect(await left()).toEqual(['hen', 'egg']);
  await remove(['hen', 'egg']);
  expect(await left()).toEqual([]);
});

test('a pipe whose restart would empty a table says so', async () => {
  const login = { host: '127.0.0.1', database: 'books', username: 'hub', password: '$SECRET(books)' };
  const sink = { type: 'sql', system: 'books', table: 'ledger', primary_key: 'id' };
  await hub.request('POST', '/api/systems', [{ _id: 'books', type: 'system:postgresql', ...login }]);
  await hub.request('POST', '/api/pipes', [
    from('adds', 'crm', { sink }),
    from('empties', 'crm', { sink: { ...sink, truncate_table_on_first_run: true } }),
  ]);

  expect(
    (await hub.query('{ pipes(ids: ["crm", "adds", "empties"]) { actsOutside resetWarning } }')).pipes,
  ).toEqual([
    { actsOutside: false, resetWarning: null },
    { actsOutside: true, resetWarning: null },
    { actsOutside: true, resetWarning: 'It first empties the table "ledger".' },
  ]);
});
