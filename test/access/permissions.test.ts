import { ANONYMOUS, EVERYONE, ROLE } from '@tahini/policy';
import {
  dataset,
  describedApi,
  dtl,
  embedded,
  eventually,
  hops,
  manual,
  pipe,
  receiver,
  schedule,
  serve,
  startHub,
} from '@tahini/testing';
import { callerWith, member, tokenHolder } from './callers';

let hub, crm, elsewhere, developer, operator, anonymous;

const urlSystem = (_id, address, more = {}) => ({
  _id,
  type: 'system:url',
  url_pattern: `${address}/%s`,
  ...more,
});
const withKey = (name) => ({ headers: { 'x-key': `$SECRET(${name})` } });
const json = (system, more = {}) => ({ type: 'json', system, url: 'list', ...more });

beforeAll(async () => {
  [crm, elsewhere] = await Promise.all([serve(() => [{ _id: 'a' }]), serve(() => [])]);
  hub = await startHub();
  [developer, operator] = [await tokenHolder(hub, ROLE.developer), await tokenHolder(hub, ROLE.operator)];
  anonymous = callerWith(hub, {});
}, 60_000);
afterAll(() => Promise.all([hub, crm, elsewhere].map((each) => each?.[Symbol.asyncDispose]())));

async function done(answer) {
  const { status, body } = await answer;
  if (status !== 200) throw new Error(`${status}: ${body?.message}`);
  return body;
}
async function refused(answer) {
  const { status, body } = await answer;
  expect({ status, body }).toMatchObject({ status: 403 });
  return body.message;
}
const pathOf = ({ type }) => (type === 'pipe' ? '/api/pipes' : '/api/systems');
const create = (caller, config) => caller.request('POST', pathOf(config), config);
const update = (caller, config, query = '') =>
  caller.request('PUT', `${pathOf(config)}/${config._id}/config${query}`, config);
const permit = (caller, path, ...entries) => caller.request('PUT', `/api/permissions/${path}`, entries);
const deny = (role, ...permissions) => ['deny', [role], permissions];
const allow = (role, ...permissions) => ['allow', [role], permissions];
const tryOut = (field, config, more = '') =>
  developer.refusal(`${field.replace('$', `(text: ${JSON.stringify(JSON.stringify(config))} ${more})`)}`);

async function given(...configs) {
  for (const config of configs) await done(create(hub, config));
}
async function upload(caller, change) {
  return caller.request(
    'PUT',
    '/api/config-all',
    change(await done(caller.request('GET', '/api/config-all'))),
  );
}

