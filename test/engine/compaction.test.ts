import { expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { changeConfigs, pullHeaders } from '@tahini/engine';
import { ensureDataset, findDataset, readHistory, takeUpkeepTurn, versionCountOf } from '@tahini/store';
import { dataset, dtl, hops, pipe, receiver } from '@tahini/testing';
import { numbered, openHub } from './open-hub';
import { age, compact, pushValues, upkeep, values } from './upkeep';

const inbound = (compaction, id = 'in') => receiver(id, { compaction });
const KEEP_ONE = { keep_versions: 1 };
const byCode = dtl(['add', 'ports', hops('in p', ['eq', '_S.port', 'p.value'], { return: 'p._id' })]);

test('by default, 30 days of history are kept, and two versions of each entity from before that', async () => {
  await using hub = await openHub(receiver('in'));
  await pushValues(hub, 'in', 'a', 1, 2, 3, 4);
  await hub.push('in', [{ _id: 'b', value: 'gone', _deleted: true }]);
  await age(hub, 'in', 719);
  await upkeep(hub);
  expect(await compact(hub, 'in')).toBe(0);

  await age(hub, 'in', 2);
  await pushValues(hub, 'in', 'a', 5, 6);
  await upkeep(hub);
  expect(await values(hub, 'in')).toEqual([3, 4, 'gone', 5, 6]);
  const stored = await findDataset(hub.store, 'in');
  expect(versionCountOf(stored)).toBe(5);
  expect((await readHistory(hub.store, stored, 'a', { limit: 9 })).map(({ previous }) => previous)).toEqual([
    5, 3, 2, 1,
  ]);
});

test('keep_versions is honoured at once, also when it is lowered, and for more than a step holds', async () => {
  await using hub = await openHub(inbound({ keep_versions: 4500 }));
  await pushValues(hub, 'in', 'a', ...Array(5000).keys());
  await upkeep(hub);
  expect(await hub.versions('in')).toHaveLength(4500);
  await hub.save(inbound({ keep_versions: 4500, retract: true }));
  await hub.push('in', [{ _id: 'a', value: 'last', $retract: true }]);
  await upkeep(hub);
  expect(await values(hub, 'in')).toEqual(['last']);

  await pushValues(hub, 'in', 'b', 1, 2, 3);
  await upkeep(hub);
  await hub.save(inbound({ keep_versions: 2 }));
  await upkeep(hub);
  expect(await values(hub, 'in')).toEqual(['last', 2, 3]);
});

test('global defaults apply unless the pipe has its own, and of two writers the one that keeps most decides', async () => {
  const metadata = { _id: 'node', type: 'metadata', global_defaults: { compaction_keep_versions: 1 } };
  const second = receiver('second', { sink: dataset('both'), compaction: { keep_versions: 3 } });
  await using hub = await openHub(metadata, receiver('in'), receiver('both'), second);
  for (const id of ['in', 'both']) await pushValues(hub, id, 'a', 1, 2, 3, 4);
  await upkeep(hub);
  expect([await values(hub, 'in'), await values(hub, 'both')]).toEqual([[4], [2, 3, 4]]);
});

test('automatic, sink, compaction_interval and growth_threshold say when', async () => {
  const options = {
    never: { automatic: false },
    daily: { sink: false },
    rested: { compaction_interval: 7200 },
    grown: { growth_threshold: 2 },
  };
  const ids = Object.keys(options);
  await using hub = await openHub(...ids.map((id) => inbound({ ...KEEP_ONE, ...options[id] }, id)));
  async function countsAfter(hours, ...more) {
    for (const id of ids) {
      await pushValues(hub, id, 'a', ...more);
      await age(hub, id, hours);
    }
    await upkeep(hub);
    return Promise.all(ids.map(async (id) => (await values(hub, id)).length));
  }
  expect(await countsAfter(0, 1, 2, 3)).toEqual([3, 1, 1, 1]);
  expect(await countsAfter(1, 4)).toEqual([4, 2, 2, 2]);
  expect(await countsAfter(2, 5)).toEqual([5, 3, 1, 3]);
  expect(await countsAfter(22, 6)).toEqual([6, 1, 1, 1]);
  expect(await compact(hub, 'never')).toBe(5);
});

test('options that are wrong, unknown or unreadable are named, and nothing is removed on a guess', async () => {
  await using hub = await openHub(inbound({ ...KEEP_ONE, keep_version: 1 }));
  await pushValues(hub, 'in', 'a', 1, 2, 3);
  await age(hub, 'in', 1000);
  expect((await hub.hub.catalog()).pipe('in').findings).toMatchObject([{ code: 'unused-option' }]);
  await expect(hub.save(inbound({ keep_versions: 0 }))).rejects.toThrow('time_threshold_hours');
  await expect(hub.save(inbound({ growth_threshold: 0.5 }))).rejects.toThrow('growth_threshold');

  await hub.save(inbound({ keep_versions: '$ENV(unset)' }));
  await upkeep(hub);
  await changeConfigs(hub.hub, undefined, () => ({ removed: [{ kind: 'pipe', id: 'in' }] }));
  await upkeep(hub);
  await expect(compact(hub, 'in')).rejects.toMatchObject({ code: 'no-compaction-rules' });
  expect(await values(hub, 'in')).toEqual([1, 2, 3]);
});

test('a pipe that reads every version gets every version', async () => {
  const numberedCopy = dtl(['add', '_id', ['string', '_S.value']]);
  const out = pipe('out', dataset('in', { include_previous_versions: true }), { transform: numberedCopy });
  await using hub = await openHub(inbound(KEEP_ONE), out);
  await pushValues(hub, 'in', 'a', 1, 2);
  expect(await compact(hub, 'in')).toBe(0);
  await hub.run('out');
  await pushValues(hub, 'in', 'a', 3, 4);
  await upkeep(hub);
  expect(await values(hub, 'in')).toEqual([2, 3, 4]);
  await hub.run('out');
  expect(await hub.liveIds('out')).toEqual(['1', '2', '3', '4']);
});

test('by default, a dataset whose every version some pipe reads keeps them all, staged or not', async () => {
  const history = { include_previous_versions: true };
  const union = pipe('union', { type: 'union_datasets', datasets: ['other'], ...history });
  await using hub = await openHub(
    receiver('in'),
    receiver('other'),
    pipe('out', dataset('in', history)),
    union,
  );
  for (const id of ['in', 'other']) await pushValues(hub, id, 'a', 1, 2, 3);
  for (const id of ['out', 'union']) await hub.run(id);
  const ids = ['in', 'other', 'source/union'];
  for (const id of ids) await age(hub, id, 1000);
  await upkeep(hub);
  for (const id of ids) expect(await values(hub, id)).toEqual([1, 2, 3]);

  await hub.save(inbound(KEEP_ONE, 'other'));
  await upkeep(hub);
  expect(await values(hub, 'source/union')).toEqual([3]);
});

test('a place in another dataset does not count as having read this one', async () => {
  await using hub = await openHub(inbound(KEEP_ONE), receiver('other'), pipe('out', dataset('other')));
  await pushValues(hub, 'other', 'a', 1, 2, 3);
  await pushValues(hub, 'in', 'a', 1, 2);
  await hub.run('out');
  await hub.save(pipe('out', dataset('in')));
  expect(await compact(hub, 'in')).toBe(0);
});

test('a join still finds the old key of a change, and its idle index holds nothing back', async () => {
  await using hub = await openHub(
    inbound(KEEP_ONE),
    receiver('ships'),
    pipe('out', dataset('ships'), { transform: byCode }),
  );
  await pushValues(hub, 'in', 'alta', 'A');
  await hub.push('ships', [{ _id: 's', port: 'A' }]);
  await hub.run('out');
  await pushValues(hub, 'in', 'alta', 'B', 'C');
  expect(await compact(hub, 'in')).toBe(0);
  await hub.run('out');
  expect(await hub.live('out')).toEqual([{ _id: 's', ports: [] }]);

  await pushValues(hub, 'in', 'alta', 'D');
  await hub.run('out');
  await upkeep(hub);
  expect(await values(hub, 'in')).toEqual(['D']);
});

test('"is-changed" keeps the version before the latest', async () => {
  const out = pipe('out', dataset('in'), { transform: dtl(['add', 'is', ['is-changed', '_.value']]) });
  await using hub = await openHub(inbound(KEEP_ONE), out);
  await pushValues(hub, 'in', 'a', 1, 2, 3);
  await hub.run('out');
  await upkeep(hub);
  expect(await values(hub, 'in')).toEqual([2, 3]);
});

test('a run that is going on, an unfinished full push and a tripped circuit breaker hold it back', async () => {
  await using hub = await openHub(
    inbound(KEEP_ONE),
    inbound(KEEP_ONE, 'pushed'),
    inbound(KEEP_ONE, 'tripped'),
    pipe('out', { type: 'embedded', entities: [] }, { transform: byCode }),
  );
  await hub.store.query(
    `insert into run (pipe_id, status, trigger, started_at) values ('out', 'running', 'manual', now())`,
  );
  await pushValues(hub, 'in', 'a', 1, 2);
  const full = { isFull: true, sequenceId: 's' };
  await hub.push(
    'pushed',
    [1, 2].map((value) => ({ _id: 'a', value })),
    { ...full, isFirst: true },
  );
  await pushValues(hub, 'tripped', 'a', 1, 2);
  await ensureDataset(hub.store, 'held/tripped');
  await upkeep(hub);
  for (const id of ['in', 'pushed', 'tripped']) expect(await values(hub, id)).toEqual([1, 2]);
  await expect(compact(hub, 'tripped')).rejects.toMatchObject({ code: 'dataset-held' });

  await hub.run('out');
  await hub.push('pushed', [], { ...full, isLast: true });
  await upkeep(hub);
  for (const id of ['in', 'pushed']) expect(await values(hub, id)).toEqual([2]);
});

test('ttl_deletes_hours removes a deleted entity once it is old and read, and outside readers are told', async () => {
  await using hub = await openHub(inbound({ ttl_deletes_hours: 2 }), pipe('out', dataset('in')));
  await hub.push('in', [
    { _id: 'a', value: 1 },
    { _id: 'back', _deleted: true, value: 2 },
    { _id: 'back', value: 3 },
  ]);
  await hub.run('out');
  await hub.push('in', [{ _id: 'a', _deleted: true }]);
  await age(hub, 'in', 3);
  await hub.push('in', [{ _id: 'young', _deleted: true, value: 4 }]);
  expect(await compact(hub, 'in')).toBe(0);

  await hub.run('out');
  await upkeep(hub);
  expect(await hub.liveIds('out')).toEqual(['back']);
  expect(await values(hub, 'in')).toEqual([2, 3, 4]);
  const stored = await findDataset(hub.store, 'in');
  expect(stored).toMatchObject({ liveCount: 1, deletedCount: 1 });
  expect(pullHeaders(stored)).toMatchObject({ 'x-dataset-last-removed-delete': '3' });
});

test('with keep_versions 0, old entities go too, unless a pipe joins them', async () => {
  const expiring = { keep_versions: 0, time_threshold_hours: 1 };
  await using hub = await openHub(
    inbound(expiring),
    inbound(expiring, 'events'),
    pipe('out', dataset('ships'), { transform: byCode }),
  );
  for (const id of ['in', 'events']) {
    await pushValues(hub, id, 'old', 1, 2);
    await age(hub, id, 2);
    await pushValues(hub, id, 'new', 3);
  }
  await upkeep(hub);
  expect([await values(hub, 'in'), await values(hub, 'events')]).toEqual([[2, 3], [3]]);
  expect(await findDataset(hub.store, 'events')).toMatchObject({ liveCount: 1 });
});

test('only the entity\'s own "$retract" counts, and only when the pipe asks for it', async () => {
  await using hub = await openHub(inbound({ retract: true }), receiver('plain'));
  for (const id of ['in', 'plain']) {
    await hub.push(id, [
      { _id: 'a', value: 1 },
      { _id: 'a', value: 2, $retract: true },
      { _id: 'b', value: 3 },
      { _id: 'b', value: 4, child: { $retract: true } },
    ]);
  }
  await upkeep(hub);
  expect([await values(hub, 'in'), await values(hub, 'plain')]).toEqual([
    [2, 3, 4],
    [1, 2, 3, 4],
  ]);
});

test('a round with nothing to do makes no query per dataset, and none while another is going on', async () => {
  const ids = numbered(12).map(({ _id }) => _id);
  await using hub = await openHub(...ids.map((id, n) => inbound(n % 2 ? KEEP_ONE : {}, id)));
  for (const id of ids) await pushValues(hub, id, 'a', 1, 2, 3);
  const query = jest.spyOn(hub.store, 'query');
  await takeUpkeepTurn(hub.store, () => upkeep(hub));
  expect(query).not.toHaveBeenCalled();
  await upkeep(hub);
  query.mockClear();
  await upkeep(hub);
  expect(query.mock.calls.length).toBeLessThan(8);
});

// Apart, since one kind of reader would hold compaction back for the others.
test.each([[['joined', 'copy']], [['merged']], [['history']]])(
  'a hub that compacts at random moments has the same live data as one that never does: %j',
  async (pumps) => {
    const pipesOf = (name, compaction) => {
      const [ships, ports, joined] = ['ships', 'ports', 'joined'].map((id) => `${name}-${id}`);
      const join = hops(`${ports} p`, ['eq', '_S.code', 'p.code'], { return: ['list', 'p._id', 'p.n'] });
      const merge = {
        type: 'merge',
        version: 2,
        identity: 'composite',
        datasets: [`${ships} s`, `${ports} p`],
        equality: [['eq', 's.code', 'p.code']],
      };
      const everyVersion = dataset(ports, { include_previous_versions: true });
      return [
        inbound(compaction, ships),
        inbound(compaction, ports),
        pipe(joined, dataset(ships), { compaction, transform: dtl(['add', 'ports', join]) }),
        pipe(`${name}-merged`, merge, { compaction }),
        pipe(`${name}-copy`, dataset(joined), { compaction }),
        pipe(`${name}-history`, everyVersion, { transform: dtl(['add', '_id', ['string', '_S._updated']]) }),
      ];
    };
    const entity = fc.record({
      _id: fc.constantFrom('a', 'b', 'c', 'd'),
      code: fc.nat(2),
      n: fc.nat(1),
      _deleted: fc.constantFrom(false, false, true),
    });
    const stepsOf = (pumps) =>
      fc.array(
        fc.oneof(
          fc.record({
            push: fc.constantFrom('ships', 'ports'),
            entities: fc.array(entity, { minLength: 1, maxLength: 4 }),
          }),
          fc.record({ run: fc.constantFrom(...pumps) }),
          fc.record({ alongside: fc.option(fc.constantFrom(...pumps), { freq: 2 }) }),
        ),
        { minLength: 60, maxLength: 60 },
      );

    let removed = 0;
    async function compare(steps) {
      const eager = { keep_versions: 1, ttl_deletes_hours: 0 };
      const configs = [...pipesOf('eager', eager), ...pipesOf('never', { automatic: false })];
      const ids = ['ships', 'ports', ...pumps];
      await using hub = await openHub(...configs.filter(({ _id }) => ids.includes(_id.split('-')[1])));
      const onBoth = (act) => Promise.all(['eager', 'never'].map(act));
      // The versions of the two hubs have other offsets, since a deletion that is sent again after its removal is new.
      const outcome = async (id) => (id.endsWith('history') ? (await hub.live(id)).length : hub.live(id));
      async function run(id) {
        await onBoth(async (name) => expect((await hub.run(`${name}-${id}`)).error).toBeUndefined());
        expect(await outcome(`eager-${id}`)).toEqual(await outcome(`never-${id}`));
      }
      for (const { push, entities, ...other } of steps) {
        if (push) await onBoth((name) => hub.push(`${name}-${push}`, entities));
        else if (other.run) await run(other.run);
        else await Promise.all([upkeep(hub), other.alongside && run(other.alongside)]);
      }
      for (const id of pumps) await run(id);
      for (const id of ids) {
        expect(await outcome(`eager-${id}`)).toEqual(await outcome(`never-${id}`));
        const stored = await findDataset(hub.store, `eager-${id}`);
        if (stored) expect(versionCountOf(stored)).toBe((await hub.versions(stored.id)).length);
        removed += stored?.removedCount ?? 0;
      }
      expect((await hub.store.query(`select message from log_entry where kind = 'error'`)).rows).toEqual([]);
    }
    const numRuns = Number(process.env.TAHINI_TEST_ROUNDS ?? 2);
    await fc.assert(fc.asyncProperty(stepsOf(pumps), compare), { seed: 4, numRuns, endOnFailure: true });
    expect(removed).toBeGreaterThan(20);
  },
  120_000,
);
