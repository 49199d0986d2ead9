import { text } from 'node:stream/consumers';
import { describe, expect, test } from '@jest/globals';
import { Hub, runPipe } from '@tahini/engine';
import { SecretRow } from '@tahini/store';
import { dataset, dtl, embedded, pipe, receiver, serve } from '@tahini/testing';
import { openHub, openHubWith } from './open-hub';

const system = (api, operations, more = {}) => ({
  _id: 'api',
  type: 'system:rest',
  url_pattern: `${api.url}/%s`,
  operations,
  ...more,
});
const list = {
  method: 'GET',
  url: 'docks',
  payload_property: 'items',
  next_page_link: '{{ body.next }}',
  id_expression: '{{ id }}',
};
const reading = (id, more = {}) => pipe(id, { type: 'rest', system: 'api', operation: 'list', ...more });
const keep = ({ hub, store }, name, value) =>
  store.orm.manager.save(SecretRow, hub.vault.seal('api', name, value));
const everythingSaid = async ({ store }) =>
  JSON.stringify((await store.query(`select message from log_entry union all select error from run`)).rows);

test.each([
  ['links back', () => ({ items: [], next: '?page=0' }), 'would never end'],
  ['answers 401', (response) => void response.writeHead(401).end('Log in again'), 'Log in again'],
  ['tells of an error', () => ({ error: 'quota', items: [] }), 'quota'],
  ['stays silent', (response) => void response.flushHeaders(), 'silent'],
])('a read whose page 2 %s fails, and deletes nothing', async (_, second, words) => {
  let secondPage = () => ({ items: [{ id: 2 }] });
  await using api = await serve(({ url, response }) =>
    url.searchParams.get('page') === '1' ? secondPage(response) : { items: [{ id: 1 }], next: '?page=1' },
  );
  const operations = { list: { ...list, url: 'docks?page=0', error_expression: '{{ body.error }}' } };
  await using hub = await openHub(system(api, operations), reading('docks'));
  await hub.run('docks');
  if (words === 'silent') await hub.save(system(api, operations, { read_timeout: 1 }));
  secondPage = second;

  expect((await hub.run('docks')).error).toContain(words);
  expect(await hub.liveIds('docks')).toEqual(['1', '2']);
});

test('the next run goes on from the greatest number', async () => {
  await using api = await serve(() => ({ items: [98, 100, 99].map((id) => ({ id })) }));
  await using hub = await openHub(
    system(api, { list }),
    reading('docks', { supports_since: true, updated_expression: '{{ id }}' }),
  );
  await hub.run('docks');
  await hub.run('docks');

  expect(api.requests.map(({ search }) => search)).toEqual(['', '?since=100']);
});

test('a secret arrives as it is, and no error or trace shows it or a token', async () => {
  const key = 'Zq9{{ p@ss:/#%41 x+Zq9';
  await using api = await serve(({ url, request, response }) => {
    if (url.pathname === '/login') return { pass: 'Zq9-session-Zq9', ttl: 600 };
    response
      .writeHead(403)
      .end(`No access to ${request.url} (${url.searchParams.get('k')}) for ${request.headers['x-a']}`);
  });
  await using hub = await openHub(
    system(
      api,
      {
        list: { ...list, params: { k: '$SECRET(key)' } },
        logIn: { method: 'POST', url: 'login', payload: { p: "{{ secret('other') }}" } },
      },
      {
        headers: { 'X-A': '{{ token.pass }}' },
        custom_auth: { get_token_operation: 'logIn', expires_in_expression: '{{ token.ttl }}' },
      },
    ),
    reading('docks', { trace: true }),
  );
  await keep(hub, 'key', key);
  await keep(hub, 'other', 'Zq9-other');

  expect((await hub.run('docks')).error).toContain('403 Forbidden: “No access to /docks?***');
  expect(api.requests[1].searchParams.get('k')).toBe(key);
  expect(await everythingSaid(hub)).toMatch(/Answered 403/);
  expect(await everythingSaid(hub)).not.toMatch(/Zq9|p@ss|p%40ss/);
});