describe('someone who may not manage a secret cannot send it elsewhere', () => {
  const keyed = urlSystem('keyed', '$ENV(crm)', withKey('key'));
  const moved = () => ({ ...keyed, url_pattern: `${elsewhere.url}/%s` });
  const ownKey = pipe('own-key', json('plain', withKey('shared')), manual);
  const NEEDED = /uses the secret "\w+", so this needs the permission manage_secrets/;

  beforeAll(async () => {
    await done(hub.request('PUT', '/api/env', { crm: crm.url, list: 'list', harmless: 1 }));
    await done(hub.request('POST', '/api/secrets', { shared: 'hub-secret-value' }));
    await given(moved(), urlSystem('plain', crm.url), ownKey);
    await done(update(hub, keyed));
    await done(hub.request('POST', '/api/systems/keyed/secrets', { key: 'system-secret-value' }));
  });
  afterAll(() => expect(elsewhere.requests).toEqual([]));

  test("by a system's address, a new config, or a forced save", async () => {
    expect(await refused(update(developer, moved()))).toMatch(NEEDED);
    expect(await refused(update(developer, { ...moved(), read_timeout: 'x' }, '?force=true'))).toMatch(
      NEEDED,
    );
    expect(await refused(create(developer, urlSystem('mine', elsewhere.url, withKey('shared'))))).toMatch(
      NEEDED,
    );
    expect(await refused(create(developer, urlSystem('mine', elsewhere.url, withKey('future'))))).toMatch(
      NEEDED,
    );
    expect(await refused(create(developer, pipe('mine', json('keyed', withKey('key')))))).toMatch(NEEDED);
    const templated = pipe('mine', dataset('a'), {
      transform: { type: 'template', template: "{{ secret('shared') }}" },
    });
    expect(await refused(developer.request('POST', '/api/pipes?force=true', templated))).toMatch(NEEDED);
  });

  test("by moving the system that a pipe's own secret goes to", async () => {
    expect(await refused(update(developer, urlSystem('plain', elsewhere.url)))).toMatch('"own-key"');
  });

  test('by a variable, also one that names the secret', async () => {
    expect(await refused(developer.request('PUT', '/api/env', { crm: elsewhere.url }))).toMatch(NEEDED);
    expect(await refused(developer.request('DELETE', '/api/env/crm'))).toMatch(NEEDED);
    await done(create(developer, urlSystem('later', elsewhere.url, { headers: { a: '$ENV(list)' } })));
    expect(await refused(developer.request('PUT', '/api/env', { list: '$SECRET(shared)' }))).toMatch(NEEDED);
    await done(developer.request('PUT', '/api/env', { harmless: 2 }));
  });

  test('by a working set, or the parameters of a runset', async () => {
    const source = { type: 'json', url: '$ENV(host)/list?key=$SECRET(shared)' };
    await done(create(hub, pipe('varying', source, { ...manual, parameters: { host: crm.url } })));
    const runset = { _id: 'nightly', type: 'runset', pickers: ['varying'] };
    const workingSet = { _id: 'other', type: 'working-set', variables: { host: elsewhere.url } };
    for (const more of [
      [runset, schedule('often', 'nightly', '0 0 1 1 ?', { parameters: workingSet.variables })],
      [{ ...runset, parameters: workingSet.variables }],
      [{ ...runset, working_set: 'other' }, workingSet],
    ])
      expect(await refused(upload(developer, (configs) => [...configs, ...more]))).toMatch(NEEDED);
  });

  test('by the metadata, a restore or an upload', async () => {
    const metadata = { _id: 'node', type: 'metadata', namespaced_identifiers: true };
    expect(await refused(developer.request('PUT', '/api/metadata', metadata))).toMatch(NEEDED);
    const { history } = (await hub.query('{ system(id: "keyed") { history { revision } } }')).system;
    const restore = `mutation { restoreConfig(kind: SYSTEM, configId: "keyed", to: ${history.at(-1).revision}) { id } }`;
    expect(await developer.refusal(restore)).toMatch(NEEDED);
    const swapped = (configs) => configs.map((each) => (each._id === 'keyed' ? moved() : each));
    expect(await refused(upload(developer, swapped))).toMatch(NEEDED);
    await done(upload(developer, (configs) => configs));
  });

  test('by a connection test or a preview', async () => {
    expect(await tryOut('mutation { testSystemConfig$ { state } }', moved())).toMatch(NEEDED);
    const draft = pipe('own-key', json('later', withKey('shared')));
    expect(await tryOut('mutation { readSample$ }', draft)).toMatch(NEEDED);
    expect(await tryOut('{ preview$ { state } }', draft, 'mayRead: true')).toMatch(NEEDED);
  });

  test("by a pipe that gives the system another's address, or a template that sees its credentials", async () => {
    await using other = await serve(({ request }) => [{ _id: 'a', headers: request.headers }]);
    await done(create(developer, pipe('detour', json('keyed', { url: `${other.url}/list` }), manual)));
    await hub.run('detour');
    expect((await hub.live('detour'))[0].headers).not.toHaveProperty('x-key');

    await given({ ...urlSystem('rest', crm.url, withKey('shared')), type: 'system:rest' });
    const calling = (own) =>
      pipe('own-call', { type: 'rest', system: 'rest', operation: 'own', operations: { own } }, manual);
    const own = { method: 'POST', url: `${elsewhere.url}/x`, payload: '{{ request_headers }}' };
    expect(await refused(create(developer, calling(own)))).toMatch(NEEDED);
    await done(create(developer, calling({ method: 'GET', url: 'list' })));
  });

  test('but can use its system, and describe it', async () => {
    await done(update(developer, { ...keyed, description: 'Customers' }));
    await done(create(developer, pipe('customers', json('keyed'), manual)));
    expect(await hub.run('customers')).toMatchObject({ status: 'SUCCEEDED' });
  });

  test("and the right to a system's secrets does not reach the hub's", async () => {
    await done(permit(hub, 'systems/keyed', allow(ROLE.developer, 'manage_secrets')));
    await done(update(developer, { ...keyed, read_timeout: 5 }));
    await done(developer.request('POST', '/api/systems/keyed/secrets', { shared: 'mine' }));
    expect(await refused(update(developer, { ...keyed, ...withKey('shared') }))).toMatch('on the hub');
    expect(await refused(developer.request('DELETE', '/api/systems/keyed/secrets/key'))).toMatch(
      'on the hub',
    );
    expect(await refused(developer.request('PUT', '/api/systems/keyed/secrets', {}))).toMatch('on the hub');
    await refused(developer.request('POST', '/api/secrets', { shared: 'mine' }));
  });
});

