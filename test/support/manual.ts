import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from '@jest/globals';

export const checkout = new URL('../../', import.meta.url);
export const readText = (file) => readFileSync(new URL(file, checkout), 'utf8');

export const manualPages = () =>
  ['README.md', ...readdirSync(new URL('docs', checkout)).map((name) => `docs/${name}`)].filter((name) =>
    name.endsWith('.md'),
  );

/** A page's code blocks. One has a `file` if the sentence before it ends by naming one. */
export const blocksOf = (page) =>
  Array.from(
    readText(page).matchAll(/(?:`(\S+)`:\n\n)?^```(\w*)\n(.*?)^```$/gms),
    ([, file, language, code]) => ({
      page,
      file,
      language,
      code,
    }),
  );

/** Fails unless the page under docs/ is this Markdown. With UPDATE_DOCS=1 it makes it so. */
export async function expectPage(name, markdown) {
  const { format, resolveConfig } = await import('prettier');
  const file = new URL(`docs/${name}`, checkout);
  const page = await format(markdown, { ...(await resolveConfig(file)), parser: 'markdown' });
  if (process.env.UPDATE_DOCS) writeFileSync(file, page);
  expect(readFileSync(file, 'utf8')).toBe(page);
}
