import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, delimiter, join, resolve } from 'node:path';
import { messageOf } from '@tahini/problem';

/** Where one plugin is. Plain data, so that a thread can load what its process has. */
export interface Place {
  folder: string;
  /** The folders in which `ID.properties.json` may be. The first that has it counts. */
  propertyFolders: readonly string[];
  isShipped: boolean;
  /** Of the code that the process has loaded from there. */
  revision?: string;
}

export interface PluginFailure {
  /** Its id, or else what its package or its folder is called. */
  name: string;
  folder?: string;
  message: string;
}

export interface Search {
  /** Holds the plugins that come with Tahini. */
  shipped?: string;
  /** A project's folder. */
  project?: string;
  /** As TAHINI_PLUGINS has them: plugins, folders of plugins, and npm packages. */
  named?: string;
}

export const hasForeignCode = (places: readonly Place[] = []): boolean =>
  places.some(({ isShipped }) => !isShipped);

const isFolder = (path: string): Promise<boolean> =>
  stat(path).then(
    (found) => found.isDirectory(),
    () => false,
  );

/** What is wrong with a package.json is said when the plugin is read. */
async function peek(folder: string): Promise<{ tahini?: unknown; dependencies?: object } | undefined> {
  const text = await readFile(join(folder, 'package.json'), 'utf8').catch(() => undefined);
  try {
    return text === undefined ? undefined : (Object(JSON.parse(text.trim())) as object);
  } catch {
    return { tahini: {} };
  }
}

/** Its subfolders, and the plugins that `npm install` has put into it. */
async function pluginsIn(folder: string): Promise<string[]> {
  const found: string[] = [];
  for (const name of (await readdir(folder)).sort()) {
    const path = join(folder, name);
    if (name !== 'node_modules' && !name.startsWith('.') && (await isFolder(path))) found.push(path);
  }
  for (const name of Object.keys((await peek(folder))?.dependencies ?? {})) {
    const path = join(folder, 'node_modules', name);
    const installed = await peek(path);
    if (!installed || installed.tahini) found.push(path);
  }
  return found;
}

/** As Node looks for a package, whatever that exports. */
async function findPackage(name: string, from: readonly string[]): Promise<string | undefined> {
  const folders = from.flatMap(
    (start) => createRequire(join(start, 'package.json')).resolve.paths(name) ?? [],
  );
  for (const folder of folders) if (await isFolder(join(folder, name))) return join(folder, name);
  return undefined;
}

/** Shipped plugins come first, so that none can be replaced by accident. */
export async function findPlaces({
  shipped,
  project,
  named = '',
}: Search): Promise<{ places: Place[]; failures: PluginFailure[] }> {
  const places = new Map<string, Place>();
  const failures: PluginFailure[] = [];
  const ofProject = project === undefined ? [] : [resolve(project, 'plugins')];

  async function add(path: string, within?: string): Promise<void> {
    const folder = await realpath(path).catch(() => path);
    const isShipped = within !== undefined && within === shipped;
    const propertyFolders = [...ofProject, resolve(within ?? join(path, '..'))];
    if (!places.has(folder)) places.set(folder, { folder, propertyFolders, isShipped });
  }

  async function addAllIn(folder: string): Promise<void> {
    try {
      for (const path of await pluginsIn(folder)) await add(path, folder);
    } catch (error) {
      failures.push({ name: basename(folder), folder, message: messageOf(error) });
    }
  }

  for (const folder of [shipped, ...ofProject])
    if (folder && (await isFolder(folder))) await addAllIn(folder);
  const starts = [...ofProject, process.cwd(), ...(shipped ? [shipped] : [])];
  for (const entry of named.split(delimiter).flatMap((part) => part.split(','))) {
    const name = entry.trim();
    if (!name) continue;
    if (await isFolder(name)) {
      await ((await peek(name))?.tahini ? add(resolve(name)) : addAllIn(resolve(name)));
      continue;
    }
    const installed = /^[@\w]/.test(name) ? await findPackage(name, starts) : undefined;
    if (installed) await add(installed, process.cwd());
    else
      failures.push({
        name,
        message: 'TAHINI_PLUGINS names it, but there is no such folder or installed package.',
      });
  }
  return { places: [...places.values()], failures };
}
