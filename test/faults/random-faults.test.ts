import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { seededRandomBytes } from '@tahini/dtl';
import { eventually } from '@tahini/testing';
import { startCluster } from './cluster';
import { Shop } from './shop';

async function restartHub(hub, signal) {
  const { status } = await hub.stop(signal);
  expect(status).toBe(signal === 'SIGTERM' ? 0 : null);
  await hub.start();
}

const FAULTS = {
  'hub killed': (_cluster, hub) => restartHub(hub, 'SIGKILL'),
  'hub stopped': (_cluster, hub) => restartHub(hub, 'SIGTERM'),
  'Postgres killed': (cluster) => cluster.restartPostgres('SIGKILL'),
  'Postgres restarted': (cluster) => cluster.restartPostgres(),
  'Redis emptied': (cluster) => cluster.redis.flushall(),
  'Redis killed': (cluster) => cluster.killRedis(),
};
const ROUNDS = Number(process.env.TAHINI_TEST_ROUNDS ?? Object.keys(FAULTS).length);
const SEED = Number(process.env.TAHINI_TEST_SEED ?? 1);
const ROUNDS_PER_CHECK = 25;

function seeded(seed) {
  const bytes = seededRandomBytes(seed);
  return (limit) => Buffer.from(bytes(4)).readUInt32BE() % limit;
}

/** Every kind comes once before any comes again. */
function* shuffledFaults(random) {
  for (;;) {
    const kinds = Object.keys(FAULTS);
    while (kinds.length > 0) yield kinds.splice(random(kinds.length), 1)[0];
  }
}

/** Returns at a random moment when runs are going on. One that an earlier fault left as running does not count. */
async function awaitRuns({ sql }, random) {
  const [{ now }] = await sql('select now()::text');
  await sleep(random(500));
  return eventually(async () => {
    const runs = await sql(`select from run where status = 'running' and started_at > $1`, now);
    expect(runs).not.toEqual([]);
    return runs.length;
  });
}

async function expectSettled({ sql, hubs }, shops) {
  await eventually(async () => {
    await sleep(250);
    const unfinished = `select pipe_id, status from run where finished_at is null
      union all select pipe_id, 'behind' from pump join schedule using (pipe_id)
      where not is_caught_up and rule like '%change%'`;
    expect(await sql(unfinished)).toEqual([]);
    for (const shop of shops) await shop.expectLatest(hubs[0]);
    for (const shop of shops) await shop.expectHistories(hubs[1]);
  }, 90_000);
}

test(
  `two hubs lose no change and double no version in ${ROUNDS} rounds of faults, with seed ${SEED}`,
  async () => {
    // A fault can hold a pipe up until its lease runs out. Meanwhile the next rounds go to other pipes.
    const shops = ['north', 'south', 'west'].map((name, n) => new Shop(name, seeded(SEED + n + 1)));
    await using cluster = await startCluster(
      shops.flatMap(({ configs }) => configs),
      2,
    );
    const { hubs, sql } = cluster;
    for (const shop of shops) await shop.pushChanges(hubs);
    const random = seeded(SEED);
    const faults = shuffledFaults(random);
    const runsHit = {};

    // A fault may come just after the runs have ended, so the rounds go on until one has cut a run short.
    for (let round = 1, hasCutRun = false; round <= ROUNDS || !hasCutRun; round++) {
      const [shop, kind] = [shops[round % shops.length], faults.next().value];
      let isPushing = true;
      const push = async () => {
        for (; isPushing; await sleep(400)) await shop.pushChanges(hubs);
      };
      const strike = async () => {
        const count = await awaitRuns(cluster, random).finally(() => (isPushing = false));
        runsHit[kind] = (runsHit[kind] ?? 0) + count;
        // One more push meets the fault, and nothing comes after it that would wake the pipes.
        return FAULTS[kind](cluster, hubs[random(hubs.length)]);
      };
      await Promise.all([push().then(() => shop.pushChanges(hubs)), strike()]);
      if (round % ROUNDS_PER_CHECK !== 0 && round < ROUNDS) continue;

      await expectSettled(cluster, shops);
      const endings = await sql(`select coalesce(error_code, status) as ending, count(*)::int from run
        where trigger <> 'push' group by 1`);
      const runs = Object.fromEntries(endings.map(({ ending, count }) => [ending, count]));
      const changes = shops.reduce((sum, { changeCount }) => sum + changeCount, 0);
      if (ROUNDS > ROUNDS_PER_CHECK)
        process.stderr.write(`${JSON.stringify({ round, changes, runsHit, runs })}\n`);
      hasCutRun = Object.keys(runs).some((ending) => ending !== 'succeeded');
    }
  },
  240_000 + ROUNDS * 20_000,
);
