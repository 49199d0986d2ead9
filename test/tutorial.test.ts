import { execFile } from 'node:child_process';
import { chmod } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { blocksOf, checkout, createFolder, eventually, spawnTahini } from '@tahini/testing';

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const patternOf = (printed) =>
  new RegExp(
    printed
      .trim()
      .split(/[…\n]+/)
      .map(escaped)
      .join('.*'),
    's',
  );

test('the tutorial works as it is written', async () => {
  const built = fileURLToPath(new URL('dist/tahini.js', checkout));
  await using folder = await createFolder({
    'bin/tahini': `#!/bin/sh\nexec "${process.execPath}" "${built}" "$@"\n`,
  });
  await chmod(`${folder.path}/bin/tahini`, 0o755);
  let hub, url;

  /** Variables last from one block to the next, as in a terminal. */
  async function type(commands) {
    const script = `set -ae; touch .shell; . ./.shell; exec 2>&1\n${commands}\nexport -p > .shell`;
    const options = {
      cwd: folder.path,
      env: { ...process.env, PATH: `${folder.path}/bin:${process.env.PATH}` },
    };
    const run = promisify(execFile)('sh', ['-c', script.replaceAll('http://127.0.0.1:9042', url)], options);
    return (await run.catch(({ stdout }) => Promise.reject(new Error(commands + stdout)))).stdout;
  }

  const blocks = blocksOf('docs/tutorial.md');
  try {
    for (const [at, { file, language, code }] of blocks.entries()) {
      if (file) await folder.write({ [file]: code });
      if (language !== 'sh') continue;
      if (code.startsWith('tahini start')) {
        hub = spawnTahini([...code.trim().split(' ').slice(1), '--port', '0'], { cwd: folder.path });
        url = await eventually(() => /running at (\S+)\n/.exec(hub.output.stdout)[1]);
        continue;
      }
      const printed = blocks[at + 1]?.language === 'text' ? blocks[at + 1].code : '';
      const check = async () => expect(await type(code)).toMatch(patternOf(printed));
      await (code.includes('/publishers/') ? eventually(check) : check());
    }
  } finally {
    hub?.child.kill();
    await hub?.ended;
  }
  expect(blocks.filter(({ language }) => language === 'text').length).toBeGreaterThan(5);
}, 180_000);