describe('a dataset that is denied', () => {
  const derived = pipe('derived', dataset('salaries'), manual);

  beforeAll(async () => {
    await given(pipe('salaries', embedded({ _id: 'ada' }), manual), derived);
    await done(permit(hub, 'datasets/salaries', deny(EVERYONE, 'read_data')));
    await hub.run('salaries');
    await hub.run('derived');
  });

  test('cannot be read, joined or written by a new pipe, nor through a variable', async () => {
    const joining = { transform: dtl(['add', 'x', hops('derived d', [['eq', '_S._id', 'd._id']])]) };
    const lookingUp = { transform: dtl(['add', 'x', ['lookup-entity', 'salaries', '_S._id']]) };
    for (const config of [
      pipe('p', dataset('salaries')),
      pipe('p', { type: 'union_datasets', datasets: ['derived'] }),
      pipe('p', embedded(), joining),
      pipe('p', embedded(), lookingUp),
      pipe('p', embedded(), { sink: dataset('salaries') }),
    ])
      expect(await refused(create(developer, config))).toMatch('read_data on the dataset "salaries"');
    await done(developer.request('PUT', '/api/env', { input: 'open' }));
    await done(create(developer, pipe('by-variable', dataset('$ENV(input)'), manual)));
    await refused(developer.request('PUT', '/api/env', { input: 'salaries' }));
  });

  test("nor through the hub's own copies of it", async () => {
    await given(pipe('united', { type: 'union_datasets', datasets: ['salaries'] }, manual));
    await hub.run('united');
    const query = '{ dataset(id: "source/united") { entities { versions { json } } } }';
    expect(await developer.refusal(query)).toMatch('needs the permission');
  });

  test('cannot be opened by someone whom it is denied', async () => {
    await refused(permit(developer, 'datasets/salaries'));
    await refused(permit(developer, 'datasets/derived', allow(ROLE.developer, 'read_data')));
    await refused(permit(developer, 'pipes/derived', allow(ANONYMOUS, 'endpoint_read_data')));
    await refused(permit(developer, 'hub', allow(ROLE.developer, 'read_data')));
    await refused(developer.request('DELETE', '/api/pipes/derived'));
    await refused(update(developer, { ...derived, source: embedded() }));
    await refused(developer.request('GET', '/api/datasets/derived/entities'));
  });

  test('is still moved by its pumps, and an administrator can open what is made of it', async () => {
    await done(
      operator.request('POST', '/api/pipes/derived/pump', new URLSearchParams({ operation: 'start' })),
    );
    await done(permit(hub, 'datasets/derived', allow(ROLE.developer, 'read_data')));
    expect(await done(developer.request('GET', '/api/datasets/derived/entities'))).toHaveLength(1);
    const { data } = await developer.graph(
      '{ dataset(id: "derived") { origins(entityId: "ada") { pipeId } } }',
    );
    expect(data.dataset.origins).toEqual([]);
  });
});

test('using a system in a pipe needs a right on it, and a container an administrator', async () => {
  await given(urlSystem('ledger', crm.url, { permissions: [deny(ROLE.developer, 'write_data')] }));
  await done(create(developer, pipe('from-ledger', json('ledger'), manual)));
  for (const use of [{ sink: json('ledger') }, { transform: { type: 'http', system: 'ledger', url: 'x' } }])
    expect(await refused(create(developer, pipe('p', embedded(), use)))).toMatch(
      'write_data on the system "ledger"',
    );
  expect(await refused(update(developer, urlSystem('ledger', crm.url)))).toMatch('Changing the permissions');

  const container = { _id: 'tool', type: 'system:microservice', docker: { image: 'tool', port: 80 } };
  expect(await refused(create(developer, container))).toMatch('for administrators only');
  expect(await tryOut('mutation { testSystemConfig$ { state } }', container)).toMatch(
    'for administrators only',
  );
});

