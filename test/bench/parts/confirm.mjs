// W1 to W3 again, on other records and with other rules than the orders'.
import { cp, link, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { generate } from '../generate.mjs';
import { repeat, seconds } from '../measure.mjs';
import { openStore } from '../peers/postgres.mjs';
import * as rules from '../peers/rules.mjs';
import { withPostgres } from '../postgres.mjs';
import { summaryOfLines } from '../summary.mjs';
import { runPipes, summaryOfDataset } from '../tahini.mjs';
import { timeStartUp, timeTransform } from './transform.mjs';

const PUBLIC_SHAPES = ['movies', 'earthquakes'];

async function tahiniRound({ folder, rows, report }, shape, steps, database, isChecked) {
  const place = join(folder, `project/data/${shape}.jsonl`);
  const hub = { dataDir: join(folder, 'hub'), env: { DATABASE_URL: database.url } };
  let versions = 0;
  for (const [work, file] of steps) {
    await rm(place, { force: true });
    await link(file, place);
    await database.settle();
    const { figures, counts } = await runPipes(join(folder, 'project'), [shape], hub);
    report.add(work, figures, { entities: rows });
    report.agree(work, 'the run', { versions: (versions += counts[shape].written) });
    if (isChecked) report.agree(work, 'the dataset', await summaryOfDataset(shape, hub));
  }
}

async function peerRound({ folder, report }, shape, steps, database, isChecked, peer) {
  const store = await openStore(database.url, [shape]);
  try {
    for (const [work, file] of steps) {
      await database.settle();
      const load = () => store.sync(shape, peer.stage(rules[shape], file, join(folder, 'staged')));
      report.add(work, { [peer.name]: await seconds(load) });
      report.agree(work, peer.name, await store.counts(shape));
      if (!isChecked) continue;
      const { live, digest } = await summaryOfLines(store.live(shape));
      report.agree(work, peer.name, { live, digest });
    }
  } finally {
    await store.close();
  }
}

export async function confirm(options) {
  const { folder, rows, rounds } = options;
  const peers = options.peers.filter((peer) => peer.stage);
  const bench = { ...options, peers };
  const startUp = await timeStartUp(bench);
  await cp(new URL('../project', import.meta.url), join(folder, 'project'), { recursive: true });
  await mkdir(join(folder, 'project/data'));

  await withPostgres(join(folder, 'postgres'), async ({ withDatabase }) => {
    for (const shape of ['wide', ...PUBLIC_SHAPES]) {
      const [first, changed] = [join(folder, 'first.jsonl'), join(folder, 'changed.jsonl')];
      generate(shape, rows, first, changed);
      if (PUBLIC_SHAPES.includes(shape)) await timeTransform(bench, shape, first, startUp);
      const steps = [
        [`W2 first load, ${shape}`, first],
        [`W3 re-sync, ${shape}`, changed],
      ];
      await repeat(rounds, async (round) => {
        await withDatabase((database) => tahiniRound(bench, shape, steps, database, round === 0));
        for (const peer of peers)
          await withDatabase((database) => peerRound(bench, shape, steps, database, round === 0, peer));
      });
      await Promise.all([rm(first), rm(changed)]);
    }
  });
}
