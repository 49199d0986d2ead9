import { mkdir, readdir, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Problem } from '@tahini/problem';
import { say } from '../messages';
import { starterPlugin } from './starter-plugin';

const installation = resolve(fileURLToPath(new URL('..', import.meta.url)));

const idOf = (folder: string): string =>
  basename(resolve(folder))
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^(tahini-plugin-|[^a-z])+/, '')
    .slice(0, 40)
    .replace(/-$/, '') || 'my-plugin';

export async function newPlugin(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).some((name) => name !== '.git')) {
    throw new Problem('plugin-exists', {
      at: { file: folder },
      problem: 'This folder is not empty, so nothing was written.',
      remedy: 'Name another.',
    });
  }
  const shipped = await readdir(join(installation, 'dist/plugins')).catch((): string[] => []);
  const id = shipped.includes(idOf(folder)) ? `my-${idOf(folder)}` : idOf(folder);
  for (const [file, text] of Object.entries(starterPlugin(id, installation))) {
    await writeFile(join(folder, file), text);
    console.log(join(folder, file));
  }
  // As "npm install" would, so that the test and the editor's types work at once, and offline.
  await mkdir(join(folder, 'node_modules'));
  await symlink(installation, join(folder, 'node_modules/tahini'), 'dir');
  const isInProject = basename(dirname(resolve(folder))) === 'plugins';
  const start = isInProject
    ? `tahini start ${join(folder, '../..')}`
    : `TAHINI_PLUGINS=${folder} tahini start`;
  say(`Try "npm test" in ${folder}, and then "${start}".`);
}