test('two pipes and a restarted hub use each refresh token once', async () => {
  const used = [];
  await using api = await serve(async ({ url, request, response }) => {
    if (url.pathname === '/token') {
      const count = used.push(new URLSearchParams(await text(request)).get('refresh_token'));
      return { access_token: `access-${count}`, refresh_token: `refresh-${count}`, expires_in: 3600 };
    }
    return request.headers.authorization === `Bearer access-${valid}`
      ? { items: [{ id: 1 }] }
      : void response.writeHead(401).end();
  });
  let valid = 1;
  const key = Buffer.alloc(32, 7);
  const oauth2 = {
    token_url: `${api.url}/token`,
    client_id: 'hub',
    client_secret: 'hunter2',
    refresh_token: 'refresh-0',
  };
  await using hub = await openHubWith({ key }, system(api, { list }, { oauth2 }), reading('a'), reading('b'));
  const onNewHub = (pipeId) =>
    runPipe(new Hub({ store: hub.store, key }), pipeId, {
      signal: new AbortController().signal,
      request: { pipeId, trigger: 'manual' },
    });

  const runs = await Promise.all(['a', 'b'].map(onNewHub));
  valid++;
  runs.push(...(await Promise.all(['a', 'b'].map(onNewHub))));

  expect(runs.map(({ error }) => error ?? null)).toEqual([null, null, null, null]);
  expect(used).toEqual(['refresh-0', 'refresh-1']);
});

test('a REST sink sends each entity once, though one is refused', async () => {
  await using api = await serve(
    ({ url, response }) => void response.writeHead(url.pathname === '/docks/b' ? 422 : 204).end(),
  );
  await using hub = await openHub(
    system(api, { put: { method: 'PUT', url: 'docks/{{ _id }}' } }),
    pipe('out', embedded({ _id: 'a' }, { _id: 'b' }, { _id: 'c' }), {
      sink: { type: 'rest', system: 'api', operation: 'put' },
      pump: { max_write_errors_in_retry_dataset: 5, max_consecutive_write_errors: 2 },
    }),
  );
  await hub.run('out');

  expect(api.requests.map(({ pathname }) => pathname)).toEqual(['/docks/a', '/docks/b', '/docks/c']);
});

test("the JSON sink and the HTTP transform keep every digit, and a full push deletes in another hub's dataset", async () => {
  await using far = await openHub(receiver('docks'));
  await using api = await serve(async ({ url: { pathname, searchParams: query }, request, response }) => {
    const body = await text(request);
    if (pathname === '/echo') return void response.end(body);
    const [isFull, isFirst, isLast] = ['is_full', 'is_first', 'is_last'].map(
      (name) => query.get(name) === 'true',
    );
    const [sequenceId, requestId, previousRequestId] = [
      'sequence_id',
      'request_id',
      'previous_request_id',
    ].map((name) => query.get(name) ?? undefined);
    await far.push('docks', body, { isFull, isFirst, isLast, sequenceId, requestId, previousRequestId });
    return {};
  });
  await using hub = await openHub(
    receiver('in'),
    pipe('out', dataset('in'), {
      transform: [
        dtl(['copy', '*'], ['add', 'big', ['+', '_S.big', 2]]),
        { type: 'http', url: `${api.url}/echo` },
      ],
      sink: { type: 'json', url: `${api.url}/push`, batch_size: 1 },
    }),
  );
  await far.push('docks', [{ _id: 'old' }]);
  await hub.push('in', '[{"_id":"a","big":9007199254740991},{"_id":"b","big":1}]');

  expect((await hub.run('out')).error).toBeFalsy();
  expect(await far.liveIds('docks')).toEqual(['a', 'b']);
  expect((await far.texts('docks')).join()).toContain('"big":9007199254740993');
});

