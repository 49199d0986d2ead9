import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  configFiles,
  embedded,
  eventually,
  jsonLines,
  manual,
  pipe,
  running,
  serve,
  serveDocker,
  serverPids,
  startHub,
} from '@tahini/testing';

const orders = { _id: 'orders', type: 'system:microservice', docker: { image: 'orders:1', port: 80 } };
const statusOf = async (hub) => (await hub.request('GET', '/api/systems/orders/status')).body;

// Private servers are slow to make, so these tests go on from one another.
describe('a hub with private servers', () => {
  const signals = ['SIGINT', 'SIGKILL'];
  let api, docker, hub;

  beforeAll(async () => {
    api = await serve(undefined);
    docker = await serveDocker({ 'orders:1': { id: 'sha256:1', answer: () => [] } });
    const pipes = signals.map((id) => pipe(id, { type: 'json', url: api.url }, { ...manual, batch_size: 1 }));
    hub = await startHub({ configs: [...pipes, orders], privateServers: true, env: docker.env });
    await eventually(async () => expect((await statusOf(hub)).state).toBe('ok'));
  }, 120_000);
  afterAll(async () => {
    for (const each of [hub, docker, api]) await each?.[Symbol.asyncDispose]();
  });

  test.each(signals)(
    'leaves no server after %s, and the interrupted run ends after the next start',
    async (signal) => {
      api.answer = ({ response }) => void response.write('{"_id":"a"}\n{"_id":"b"}\n');
      await hub.query(`mutation { startPump(pipeId: "${signal}") { id } }`);
      await eventually(async () => expect(await hub.live(signal)).toHaveLength(2));
      const servers = serverPids(hub.dataDir);
      expect(running(servers)).toHaveLength(2);

      const { status } = await hub.stop(signal);
      expect(status).toBe(signal === 'SIGINT' ? 0 : null);
      if (signal === 'SIGINT') expect([docker.containers, [...docker.networks]]).toEqual([[], []]);
      await eventually(() => expect(running(servers)).toEqual([]));

      api.answer = () => [{ _id: 'a' }, { _id: 'b' }, { _id: 'c' }];
      await hub.start();
      await eventually(() => expect(docker.containers).toMatchObject([{ status: 'running' }]));
      await eventually(async () => expect(await hub.live(signal)).toHaveLength(3), 60_000);
      const { stdout } = await hub.command('export', signal, '--history');
      expect(jsonLines(stdout).map(({ _id }) => _id)).toEqual(['a', 'b', 'c']);
    },
    120_000,
  );

  test('says so when its port is taken, and leaves no server', async () => {
    await hub.stop();
    const { port } = new URL(api.url);

    expect(await hub.command('start', '--port', port)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(`Port ${port} on 127.0.0.1 is already in use.`),
    });
    expect(running(serverPids(hub.dataDir))).toEqual([]);
  });
});

describe('a hub on shared servers', () => {
  const version = (id, n) => pipe(id, embedded({ _id: n }), manual);
  let hub;

  beforeAll(async () => {
    const pipes = ['edited', 'deleted', 'both'].map((id) => version(id, 'file'));
    hub = await startHub({ configs: [...pipes, orders], env: { TAHINI_MICROSERVICES: '' } });
  });
  afterAll(() => hub?.[Symbol.asyncDispose]());

  test('says that a microservice needs a runtime', () =>
    eventually(async () =>
      expect(await statusOf(hub)).toMatchObject({
        state: 'failed',
        message: expect.stringContaining('TAHINI_MICROSERVICES=docker'),
      }),
    ));

  test('keeps its edits over a restart, until the file itself changes', async () => {
    for (const id of ['edited', 'both'])
      await hub.request('PUT', `/api/pipes/${id}/config`, version(id, 'hub'));
    await hub.request('DELETE', '/api/pipes/deleted');
    await hub.stop();
    await hub.folder.write(configFiles(version('both', 'newer file')));
    await hub.start();

    const { body } = await hub.request('GET', '/api/pipes');
    expect(body.map(({ config }) => config.original)).toEqual([
      version('both', 'newer file'),
      version('edited', 'hub'),
    ]);
    expect(hub.stderr).toContain('replaces an edit made in the hub');
    const { log } = await hub.query('{ log { entries { message } } }');
    expect(log.entries.at(-1).message).toContain(JSON.stringify(version('both', 'hub')));
  });
});
