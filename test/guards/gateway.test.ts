import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  buildClientSchema,
  getIntrospectionQuery,
  getNamedType,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isListType,
  isNonNullType,
} from 'graphql';
import WebSocket from 'ws';
import { OPEN_NETWORK } from '@tahini/network';
import { administrator, eventually, jsonLines, pipe, serve, startHub } from '@tahini/testing';

let hub;
beforeAll(async () => (hub = await startHub()));
afterAll(() => hub?.[Symbol.asyncDispose]());

const UPDATE = 'mutation ($settings: NetworkInput!) { updateNetwork(settings: $settings) { yourAddress } }';

/** The test stands in for a proxy on 127.0.0.1, and the callers behind it are only values. */
async function callFrom(address, path, body = undefined, method = body ? 'POST' : 'GET') {
  const headers = {
    authorization: `Bearer ${hub.token}`,
    'content-type': 'application/json',
    'x-forwarded-for': address,
  };
  const response = await fetch(hub.url + path, { method, headers, body: JSON.stringify(body) });
  return { status: response.status, text: await response.text() };
}

const saveFrom = async (address, settings) =>
  (
    await callFrom(address, '/graphql', {
      query: UPDATE,
      variables: { settings: { ...OPEN_NETWORK, ...settings } },
    })
  ).text;

const openSocketFrom = (address) =>
  new Promise((resolve) => {
    const socket = new WebSocket(`${hub.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws', {
      headers: { 'x-forwarded-for': address },
    });
    socket.on('open', () => (socket.close(), resolve('open'))).on('error', ({ message }) => resolve(message));
  });

test('the allow list goes by the real address, locks nobody out who saves it, and a command clears it', async () => {
  const allowedCallers = ['192.0.2.0/24'];
  // Without a trusted proxy, the header is only a claim.
  expect(await saveFrom('192.0.2.1', { allowedCallers })).toContain('would see you at 127.0.0.1');
  const behindProxy = { allowedCallers, trustedProxies: ['127.0.0.1'] };
  expect(await saveFrom('192.0.2.1', behindProxy)).toContain('"yourAddress":"192.0.2.1"');

  expect((await callFrom('192.0.2.7', '/api/pipes')).status).toBe(200);
  for (const path of ['/api/pipes', '/graphql', '/', '/api/auth/status'])
    expect(await callFrom('192.0.2.7, 198.51.100.1', path)).toEqual({
      status: 403,
      text: expect.stringContaining('calls from 198.51.100.1'),
    });
  expect((await callFrom('198.51.100.1', '/api/health')).status).toBe(200);
  expect([await openSocketFrom('192.0.2.7'), await openSocketFrom('198.51.100.1')]).toEqual([
    'open',
    expect.stringContaining('403'),
  ]);

  await hub.command('network', '--clear-callers');
  await eventually(async () => expect((await callFrom('198.51.100.1', '/api/pipes')).status).toBe(200));
});

test('a preview obeys the outbound lists', async () => {
  await using api = await serve(() => [{ _id: 'one' }]);
  await saveFrom('192.0.2.1', { outboundDeny: ['127.0.0.1'] });
  const text = JSON.stringify(pipe('draft', { type: 'json', url: api.url }));
  const query = 'query ($text: String!) { preview(text: $text, mayRead: true) { message } }';

  expect((await hub.request('POST', '/graphql', { query, variables: { text } })).text).toContain(
    'outbound deny list',
  );
  expect(api.requests).toEqual([]);
});

test('lists within lists are refused by their cost, before anything is read', async () => {
  const nested =
    'pipes { runs { logEntries { pipe { runs { logEntries { run { logEntries { id time } } } } } } } }';
  await expect(hub.query(`{ ${nested} }`)).rejects.toThrow('points of cost');
});

/** Its text can pass for no host name, so no mutation is led to contact one. */
function sampleOf(type) {
  if (!isNonNullType(type)) return undefined;
  if (isListType(type.ofType)) return [];
  const named = getNamedType(type);
  if (isEnumType(named)) return named.getValues()[0].name;
  if (isInputObjectType(named))
    return Object.fromEntries(
      Object.values(named.getFields()).map((field) => [field.name, sampleOf(field.type)]),
    );
  return (
    { Int: 1, Float: 1, Boolean: false, DateTime: '2100-01-01T00:00:00Z' }[named.name] ?? 'no such thing'
  );
}

test('every mutation, every route that is not a read, and every login is recorded with who, when and where', async () => {
  await saveFrom('192.0.2.1', { trustedProxies: ['127.0.0.1'] });
  const { log } = await hub.query('{ log(kinds: [AUDIT], last: 1000) { entries { path address } } }');
  expect(log.entries).toContainEqual({ path: 'network', address: '192.0.2.1' });
  const mutations = Object.values(
    buildClientSchema(await hub.query(getIntrospectionQuery()))
      .getMutationType()
      .getFields(),
  )
    // This one would stop the hub from trusting the test as its proxy.
    .filter(({ name }) => name !== 'updateNetwork')
    .map(({ name, args, type }) => {
      const needed = args.filter((each) => isNonNullType(each.type));
      const list = (write) => (needed.length > 0 ? `(${needed.map(write)})` : '');
      const fields = isLeafType(getNamedType(type)) ? '' : '{ __typename }';
      const query = `mutation ${list((each) => `$${each.name}: ${each.type}`)} { ${name}${list((each) => `${each.name}: $${each.name}`)} ${fields} }`;
      return [
        name,
        '/graphql',
        { query, variables: Object.fromEntries(needed.map((each) => [each.name, sampleOf(each.type)])) },
      ];
    });
  const { paths } = (await hub.request('GET', '/api/openapi.json')).body;
  const routes = Object.entries(paths)
    // A task's callback has no account, and a conversion stores nothing.
    .filter(([path]) => !/^\/(auth|receivers|callbacks|convert)\b/.test(path))
    .flatMap(([path, methods]) =>
      ['post', 'put', 'patch', 'delete']
        .filter((method) => methods[method])
        .map((method) => [
          `${method} ${path}`,
          `${methods[method].servers ? '' : '/api'}${path.replace('{kind}', 'pipes').replace(/\{\w+\}/g, 'nothing')}`,
          {},
          method.toUpperCase(),
        ]),
    );
  const logins = [
    ['set-up', '/api/auth/setup', { token: hub.setupLink.split('#')[1], ...administrator }],
    ['login', '/api/auth/login', administrator],
    ['failed login', '/api/auth/login', { ...administrator, password: 'a wrong password' }],
  ];
  const endsOwnToken = ([name]) => Number(/^revoke.*Tokens$/.test(name));
  const calls = [...logins, ...routes, ...mutations.sort((a, b) => endsOwnToken(a) - endsOwnToken(b))];
  const addressOf = (index) => `2001:db8::${index + 1}`;
  for (const [index, [, ...call]] of calls.entries()) await callFrom(addressOf(index), ...call);

  const records = jsonLines((await hub.command('audit')).stdout);
  const isRecorded = (index) =>
    records.some(
      ({ address, accountId, time }) =>
        address === addressOf(index) && (accountId || calls[index][0] === 'failed login') && Date.parse(time),
    );
  expect(calls.length).toBeGreaterThan(60);
  expect(calls.filter((_, index) => !isRecorded(index)).map(([name]) => name)).toEqual([]);
  expect(records).toContainEqual(
    expect.objectContaining({ email: administrator.email, address: addressOf(1) }),
  );
});