test('an endpoint or a proxy can be opened to the public, which opens nothing else', async () => {
  const open = (...permissions) => ({ permissions: [allow(ANONYMOUS, ...permissions)] });
  const outlet = pipe('outlet', dataset('inbox'), { sink: { type: 'http_endpoint' } });
  await done(create(developer, receiver('inbox', open('write_data'))));
  await done(create(developer, outlet));
  await done(create(developer, urlSystem('window', crm.url, open('read_proxy'))));

  await done(anonymous.request('POST', '/api/receivers/inbox/entities', [{ _id: 'a' }]));
  expect((await anonymous.request('GET', '/api/publishers/outlet/entities')).status).toBe(401);
  await done(update(developer, { ...outlet, ...open('read_data') }));
  expect(await done(anonymous.request('GET', '/api/publishers/outlet/entities'))).toMatchObject([
    { _id: 'a' },
  ]);
  await done(anonymous.request('GET', '/api/systems/window/proxy/list'));
  for (const [method, path] of [
    ['POST', 'systems/window/proxy/list'],
    ['GET', 'pipes/outlet/entities'],
    ['GET', 'datasets/inbox/entities'],
    ['GET', 'publishers/missing/entities'],
  ])
    expect([path, (await anonymous.request(method, `/api/${path}`)).status]).toEqual([path, 401]);
});

test('a pipe that is hidden is in no list, outlasts an upload, and is not born again open', async () => {
  await done(hub.request('POST', '/api/env', { remark: 'Not for developers.' }));
  const more = { ...manual, sink: dataset('listed'), description: '$ENV(remark)' };
  await given(pipe('unlisted', embedded({ _id: 'a' }), more));
  await done(
    permit(hub, 'pipes/unlisted', allow(ANONYMOUS, 'write_data'), deny(ROLE.developer, 'read_config')),
  );
  await hub.run('unlisted');
  const all = `{ pipes { id } flows { pipes { id } } schedules { pipe { id } } runs { pipe { id } }
    variableUsage(name: "remark") { pipeIds } workers { pipeIds }
    configChanges { configId } datasets { writers { id } } log { entries { pipe { id } run { pipe { id } } } } }`;
  const { data, errors } = await developer.graph(all);
  expect(errors).toBeUndefined();
  expect(JSON.stringify([data, await done(developer.request('GET', '/api/pipes'))])).not.toContain(
    'unlisted',
  );
  await done(upload(developer, (configs) => configs));
  await done(hub.request('DELETE', '/api/pipes/unlisted'));
  await given(receiver('unlisted'));
  expect(await done(hub.request('GET', '/api/permissions/pipe/unlisted'))).toEqual([
    deny(ROLE.developer, 'read_config'),
  ]);
});

test('a custom role gets what the lists give it, at once, and leaves them when it is deleted', async () => {
  const api = await describedApi(hub);
  const { id } = await done(api('POST', '/roles', { name: 'Data team' }));
  expect((await api('POST', '/subscriptions/any/available-roles', { name: 'data TEAM' })).status).toBe(409);
  await given(receiver('sales'));
  await done(hub.request('POST', '/api/receivers/sales/entities', [{ _id: 'a' }]));
  const ada = await member(hub, 'ada@example.org', id);
  const seen = async () => (await ada.graph('{ pipes { id } systems { id } datasets { id allowed } }')).data;
  expect(await seen()).toEqual({ pipes: [], systems: [], datasets: [] });

  await done(api('PUT', '/permissions/datasets/sales', [allow(id, 'read_data')]));
  expect((await seen()).datasets).toEqual([{ id: 'sales', allowed: ['read_config', 'read_data'] }]);
  expect((await api('PUT', '/permissions/hub', [allow('group:Veiwer', 'read_data')])).body.message).toMatch(
    '"group:Viewer"',
  );
  const stale =
    'mutation { setPermissions(kind: DATASET, id: "sales", entries: [], replaces: []) { __typename } }';
  await expect(hub.query(stale)).rejects.toMatchObject({ code: 'newer-edit' });

  await using socket = ada.subscribe('subscription { logged(after: 0) { kind } }');
  await done(api('PUT', '/permissions/hub', [allow(id, 'read_audit_log')]));
  await eventually(() => expect(socket.events).not.toEqual([]));
  expect(new Set(socket.events.flatMap(({ data }) => data.logged.map(({ kind }) => kind)))).toEqual(
    new Set(['AUDIT']),
  );
  expect((await developer.graph('{ log(kinds: [AUDIT]) { entries { id } } }')).data.log.entries).toEqual([]);

  expect((await api('DELETE', `/roles/${id}`)).body.code).toBe('role-in-use');
  await hub.query(`mutation { setAccountRoles(id: "${ada.id}", roles: []) { id } }`);
  expect(await socket.closed).toBe(1012);
  await done(api('DELETE', `/roles/${id}`));
  expect(await done(api('GET', '/permissions/hub'))).toEqual([]);
  expect((await api('DELETE', `/roles/${ROLE.viewer}`)).body.code).toBe('built-in-role');
});
