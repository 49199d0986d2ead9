import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

const CODE = /\.([cm]?[jt]s|json|wasm|node)$/;

async function codeIn(folder: string, within = ''): Promise<string[]> {
  const files: string[] = [];
  for (const entry of await readdir(join(folder, within), { withFileTypes: true })) {
    const path = join(within, entry.name);
    if (entry.name === 'node_modules' || entry.name.startsWith('.')) continue;
    if (entry.isDirectory()) files.push(...(await codeIn(folder, path)));
    else if (CODE.test(path)) files.push(path);
  }
  return files.sort();
}

/** Changes with the plugin's code. What npm has noted of an install stands for its dependencies. */
export async function revisionOf(folder: string): Promise<string> {
  const isInstalled = /\/node_modules\/(@[^/]+\/)?[^/]+$/.exec(folder);
  const beside = isInstalled ? [`${isInstalled[1] ? '../..' : '..'}/.package-lock.json`] : [];
  const digest = createHash('sha256');
  for (const file of [...(await codeIn(folder)), 'node_modules/.package-lock.json', ...beside])
    digest.update(file).update(await readFile(join(folder, file)).catch(() => ''));
  return digest.digest('base64url').slice(0, 22);
}
