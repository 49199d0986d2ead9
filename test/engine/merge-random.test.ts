import { expect, jest, test } from '@jest/globals';
import { seededRandomBytes } from '@tahini/dtl';
import { runUpkeep } from '@tahini/engine';
import { findDataset, KeyTable, stagingId, versionCountOf } from '@tahini/store';
import { dataset, pipe, receiver } from '@tahini/testing';
import { numbered, openHub } from './open-hub';
import { useStillClock } from './still-clock';

const INPUTS = ['a', 'b', 'c'];
const compaction = { keep_versions: 1, time_threshold_hours: 0, compaction_interval: 0, growth_threshold: 1 };
const receivers = INPUTS.map((id) => receiver(id, { compaction }));
const merge = (identity) =>
  pipe('all', {
    type: 'merge',
    datasets: ['a a', 'b b', 'c c'],
    equality_sets: [
      ['a.x', 'b.x'],
      ['b.y', 'c.y'],
    ],
    identity,
    strategy: 'list',
  });
const upkeep = (hub) => runUpkeep(hub.hub, { signal: new AbortController().signal });

useStillClock();

/** Compares every pair, and shares nothing with the engine. */
function expected(state, identity) {
  const parts = INPUTS.flatMap((id, input) =>
    [...state[id].values()]
      .filter(({ _deleted }) => !_deleted)
      .sort((p, q) => (p._id < q._id ? -1 : 1))
      .map((entity) => ({ input, entity })),
  );
  const share = (p, q, key) => p.entity[key].some((value) => q.entity[key].includes(value));
  const isLinked = (p, q) =>
    (p.input < 2 && q.input < 2 && share(p, q, 'x')) || (p.input > 0 && q.input > 0 && share(p, q, 'y'));
  const [left, merged] = [new Set(parts), []];
  for (const first of left) {
    const group = new Set([first]);
    for (const member of group) for (const other of left) if (isLinked(member, other)) group.add(other);
    const members = parts.filter((part) => group.has(part) && left.delete(part));
    merged.push({
      _id:
        identity === 'first'
          ? first.entity._id
          : members.map(({ input, entity }) => `${input}|${entity._id}`).join('|'),
      $ids: members.map(({ entity }) => `~:${entity._id}`),
      $merged: members.map(({ entity }) => entity),
    });
  }
  return merged.sort((p, q) => (p._id < q._id ? -1 : 1));
}

/** Runs the pipe, but lets `meddle` act before the commit of one of its transactions. */
async function runMeddled(hub, transactions, meddle) {
  const { store } = hub;
  const original = store.transaction.bind(store);
  let count = 0;
  store.transaction = (work, begin) => {
    const isChosen = ++count === transactions;
    return original(async (tx) => {
      const result = await work(tx);
      const { rowCount } = await tx.query(
        `select from pg_locks where pid = pg_backend_pid() and relation = 'staging'::regclass`,
      );
      if (isChosen && rowCount > 0) await meddle();
      return result;
    }, begin);
  };
  await hub.run('all');
  store.transaction = original;
}

test.each([
  [1, 'composite'],
  [2, 'first'],
])(
  'through changes, failures and compaction a merge is as from scratch (seed %s, %s)',
  async (seed, identity) => {
    await using hub = await openHub(...receivers, merge(identity));
    const bytes = seededRandomBytes(seed);
    const below = (limit) => bytes(1)[0] % limit;
    const keys = () => Array.from({ length: below(3) }, () => below(30));
    const state = { a: new Map(), b: new Map(), c: new Map() };
    async function change() {
      for (const id of INPUTS) {
        const entities = Array.from({ length: below(6) }, () => ({
          _id: `${id}"\t${below(12)}`,
          x: keys(),
          y: keys(),
          ...(below(5) === 0 && { _deleted: true }),
        }));
        for (const entity of entities) state[id].set(entity._id, entity);
        await hub.push(id, entities);
      }
    }

    using linked = jest.spyOn(KeyTable.prototype, 'scan');
    const scans = [];
    for (let round = 0; round < 25; round++) {
      // With so much to catch up on, the links are read at once instead of looked up.
      for (let times = round === 15 ? 16 : 1; times > 0; times--) await change();
      linked.mockClear();
      await runMeddled(hub, 2 + below(8), below(2) ? change : () => Promise.reject(new Error('It broke.')));
      if (below(2)) await change();
      if (below(3) === 0) await upkeep(hub);

      expect(await hub.run('all')).toMatchObject({ status: 'succeeded' });
      expect(await hub.live('all')).toEqual(expected(state, identity));
      scans.push(linked.mock.calls.length > 0);
    }
    expect([scans[0], scans[15], scans[24]]).toEqual([true, true, false]);
    expect((await findDataset(hub.store, 'a')).removedCount).toBeGreaterThan(0);
  },
);

test('when every link moves, the work goes in batches and no entity is deleted on the way', async () => {
  await using hub = await openHub(...receivers, merge('first'));
  await hub.push(
    'a',
    numbered(4500, (n) => ({ x: n })),
  );
  await hub.push(
    'b',
    numbered(4500, (n) => ({ _id: `b${n}`, x: n })),
  );
  await hub.run('all');

  await hub.push(
    'b',
    numbered(4500, (n) => ({ _id: `b${n}`, x: (n + 1) % 4500 })),
  );
  const transactions = jest.spyOn(hub.store, 'transaction');

  expect((await hub.run('all')).counts).toMatchObject({ read: 4500, written: 4500, deleted: 0 });
  expect(transactions.mock.calls.length).toBeLessThan(50);
  expect((await hub.live('all')).filter(({ $merged: [a, b] }) => a.x === b.x)).toHaveLength(4500);
});

test('what is staged is compacted, and dropped when the source is no longer staged', async () => {
  await using hub = await openHub(...receivers, merge('first'));
  const staging = () => findDataset(hub.store, stagingId('all'));
  for (const x of [1, 2, 3]) {
    await hub.push('a', [{ _id: '1', x }]);
    await hub.run('all');
  }

  await upkeep(hub);
  expect(versionCountOf(await staging())).toBe(1);

  await hub.save(pipe('all', dataset('a')));
  await upkeep(hub);
  expect(await staging()).toBeUndefined();
});
