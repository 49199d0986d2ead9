// The log page in Chromium under a flood of entries, beside a client that has stopped reading.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import pg from 'pg';
import WebSocket from 'ws';
import { compile } from '../../../scripts/setup.mjs';
import { receiver, withHub, writeConfigs } from '../hub.mjs';
import { median } from '../measure.mjs';
import { withCommas } from '../report.mjs';
import { tahini } from '../tahini.mjs';

const PER_SECOND = 5000;
const BATCH = 100;
/** A page that kept its entries would grow by this within 40,000 of them. */
const PAGE_GROWTH_BYTES = 10e6;
/** The hub's resident memory moves by tens of megabytes with its garbage. A million entries take 300 MB as JSON. */
const HUB_GROWTH_BYTES = 100e6;
const SAMPLES = 10;

const load = async (file) => import(pathToFileURL(await compile(file)));
const residentBytes = (pid) => 1024 * /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];

async function stalledClient(url, token) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'connection_init', payload: { authorization: `Bearer ${token}` } }));
  await once(socket, 'message');
  socket.pause();
  const query = 'subscription { logged { id time kind change path message pipeId runId } }';
  socket.send(JSON.stringify({ id: '1', type: 'subscribe', payload: { query } }));
  return socket.on('error', () => undefined);
}

/** Writes and announces entries as the hub does, but a batch at a time. Gives the seconds that it took. */
async function flood({ databaseUrl, redisUrl }, count, onProgress) {
  const { Events } = await load('libs/queue/src/events.ts');
  const db = new pg.Client(databaseUrl);
  await db.connect();
  const events = await Events.open({
    url: redisUrl,
    hubId: (await db.query('select id from hub')).rows[0].id,
  });
  const start = performance.now();
  try {
    for (let done = 0; done < count; done += BATCH) {
      await sleep(Math.max(0, start + (1000 * done) / PER_SECOND - performance.now()));
      await db.query(
        `insert into log_entry (time, kind, path, message, pipe_id)
         select now(), (array['info', 'debug', 'error'])[n % 3 + 1], 'pipes/orders',
           'Entry ' || n || ': ' || repeat(md5(n::text), 4), 'orders' from generate_series($1::int, $2) n`,
        [done + 1, Math.min(done + BATCH, count)],
      );
      events.announce('log');
      onProgress((done + BATCH) / count);
    }
    return (performance.now() - start) / 1000;
  } finally {
    events.close();
    await db.end();
  }
}

// How late a timer fires is how long a click would have waited.
const WATCH_DELAYS = `window.delays = [];
  (function wait(due) {
    setTimeout(() => (delays.push(Math.max(0, performance.now() - due) / 1000), wait(performance.now() + 50)), 50);
  })(performance.now() + 50)`;

async function measure({ rows, report }, hub, servers, studio) {
  const count = 2 * rows;
  const title = `Log page, ${withCommas(count)} entries at ${withCommas(PER_SECOND)}/s`;
  const { page } = studio;
  const devTools = await page.context().newCDPSession(page);
  const [samples, delays] = [[], []];
  async function sample() {
    delays.push(...(await page.evaluate('delays.splice(0)')));
    await devTools.send('HeapProfiler.collectGarbage');
    const { usedSize } = await devTools.send('Runtime.getHeapUsage');
    // The forced collection is not the page's own delay.
    await page.evaluate('new Promise((done) => setTimeout(done, 60)).then(() => void delays.splice(0))');
    return { page: usedSize, hub: residentBytes(hub.pid) };
  }
  await page.evaluate(WATCH_DELAYS);
  const seconds = await flood(servers, count, (share) => {
    if (share * SAMPLES >= samples.length + 1) samples.push(sample());
    // A failure is thrown below, where they are awaited.
    samples.at(-1)?.catch(() => undefined);
  });
  const end = performance.now();
  await studio.log.getByText(`Entry ${count}:`).waitFor({ timeout: 600_000 });
  const behind = (performance.now() - end) / 1000;
  const memory = await Promise.all(samples);

  report.add(`${title}: writing them`, { tahini: seconds }, { entities: count });
  report.add(`${title}: the last one is shown after`, { tahini: behind }, { unit: 'ms' });
  report.addLatencies(`${title}: the page's delay`, delays);
  for (const [side, name, limit] of [
    ['page', "the page's heap", PAGE_GROWTH_BYTES],
    ['hub', 'the hub, with a stalled client', HUB_GROWTH_BYTES],
  ]) {
    const [early, late] = [memory.slice(1, 4), memory.slice(-3)].map((some) =>
      median(some.map((each) => each[side])),
    );
    report.add(`${title}: ${name}, early`, { tahini: early }, { unit: 'MB' });
    report.add(`${title}: ${name}, at the end`, { tahini: late }, { unit: 'MB' });
    if (late - early > limit)
      report.fail(`${title}: ${name} grew by ${Math.round((late - early) / 1e6)} MB.`);
  }
  for (const fault of studio.faults) report.fail(`${title}: ${fault}`);
}

export async function log(bench) {
  const { launchChromium } = await load('test/support/chromium.ts');
  const { Studio } = await load('test/support/studio.ts');
  const { openServers } = await load('libs/launcher/src/index.ts');
  const dataDir = join(bench.folder, '.tahini');
  writeConfigs(bench.folder, [receiver('orders')]);

  await withHub(bench.folder, dataDir, async (hub) => {
    const link = await hub.setupLink();
    const { origin } = new URL(link);
    const stalled = await stalledClient(
      origin,
      (await tahini(['token', '--data-dir', dataDir])).stdout.trim(),
    );
    const [servers, browser] = await Promise.all([
      openServers({ dataDir, say: console.error }),
      launchChromium({ isTimed: true }),
    ]);
    try {
      const studio = new Studio(await browser.newPage({ viewport: { width: 1440, height: 900 } }), origin);
      await studio.setUp(link);
      await studio.follow('Logs');
      await studio.log.waitFor();
      await measure(bench, hub, servers, studio);
    } finally {
      stalled.terminate();
      await Promise.all([browser.close(), servers.close()]);
    }
  });
}