describe('the templates', () => {
  /** A CRM, and a hub that shares the dataset "wanted" with it and collects from it. */
  async function openCrm(properties = {}, before = []) {
    const [records, writes] = [new Map(), []];
    const api = await serve(async ({ url, request, response }) => {
      const id = Number(url.pathname.split('/')[2]);
      const body = JSON.parse((await text(request)) || 'null');
      if (request.method !== 'GET') writes.push([request.method, body]);
      if (url.pathname === '/defaults') return { id: 0, kind: 'person', name: '' };
      if (request.method === 'POST')
        return records.set(records.size + 1, { id: records.size + 1, ...body }).get(records.size);
      if (url.pathname === '/docks') return { items: [...records.values()].map((each) => ({ id: each.id })) };
      if (!records.has(id)) return void response.writeHead(404).end();
      if (request.method === 'PUT') records.set(id, body);
      return request.method === 'DELETE' ? records.delete(id) : records.get(id);
    });
    const one = (method) => ({ method, url: '{{ properties.base | default("docks") }}/{{ entity.id }}' });
    const operations = {
      list,
      lookup: one('GET'),
      update: one('PUT'),
      delete: one('DELETE'),
      insert: { method: 'POST', url: 'docks' },
      defaults: { method: 'GET', url: 'defaults' },
    };
    const template = (name, more) => ({
      type: 'template',
      template: `transform-${name}-rest`,
      properties: { rest_system: 'api', primary_key: 'id', share_dataset: 'share', ...more },
    });
    const hub = await openHub(
      system(api, operations),
      receiver('wanted'),
      pipe('share', dataset('wanted'), {
        transform: [...before.map((name) => template(name)), template('share', properties)],
        sink: { deletion_tracking: false },
      }),
      { ...reading('collect'), transform: template('collect', { operation_lookup: 'lookup' }) },
    );
    return {
      hub,
      records,
      writes,
      async share(entity) {
        await hub.push('wanted', [entity]);
        expect((await hub.run('share')).error).toBeFalsy();
        return (await hub.versions('share')).at(-1);
      },
      [Symbol.asyncDispose]: () => Promise.all([hub, api].map((each) => each[Symbol.asyncDispose]())),
    };
  }
  const ann = { _id: 'erp:7', $ids: ['~:erp:7'], $origin: '~:erp:7', name: 'Ann' };

  test('insert an entity once, with defaults, and tell where the new record came from', async () => {
    await using crm = await openCrm({}, ['defaults']);

    expect(await crm.share(ann)).toMatchObject({
      $last_operation: 'insert',
      $generated_id: 1,
      $success: true,
    });
    expect(await crm.share({ ...ann, name: 'Anne' })).toMatchObject({
      $last_operation: 'discard-already-inserted',
      $generated_id: 1,
    });
    expect(await crm.share({ _id: 'erp:7', _deleted: true, $replaced: true })).toMatchObject({
      _deleted: false,
      $origin: '~:erp:7',
    });
    expect(await crm.share({ ...ann, _id: 'hr:2', $ids: ['~:hr:2', '~:erp:7'] })).toMatchObject({
      $last_operation: 'discard-already-inserted',
    });
    expect(crm.writes).toEqual([['POST', { kind: 'person', name: 'Ann' }]]);

    crm.records.set(2, { id: 2, name: 'Bo' });
    await crm.hub.run('collect');
    expect(await crm.hub.live('collect')).toEqual([
      { _id: '1', id: 1, kind: 'person', name: 'Ann', $origin: '~:erp:7' },
      { _id: '2', id: 2, name: 'Bo' },
    ]);
  });

  test('update only what has not changed in the system, and delete', async () => {
    await using crm = await openCrm();
    crm.records.set(1, { id: 1, name: 'Ann' });
    const outcomeOf = async (more) =>
      (await crm.share({ _id: 'crm:1', id: 1, $based_on: { name: 'Ann' }, ...more })).$last_operation;

    expect(await outcomeOf({ name: 'Ann' })).toBe('discard-entity-not-changed');
    expect(await outcomeOf({ name: 'Anne' })).toBe('update');
    expect(await outcomeOf({ name: 'Annie' })).toBe('discard-modified-in-system');
    expect(await outcomeOf({ name: 'An', $unsafe_skip_optimistic_locking: true })).toBe('update');
    expect(await outcomeOf({ _deleted: true })).toBe('delete');
    expect(await crm.share({ _id: 'crm:1', id: 1, name: 'Bo' })).toMatchObject({
      $error: 'error-lookup',
      $success: false,
    });
    expect(crm.writes).toEqual([
      ['PUT', { id: 1, name: 'Anne' }],
      ['PUT', { id: 1, name: 'An' }],
      ['DELETE', null],
    ]);
  });

  test('patch, rewrite and insert by a natural key as their properties say', async () => {
    await using crm = await openCrm({
      is_natural_key: true,
      client_side_patching: true,
      rules: {
        lookup_rewrite_based_on: [
          ['filter', ['eq', '_R._S.id', '_S.id']],
          ['add', 'name', ['lower', '_S.name']],
        ],
      },
      rewrite_rules_payload: {
        rewrite_insert_payload: [['add', '$payload', ['dict', 'title', '_S.$source.name']]],
      },
      rewrite_rules_mutation: {
        rewrite_insert: [['add', 'response_body', ['dict', 'id', ['string', '_S.response_body.id']]]],
      },
    });
    crm.records.set(1, { id: 1, name: 'ANN', city: 'Bodø' });
    await crm.share({ _id: 'crm:1', id: 1, name: 'anne', $based_on: { name: 'ann' } });

    expect(await crm.share({ ...ann, id: 9 })).toMatchObject({ $generated_id: '2', $success: true });
    expect(crm.writes).toEqual([
      ['PUT', { id: 1, name: 'anne', city: 'Bodø' }],
      ['POST', { title: 'Ann' }],
    ]);
  });
});
