import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, jest, test } from '@jest/globals';
import { openPostgres, openServers } from '@tahini/launcher';
import { appendLogEntry } from '@tahini/store';
import { endless } from './gateway/harbour';
import { startGateway, until } from './gateway/start';

const folder = await mkdtemp(join(tmpdir(), 'tahini-gateway-'));
afterAll(() => rm(folder, { recursive: true, force: true }));

test("the studio's files need no login, and each path gets its page", async () => {
  const studioFolder = join(folder, 'a studio');
  const pages = ['index', '404', 'pipes', 'pipes/_', 'datasets/_', 'systems/_'].map((page) => `${page}.html`);
  for (const file of [...pages, 'pipes.txt', '_next/static/[id]/a.js', '../outside.html']) {
    await mkdir(dirname(join(studioFolder, file)), { recursive: true });
    await writeFile(join(studioFolder, file), file);
  }
  await using hub = await startGateway({ studioFolder });
  const get = (path, headers = {}) => hub.request(path, { headers });

  const expected = {
    '/': '200 index.html',
    '/pipes?tab=1': '200 pipes.html',
    '/pipes/': '200 pipes.html',
    '/pipes.txt': '200 pipes.txt',
    '/pipes/docks': '200 pipes/_.html',
    '/datasets/a%2Fb:c.json': '200 datasets/_.html',
    '/systems/Troms%C3%B8%20havn': '200 systems/_.html',
    '/_next/static/%5Bid%5D/a.js': '200 _next/static/[id]/a.js',
    '/pipes/docks/more': '404 404.html',
    '/_next/static/gone.js': '404 404.html',
    '/..%2Foutside.html': '404 404.html',
  };
  for (const [path, answer] of Object.entries(expected)) {
    const { status, body } = await get(path);
    expect([path, `${status} ${body}`]).toEqual([path, answer]);
  }

  const { headers } = await get('/pipes/docks');
  expect(headers.get('content-type')).toBe('text/html; charset=utf-8');
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'self';.*frame-ancestors 'none'/);
  expect(headers.get('cache-control')).toBe('no-cache');
  expect((await get('/_next/static/%5Bid%5D/a.js')).headers.get('cache-control')).toContain('immutable');
  expect((await get('/_next/static/gone.js')).headers.get('cache-control')).toBe('no-cache');
  expect((await get('/api/health')).headers.get('cache-control')).toBe('no-store');
});

test('a taken port is named', async () => {
  await using hub = await startGateway();
  const port = Number(new URL(hub.url).port);
  await expect(startGateway({ port })).rejects.toMatchObject({
    code: 'port-taken',
    message: expect.stringContaining(`Port ${port} on 127.0.0.1 is already in use.`),
  });
});

test('closing ends open subscriptions and streams', async () => {
  await using hub = await startGateway();
  await using socket = hub.connect();
  socket.iterate('subscription { logged { id } }');
  await until(() => hub.events.listeners.listenerCount('log') === 1);
  const stalled = await fetch(`${hub.url}/api/harbour/stream`, { headers: hub.bearer });

  await hub.application.close();

  expect(await socket.closed).toBe(1001);
  await expect(stalled.text()).rejects.toThrow('terminated');
  await until(() => endless.open === 0 && hub.events.listeners.eventNames().length === 0);
});

test('while a server is down the hub says so, and it heals when the server is back', async () => {
  delete process.env.DATABASE_URL;
  delete process.env.REDIS_URL;
  const options = { dataDir: join(folder, 'data'), say: () => undefined };
  using printed = jest.spyOn(console, 'error').mockImplementation(() => undefined);
  const postgres = await openPostgres(options);
  let servers = await openServers(options);
  try {
    await using hub = await startGateway({ servers });
    const login = await hub.setUp();
    await using socket = hub.connect({ headers: login });
    const events = socket.iterate('subscription { logged(kinds: [INFO], after: "0") { message } }');
    const answer = async (path, headers = hub.bearer) => {
      const { status, body } = await hub.request(path, { headers });
      return `${status} ${body.code ?? body.status}`;
    };
    expect(await answer('/api/health', {})).toBe('200 ok');

    await servers.close();
    expect(await answer('/api/health')).toBe('503 redis-unreachable');
    await appendLogEntry(hub.store, { kind: 'info', path: '', message: 'without Redis' });
    expect((await events.next()).value.data.logged).toEqual([{ message: 'without Redis' }]);

    await postgres.close();
    expect(await answer('/api/health')).toMatch(/^503/);
    expect(await answer('/api/harbour/berths/1')).toBe('503 postgres-unreachable');
    expect(await answer('/api/auth/status', login)).toBe('503 postgres-unreachable');
    expect((await hub.query('{ accounts { id } }', login)).errors[0].extensions.code).toBe(
      'postgres-unreachable',
    );
    hub.events.listeners.emit('log');
    hub.events.listeners.emit('login');

    servers = await openServers(options);
    await until(async () => (await answer('/api/health')) === '200 ok');
    const { data } = await hub.query('{ log(kinds: [ERROR]) { entries { message } } }');
    expect(data.log.entries).toEqual([
      { message: expect.stringMatching(/works again.*Postgres does not answer/) },
    ]);
    expect(printed.mock.calls.join()).toMatch(/^Redis does not answer.*works again/);
    await appendLogEntry(hub.store, { kind: 'info', path: '', message: 'back' });
    hub.events.announce('log');
    expect((await events.next()).value.data.logged).toEqual([{ message: 'back' }]);
  } finally {
    await Promise.all([servers.close(), postgres.close()]);
  }
});
