import { expect, test } from '@jest/globals';
import { eventually, schedule } from '@tahini/testing';
import { startCluster } from '../faults/cluster';
import { serveShops, shopConfigs } from './shops';

test('a schedule fires once on two replicas, and its run outlives the loss of Redis and of every hub', async () => {
  const held = [];
  await using api = await serveShops({ eu: [], us: ({ response }) => void held.push(response) });
  const yearly = schedule('yearly', 'sync', '0 3 29 2 *', { time_zone: 'Europe/Oslo', working_set: 'us' });
  await using cluster = await startCluster([...shopConfigs(api), yearly], 2);
  const runs = async (hub) =>
    (await hub.query('{ runset(id: "sync") { runs { status scheduleId steps { status } } } }')).runset.runs;
  const next = async (hub) =>
    (await hub.query('{ runsetSchedules { nextRunAt } }')).runsetSchedules[0].nextRunAt;
  const planned = await next(cluster.hubs[0]);
  expect(planned).toMatch(/-02-29T02:00:00/);

  // As if the hubs had been down for two of its times.
  await eventually(async () =>
    expect(
      await cluster.sql(`update runset_schedule set next_run_at = now() - interval '9 years' returning 1`),
    ).toHaveLength(1),
  );
  for (const hub of cluster.hubs) await hub.request('PUT', '/api/env', { wakes: hub.url });
  await eventually(() => expect(held).toHaveLength(1));
  expect(await cluster.redis.keys('*:runsets:pushers-1-1-0:dependencies')).toHaveLength(1);

  for (const hub of cluster.hubs) await hub.stop('SIGKILL');
  await cluster.redis.flushall();
  await cluster.sql(`update pump set lease_until = now() where lease_until is not null`);
  api.orders.us = [{ _id: 'reno' }];
  const hub = await cluster.addHub();

  await eventually(async () =>
    expect(await runs(hub)).toEqual([
      { status: 'SUCCEEDED', scheduleId: 'yearly', steps: Array(3).fill({ status: 'SUCCEEDED' }) },
    ]),
  );
  expect(api.pushed()).toEqual(['reno']);
  expect(await next(hub)).toBe(planned);
  expect((await cluster.runs('raw')).map(({ trigger, error_code }) => [trigger, error_code])).toEqual([
    ['runset', 'interrupted'],
    ['runset', null],
  ]);
  expect(await cluster.runs('push')).toHaveLength(1);
}, 120_000);
