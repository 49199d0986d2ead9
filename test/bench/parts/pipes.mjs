// A hub with many pipes, all of which have run: what it costs at rest, and how quickly it lists them.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { follower, pipe, until, untilIndexed, withHub, writeConfigs } from '../hub.mjs';
import { cpuSeconds, median, repeat, seconds } from '../measure.mjs';
import { withCommas } from '../report.mjs';

const SYSTEMS = 10;
const CHAIN = 4;
const PAGE = 50;
const CLIENTS = 16;
const FIELDS =
  'id status system { id type } sinkDataset { id liveCount } lastRun { id status finishedAt entitiesWritten }';
const QUERY = `{ pipes { ${FIELDS} } }`;
const PAGE_QUERY = `query ($after: ID) { pipes(first: ${PAGE}, after: $after) { ${FIELDS} } }`;
const SIMPLE_QUERY = 'query ($id: ID!) { dataset(id: $id) { id liveCount } }';

/** Chains on default schedules, each of which starts at a system. */
const configs = (count, url) => [
  ...Array.from({ length: SYSTEMS }, (_, n) => ({
    _id: `system-${n}`,
    type: 'system:url',
    url_pattern: `${url}/%s`,
  })),
  ...Array.from({ length: count }, (_, n) =>
    n % CHAIN
      ? follower(`pipe-${n}`, `pipe-${n - 1}`)
      : pipe(`pipe-${n}`, { type: 'json', system: `system-${(n / CHAIN) % SYSTEMS}`, url: 'entities' }),
  ),
];

async function measureIdle(hub, title, { idle, report }) {
  const read = () => ({
    'the hub': cpuSeconds(hub.pid, { withChildren: false }),
    Postgres: cpuSeconds(hub.serverPid('postgres'), { withChildren: true }),
    Redis: cpuSeconds(hub.serverPid('redis'), { withChildren: true }),
  });
  await sleep(idle * 250);
  const before = read();
  const time = await seconds(() => sleep(idle * 1000));
  for (const [name, after] of Object.entries(read()))
    report.add(`${title}: idle CPU of ${name}`, { tahini: (after - before[name]) / time }, { unit: 'core' });
}

async function measureQueries(hub, title, { pipes: count, samples, report }) {
  const times = await repeat(samples, (n) =>
    seconds(() => hub.query(PAGE_QUERY, { after: `pipe-${n % 9}` })),
  );
  report.add(`${title}: a GraphQL page of ${PAGE}`, { tahini: median(times) }, { unit: 'ms' });

  const ask = () => repeat(2 * samples, (n) => hub.query(SIMPLE_QUERY, { id: `pipe-${n % count}` }));
  const askTogether = () => Promise.all(Array.from({ length: CLIENTS }, ask));
  await askTogether();
  const time = await seconds(askTogether);
  const entities = 2 * samples * CLIENTS;
  report.add(`${title}: ${withCommas(entities)} simple GraphQL queries`, { tahini: time }, { entities });
}

export async function pipes(bench) {
  const { folder, pipes: count, rounds, report } = bench;
  const title = `${withCommas(count)} pipes`;
  const source = createServer((_, response) => response.end('[{"_id": "one", "trail": "source"}]'));
  await once(source.listen(0, '127.0.0.1').unref(), 'listening');
  writeConfigs(folder, configs(count, `http://127.0.0.1:${source.address().port}`));

  await withHub(folder, join(folder, '.tahini'), async (hub) => {
    const hasRun = ({ id, status, sinkDataset }) => {
      if (['FAILED', 'INVALID'].includes(status)) throw new Error(`${id} is ${status}.`);
      return status === 'SUCCEEDED' && sinkDataset?.liveCount === 1;
    };
    await until('every pipe to run', async () => (await hub.query(QUERY)).pipes.every(hasRun), {
      pauseMs: 1000,
    });
    await untilIndexed(hub);
    await measureIdle(hub, title, bench);
    await repeat(rounds, async () => {
      const time = await seconds(() => hub.query('{ searchEntities(text: "one kraken") { entityId } }'));
      report.add(`${title}: a search of all datasets`, { tahini: time }, { unit: 'ms' });
    });

    const times = await repeat(5 * rounds, () => seconds(() => hub.query(QUERY)));
    report.add(`${title}: all in one GraphQL query`, { tahini: median(times) }, { unit: 'ms' });
    const scrapes = await repeat(rounds, () => seconds(async () => (await hub.send('/metrics')).text()));
    report.add(`${title}: a scrape of the metrics`, { tahini: median(scrapes) }, { unit: 'ms' });
    await measureQueries(hub, title, bench);
    const listed = (await hub.query(QUERY)).pipes;
    const having = (field) => listed.filter((each) => each[field]).length;
    report.agree(title, 'the project', { systems: Math.ceil(count / CHAIN), datasets: count, runs: count });
    report.agree(title, 'Tahini', {
      systems: having('system'),
      datasets: having('sinkDataset'),
      runs: having('lastRun'),
    });
  });
  source.close();
}
