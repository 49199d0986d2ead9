import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { connect, problemOf, systemContext } from '../../test/harness';
import { reply, serveJson, systemOf } from '../../test/rest';
import { restSource } from '../rest/source';

const signal = new AbortController().signal;
const start = Date.now();
let ahead = 0;
jest.spyOn(Date, 'now').mockImplementation(() => start + ahead);
afterEach(() => void (ahead = 0));

/** Reads as one run does: on a connection of its own, with what the system remembers. */
async function run(system, context, more = {}) {
  await using connection = connect(system, context);
  const config = restSource.config.parse({ operation: 'it' });
  const entities = [];
  for await (const batch of restSource.read(config, { ...context, system: connection, signal, ...more }))
    entities.push(...batch);
  return entities;
}

describe('OAuth 2', () => {
  /** Its tokens live 60 s, and each refresh token works once. Each of its six pages takes `pageSeconds`. */
  async function serveOauth({ pageSeconds = 0, takesBasic = true, onToken = () => {} } = {}) {
    const state = { grants: [], refresh: 'refresh-0', expiries: new Map() };
    const api = await serveJson(async ({ path, query, headers, body }) => {
      if (path !== '/token') {
        if (!(state.expiries.get(headers.authorization) > Date.now()))
          return reply(401, `Bad: ${headers.authorization}`);
        ahead += 1000 * pageSeconds;
        const page = Number(query.get('page'));
        return { items: [{ page }], next: page < 5 ? `?page=${page + 1}` : null };
      }
      const form = Object.fromEntries(new URLSearchParams(body));
      const login = takesBasic
        ? atob(headers.authorization?.slice(6) ?? '')
        : `${form.client_id}:${form.client_secret}`;
      if (!/^hub:.*hunter2$/.test(login)) return reply(401, { error: 'invalid_client' });
      if (form.grant_type === 'refresh_token' && form.refresh_token !== state.refresh)
        return reply(400, { error: 'invalid_grant' });
      const count = state.grants.push(form);
      state.refresh = `refresh-${count}`;
      state.expiries.set(`Bearer access-${count}`, Date.now() + 60_000);
      await onToken();
      return {
        access_token: `access-${count}`,
        token_type: 'bearer',
        expires_in: 60,
        refresh_token: state.refresh,
      };
    });
    const system = (oauth2 = {}) =>
      systemOf(
        api,
        { payload_property: 'items', next_page_link: '{{ body.next }}' },
        {
          oauth2: { token_url: `${api.url}/token`, client_id: 'hub', client_secret: 'hunter2', ...oauth2 },
        },
      );
    return { ...api, state, system };
  }
  const rotating = { refresh_token: 'refresh-0' };

  test.each([true, false])(
    'fetches one token for two runs (password in a header: %s)',
    async (takesBasic) => {
      await using api = await serveOauth({ takesBasic });
      const [context, system] = [
        systemContext(),
        api.system({ scope: ['a', 'b'], extra: { audience: 'c' } }),
      ];

      expect([await run(system, context), await run(system, context)].flat()).toHaveLength(12);
      expect(api.state.grants).toMatchObject([
        { grant_type: 'client_credentials', scope: 'a b', audience: 'c' },
      ]);
      expect(context.hidden).toEqual(expect.arrayContaining(['access-1', 'refresh-1', 'hunter2']));
    },
  );

  test('encodes the password in the header for a server that decodes it', async () => {
    await using api = await serveOauth();

    expect(await run(api.system({ client_secret: '\nhunter2' }), systemContext())).toHaveLength(6);
    expect(atob(api.calls[1].headers.authorization.slice(6))).toBe('hub:%0Ahunter2');
  });

  test('replaces a token of 60 s in time, while paging takes 90 s', async () => {
    await using api = await serveOauth({ pageSeconds: 15 });

    expect(await run(api.system(), systemContext())).toHaveLength(6);
    expect(api.state.grants).toHaveLength(3);
    expect(api.calls).toHaveLength(6 + 3);
  });

  test('replaces a refused token once, and shows none in the error', async () => {
    await using api = await serveOauth({ takesBasic: false });
    const [context, system] = [systemContext(), api.system({ ...rotating, access_token: 'revoked' })];

    expect(await run(system, context)).toHaveLength(6);
    expect(api.calls[0].headers.authorization).toBe('Bearer revoked');

    api.state.expiries.get = () => 0;
    expect((await problemOf(run(system, context))).message).toContain('401 Unauthorized: “Bad: ***”');
    expect(api.state.grants).toHaveLength(2);
  });

  test('uses each refresh token once, whichever run needs the next', async () => {
    await using api = await serveOauth({ onToken: () => sleep(20) });
    const context = systemContext();
    for (; ahead < 300_000; ahead += 100_000)
      await Promise.all([1, 2, 3].map(() => run(api.system(rotating), context)));

    expect(api.state.grants.map((form) => form.refresh_token)).toEqual([
      'refresh-0',
      'refresh-1',
      'refresh-2',
    ]);
  });

  test('keeps the new refresh token of a run that is cancelled', async () => {
    const cancel = new AbortController();
    await using api = await serveOauth({ onToken: () => sleep(50, cancel.abort('Stop.')) });
    const context = systemContext();

    await expect(run(api.system(rotating), context, { signal: cancel.signal })).rejects.toBe('Stop.');
    expect(await run(api.system(rotating), context)).toHaveLength(6);
  });

  test('uses no old token after a change, but the newest refresh token of the same grant', async () => {
    await using api = await serveOauth();
    const context = systemContext();
    await run(api.system(rotating), context);
    await run(api.system({ ...rotating, client_secret: 'new-hunter2' }), context);
    const problem = await problemOf(run(api.system({ refresh_token: 'of-another-user' }), context));

    expect(api.state.grants.map((form) => form.refresh_token)).toEqual(['refresh-0', 'refresh-1']);
    expect(problem).toMatchObject({
      kind: 'unavailable',
      message: expect.stringMatching(/^No token could be had.*invalid_/),
    });
  });

  test("is tried by the connection's test", async () => {
    await using api = await serveOauth();
    await using good = connect(api.system());
    await using bad = connect(api.system({ client_secret: 'wrong' }));

    expect(await good.test(signal)).toBe(`${api.url}/v1/ answered 200 OK.`);
    expect((await problemOf(bad.test(signal))).message).toContain('invalid_client');
  });
});

