import { once } from 'node:events';
import { request as send } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  eventually,
  freePort,
  manual,
  pipe,
  serve,
  serveDocker,
  startHub,
  startPostgres,
} from '@tahini/testing';

const registry = {
  'orders:1': {
    id: 'sha256:1',
    answer({ env, log }) {
      log(`Logging in with ${env.TOKEN}`);
      return [{ _id: 'a', tokenLength: env.TOKEN?.length }];
    },
  },
};

let hub, docker, front, beforePull;
beforeAll(async () => {
  docker = await serveDocker(registry);
  const socketPath = docker.env.DOCKER_HOST.slice('unix://'.length);
  front = await serve(async ({ url, request, response }) => {
    if (url.pathname.endsWith('/images/create')) await beforePull?.();
    const { method, url: path, headers } = request;
    const passed = request.pipe(send({ socketPath, method, path, headers, agent: false }));
    const [answer] = await once(passed, 'response');
    answer.pipe(response.writeHead(answer.statusCode));
  });
  hub = await startHub({ env: { ...docker.env, DOCKER_HOST: front.url.replace('http', 'tcp') } });
});
afterAll(async () => {
  for (const each of [hub, front, docker]) await each?.[Symbol.asyncDispose]();
});

async function add(kind, config) {
  const { status, text } = await hub.request('POST', `/api/${kind}`, [config]);
  if (status !== 200) throw new Error(text);
}
const urlSystem = (_id, url, more = {}) => ({ _id, type: 'system:url', url_pattern: `${url}/%s`, ...more });
const setSecret = (id, values) => hub.request('POST', `/api/systems/${id}/secrets`, values);
const statusOf = async (id) =>
  (await hub.query('query ($id: ID!) { system(id: $id) { status { state message testedAt } } }', { id }))
    .system.status;
const becomes = (id, state) =>
  eventually(async () => {
    const status = await statusOf(id);
    expect(status).toMatchObject({ state });
    return status;
  });

