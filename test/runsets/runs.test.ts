import { expect, test } from '@jest/globals';
import {
  cancelRunsetRun,
  deleteConfig,
  resumeRunsetRun,
  setPumpsDisabled,
  startPump,
  startQueuedRunsets,
} from '@tahini/engine';
import { ROLE } from '@tahini/policy';
import { findRehearsal } from '@tahini/store';
import { dataset, embedded, eventually, pipe, receiver, runset, schedule } from '@tahini/testing';
import { openHub } from '../engine/open-hub';
import { finish, queue, run, serveShops, shopConfigs, statuses, succeed } from './shops';

const oneAtATime = { pick: { batch_size: 1 } };

/** Answers with one order, and breaks off once the hub has stored it. */
const halfway =
  (here, _id) =>
  async ({ response }) => {
    response.write(`${JSON.stringify({ _id })}\n`);
    await eventually(async () => expect(await here.liveIds('raw')).toContain(_id));
    response.destroy();
  };

test('after a failure no pusher runs, and the run resumes from the step that failed', async () => {
  await using api = await serveShops({ eu: [{ _id: 'oslo' }] });
  await using here = await openHub(...shopConfigs(api));
  await setPumpsDisabled(here.hub, 'test', ['orders'], true);
  const failed = await run(here);
  expect([failed.status, ...statuses(failed)]).toEqual(['failed', 'succeeded', 'failed', 'waiting']);
  expect(api.pushes).toEqual([]);

  await setPumpsDisabled(here.hub, 'test', ['orders'], false);
  await resumeRunsetRun(here.hub, 'test', failed.id);
  expect(await finish(here, failed.id)).toMatchObject({ status: 'succeeded', attempt: 2 });
  expect(api.pushed()).toEqual(['oslo']);
  expect(api.requests.filter(({ pathname }) => pathname === '/eu')).toHaveLength(1);
  await expect(resumeRunsetRun(here.hub, 'test', failed.id)).rejects.toThrow('nothing to resume');
});

test('what one working set left half-finished is not sent by the run of another', async () => {
  await using api = await serveShops({ eu: [{ _id: 'oslo' }], us: [{ _id: 'reno' }] });
  await using here = await openHub(...shopConfigs(api, oneAtATime));
  await succeed(here, 'eu');
  api.pushed();

  api.orders.eu = ({ response }) => void response.writeHead(404).end();
  expect((await run(here)).status).toBe('failed');
  await succeed(here, 'us');
  expect(api.pushed()).toEqual(['reno']);

  api.orders.eu = halfway(here, 'half');
  const broken = await run(here);
  expect(await run(here, { workingSetId: 'us' })).toMatchObject({
    status: 'failed',
    errorCode: 'half-finished',
  });
  expect(api.pushed()).toEqual([]);

  api.orders.eu = [{ _id: 'half' }, { _id: 'rest' }];
  await resumeRunsetRun(here.hub, 'test', broken.id);
  await finish(here, broken.id);
  expect(api.pushed()).toEqual(['half', 'rest', '-oslo']);
});

test('a cancelled run stores nothing more and pushes nothing', async () => {
  let open;
  await using api = await serveShops({
    eu: ({ response }) => void (open = response).write('{"_id": "first"}\n'),
  });
  await using here = await openHub(...shopConfigs(api, oneAtATime));
  const id = await queue(here);
  const finishing = finish(here, id);
  await eventually(async () => expect(await here.liveIds('raw')).toEqual(['first']));
  await cancelRunsetRun(here.hub, 'test', id);
  open.end('{"_id": "second"}\n');

  const cancelled = await finishing;
  expect([cancelled.status, ...statuses(cancelled)]).toEqual([
    'cancelled',
    'cancelled',
    'waiting',
    'waiting',
  ]);
  expect([await here.liveIds('raw'), api.pushes]).toEqual([['first'], []]);

  await here.save(runset('sync', { working_set: 'us', pickers: ['raw'] }));
  await expect(resumeRunsetRun(here.hub, 'test', id)).rejects.toThrow('have changed since');
});

