import { expect, test } from '@jest/globals';
import { blocksOf, createFolder, eventually, openTerminal } from '@tahini/testing';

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
  await using folder = await createFolder();
  await using terminal = await openTerminal(folder.path);

  const blocks = blocksOf('docs/tutorial.md');
  for (const [at, { file, language, code }] of blocks.entries()) {
    if (file) await folder.write({ [file]: code });
    if (language !== 'sh') continue;
    const printed = blocks[at + 1]?.language === 'text' ? blocks[at + 1].code : '';
    const check = async () => expect(await terminal.type(code)).toMatch(patternOf(printed));
    await (code.includes('/publishers/') ? eventually(check) : check());
  }
  expect(blocks.filter(({ language }) => language === 'text').length).toBeGreaterThan(5);
}, 180_000);
