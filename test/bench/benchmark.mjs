import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import { join } from 'node:path';
import { chartOf } from './chart.mjs';
import { PEER_PARTS } from './options.mjs';
import { backup } from './parts/backup.mjs';
import { busy } from './parts/busy.mjs';
import { chain } from './parts/chain.mjs';
import { confirm } from './parts/confirm.mjs';
import { connectors } from './parts/connectors.mjs';
import { features } from './parts/features.mjs';
import { mappings } from './parts/mappings.mjs';
import { log } from './parts/log.mjs';
import { memory } from './parts/memory.mjs';
import { merge } from './parts/merge.mjs';
import { pipes } from './parts/pipes.mjs';
import { project } from './parts/project.mjs';
import { preview } from './parts/preview.mjs';
import { rest } from './parts/rest.mjs';
import { scale } from './parts/scale.mjs';
import { search } from './parts/search.mjs';
import { slices } from './parts/slices.mjs';
import { soak } from './parts/soak.mjs';
import { start } from './parts/start.mjs';
import { studio } from './parts/studio.mjs';
import { sync } from './parts/sync.mjs';
import { transform } from './parts/transform.mjs';
import { workers } from './parts/workers.mjs';
import { loadPeers } from './peers/load.mjs';
import { Report, withCommas } from './report.mjs';
import { stopping } from './tahini.mjs';

const parts = {
  transform,
  sync,
  confirm,
  merge,
  memory,
  scale,
  start,
  rest,
  busy,
  chain,
  pipes,
  preview,
  search,
  connectors,
  project,
  studio,
  log,
  mappings,
  backup,
  soak,
  workers,
  slices,
  features,
};

function setting({ rows, rounds }) {
  const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model.trim()}`;
  const size = `${Math.round(os.totalmem() / 2 ** 30)} GB`;
  return [`${withCommas(rows)} rows`, `medians of ${rounds}`, machine, size, `Node ${process.versions.node}`];
}

async function drawChart(report, peers) {
  if (report.faults.length > 0) return console.error('Drew no chart, since the run has faults.');
  const contests = report.contests(peers.map(({ name }) => name));
  await writeFile(new URL('../../docs/performance.svg', import.meta.url), chartOf(contests, report.setting));
  console.error('Drew docs/performance.svg.');
}

/** Prints the table, and gives whether every check held. */
export async function benchmark(options) {
  // The servers are always throwaway ones, whatever the shell names.
  delete process.env.DATABASE_URL;
  delete process.env.REDIS_URL;
  const needsPeers = PEER_PARTS.some((part) => options.parts.includes(part));
  const peers = needsPeers ? await loadPeers(options.peers) : [];
  const report = new Report(setting(options));
  // The part then fails at its next command, and stops its servers on the way out.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stopping.abort());

  for (const [name, part] of Object.entries(parts)) {
    if (!options.parts.includes(name)) continue;
    const folder = await mkdtemp(join(os.tmpdir(), 'tahini-bench-'));
    console.error(`${name}, at ${Math.round(process.uptime())} s`);
    try {
      await part({ ...options, peers, folder, report });
    } catch (error) {
      report.fail(`${name} broke off: ${error.stack}`);
    } finally {
      await rm(folder, { recursive: true });
    }
    if (stopping.signal.aborted) break;
  }
  console.log(report.markdown());
  if (options.chart) await drawChart(report, peers);
  return report.faults.length === 0;
}
