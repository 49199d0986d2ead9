import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { generate } from '../generate.mjs';
import { filePipe, withHub, writeConfigs } from '../hub.mjs';
import { withCommas } from '../report.mjs';
import { runPipes } from '../tahini.mjs';

const LIMIT_MB = 500;

export function checkMemory(report, work, bytes) {
  if (bytes >= LIMIT_MB * 1e6) report.fail(`${work}: peak memory is not under ${LIMIT_MB} MB.`);
}

export async function memory({ folder, rows, report }) {
  const entities = 2 * rows;
  const dataDir = join(folder, '.tahini');
  generate('orders', entities, join(folder, 'orders.jsonl'));
  writeConfigs(folder, [filePipe('orders', 'orders.jsonl')]);

  function record(how, figures, written) {
    const work = `Load ${withCommas(entities)}, ${how}`;
    report.add(work, figures, { entities });
    report.agree(work, 'the file', { versions: entities });
    report.agree(work, 'Tahini', { versions: written });
    checkMemory(report, work, figures.memory);
  }

  const { figures, counts } = await runPipes(folder, ['orders'], { dataDir });
  record('`tahini run`', figures, counts.orders.written);
  await rm(dataDir, { recursive: true });

  const { result, memory } = await withHub(folder, dataDir, (hub) => hub.run('orders'));
  record("the hub's worker", { tahini: result.time, memory }, result.written);
}
