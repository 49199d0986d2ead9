import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { resolveFailures } from '@tahini/engine';
import { findFailures, saveFailures } from '@tahini/store';
import { dataset, dtl, hops, pipe, receiver, serve } from '@tahini/testing';
import { numbered, openHub } from './open-hub';

const refusing = dtl(['if', '_S.bad', ['fail!', 'it is bad']], ['copy', '*']);
const out = (pump = {}, transform = refusing) => pipe('out', dataset('in'), { transform, pump });
const lenient = { max_write_errors_in_retry_dataset: 10, max_consecutive_write_errors: 3 };
const failures = async (hub) =>
  (await findFailures(hub.store, 'out', {}))
    .map(({ entityId, state, attempts }) => [entityId, state, attempts])
    .sort();

test('by default a bad entity fails the run and is kept, and the pipe goes on once it is dismissed', async () => {
  await using hub = await openHub(receiver('in'), out());
  await hub.push(
    'in',
    numbered(5000, (n) => ({ bad: n === 3000 })),
  );

  expect(await hub.run('out')).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(/e003000.*it is bad.*dismiss/),
    counts: { written: 3000, failed: 1 },
  });
  expect(await hub.run('out')).toMatchObject({ status: 'failed', counts: { read: 1 } });
  expect(await findFailures(hub.store, 'out', {})).toMatchObject([
    { state: 'blocking', attempts: 2, body: expect.stringContaining('"bad":true') },
  ]);

  await resolveFailures(hub.hub, 'test', 'out', 'dismissed');
  expect(await hub.run('out')).toMatchObject({ status: 'succeeded', counts: { written: 1999, failed: 0 } });
  await hub.push('in', [{ _id: 'e003000' }]);
  await hub.run('out');
  expect(await failures(hub)).toEqual([]);
  expect(await hub.live('out')).toHaveLength(5000);
});

test('a dismissed entity that changes and is still bad is reported again', async () => {
  await using hub = await openHub(receiver('in'), out());
  await hub.push('in', [{ _id: 'a', bad: 1 }]);
  await hub.run('out');
  await resolveFailures(hub.hub, 'test', 'out', 'dismissed');
  await hub.push('in', [{ _id: 'a', bad: 2 }]);

  expect(await hub.run('out')).toMatchObject({ status: 'failed' });
});

test('with retries on, it is set aside, tried by each run, and ends in the dead-letter dataset', async () => {
  await using hub = await openHub(
    receiver('in'),
    out({ ...lenient, max_retries_per_entity: 2, dead_letter_dataset: 'dead', track_dead_letters: true }),
  );
  await hub.push('in', [{ _id: 'a' }, { _id: 'b', bad: true }, { _id: 'c' }]);

  expect(await hub.run('out')).toMatchObject({ status: 'succeeded', counts: { written: 2, failed: 1 } });
  await hub.run('out');
  expect(await failures(hub)).toEqual([['b', 'retrying', 2]]);
  await hub.run('out');
  expect(await hub.run('out')).toMatchObject({ counts: { read: 0 } });
  expect(await failures(hub)).toEqual([['b', 'dead', 3]]);
  expect(await hub.live('dead')).toMatchObject([
    { _id: 'b', pipe: 'out', entity: { bad: true }, error: expect.stringContaining('it is bad') },
  ]);

  await hub.push('in', [{ _id: 'b' }]);
  await hub.run('out');
  expect([await failures(hub), await hub.live('dead'), await hub.liveIds('out')]).toEqual([
    [],
    [],
    ['a', 'b', 'c'],
  ]);
});

test("errors that pile up stop the run at the pump's limits", async () => {
  await using hub = await openHub(receiver('in'), out(lenient));
  await hub.push(
    'in',
    numbered(10_000, () => ({ bad: true })),
  );

  expect(await hub.run('out')).toMatchObject({
    error: expect.stringContaining('max_consecutive_write_errors'),
    counts: { failed: 3 },
  });
  for (let round = 0; round < 3; round++) await hub.run('out');
  expect((await failures(hub)).map(([, state]) => state)).toEqual([
    ...Array(10).fill('retrying'),
    'blocking',
  ]);
});

test('an entity from outside is retried whole, with the rules as they are now', async () => {
  await using api = await serve(({ url }) =>
    url.searchParams.has('since') ? [] : [{ _id: 'a', _updated: 1, name: 'Alta' }],
  );
  const config = (rule) =>
    pipe(
      'out',
      { type: 'json', url: api.url, supports_since: true },
      { transform: dtl(rule), pump: { ...lenient, max_retries_per_entity: 0 } },
    );
  await using hub = await openHub(config(['fail!', 'not yet']));
  await hub.run('out');
  await hub.save(config(['copy', 'name']));
  await hub.run('out');
  expect(await failures(hub)).toEqual([['a', 'dead', 1]]);

  await resolveFailures(hub.hub, 'test', 'out', 'retrying');
  await hub.run('out');
  expect([await hub.live('out'), await failures(hub)]).toEqual([[{ _id: 'a', name: 'Alta' }], []]);
});

test('a dead entity is computed again when what it looked for arrives', async () => {
  const needsPort = dtl([
    'if',
    ['is-empty', hops('ports p', ['eq', '_S.port', 'p._id'])],
    ['fail!', 'no port'],
  ]);
  await using hub = await openHub(
    receiver('in'),
    receiver('ports'),
    out({ ...lenient, max_retries_per_entity: 0 }, needsPort),
  );
  await hub.push('ports', []);
  await hub.push('in', [{ _id: 's', port: 'alta' }]);
  await hub.run('out');
  await hub.push('ports', [{ _id: 'alta' }]);
  await hub.run('out');

  expect([await hub.liveIds('out'), await failures(hub)]).toEqual([['s'], []]);
});

