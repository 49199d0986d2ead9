import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { raiseAlerts } from '@tahini/engine';
import { AlertsService } from '@tahini/logs';
import {
  createDatabase,
  embedded,
  eventually,
  manual,
  pipe,
  redisUrl,
  runset,
  schedule,
  serve,
  startHub,
  tahini,
} from '@tahini/testing';
import { openHubWith } from '../engine/open-hub';
import { jobsPlugin, serveJobs } from '../nodes/job-server';
import { runsetsOf } from '../nodes/runsets-of';

const KEY = 'a key that the original and its copy share';
const env = { TAHINI_PLUGINS: jobsPlugin, TAHINI_KEY: KEY };

test('a trial starts nothing by itself, and leaves what its original has begun alone', async () => {
  await using jobs = await serveJobs();
  const calls = [];
  // It never answers, so the run is under way when the backup is taken.
  await using api = await serve(({ url }) => void calls.push(url.pathname));
  const configs = [
    { _id: 'jobs', type: 'system:jobs', url: jobs.url, key: '$SECRET(job-key)' },
    pipe('slow', { type: 'json', url: `${api.url}/slow` }),
    pipe('broken', { type: 'json', url: 'missing.json' }, manual),
    pipe('step', embedded({ _id: 'a' })),
    runset('long', { pipelines: [{ type: 'jobs.run', id: 'job', system: 'jobs', config: { script: 'a' } }] }),
    runset('nightly', { collectors: ['step'] }),
    schedule('night', 'nightly', '0 3 * * ?'),
  ];
  await using original = await startHub({ configs, env });
  await original.request('PUT', '/api/secrets', { 'job-key': 'the key of the job server' });
  await original.query('mutation { refreshMirrors(runsetId: "long") }');
  const runId = await runsetsOf(original).start('long');
  await eventually(() => expect([jobs.jobs().length, calls.length]).toEqual([1, 1]));
  const file = join(original.folder.path, 'backup');
  expect(await original.command('backup', file)).toMatchObject({ status: 0 });
  await original.stop('SIGKILL');
  const begun = [...jobs.calls];

  await using database = await createDatabase();
  const copied = { ...env, DATABASE_URL: database.url, REDIS_URL: redisUrl() };
  const restore = ['restore', file, '--trial', '--data-dir', original.dataDir];
  expect(await tahini(restore, { env: copied })).toMatchObject({ status: 0 });
  await using copy = await startHub({ privateServers: true, env: copied });

  expect(await runsetsOf(copy).runOf(runId)).toMatchObject({
    status: 'CANCELLED',
    steps: [{ status: 'CANCELLED' }],
  });
  expect(
    await copy.query(
      '{ pipe(id: "slow") { lastRun { status } schedule { nextRunAt } } runsetSchedules { nextRunAt } }',
    ),
  ).toEqual({
    pipe: { lastRun: { status: 'STOPPED' }, schedule: { nextRunAt: null } },
    runsetSchedules: [{ nextRunAt: null }],
  });

  await using opened = await openHubWith({
    key: Buffer.from(KEY),
    database: { url: database.url, [Symbol.asyncDispose]() {} },
  });
  const { hub, store } = opened;
  const rule = {
    name: 'All',
    isEnabled: true,
    watches: ['*'],
    onFailure: true,
    onRecovery: true,
    emails: [],
  };
  await new AlertsService(hub).save({ id: 'command', roles: [] }, { ...rule, webhook: `${api.url}/hook` });
  expect(await copy.run('broken')).toMatchObject({ status: 'FAILED' });
  await raiseAlerts(hub);
  expect((await store.query('table alert')).rows).toEqual([]);

  await copy.query('mutation { deleteRunset(id: "long") }');
  await eventually(async () =>
    expect(
      (await copy.query('{ mirrorChanges(runsetId: "long") { error } }')).mirrorChanges[0].error,
    ).toMatch(/is a trial/),
  );
  expect([jobs.calls, calls]).toEqual([begun, ['/slow']]);
}, 120_000);