describe('custom authentication', () => {
  const logIn = {
    method: 'POST',
    url: 'login',
    payload: { password: '$SECRET(password)' },
    payload_property: 'value',
  };

  test('puts the token anywhere in a request, and replaces it when it expires or is refused', async () => {
    let valid = 0;
    await using api = await serveJson(({ path, query, headers }) => {
      if (path === '/v1/login')
        return { value: { id: `session-${++valid}`, until: new Date(Date.now() + 60_000).toISOString() } };
      return query.get('s') === `session-${valid}` &&
        headers.authorization === `Basic ${btoa(`0:session-${valid}`)}`
        ? [{}]
        : reply(401);
    });
    const context = systemContext();
    const system = systemOf(
      api,
      { params: { s: '{{ access_token }}' } },
      {
        headers: { Authorization: "Basic {{ ('0:' + token.id) | bytes | base64_encode }}", 'X-App': 'hub' },
        custom_auth: {
          get_token_operation: 'logIn',
          expires_at_expression: '{{ token.until }}',
          access_token_property: 'id',
        },
        operations: { logIn },
      },
    );
    const steps = async () => {
      await run(system, context);
      return api.calls.splice(0).map(({ path }) => path.slice(4));
    };

    await run(system, context);
    expect(api.calls[0]).toMatchObject({
      body: '{"password":"secret {{password"}',
      headers: { 'x-app': 'hub' },
    });
    expect(api.calls[0].headers.authorization).toBeUndefined();
    expect(await steps()).toEqual(['login', 'docks', 'docks']);
    ahead = 45_000;
    expect(await steps()).toEqual(['login', 'docks']);
    valid++;
    expect(await steps()).toEqual(['docks', 'login', 'docks']);
    context.secret = () => 'changed';
    expect(await steps()).toEqual(['login', 'docks']);
    expect(context.hidden).toContain('session-1');
  });

  test('may take two steps, and keeps what the first gave when the second fails', async () => {
    let [count, isDown] = [0, false];
    await using api = await serveJson(({ path, headers }) => {
      if (path === '/v1/rotate')
        return headers['x-refresh'] === `r${count}` ? { refresh: `r${++count}` } : reply(400);
      if (path === '/v1/login') return isDown ? reply(500) : { access: `a-${headers['x-refresh']}`, ttl: 60 };
      return [{ token: headers['x-token'] }];
    });
    const step = (url) => ({ method: 'POST', url, headers: { 'X-Refresh': '{{ token.refresh }}' } });
    const context = systemContext();
    const system = systemOf(
      api,
      {},
      {
        headers: { 'X-Token': '{{ token.access }}' },
        operations: { rotate: step('rotate'), logIn: step('login') },
        custom_auth: {
          get_refresh_token_operation: 'rotate',
          refresh_token_expires_in_expression: '{{ 600 }}',
          get_token_operation: 'logIn',
          expires_in_expression: '{{ token.ttl }}',
          initial_refresh_token: { refresh: 'r0' },
        },
      },
    );

    expect(await run(system, context)).toEqual([{ token: 'a-r1' }]);
    ahead = 100_000;
    expect(await run(system, context)).toEqual([{ token: 'a-r1' }]);
    [ahead, isDown] = [700_000, true];
    expect((await problemOf(run(system, context))).message).toContain('500');
    isDown = false;
    expect(await run(system, context)).toEqual([{ token: 'a-r3' }]);
  });

  test('takes no error for a token', async () => {
    await using api = await serveJson(() => ({ value: { error: 'Wrong password' } }));
    const custom_auth = { get_token_operation: 'logIn', expires_in_expression: '{{ token.ttl }}' };

    expect(
      (await problemOf(run(systemOf(api, {}, { custom_auth, operations: { logIn } }), systemContext())))
        .message,
    ).toContain('Its fields are: error');
  });
});

test('Tripletex gets a session token, and sends it as the password of the user 0', async () => {
  await using api = await serveJson(({ method, headers }) =>
    method === 'PUT' ? { value: { token: 'session' } } : [{ login: atob(headers.authorization.slice(6)) }],
  );
  const tripletex = {
    consumer_token: 'c',
    employee_token: 'e',
    token_url: `${api.url}/token/session/:create`,
  };

  expect(await run(systemOf(api, {}, { authentication: 'tripletex', tripletex }), systemContext())).toEqual([
    { login: '0:session' },
  ]);
  expect(api.calls[0].url).toMatch(
    /:create\?consumerToken=c&employeeToken=e&expirationDate=\d{4}-\d\d-\d\d$/,
  );
});
