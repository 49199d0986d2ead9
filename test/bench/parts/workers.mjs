// How many more runs two workers finish than one, when the sources are slow.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { pipe, until, writeConfigs } from '../hub.mjs';
import { withServices } from '../services.mjs';
import { stopping } from '../tahini.mjs';

const PIPES = 32;
const SOURCE_MS = 2000;
const WARM_MS = 10_000;
const WINDOW_MS = 60_000;
const LEAST_GAIN = 1.8;

async function succeededRuns(hub) {
  const metrics = await (await hub.send('/metrics?scope=hub')).text();
  const counts = metrics.matchAll(/^tahini_runs_total\{.*status="succeeded".*\} (\d+)$/gm);
  return Array.from(counts).reduce((sum, [, count]) => sum + Number(count), 0);
}

async function secondsPerRun(hub) {
  await sleep(WARM_MS, undefined, stopping);
  const [before, start] = [await succeededRuns(hub), performance.now()];
  await sleep(WINDOW_MS, undefined, stopping);
  const runs = (await succeededRuns(hub)) - before;
  return (performance.now() - start) / 1000 / runs;
}

export async function workers({ folder, report }) {
  let reads = 0;
  const source = createServer((_request, response) =>
    setTimeout(() => response.end(JSON.stringify([{ _id: 'a', read: reads++ }])), SOURCE_MS),
  ).listen(0, '127.0.0.1');
  await once(source, 'listening');
  const system = {
    _id: 'slow',
    type: 'system:url',
    url_pattern: `http://127.0.0.1:${source.address().port}/%s`,
  };
  const pipes = Array.from({ length: PIPES }, (_, n) =>
    pipe(`slow-${n}`, { type: 'json', system: 'slow', url: 'entities' }, { pump: { schedule_interval: 2 } }),
  );
  writeConfigs(folder, [system, ...pipes]);

  await withServices(folder, { gateways: 1, workers: 2 }, async ({ services, gateways: [hub] }) => {
    const second = services.named('worker')[1];
    await Promise.all(services.all.filter((service) => service !== second).map((service) => service.start()));
    await until('the first runs', () => succeededRuns(hub), { pauseMs: 500, patienceMs: 60_000 });
    const alone = await secondsPerRun(hub);
    await second.start();
    const together = await secondsPerRun(hub);
    const work = 'Time for each run of a slow source, two workers';
    report.add(work, { tahini: together, 'one worker': alone }, { unit: 'ms' });
    if (!(alone / together >= LEAST_GAIN))
      report.fail(`Two workers finished ${(alone / together).toFixed(2)} times the runs of one.`);
  }).finally(() => source.close().closeAllConnections());
}
