import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { dataset, embedded, eventually, manual, pipe, receiver, serve } from '@tahini/testing';
import { history, startCluster } from './cluster';
import { slowSinkSuite } from './slow-sink-suite';

// The tests share one hub, which must therefore outlive all of these faults. Each test has pipes of its own.

const answers = {};
let api, cluster, hub;

beforeAll(async () => {
  api = await serve((call) => answers[call.url.pathname.slice(1)](call));
  const reader = (id, more) => pipe(id, { type: 'json', url: `${api.url}/${id}` }, { ...manual, ...more });
  cluster = await startCluster([
    ...['reading', 'writing', 'restarted'].map((id) => reader(id, { batch_size: 1 })),
    receiver('in'),
  ]);
  [hub] = cluster.hubs;
}, 120_000);

afterAll(async () => {
  for (const each of [cluster, api]) await each?.[Symbol.asyncDispose]();
});

const line = (_id, n) => `${JSON.stringify({ _id, n })}\n`;
const create = async (...configs) =>
  expect((await hub.request('POST', '/api/pipes', configs)).status).toBeLessThan(300);
const start = (pipeId) =>
  hub.query('mutation ($pipeId: ID!) { startPump(pipeId: $pipeId) { id } }', { pipeId });
const versions = async (id) => (await history(hub, id)).map(({ _id, n }) => `${_id}${n}`);

/** Starts a run that stores "a1" and then waits for the response that this gives. Later runs read "a1" and "b2". */
async function startSlowRun(id) {
  let open;
  answers[id] = ({ response }) => void (open = response).write(line('a', 1));
  await start(id);
  await eventually(async () => expect(await versions(id)).toEqual(['a1']));
  answers[id] = ({ response }) => void response.end(line('a', 1) + line('b', 2));
  return open;
}

describe('back pressure', () => slowSinkSuite(() => cluster));

test.each([
  ['emptied', () => cluster.redis.flushall()],
  ['killed', () => cluster.killRedis()],
])('when Redis is %s, schedules and waiting runs come back with no restart', async (how, loseAll) => {
  const held = [];
  answers[how] = ({ response }) => void held.push(response);
  // One more than a worker runs at a time.
  const slow = Array.from({ length: 9 }, (_, n) =>
    pipe(`${how}-${n}`, { type: 'json', url: `${api.url}/${how}` }, manual),
  );
  const clock = `clock-${how}`;
  await create(...slow, pipe(clock, embedded({ _id: 'a' }), { pump: { schedule_interval: 0.5 } }));
  const statuses = async () =>
    (await cluster.sql('select status from run where pipe_id like $1 order by status', `${how}-%`)).map(
      ({ status }) => status,
    );
  for (const { _id } of slow) await start(_id);
  await eventually(() => expect(held).toHaveLength(8));
  expect(await statuses()).toEqual(['queued', ...Array(8).fill('running')]);

  await loseAll();
  const ticks = (await cluster.runs(clock)).length;
  answers[how] = () => [];
  for (const response of held) response.end('[]');

  await eventually(async () => expect(await statuses()).toEqual(Array(9).fill('succeeded')));
  await eventually(async () => expect((await cluster.runs(clock))[ticks + 1]?.status).toBe('succeeded'));
  await hub.query('mutation ($clock: ID!) { disablePump(pipeId: $clock) { id } }', { clock });
});

/** Starts a run of a new pipe, which is held up in its read until this is disposed of. */
async function holdRead(id) {
  await create(pipe(id, dataset('in'), manual));
  await hub.request('POST', '/api/receivers/in/entities', [{ _id: 'a', n: 1 }]);
  const hold = await cluster.hold('in', { reads: true });
  await start(id);
  return hold;
}

async function expectMadeAgain(id) {
  await eventually(async () =>
    expect(await cluster.runs(id)).toMatchObject([
      { status: 'failed' },
      { status: 'succeeded', trigger: 'recovery' },
    ]),
  );
  expect(await versions(id)).toEqual(['a1']);
}

test('a manual run fails and is made again when Postgres drops the connection under its read', async () => {
  {
    using hold = await holdRead('dropped');
    await hold.reached();
    await cluster.sql(
      `select pg_terminate_backend(pid) from pg_locks where locktype = 'relation' and not granted`,
    );
  }
  await expectMadeAgain('dropped');
});

test('when Postgres restarts, a manual run that writes goes on by itself, and one that reads is made again', async () => {
  const open = await startSlowRun('restarted');
  {
    using read = await holdRead('reread');
    using write = await cluster.hold('restarted');
    open.write(line('b', 2));
    await Promise.all([read.reached(), write.reached()]);
    // A gentler end may free the lock first, and so let the read through.
    await cluster.restartPostgres('SIGQUIT');
  }
  open.end();

  await eventually(async () => expect((await cluster.runs('restarted')).at(-1).status).toBe('succeeded'));
  expect(await versions('restarted')).toEqual(['a1', 'b2']);
  expect(await hub.run('restarted')).toMatchObject({ status: 'SUCCEEDED' });
  await expectMadeAgain('reread');
});

test('a worker that freezes, while it reads or halfway through a write, is taken over and stores nothing when it wakes', async () => {
  const ids = ['reading', 'writing'];
  const [reading, writing] = await Promise.all(ids.map(startSlowRun));
  {
    using hold = await cluster.hold('writing');
    writing.write(line('b', 0));
    await hold.reached();
    hub.signal('SIGSTOP');
  }
  for (const open of [reading, writing]) open.end(line('b', 1) + line('late', 1));

  const other = await cluster.addHub();
  const runs = [
    { status: 'failed', trigger: 'manual', error_code: 'interrupted' },
    { status: 'succeeded', trigger: 'recovery', error_code: null },
  ];
  for (const id of ids) await eventually(async () => expect(await cluster.runs(id)).toEqual(runs), 45_000);

  hub.signal('SIGCONT');
  await other.stop();
  for (const id of ids) {
    expect(await hub.run(id)).toMatchObject({ status: 'SUCCEEDED', entitiesWritten: 0 });
    expect(await versions(id)).toEqual(['a1', 'b2']);
    expect((await cluster.runs(id)).slice(0, 2)).toEqual(runs);
  }
}, 120_000);
