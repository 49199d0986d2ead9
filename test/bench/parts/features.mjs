// What else a user does, through GraphQL, REST, the command and the studio, in a small and in a large hub.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import * as commands from '../features/commands.mjs';
import { fill, untilAtRest, writeData, writeProject } from '../features/filled-hub.mjs';
import * as graphql from '../features/graphql.mjs';
import * as rest from '../features/rest.mjs';
import * as studio from '../features/studio.mjs';
import { withHub } from '../hub.mjs';
import { median } from '../measure.mjs';
import { withCommas } from '../report.mjs';
import { stopping } from '../tahini.mjs';
import { withStudio } from './studio.mjs';

const SMALL = { pipes: 10, entities: 1000 };
/** A read that takes longer is not repeated. */
const QUICK_SECONDS = 0.2;
const tables = { GraphQL: graphql, REST: rest, Command: commands, Studio: studio };

/** In the order in which they run. A row that gives a number has timed itself. */
const ROWS = ['reads', 'long', 'changes', 'removals'].flatMap((kind) =>
  Object.entries(tables).flatMap(([way, table]) =>
    Object.entries(table[kind] ?? {}).map(([name, work]) => ({ name: `${way}: ${name}`, kind, work })),
  ),
);

async function time({ kind, work }, hub, rounds) {
  const times = [];
  do {
    const start = performance.now();
    const own = await work(hub);
    times.push(typeof own === 'number' ? own : (performance.now() - start) / 1000);
  } while (kind === 'reads' && times.length < rounds && times.at(-1) < QUICK_SECONDS);
  if (kind !== 'reads') await untilAtRest(hub);
  return median(times);
}

async function timeRows(hub, { features, rounds, report }, onTime) {
  const { pipes } = await hub.query('{ pipes { id } }');
  const chainIds = pipes
    .map(({ id }) => id)
    .filter((id) => /^(collect|enrich|global|prepare|share)-/.test(id));
  const given = { ...hub, chainIds, filledAt: new Date().toISOString() };
  const chosen = ROWS.filter(({ name, kind }) => (features ? features.test(name) : kind !== 'long'));
  async function timeEach(rows, more) {
    for (const row of rows) {
      stopping.signal.throwIfAborted();
      await time(row, Object.assign(given, more), rounds).then(
        (seconds) => onTime(row.name, seconds),
        (error) => report.fail(`${row.name}: ${error.message}`),
      );
    }
  }
  // The browser is open only for its own rows, since its pages ask again at each change.
  const first = chosen.findIndex(({ name }) => name.startsWith('Studio'));
  const last = chosen.findLastIndex(({ name }) => name.startsWith('Studio'));
  if (first < 0) return timeEach(chosen);
  await timeEach(chosen.slice(0, first));
  await withStudio(hub, (tab) => timeEach(chosen.slice(first, last + 1), { studio: tab }));
  await timeEach(chosen.slice(last + 1));
}

async function inHub({ pipes, entities }, url, bench, onTime) {
  const name = `${pipes}-${entities}`;
  const [folder, kept] = [join(bench.folder, name), bench.keep && join(bench.keep, name)];
  const places = { project: join(folder, 'project'), dataDir: join(folder, 'data') };
  const open = (work) => withHub(places.project, places.dataDir, (hub) => work({ ...hub, ...places }));
  const copy = (from, to) => execFileSync('cp', ['-a', from, to]);
  const isKept = kept && existsSync(kept);
  if (isKept) copy(kept, folder);
  writeProject(places.project, pipes, url);
  if (!isKept) {
    writeData(places.project, entities);
    await open((hub) => fill(hub, places));
    if (kept) mkdirSync(bench.keep, { recursive: true });
    if (kept) copy(folder, kept);
  }
  console.error(`  A hub of ${withCommas(pipes)} pipes is filled, at ${Math.round(process.uptime())} s`);
  const { readyAfter } = await open((hub) => untilAtRest(hub).then(() => timeRows(hub, bench, onTime)));
  onTime('Command: start', readyAfter);
}

export async function features(bench) {
  const { rows, pipes, report } = bench;
  const server = createServer((request, response) => {
    request.resume().on('end', () => response.end('[{"_id": "one", "trail": "source"}]'));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  const small = new Map();
  await inHub(SMALL, url, bench, (name, seconds) => small.set(name, seconds));
  await inHub({ pipes, entities: Math.ceil(rows / 25) * 10 }, url, bench, (name, seconds) =>
    report.add(name, { tahini: seconds, ...(small.has(name) && { small: small.get(name) }) }, { unit: 'ms' }),
  );
  server.close();
}
