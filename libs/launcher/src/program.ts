import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { run } from './command';

export type Say = (message: string) => void;

export interface Account {
  uid: number;
  gid: number;
}

export interface Program {
  /** What a message calls it. */
  title: string;
  /** The names that its file may have. */
  commands: string[];
  /** Where to look besides the PATH. A `*` stands for a version number. */
  folders: string[];
  /** By default --version. */
  versionArgument?: string;
  /** Judges what it prints for that. */
  accepts: (version: string, file: string) => boolean;
  /** Who must be able to run it, if not the user. */
  account?: Account;
  packages: { conda?: string; apt?: string; brew?: string };
  /** A sentence on how to do without installing it. */
  otherwise: string;
}

export const isRoot = (): boolean => process.geteuid?.() === 0;

/** Not in root's home, which the account that Postgres runs under cannot enter. */
const rootCacheDir = '/var/cache/tahini';

export function cacheDir(): string {
  const { TAHINI_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  if (TAHINI_CACHE_DIR) return resolve(TAHINI_CACHE_DIR);
  return isRoot() ? rootCacheDir : resolve(XDG_CACHE_HOME || join(homedir(), '.cache'), 'tahini');
}

export const condaPrefix = (spec: string, cache = cacheDir()): string => join(cache, spec.replace('=', '-'));

/** Written last, so an interrupted install is never used. */
export const installedMark = (prefix: string): string => join(prefix, '.installed');

export const searchPath = (): string[] => (process.env.PATH ?? '').split(delimiter).filter(Boolean);

export async function findProgram(program: Program): Promise<string | undefined> {
  const { conda } = program.packages;
  const prefixes = conda ? [condaPrefix(conda), condaPrefix(conda, rootCacheDir)] : [];
  const folders = [
    ...searchPath(),
    ...(await Promise.all(program.folders.map(newestFirst))).flat(),
    ...prefixes.filter((prefix) => existsSync(installedMark(prefix))).map((prefix) => join(prefix, 'bin')),
  ];
  const files = folders.flatMap((folder) => program.commands.map((command) => resolve(folder, command)));
  for (const file of files.filter((each) => existsSync(each))) {
    const outcome = await run([file, program.versionArgument ?? '--version'], program.account).catch(
      () => undefined,
    );
    if (outcome?.status === 0 && program.accepts(outcome.output, file)) return file;
  }
  return undefined;
}

async function newestFirst(pattern: string): Promise<string[]> {
  const [, parent, stem = '', rest = ''] = /^(.*\/)(.*)\*(.*)$/.exec(pattern) ?? [];
  if (!parent) return [pattern];
  const names = await readdir(parent).catch(() => []);
  return names
    .filter((name) => name.startsWith(stem))
    .sort((a, b) => Number(b.slice(stem.length)) - Number(a.slice(stem.length)))
    .map((name) => join(parent, name, rest));
}