test('a full read in which an entity fails deletes nothing, and a dismissed one keeps what it had', async () => {
  await using api = await serve(() => [{ _id: 'a' }, { _id: 'b' }]);
  await using hub = await openHub(
    pipe('out', { type: 'json', url: api.url }, { transform: refusing, pump: lenient }),
  );
  await hub.run('out');
  api.answer = () => [{ _id: 'a', bad: true }];
  await hub.run('out');
  expect(await hub.liveIds('out')).toEqual(['a', 'b']);

  await resolveFailures(hub.hub, 'test', 'out', 'dismissed');
  await hub.run('out');
  expect(await hub.live('out')).toEqual([{ _id: 'a' }]);
  api.answer = () => [];
  await hub.run('out');
  expect(await failures(hub)).toEqual([]);
});

test('failures that share a batch end as they do one by one, with repeated ids and at the limits', async () => {
  const entity = fc.record({ _id: fc.constantFrom(...'abcde'), bad: fc.constantFrom(0, 0, 1, 2) });
  const reads = fc.array(fc.array(entity, { minLength: 8, maxLength: 12 }), { minLength: 4, maxLength: 4 });
  await using api = await serve(() => []);
  await using hub = await openHub();
  const rules = dtl(['if', ['gt', '_S.bad', 0], ['fail!', 'it is bad']], ['copy', '_id']);
  const states = new Set();

  async function outcome(id) {
    const { status, counts } = await hub.run(id, { confirmsDeletes: true });
    const kept = await findFailures(hub.store, id, {});
    for (const { state } of kept) states.add(state);
    return {
      status,
      counts: [counts.read, counts.failed],
      kept: kept.map(({ entityId, state, attempts, body }) => [entityId, state, attempts, body]),
      live: await hub.liveIds(id),
      letters: (await hub.live(`${id}-dead`)).map((letter) => letter.entity),
    };
  }

  const numRuns = Number(process.env.TAHINI_TEST_ROUNDS ?? 3);
  for (const [round, answers] of fc.sample(reads, { seed: 12, numRuns }).entries()) {
    const [together, alone] = [`together-${round}`, `alone-${round}`];
    const config = (id, more) => {
      const limits = { max_write_errors_in_retry_dataset: 2 + (round % 3), max_retries_per_entity: 1 };
      const letters = { dead_letter_dataset: `${id}-dead`, track_dead_letters: round % 2 === 0 };
      const pump = { ...limits, ...letters, max_consecutive_write_errors: 9 };
      return pipe(id, { type: 'json', url: api.url }, { transform: rules, pump, ...more });
    };
    await hub.save(config(together), config(alone, { batch_size: 1 }));
    for (const answer of answers) {
      api.answer = () => answer;
      const [first, second] = await Promise.all([outcome(together), outcome(alone)]);
      expect(first).toEqual(second);
    }
  }
  expect([...states].sort()).toEqual(['blocking', 'dead', 'retrying']);
});

test('an entity that is dismissed while a run tries it stays dismissed', async () => {
  await using hub = await openHub(receiver('in'), out(lenient));
  await hub.push('in', [{ _id: 'a', bad: true }]);
  await hub.run('out');
  const judged = await findFailures(hub.store, 'out', {});
  await resolveFailures(hub.hub, 'test', 'out', 'dismissed');
  await hub.store.transaction((tx) => saveFailures(tx, judged));

  expect(await failures(hub)).toEqual([['a', 'dismissed', 1]]);
});

test('without the fall back to single entities, the batch fails as a whole', async () => {
  await using hub = await openHub(
    receiver('in'),
    out({ ...lenient, fallback_to_single_entities_on_batch_fail: false }),
  );
  await hub.push('in', [{ _id: 'a' }, { _id: 'b', bad: true }]);

  expect(await hub.run('out')).toMatchObject({ status: 'failed', counts: { written: 0 } });
});

test('a read is retried as often as the pump allows', async () => {
  await using api = await serve(({ response }) =>
    api.requests.length % 3 === 0 ? [{ _id: 'a' }] : void response.writeHead(503).end(),
  );
  const config = (retries) =>
    pipe('out', { type: 'json', url: api.url }, { pump: { max_read_retries: retries } });
  await using hub = await openHub(config(2));
  expect(await hub.run('out')).toMatchObject({ status: 'succeeded', counts: { written: 1 } });

  await hub.save(config(1));
  expect(await hub.run('out')).toMatchObject({ status: 'failed' });
  expect(api.requests).toHaveLength(5);
});

test.each([
  [3, 'succeeded', 1],
  [0, 'failed', 0],
])('with %d batch retries, a write that Postgres refuses once has %s', async (retries, status, versions) => {
  await using hub = await openHub(receiver('in'), out({ batch_retries: retries }));
  await hub.push('in', []);
  await hub.run('out');
  await hub.push('in', [{ _id: 'a' }]);
  await hub.store.query(`create sequence tries;
    create function hiccup() returns trigger language plpgsql as $$
      begin if nextval('tries') = 1 then raise 'hiccup'; end if; return new; end $$;
    create trigger hiccup before update of next_offset on dataset for each row execute function hiccup()`);

  expect(await hub.run('out')).toMatchObject({ status });
  expect(await hub.versions('out')).toHaveLength(versions);
});
