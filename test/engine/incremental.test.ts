// TAHINI_TEST_SEEDS=N runs N seeds, from TAHINI_TEST_FIRST_SEED on. The last test needs about ten.
import { expect, test } from '@jest/globals';
import { findAllDatasets } from '@tahini/store';
import { openHub } from './open-hub';
import { History, HISTORY_FEATURES } from './random-history';
import { configOf, dice, featuresShown, PIPE_FEATURES, randomGraph } from './random-pipes';
import { useStillClock } from './still-clock';

const { TAHINI_TEST_SEEDS, TAHINI_TEST_FIRST_SEED = 1 } = process.env;
/** Together they exercise every feature. */
const CHOSEN_SEEDS = [1, 2, 4, 5, 9];
const seeds = TAHINI_TEST_SEEDS
  ? Array.from({ length: Number(TAHINI_TEST_SEEDS) }, (_, n) => Number(TAHINI_TEST_FIRST_SEED) + n)
  : CHOSEN_SEEDS;
const ROUNDS = TAHINI_TEST_SEEDS ? 3 : 2;
const ACTIONS_PER_ROUND = 14;
const exercised = new Set();

// The dice are thrown at a run's transactions, so with one more a seed would take another course.
useStillClock();

async function openWith(nodes) {
  const hub = await openHub(...nodes.map(configOf));
  for (const { id, isReceiver, entities } of nodes)
    if (isReceiver) await hub.push(id, [...entities.values()]);
  return hub;
}

async function runInOrder(hub, ids) {
  for (const id of ids) expect({ id, ...(await hub.run(id)) }).toMatchObject({ id, status: 'succeeded' });
}

/** A parent remembers the children that it has lost, which a fresh hub cannot know of. */
function withoutDeletedChildren(key, value) {
  if (key !== '$children') return value;
  const children = [value].flat().filter(({ _deleted }) => !_deleted);
  return children.length > 0 ? children : undefined;
}

async function contents(hub, nodes) {
  const datasets = {};
  for (const { id } of nodes)
    datasets[id] = JSON.parse(JSON.stringify(await hub.live(id), withoutDeletedChildren));
  return datasets;
}

const logEnds = async ({ store }) =>
  (await findAllDatasets(store)).map(({ id, nextOffset }) => [id, nextOffset]);

test.each(seeds)(
  'incremental equals from scratch, seed %i',
  async (seed) => {
    const random = dice(seed);
    const nodes = randomGraph(random);
    await using hub = await openWith(nodes);
    const history = new History(hub, nodes, random);
    if (!random.oneIn(4)) await history.settle();

    for (let round = 0; round < ROUNDS; round++) {
      for (let action = 0; action < ACTIONS_PER_ROUND; action++) await history.act();
      await history.settle();

      await using fresh = await openWith(nodes);
      await runInOrder(fresh, history.pumps);
      expect(await contents(hub, nodes)).toEqual(await contents(fresh, nodes));

      for (const node of nodes) {
        const shown = featuresShown(node, await hub.live(node.id), await hub.versions(node.id));
        for (const feature of [...shown, ...history.done]) exercised.add(feature);
      }
    }

    const ends = await logEnds(hub);
    await runInOrder(hub, history.pumps);
    expect(await logEnds(hub)).toEqual(ends);
  },
  120_000,
);

test('the seeds have exercised every feature', () => {
  expect([...PIPE_FEATURES, ...HISTORY_FEATURES].filter((feature) => !exercised.has(feature))).toEqual([]);
});