/** Sends the path as it is, which fetch would tidy first. */
async function call(path, { method = 'GET', headers = {}, body = undefined } = {}) {
  const request = send(hub.url, {
    method,
    path,
    headers: { authorization: `Bearer ${hub.token}`, ...headers },
  });
  const [response] = await once(request.end(body), 'response');
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

describe('status', () => {
  test('is stored, and tested anew only after a change or on demand', async () => {
    await using api = await serve(({ request, response }) => {
      if (request.headers['x-key'] === 'the-right-key') return {};
      response.writeHead(401).end(`No such key: ${request.headers['x-key']}`);
    });
    await add('systems', urlSystem('shop', api.url, { headers: { 'X-Key': '$SECRET(key)' } }));
    expect((await becomes('shop', 'FAILED')).message).toContain('The secret "key" is not set.');

    await setSecret('shop', { key: 'the-wrong-key' });
    const { message } = await becomes('shop', 'FAILED');
    expect(message).toContain('401');
    expect(message).not.toContain('wrong-key');
    await Promise.all([1, 2, 3].map(() => hub.request('GET', '/api/systems/shop/status')));
    expect(api.requests).toHaveLength(1);

    await setSecret('shop', { key: 'the-right-key' });
    const { body } = await hub.request('GET', '/api/systems/shop/status');
    expect(body).toEqual({
      state: 'ok',
      message: `${api.url}/ answered 200 OK.`,
      tested_at: expect.any(String),
    });
    expect(api.requests).toHaveLength(2);

    const again = await hub.request('POST', '/api/systems/shop/test');
    expect(again.body.tested_at > body.tested_at).toBe(true);
    expect(api.requests).toHaveLength(3);
  });

  test('a system that nobody asks about is not contacted, and one that is down says why', async () => {
    await using api = await serve(() => ({}));
    await add('systems', urlSystem('unwatched', api.url));
    await add('systems', urlSystem('down', `http://127.0.0.1:${await freePort()}`));

    expect((await becomes('down', 'FAILED')).message).toContain('The connection was refused');
    expect(api.requests).toEqual([]);
  });

  test('an unsaved config is tested without being saved', async () => {
    await using api = await serve(() => ({}));
    const testing = async (config) =>
      (
        await hub.query('mutation ($text: String!) { testSystemConfig(text: $text) { state message } }', {
          text: JSON.stringify(config),
        })
      ).testSystemConfig;

    expect(await testing(urlSystem('draft', api.url))).toMatchObject({ state: 'OK' });
    expect(await testing({ _id: 'draft', type: 'system:url' })).toEqual({
      state: 'FAILED',
      message: expect.stringContaining('url_pattern'),
    });
    const microservice = {
      _id: 'draft',
      type: 'system:microservice',
      docker: { image: 'orders:1', port: 80 },
    };
    expect(await testing(microservice)).toMatchObject({ state: 'STOPPED' });
    expect(docker.containers).toEqual([]);
    expect((await hub.request('GET', '/api/systems/draft/status')).status).toBe(404);
  });
});

test('a database has a status, tables and columns, and no proxy', async () => {
  await using postgres = await startPostgres();
  await postgres.query(
    'create table berth (no int primary key, name text); create view free as select no from berth',
  );
  await add('systems', { _id: 'port', ...postgres.system });
  await add('systems', { _id: 'closed', ...postgres.system, port: await freePort() });

  expect((await becomes('port', 'OK')).message).toContain('PostgreSQL');
  // By this word the hub knows that it is safe to try again.
  expect((await becomes('closed', 'FAILED')).message).toContain('ECONNREFUSED');
  const { systemTables, systemColumns } = await hub.query(`{
    systemTables(systemId: "port") { schema name isView }
    systemColumns(systemId: "port", schema: "public", table: "berth") { name isKey isNullable }
  }`);
  expect(systemTables).toEqual([
    { schema: 'public', name: 'berth', isView: false },
    { schema: 'public', name: 'free', isView: true },
  ]);
  expect(systemColumns).toEqual([
    { name: 'no', isKey: true, isNullable: false },
    { name: 'name', isKey: false, isNullable: true },
  ]);
  expect((await hub.request('GET', '/api/systems/port/proxy/')).body.code).toBe('no-proxy');
});

describe('the proxy', () => {
  let api;
  beforeAll(async () => {
    api = await serve(() => ({}));
    await add('systems', urlSystem('crm', `${api.url}/v1`, { headers: { 'X-Key': 'of-the-system' } }));
  });
  afterAll(() => api[Symbol.asyncDispose]());

  test.each(['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'])(
    "passes on a %s with the system's credentials and none of the caller's",
    async (method) => {
      api.answer = async ({ request, response }) => {
        response.statusCode = 418;
        return {
          method: request.method,
          url: request.url,
          headers: request.headers,
          body: await text(request),
        };
      };
      const body = method === 'GET' ? undefined : 'blåbær';
      const headers = { cookie: 'a=1', 'x-forwarded-access-token': 't', 'x-key': 'mine', prefer: 'brief' };
      const answer = await call('/api/systems/crm/proxy/a%2Fb/c?x=1&y=%20', {
        method,
        headers: { ...headers, ...(body && { 'transfer-encoding': 'chunked' }) },
        body,
      });

      const seen = JSON.parse(answer.text);
      expect(answer.status).toBe(418);
      expect(seen).toMatchObject({ method, url: '/v1/a%2Fb/c?x=1&y=%20', body: body ?? '' });
      expect(seen.headers).toMatchObject({ 'x-key': 'of-the-system', prefer: 'brief' });
      expect(Object.keys(seen.headers).filter((name) => /auth|cookie|forwarded/.test(name))).toEqual([]);
    },
  );

  test('streams both ways, and hangs up when the caller does', async () => {
    let hungUp;
    api.answer = ({ request, response }) => {
      hungUp = once(response, 'close');
      request.pipe(response);
    };
    const headers = { authorization: `Bearer ${hub.token}` };
    const request = send(`${hub.url}/api/systems/crm/proxy/echo`, { method: 'POST', headers });
    request.write('first');
    const [response] = await once(request, 'response');
    expect(String(await once(response, 'data'))).toBe('first');
    request.write('second');
    expect(String(await once(response, 'data'))).toBe('second');

    response.on('error', () => {}).destroy();
    await hungUp;
  });

  test('an answer that breaks off does not pass for a whole one', async () => {
    let answer;
    api.answer = ({ response }) => void (answer = response).write('half');
    const headers = { authorization: `Bearer ${hub.token}` };
    const [response] = await once(send(`${hub.url}/api/systems/crm/proxy/`, { headers }).end(), 'response');
    answer.destroy();
    await expect(text(response)).rejects.toThrow('aborted');
  });

  test("its answer cannot act on the studio's origin", async () => {
    const acting = [
      'set-cookie',
      'clear-site-data',
      'refresh',
      'access-control-allow-origin',
      'x-accel-redirect',
    ];
    api.answer = ({ response }) => {
      for (const name of [...acting, 'content-security-policy', 'x-total']) response.setHeader(name, '1');
      response.setHeader('content-type', 'text/javascript').end('alert(1)');
    };
    const { headers } = await call('/api/systems/crm/proxy');

    expect(acting.filter((name) => name in headers)).toEqual([]);
    expect(headers).toMatchObject({
      'content-type': 'text/plain; charset=utf-8',
      'content-security-policy': expect.stringMatching(/^sandbox; default-src 'none'/),
      'x-content-type-options': 'nosniff',
      'x-total': '1',
    });
  });

  test("a redirect stays under the proxy's path, or is only reported", async () => {
    const redirect = async (location) => {
      api.answer = ({ response }) => void response.writeHead(307, { location }).end();
      return (await call('/api/systems/crm/proxy/a/b')).headers;
    };
    for (const location of ['c?n=2', '/v1/a/c?n=2', `${api.url}/v1/a/c?n=2`])
      expect((await redirect(location)).location).toBe('/api/systems/crm/proxy/a/c?n=2');
    for (const location of ['/api/secrets', '../../../../secrets', `${hub.url}/api/secrets`]) {
      const headers = await redirect(location);
      expect([headers.location, headers['x-system-location']]).toEqual([undefined, location]);
    }
  });

  test("a path cannot leave the system's URL, and another site's page cannot call it", async () => {
    await using other = await serve(() => ({}));
    api.answer = () => ({});
    api.requests.length = 0;
    for (const path of [other.url, '../admin', '%2e%2e/admin', '..%2Fadmin'])
      expect([path, (await call(`/api/systems/crm/proxy/${path}`)).status]).toEqual([path, 403]);
    expect(
      (await call('/api/systems/crm/proxy/a', { headers: { 'sec-fetch-site': 'cross-site' } })).status,
    ).toBe(403);
    expect((await call('/api/systems/crm/proxy/a', { method: 'TRACE' })).status).toBe(403);
    expect((await fetch(`${hub.url}/api/systems/crm/proxy/a`)).status).toBe(401);
    expect([api.requests, other.requests]).toEqual([[], []]);
  });
});

describe('a microservice', () => {
  const orders = (_id, more = {}) => ({
    _id,
    type: 'system:microservice',
    docker: { image: 'orders:1', port: 5000, environment: { TOKEN: '$SECRET(token)' } },
    ...more,
  });
  const running = () => docker.containers.filter(({ status }) => status === 'running');
  const tokens = () => running().map(({ config }) => config.Env[0]);

  test('starts when saved, serves pipes, follows its secrets, restarts, and goes with its system', async () => {
    await add('systems', orders('orders'));
    await setSecret('orders', { token: 'first-token' });
    await eventually(() => expect(tokens()).toEqual(['TOKEN=first-token']));
    await add('pipes', pipe('all-orders', { type: 'json', system: 'orders', url: '/orders' }, manual));
    expect(await hub.run('all-orders')).toMatchObject({ error: null, entitiesWritten: 1 });
    await becomes('orders', 'OK');

    const log = await call('/api/systems/orders/logs');
    expect(log.text).toMatch(/^\S+Z GET \/orders\n\S+Z Logging in with \*\*\*\n$/);
    expect((await call(`/api/systems/orders/logs?since=${log.text.split('\n')[1].split(' ')[0]}`)).text).toBe(
      '',
    );
    expect((await call('/api/systems/orders/logs?since=yesterday')).status).toBe(400);

    await setSecret('orders', { token: 'the-second-token' });
    await eventually(() => expect(tokens()).toEqual(['TOKEN=the-second-token']));
    expect((await hub.request('GET', '/api/systems/orders/proxy/')).body).toEqual([
      { _id: 'a', tokenLength: 16 },
    ]);

    // A test of the old container that ends after the restart has begun shows for a moment.
    await becomes('orders', 'OK');
    const { id } = running()[0];
    expect((await hub.request('POST', '/api/systems/orders/reload')).status).toBe(202);
    await becomes('orders', 'OK');
    expect(running().map((each) => each.id === id)).toEqual([false]);

    await hub.request('DELETE', '/api/pipes/all-orders');
    await hub.request('DELETE', '/api/systems/orders');
    await eventually(() => expect(docker.containers).toEqual([]));
  });

  test('serves a CSV source, an HTTP transform and a JSON sink, by its retry strategy', async () => {
    const pushed = [];
    let isBusy = true;
    registry['depot:1'] = {
      id: 'sha256:2',
      async answer({ request, response }) {
        if (isBusy) return void ((isBusy = false), response.writeHead(503).end());
        if (request.method === 'GET') return void response.end('no,name\n1,Rope\n');
        const entities = JSON.parse(await text(request));
        if (request.url.startsWith('/price')) return entities.map((each) => ({ ...each, price: 7 }));
        pushed.push(...entities);
        return {};
      },
    };
    const retry_strategy = { 503: { max_read_retries: 1, read_retry_delay: 0 } };
    await add('systems', orders('depot', { docker: { image: 'depot:1', port: 80 }, retry_strategy }));
    const transform = { type: 'http', system: 'depot', url: '/price' };
    const sink = { type: 'json', system: 'depot', url: '/stock' };
    await add(
      'pipes',
      pipe(
        'goods',
        { type: 'csv', system: 'depot', url: '/goods', primary_key: 'no' },
        { ...manual, transform, sink },
      ),
    );

    expect(await hub.run('goods')).toMatchObject({ error: null });
    expect(pushed).toMatchObject([{ _id: '1', name: 'Rope', price: 7 }]);
    await hub.request('DELETE', '/api/pipes/goods');
    await hub.request('DELETE', '/api/systems/depot');
    await eventually(() => expect(docker.containers).toEqual([]));
  });

  test('that is deleted while its image is pulled leaves no container', async () => {
    let goOn;
    beforePull = () => new Promise((resolve) => (goOn = resolve));
    await add('systems', orders('brief', { docker: { image: 'orders:1', port: 80 } }));
    await eventually(() => expect(goOn).toBeDefined());
    beforePull = undefined;
    docker.calls.length = 0;
    await hub.request('DELETE', '/api/systems/brief');
    await eventually(() => expect(docker.calls).toContain('GET /containers/json 200'));

    goOn();
    await eventually(() => expect(docker.calls).toContain('POST /containers/create 201'));
    await eventually(() => expect(docker.containers).toEqual([]));
  });

  test('with eager_load off waits for its first request', async () => {
    await add('systems', orders('lazy', { eager_load: false }));
    await setSecret('lazy', { token: 'a-lazy-token' });
    await becomes('lazy', 'STOPPED');
    expect(docker.containers).toEqual([]);

    expect((await hub.request('GET', '/api/systems/lazy/proxy/')).status).toBe(200);
    expect((await hub.request('POST', '/api/systems/lazy/test')).body.state).toBe('ok');
  });

  test('is the host of a REST system that names its id and port', async () => {
    // An id that needs no name server, so that nothing leaves the machine if the hub looks it up after all.
    const port = await freePort();
    await add('systems', orders('localhost', { docker: { image: 'orders:1', port } }));
    const operations = { list: { method: 'GET', url: 'orders' } };
    await add('systems', {
      ...urlSystem('by-name', `http://localhost:${port}`),
      type: 'system:rest',
      operations,
    });
    await add('pipes', pipe('listed', { type: 'rest', system: 'by-name', operation: 'list' }, manual));

    expect(await hub.run('listed')).toMatchObject({ error: null, entitiesWritten: 1 });
  });

  test('whose image is not to be had says so in its status', async () => {
    await add('systems', { ...orders('mistyped'), docker: { image: 'odrers:1', port: 5000 } });
    expect((await becomes('mistyped', 'FAILED')).message).toContain(
      'The image odrers:1 could not be pulled.',
    );
  });

  test('is told by name of each option that does not work', async () => {
    const docker = {
      image: 'orders:1',
      port: 80,
      volumes: ['/:/host'],
      memroy: 64,
      pull_image_cron_expression: 'daily',
    };
    const { checkConfig } = await hub.query(
      'query ($text: String!) { checkConfig(text: $text) { severity path } }',
      {
        text: JSON.stringify(orders('odd', { docker })),
      },
    );
    expect(Object.fromEntries(checkConfig.map(({ path, severity }) => [path, severity]))).toEqual({
      'docker.volumes': 'UNSUPPORTED',
      'docker.memroy': 'WARNING',
      'docker.pull_image_cron_expression': 'ERROR',
    });
  });

  test('is the only kind of system with a log and a restart', async () => {
    expect((await hub.request('GET', '/api/systems/shop/logs')).body.code).toBe('no-container');
    expect((await hub.request('POST', '/api/systems/shop/reload')).body.code).toBe('no-container');
  });
});