test('a dry run tells what the next run sends, and sends nothing', async () => {
  await using api = await serveShops({ eu: [{ _id: 'oslo' }, { _id: 'riga' }, { _id: 'rome' }] });
  await using here = await openHub(...shopConfigs(api));
  const unsent = async () => {
    const { steps } = await run(here, { isDry: true });
    const { entities, ...counts } = JSON.parse(await findRehearsal(here.store, steps.at(-1)));
    return { ...counts, ids: entities.map((text) => JSON.parse(text)._id) };
  };
  expect(await unsent()).toEqual({ count: 3, deleted: 0, ids: ['oslo', 'riga', 'rome'] });
  expect(api.pushes).toEqual([]);
  await succeed(here);
  expect(api.pushed()).toEqual(['oslo', 'riga', 'rome']);

  api.orders.eu = [{ _id: 'oslo', total: 2 }, { _id: 'riga' }];
  expect(await unsent()).toEqual({ count: 2, deleted: 1, ids: ['oslo', 'rome'] });
  await succeed(here);
  expect(api.pushed()).toEqual(['oslo', '-rome']);

  await here.save(runset('sync', { working_set: 'eu', pipelines: ['push'] }));
  await expect(run(here, { isDry: true })).rejects.toThrow('may change another system');
});

test('runs that share a pipe or a dataset take turns, and like requests share a run', async () => {
  await using here = await openHub(
    ...['a', 'b'].map((id) => pipe(id, embedded({ _id: id }))),
    pipe('reader', dataset('a')),
    ...['a', 'b', 'reader'].map((id) => runset(id, { pickers: [id] })),
  );
  const started = async () => (await startQueuedRunsets(here.hub)).map(({ id }) => id);
  const first = await queue(here, { runsetId: 'a' });
  await started();
  const later = [];
  for (const runsetId of ['reader', 'a', 'a', 'b']) later.push(await queue(here, { runsetId }));
  const [reader, again, alike, apart] = later;
  expect(alike).toBe(again);
  expect(await started()).toEqual([first, apart]);

  // Two workers may get the same stage.
  await Promise.all([finish(here, first), finish(here, first)]);
  expect((await here.store.query(`select from run where pipe_id = 'a'`)).rowCount).toBe(1);
  expect(await started()).toEqual([apart, reader]);
});

test('a pipe that a runset owns runs only with it, and what is in use cannot be deleted', async () => {
  await using api = await serveShops({});
  await using here = await openHub(...shopConfigs(api), schedule('nightly', 'sync', '0 3 * * *'));
  await expect(startPump(here.hub, 'test', 'raw')).rejects.toThrow('runs only with the runset "sync"');
  expect(await here.run('raw')).toMatchObject({ errorCode: 'owned-by-runset' });
  const administrator = { id: 'test', roles: [ROLE.administrator] };
  for (const [kind, id] of [
    ['pipe', 'raw'],
    ['working-set', 'eu'],
    ['runset', 'sync'],
  ])
    await expect(deleteConfig(here.hub, administrator, kind, id)).rejects.toMatchObject({
      code: `${kind}-in-use`,
    });
});

test('a faulty runset or schedule is refused with the place and the cause, and a doubtful one is warned of', async () => {
  await using api = await serveShops({});
  await using here = await openHub(...shopConfigs(api), receiver('inbox'));
  const refusals = [
    [runset('r', { pickers: ['raw', 'ordrs'] }), /pickers\[1\].*no pipe "ordrs".*"orders"/],
    [runset('r', { pickers: 'raw' }), /Make it a list/],
    [runset('r', { pushers: ['inbox'] }), /is a receiver/],
    [runset('r', { working_set: 'asia' }), /no working-set "asia"/],
    [schedule('s', 'snyc', '* * * * *'), /no runset "snyc"/],
    [schedule('s', 'sync', '61 * * * *'), /not a cron expression/],
    [schedule('s', 'sync', undefined), /"cron_expression" is missing/],
    [schedule('s', 'sync', '* * * * *', { time_zone: 'Mars/Olympus' }), /no time zone/],
  ];
  for (const [config, message] of refusals) await expect(here.save(config)).rejects.toThrow(message);

  const catalog = await here.save(
    runset('sync', { parameters: { regoin: 'eu' }, pickers: ['orders', 'raw', { type: 'charts.render' }] }),
  );
  expect(catalog.findingsOf({ kind: 'runset', id: 'sync' }).map(({ code }) => code)).toEqual([
    'unsupported-step',
    'unused-parameter',
    'step-order',
    'stray-pusher',
    'step-cannot-run',
    'stray-pusher',
  ]);
  await expect(run(here)).rejects.toThrow('no step of the type "charts.render"');
});
