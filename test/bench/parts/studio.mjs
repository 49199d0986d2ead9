// Each page of the studio in Chromium, in a hub with many pipes and one large dataset.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compile } from '../../../scripts/setup.mjs';
import { generate } from '../generate.mjs';
import { filePipe, follower, pipe, until, withHub, writeConfigs } from '../hub.mjs';
import { repeat } from '../measure.mjs';
import { withCommas } from '../report.mjs';

const SYSTEMS = 20;
const GLOBALS = 10;
const PIPES_PER_CHAIN = 4;

const load = async (file) => import(pathToFileURL(await compile(file)));
const times = (length, make) => Array.from({ length }, (_, n) => make(n));

/** Chains that collect, enrich, meet in a global dataset, prepare and deliver. */
export function configs(count, url) {
  const chains = Math.max(1, Math.ceil((count - GLOBALS) / PIPES_PER_CHAIN));
  const globals = Math.min(GLOBALS, chains);
  const system = (n) => `system-${n % SYSTEMS}`;
  return [
    ...times(SYSTEMS, (n) => ({ _id: system(n), type: 'system:url', url_pattern: `${url}/%s` })),
    ...times(globals, (global) => {
      const datasets = times(chains, (n) => `enrich-${n}`).filter((_, n) => n % globals === global);
      return pipe(`global-${global}`, { type: 'union_datasets', datasets });
    }),
    ...times(chains, (n) => [
      pipe(`collect-${n}`, { type: 'json', system: system(n), url: 'entities' }),
      follower(`enrich-${n}`, `collect-${n}`),
      follower(`prepare-${n}`, `global-${n % globals}`),
      pipe(
        `share-${n}`,
        { type: 'dataset', dataset: `prepare-${n}` },
        { sink: { type: 'json', system: system(n), url: 'entities' } },
      ),
    ]).flat(),
    filePipe('orders', 'orders.jsonl'),
  ];
}

const row = (table) => `table[aria-label="${table}"] tbody tr[aria-rowindex]`;
const entity = '[aria-label=Entities] a';
const code = (label) => `[aria-label="${label}"] .cm-line`;
const card = '.react-flow__node a';

/** Each with what must be drawn for the page to count as usable. */
const pages = [
  ['overview', '/', '[aria-label=Sources] a', '[aria-label=Throughput] [role=img]', row('Recent runs')],
  ['graph of all pipes', '/?view=pipes', card],
  ['pipes', '/pipes', row('Pipes')],
  ["a pipe's runs", '/pipes/orders', row('Runs'), '[role=log] [data-kind]'],
  ["a pipe's config", '/pipes/enrich-0?tab=config', code('Config')],
  ["a pipe's input", '/pipes/enrich-0?tab=input', entity],
  ["a pipe's output", '/pipes/orders?tab=output', entity],
  ["a global pipe's graph", '/pipes/global-0?tab=graph', card],
  ["a pipe's history", '/pipes/orders?tab=history', row('History')],
  ['new pipe', '/new/pipe', code('Config')],
  ['datasets', '/datasets', row('Datasets')],
  ['the large dataset', '/datasets/orders', entity],
  ['an entity in it', '/datasets/orders?entity=order-00000007', code('Entity')],
  ['a search in it', '/datasets/orders?q=customer-0000007', entity],
  ['systems', '/systems', row('Systems')],
  ['a system', '/systems/system-0', row('Pipes')],
  ['flows', '/flows', row('Flows')],
  ['a flow', '/flows/share-0', card],
  ['logs', '/logs', '[role=log] [data-kind]'],
  ['queues', '/settings?tab=queues', 'main dl'],
];

/** Gives the seconds since the page began to load. It looks on each frame, where a locator would poll slowly. */
const drawn = (page, selectors) =>
  page.evaluate(async (wanted) => {
    const { document, requestAnimationFrame } = globalThis;
    for (const end = performance.now() + 60_000; performance.now() < end;) {
      await new Promise((resolve) => requestAnimationFrame(resolve));
      if (wanted.every((each) => document.querySelector(each))) return performance.now() / 1000;
    }
    throw new Error(`The page never had ${wanted}.`);
  }, selectors);

async function measure(studio, { rounds, report }, title) {
  const { page } = studio;
  for (const [name, path, ...selectors] of pages) {
    const open = async () => {
      await page.goto(studio.url + path, { waitUntil: 'commit' });
      return drawn(page, selectors);
    };
    // Fills the browser's cache, which holds the studio's files from one day to the next.
    await open();
    await repeat(rounds, async () =>
      report.add(`${title}: ${name}`, { tahini: await open() }, { unit: 'ms' }),
    );
  }
  await repeat(rounds, async () => {
    const start = await drawn(page, ['main dl']);
    await page.keyboard.press('Control+k');
    await drawn(page, ['[role=combobox]:focus']);
    await page.keyboard.insertText('enrich-0');
    const end = await drawn(page, ['[role=option] [data-status]']);
    report.add(`${title}: a pipe found in the palette`, { tahini: end - start }, { unit: 'ms' });
    await page.keyboard.press('Escape');
  });
  for (const fault of studio.faults) report.fail(`${title}: ${fault}`);
}

/** Does the work in a tab of a new hub's first administrator. */
export async function withStudio(hub, work) {
  const { launchChromium } = await load('test/support/chromium.ts');
  const { Studio } = await load('test/support/studio.ts');
  const browser = await launchChromium({ isTimed: true });
  try {
    const link = await hub.setupLink();
    const tab = new Studio(
      await browser.newPage({ viewport: { width: 1440, height: 900 } }),
      new URL(link).origin,
    );
    await tab.setUp(link);
    await tab.seeHeading('Overview');
    await work(tab);
  } finally {
    await browser.close();
  }
}

export async function studio(bench) {
  const { folder, rows, pipes, report } = bench;
  const entities = 10 * rows;
  const server = createServer((request, response) => {
    request.resume().on('end', () => response.end('[{"_id": "one", "trail": "source"}]'));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  generate('orders', entities, join(folder, 'orders.jsonl'));
  writeConfigs(folder, configs(pipes, `http://127.0.0.1:${server.address().port}`));

  await withHub(folder, join(folder, '.tahini'), async (hub) => {
    await hub.run('orders');
    const rest =
      '{ pipes { id status } queuedPipes { id } dataset(id: "orders") { liveCount unindexedCount } }';
    const state = await until(
      'the hub to come to rest',
      async () => {
        const now = await hub.query(rest);
        const broken = now.pipes.find(({ status }) => ['FAILED', 'INVALID'].includes(status));
        if (broken) throw new Error(`${broken.id} is ${broken.status}.`);
        const haveRun = now.pipes.every(({ status }) => status === 'SUCCEEDED');
        return haveRun && now.queuedPipes.length + now.dataset.unindexedCount === 0 && now;
      },
      { pauseMs: 2000 },
    );
    report.agree('Studio', 'the generator', { entities });
    report.agree('Studio', 'Tahini', { entities: state.dataset.liveCount });

    const title = `Studio, ${withCommas(state.pipes.length)} pipes, ${withCommas(entities)} entities`;
    await withStudio(hub, (tab) => measure(tab, bench, title));
  });
  server.close();
}
