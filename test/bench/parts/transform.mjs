// W1: from a file to a file.
import { execFileSync } from 'node:child_process';
import { createReadStream } from 'node:fs';
import { open, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { generate } from '../generate.mjs';
import { median, repeat, seconds } from '../measure.mjs';
import * as rules from '../peers/rules.mjs';
import { summaryOfLines } from '../summary.mjs';
import { tahini, tahiniToFile } from '../tahini.mjs';

const config = (shape) => fileURLToPath(new URL(`../project/pipes/${shape}.conf.json`, import.meta.url));

/** Gives Tahini's. */
export async function timeStartUp({ folder, rounds, peers, report }) {
  const work = 'Start-up of `tahini transform`';
  const input = join(folder, 'one.jsonl');
  generate('orders', 1, input);
  const times = await repeat(rounds, async () => {
    const { wall, memory } = await tahiniToFile(
      ['transform', config('orders'), input],
      join(folder, 'one.out'),
    );
    report.add(work, { tahini: wall, memory });
    for (const { name, file } of peers)
      report.add(work, { [name]: await seconds(() => execFileSync(process.execPath, [file])) });
    return wall;
  });
  return median(times);
}

export async function timeTransform({ folder, rows, rounds, peers, report }, shape, input, startUp) {
  const work = `W1 transform, ${shape}`;
  const output = join(folder, 'output.jsonl');
  await repeat(rounds, async (round) => {
    const check = async (who) => {
      if (round === 0) report.agree(work, who, await summaryOfLines(createReadStream(output)));
      await rm(output);
    };
    const whole = await tahiniToFile(['transform', config(shape), input], output);
    // With few rows, the difference is noise and may be below zero.
    report.add(work, { tahini: Math.max(whole.wall - startUp, 0.001), ...whole }, { entities: rows });
    await check('Tahini');
    for (const peer of peers) {
      report.add(work, { [peer.name]: await seconds(() => peer.transform(rules[shape], input, output)) });
      await check(peer.name);
    }
  });
}

async function timeSmallCommands({ folder, rounds, report }) {
  const request = join(folder, 'request.json');
  await writeFile(request, '{"expr": ["upper", "_S.name"], "source": {"name": "ada"}}\n');
  await repeat(rounds, async () => {
    for (const command of ['--help', 'eval']) {
      const input = await open(request);
      const { wall } = await tahini([command], { stdin: input.fd }).finally(() => input.close());
      report.add(`Start-up of \`tahini ${command}\``, { tahini: wall });
    }
  });
}

export async function transform(bench) {
  await timeSmallCommands(bench);
  const startUp = await timeStartUp(bench);
  for (const shape of ['orders', 'wide']) {
    const input = join(bench.folder, `${shape}.jsonl`);
    generate(shape, bench.rows, input);
    await timeTransform(bench, shape, input, startUp);
    await rm(input);
  }
}
