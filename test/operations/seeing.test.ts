import { ROLE } from '@tahini/policy';
import { Store } from '@tahini/store';
import {
  dataset,
  dtl,
  eventually,
  jsonLines,
  manual,
  pipe,
  receiver,
  serve,
  startHub,
} from '@tahini/testing';
import { tokenHolder } from '../access/callers';

const SECRET = 'zq81-planted-secret';

let hub, api, store;

beforeAll(async () => {
  api = await serve(() => []);
  hub = await startHub({
    env: { TAHINI_LOG_FORMAT: 'json' },
    configs: [
      { _id: 'api', type: 'system:url', url_pattern: `${api.url}/%s` },
      receiver('raw'),
      pipe('copy', dataset('raw'), manual),
      pipe('behind', dataset('raw'), manual),
      pipe('broken', dataset('raw'), { ...manual, transform: dtl(['fail!', 'No.']) }),
    ],
  });
  store = await Store.open(hub.databaseUrl);
  await hub.request('POST', '/api/receivers/raw/entities', [{ _id: 'a' }, { _id: 'b' }, { _id: 'c' }]);
  await hub.request('POST', '/api/receivers/raw/entities', [{ _id: 'c', _deleted: true }]);
}, 60_000);
afterAll(async () => {
  await store?.close();
  await Promise.all([hub, api].map((each) => each?.[Symbol.asyncDispose]()));
});

const get = (path, headers = {}) =>
  fetch(hub.url + path, { headers: { authorization: `Bearer ${hub.token}`, ...headers } });

async function scrape(query = '') {
  const lines = (await (await get(`/metrics${query}`)).text()).split('\n').filter((line) => /^\w/.test(line));
  return Object.fromEntries(
    lines.map((line) => line.split(/ (?=\S+$)/)).map(([key, value]) => [key, +value]),
  );
}

describe('metrics', () => {
  test('tell of runs on other threads, of entities, lag and queues, and outlast the runs', async () => {
    await Promise.all([hub.run('copy'), hub.run('broken')]);
    const expected = {
      'tahini_runs_total{pipe="raw",status="succeeded"}': 2,
      'tahini_runs_total{pipe="copy",status="succeeded"}': 1,
      'tahini_runs_total{pipe="behind",status="succeeded"}': 0,
      'tahini_runs_total{pipe="broken",status="failed"}': 1,
      'tahini_entities_read_total{pipe="raw"}': 4,
      'tahini_entities_written_total{pipe="raw"}': 4,
      'tahini_entities_deleted_total{pipe="raw"}': 1,
      'tahini_pipe_failing{pipe="broken"}': 1,
      'tahini_pipe_failing{pipe="copy"}': 0,
      'tahini_pipe_lag_versions{pipe="behind"}': 4,
      'tahini_pipe_lag_versions{pipe="copy"}': 0,
      'tahini_pipe_lag_seconds{pipe="copy"}': 0,
      'tahini_dataset_entities{dataset="copy"}': 2,
      'tahini_dataset_versions{dataset="raw"}': 4,
      'tahini_queue_runs{queue="pipes",state="running"}': 0,
      tahini_workers: expect.any(Number),
    };
    const figures = await scrape();
    expect(figures).toMatchObject(expected);
    expect(figures['tahini_pipe_lag_seconds{pipe="behind"}']).toBeGreaterThan(0);
    expect(figures['tahini_run_seconds_total{pipe="copy"}']).toBeGreaterThan(0);

    await store.query('delete from run');
    expect(await scrape('?scope=hub')).toMatchObject(expected);
  });

  test('count requests by route, whatever paths callers make up', async () => {
    await Promise.all(['/api/pipes/x1', '/api/pipes/x2', '/api/x3', '/x4'].map((path) => get(path)));
    const figures = await scrape('?scope=process');
    const labels = '{method="GET",route="/api/pipes/:id",status="404"}';
    expect(figures[`tahini_http_request_duration_seconds_count${labels}`]).toBe(2);
    expect(Object.keys(figures).filter((name) => /x\d|pipe=/.test(name))).toEqual([]);
    expect((await get('/metrics?scope=all')).status).toBe(400);
  });

  test('leave out what the caller may not see', async () => {
    const viewer = await tokenHolder(hub, ROLE.viewer);
    await hub.request('PUT', '/api/permissions/datasets/raw', [['deny', [ROLE.viewer], ['read_data']]]);
    const { text } = await viewer.request('GET', '/metrics');
    expect(text).toContain('tahini_runs_total{pipe="raw"');
    expect(text).not.toContain('dataset="raw"');
  });
});

describe('JSON logs', () => {
  const logged = (line) =>
    eventually(() => expect(jsonLines(hub.stderr)).toContainEqual(expect.objectContaining(line)));

  test('name the request that a reply names, and the run', async () => {
    const { headers } = await hub.request('POST', '/api/pipes/copy/pump', 'operation=disable');
    const requestId = headers.get('x-request-id');
    const service = hub.services ? 'gateway' : 'hub';
    await logged({ requestId, method: 'POST', route: '/api/pipes/:id/pump', id: 'copy', service });
    await logged({ requestId, kind: 'audit' });

    const saved = await hub.request('POST', '/graphql', {
      query: 'mutation { startPump(pipeId: "behind") { id } }',
    });
    await logged({ requestId: saved.headers.get('x-request-id'), kind: 'audit' });
    const { id } = await hub.run('broken');
    await logged({ level: 'error', pipeId: 'broken', runId: Number(id) });
  });

  test("keep a proxy's request id, unless it is odd", async () => {
    const idFor = async (given) =>
      (await get('/api/pipes', { 'x-request-id': given })).headers.get('x-request-id');
    expect(await idFor('edge-17')).toBe('edge-17');
    expect(await idFor('a "b"')).toMatch(/^[\da-f-]{36}$/);
  });

  test('hold no secret, token, path or query', async () => {
    await hub.request('PUT', '/api/secrets', { key: SECRET });
    await get(`/api/systems/api/proxy/${SECRET}?key=${SECRET}`, { 'x-request-id': 'last' });
    await logged({ requestId: 'last', status: 200 });
    expect(hub.stderr).not.toContain(SECRET);
    expect(hub.stderr).not.toContain(hub.token);
  });
});
