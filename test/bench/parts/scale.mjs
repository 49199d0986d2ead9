// W2 and W3 in a hub, at one size and at ten times that.
import { cp, mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { generate } from '../generate.mjs';
import { untilIndexed, withHub } from '../hub.mjs';
import { withCommas } from '../report.mjs';
import { checkMemory } from './memory.mjs';

const MAX_GROWTH = 12;

async function loadTwice(project, rows) {
  const [input, changed] = ['orders', 'changed'].map((name) => join(project, `data/${name}.jsonl`));
  await mkdir(join(project, 'data'), { recursive: true });
  await cp(
    new URL('../project/pipes/orders.conf.json', import.meta.url),
    join(project, 'pipes/orders.conf.json'),
  );
  generate('orders', rows, input, changed);
  const outcome = await withHub(project, join(project, '.tahini'), async (hub) => {
    const first = await hub.run('orders');
    await untilIndexed(hub);
    await rename(changed, input);
    return { 'First load': first.time, 'Re-sync': (await hub.run('orders')).time };
  });
  await rm(project, { recursive: true });
  return outcome;
}

export async function scale({ folder, rows, report }) {
  const small = await loadTwice(join(folder, 'small'), rows);
  const { result, memory } = await loadTwice(join(folder, 'large'), 10 * rows);
  for (const [step, tahini] of Object.entries(result)) {
    const work = `${step} of ${withCommas(10 * rows)} in a hub`;
    const allowed = { [`${MAX_GROWTH} times that of a tenth`]: MAX_GROWTH * small.result[step] };
    report.add(work, { tahini, memory, ...allowed }, { entities: 10 * rows });
    checkMemory(report, work, memory);
  }
}
