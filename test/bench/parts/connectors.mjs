// Measures each source and sink on a small and a large input, to show its speed and that memory stays flat.
//
// Each file in ../connectors exports a default function, which gets `{ folder, sizes, rounds, measure }`. It starts its server
// once, and for each of the sizes prepares that many records and calls
//
//   await measure(name, size, { configs, pipe, before, count })
//
// `configs` are saved in `folder`, which is the project. The pipe `pipe` is timed, in a new hub where the pipes `before`
// have run. It must write `size` entities, and `count()`, if given, must find as many in the other system.
// `beside()`, if given, does the same work with peers, and gives their seconds by name.
// For a publisher, give `path` in place of `pipe`, and `count(body)` gets the streamed reply.
// A sink can read the dataset "rows", which `before: ['rows']` fills with flat records such as `row(n)`.
import { createWriteStream } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { pathToFileURL } from 'node:url';
import { compile } from '../../../scripts/setup.mjs';
import { filePipe, withHub, writeConfigs } from '../hub.mjs';
import { withCommas } from '../report.mjs';
import { runPipes } from '../tahini.mjs';

const FILES = new URL('../connectors/', import.meta.url);

export const row = (n) => ({
  _id: String(n),
  id: n,
  name: `Customer ${n}`,
  city: ['Oslo', 'Bodø', 'Tromsø', 'Bergen'][n % 4],
  email: `customer${n}@example.com`,
  balance: (n % 100_000) / 4,
  active: n % 3 > 0,
});

/** Writes `line(n)` for each record, between a head and a tail. */
export function writeLines(file, size, line, { head = '', tail = '' } = {}) {
  function* pieces() {
    yield head;
    for (let start = 0; start < size; start += 1000)
      yield Array.from({ length: Math.min(1000, size - start) }, (_, n) => line(start + n)).join('');
    yield tail;
  }
  return pipeline(pieces(), createWriteStream(file));
}

/** What `measure` needs for a pipe that sends the dataset "rows" to `sink`. */
export const fromRows = (system, sink) => ({
  configs: [system, { _id: 'out', type: 'pipe', source: { type: 'dataset', dataset: 'rows' }, sink }],
  pipe: 'out',
  before: ['rows'],
});

/** Runs `work` on the server that a function of test/support starts. */
export async function withServer(file, starter, settings, work) {
  const support = await import(pathToFileURL(await compile(`test/support/${file}.ts`)));
  const server = await support[starter](...settings);
  try {
    await work(server);
  } finally {
    await server[Symbol.asyncDispose]();
  }
}

async function timeOf({ folder, dataDir }, size, { pipe, path, count }) {
  if (pipe) {
    const { figures, counts } = await runPipes(folder, [pipe], { dataDir });
    return { figures, counts: [counts[pipe].written, (await count?.()) ?? size] };
  }
  const { result, memory } = await withHub(folder, dataDir, async (hub) => {
    const start = performance.now();
    const counted = await count(await hub.send(path));
    return { counted, time: (performance.now() - start) / 1000 };
  });
  return { figures: { tahini: result.time, memory }, counts: [result.counted] };
}

export async function connectors({ folder: parent, rows, rounds, connectors: wanted, report }) {
  for (const file of (await readdir(FILES)).sort()) {
    const title = file.replace('.mjs', '');
    if (wanted && !wanted.includes(title)) continue;
    const folder = join(parent, title);
    const dataDir = join(folder, '.tahini');
    await mkdir(folder);

    async function measure(name, size, { configs, before = [], beside, ...how }) {
      for (const old of ['.tahini', 'pipes', 'systems'])
        await rm(join(folder, old), { recursive: true, force: true });
      const needsRows = before.includes('rows');
      if (needsRows) await writeLines(join(folder, 'rows.jsonl'), size, (n) => `${JSON.stringify(row(n))}\n`);
      writeConfigs(folder, [...(needsRows ? [filePipe('rows', 'rows.jsonl')] : []), ...configs]);
      if (before.length > 0) await runPipes(folder, before, { dataDir });
      const { figures, counts } = await timeOf({ folder, dataDir }, size, how);
      const work = `${name}, ${withCommas(size)}`;
      report.add(
        work,
        { tahini: figures.tahini, memory: figures.memory, ...(await beside?.()) },
        { entities: size },
      );
      if (counts.some((count) => count !== size)) report.fail(`${work}: counted ${counts.join(' and ')}.`);
    }

    const { default: run } = await import(new URL(file, FILES));
    await run({ folder, sizes: [Math.ceil(rows / 50), 2 * rows], rounds, measure }).catch((error) =>
      report.fail(`${title} broke off: ${error.stack}`),
    );
    await rm(folder, { recursive: true });
  }
}
