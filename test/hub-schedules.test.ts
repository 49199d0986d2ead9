import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  dataset,
  dtl,
  embedded,
  eventually,
  hops,
  manual,
  pipe,
  receiver,
  serve,
  startHub,
} from '@tahini/testing';

let hub;
beforeAll(async () => (hub = await startHub()));
afterAll(() => hub[Symbol.asyncDispose]());

const create = (...configs) => hub.request('POST', '/api/pipes', configs);
const push = (id, ...entities) => hub.request('POST', `/api/receivers/${id}/entities`, entities);
const state = async (id) =>
  (
    await hub.query(
      'query ($id: ID!) { pipe(id: $id) { status schedule { description nextRunAt } runs { status trigger waitingFor } } }',
      { id },
    )
  ).pipe;

test('a pump runs by its interval, one run at a time, and a failing neighbour does not stop it', async () => {
  let [active, most] = [0, 0];
  await using api = await serve(async ({ url, response }) => {
    if (url.pathname === '/broken') return void response.end('{"_id":');
    most = Math.max(most, ++active);
    await new Promise((resolve) => setTimeout(resolve, 250));
    active--;
    return [{ _id: 'a' }];
  });
  const often = { pump: { schedule_interval: 0.05 } };
  await create(
    pipe('often', { type: 'json', url: api.url }, often),
    pipe('broken', { type: 'json', url: `${api.url}/broken` }, often),
  );

  await eventually(async () =>
    expect((await state('often')).runs.filter(({ status }) => status === 'SUCCEEDED').length).toBeGreaterThan(
      3,
    ),
  );
  expect(most).toBe(1);
  await eventually(async () =>
    expect((await state('broken')).runs).toContainEqual({
      status: 'FAILED',
      trigger: 'SCHEDULE',
      waitingFor: null,
    }),
  );
  for (const id of ['often', 'broken']) await hub.request('DELETE', `/api/pipes/${id}`);
});

test('a change flows at once through pipes that are scheduled, and not through those that are not', async () => {
  const hourly = { pump: { schedule_interval: 3600 } };
  await create(
    receiver('a'),
    pipe('b', dataset('a')),
    pipe('c', dataset('b'), hourly),
    pipe('by-hand', dataset('a'), manual),
    pipe('never', dataset('a'), { pump: { mode: 'off' } }),
    pipe('monthly', dataset('a'), { pump: { cron_expression: '0 0 1 * ? 2099' } }),
  );
  for (const n of [1, 2]) {
    await push('a', { _id: 'x', n });
    await eventually(async () => expect(await hub.live('c')).toMatchObject([{ n }]));
  }

  expect(await state('monthly')).toEqual({
    status: 'IDLE',
    runs: [],
    schedule: {
      description: 'At 00:00, on day 1 of the month, only in 2099 (UTC)',
      nextRunAt: '2099-01-01T00:00:00.000Z',
    },
  });
  expect(await state('by-hand')).toMatchObject({ runs: [], schedule: { description: 'By hand' } });
  expect(await state('never')).toMatchObject({ runs: [], status: 'OFF' });
  await expect(hub.run('never')).rejects.toThrow('is off');
});

test('a disabled pump catches up when it is enabled', async () => {
  await create(receiver('tap'), pipe('paused', dataset('tap')), pipe('witness', dataset('tap')));
  await eventually(async () => expect((await state('paused')).status).toBe('SUCCEEDED'));
  await hub.query('mutation { disablePump(pipeId: "paused") { id } }');
  await push('tap', { _id: 'x' });
  await eventually(async () => expect(await hub.live('witness')).toHaveLength(1));
  expect(await hub.live('paused')).toEqual([]);

  await hub.query('mutation { enablePump(pipeId: "paused") { id } }');
  await eventually(async () => expect(await hub.live('paused')).toHaveLength(1));
});

test('a run says which dataset it waits for, and starts when that is filled', async () => {
  const transform = dtl([
    'add',
    'land',
    ['first', hops('lands l', ['eq', '_S.land', 'l._id'], { return: 'l.name' })],
  ]);
  await create(
    pipe('lands', embedded({ _id: 'no', name: 'Norway' }), manual),
    pipe('ports', embedded({ _id: 'alta', land: 'no' }), { transform }),
  );
  await eventually(async () =>
    expect(await state('ports')).toMatchObject({ status: 'WAITING', runs: [{ waitingFor: 'lands' }] }),
  );

  await hub.run('lands');
  await eventually(async () =>
    expect(await hub.live('ports')).toMatchObject([{ land: 'Norway', _previous: null }]),
  );
});
