import { expect, test } from '@jest/globals';
import {
  configFiles,
  createFolder,
  embedded,
  eventually,
  jsonLines,
  manual,
  pipe,
  running,
  serve,
  serverPids,
  startHub,
  tahini,
} from '@tahini/testing';

test('after SIGINT or SIGKILL no server is left, and the interrupted run ends after the next start', async () => {
  await using api = await serve(undefined);
  const signals = ['SIGINT', 'SIGKILL'];
  const configs = signals.map((id) => pipe(id, { type: 'json', url: api.url }, { ...manual, batch_size: 1 }));
  await using hub = await startHub({ configs, privateServers: true });

  for (const signal of signals) {
    api.answer = ({ response }) => void response.write('{"_id":"a"}\n{"_id":"b"}\n');
    await hub.query(`mutation { startPump(pipeId: "${signal}") { id } }`);
    await eventually(async () => expect(await hub.live(signal)).toHaveLength(2));
    const servers = serverPids(hub.dataDir);
    expect(running(servers)).toHaveLength(2);

    const { status } = await hub.stop(signal);
    expect(status).toBe(signal === 'SIGINT' ? 0 : null);
    await eventually(() => expect(running(servers)).toEqual([]));

    api.answer = () => [{ _id: 'a' }, { _id: 'b' }, { _id: 'c' }];
    await hub.start();
    await eventually(async () => expect(await hub.live(signal)).toHaveLength(3));
    const { stdout } = await hub.command('export', signal, '--history');
    expect(jsonLines(stdout).map(({ _id }) => _id)).toEqual(['a', 'b', 'c']);
  }
}, 120_000);

test('a taken port gets a clear message', async () => {
  await using other = await serve(() => []);
  await using folder = await createFolder();
  const { port } = new URL(other.url);
  const second = await tahini(['start', '--port', port, '--data-dir', folder.path]);

  expect(second).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining(`Port ${port} on 127.0.0.1 is already in use.`),
  });
  expect(running(serverPids(folder.path))).toEqual([]);
});

test('edits made in the hub survive a restart, until the file itself changes', async () => {
  const version = (id, n) => pipe(id, embedded({ _id: n }), manual);
  await using hub = await startHub({
    configs: ['edited', 'deleted', 'both'].map((id) => version(id, 'file')),
  });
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
