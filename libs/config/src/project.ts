import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { join, normalize } from 'node:path';
import { Problem } from '@tahini/problem';
import {
  type ConfigDocument,
  findingsIn,
  InvalidConfig,
  keyOf,
  refuseRepeats,
  splitConfigs,
} from './config-document';
import { METADATA_FILE } from './config-files';
import { CONFIG_FOLDERS } from './config-kinds';
import type { Finding } from './findings';
import { readTextFile } from './text-file';
import { parseVariables, type Variables } from './variables';

export const OVERRIDES_FILE = '../.additional_parameters.json';
const DEFAULT_PROFILE = 'test';

export interface Project {
  folder: string;
  documents: ConfigDocument[];
  variables: Variables;
}

export interface ProjectChoice {
  profile?: string;
  /** A text file with a path on each line. Only those configs are read. */
  whitelist?: string;
}

/** The files at any depth of a project's subfolder, as paths from the project. Emacs and macOS leave `.#x` and `._x` beside a file. */
export async function filesUnder(folder: string, subfolder: string, ending: string): Promise<string[]> {
  if (!existsSync(join(folder, subfolder))) return [];
  const inside = await readdir(join(folder, subfolder), { recursive: true });
  return inside
    .filter((file) => file.endsWith(ending) && !/(^|[\\/])\.[#_][^\\/]*$/.test(file))
    .map((file) => join(subfolder, file))
    .sort();
}

export const isProject = (folder: string): boolean =>
  CONFIG_FOLDERS.some((name) => existsSync(join(folder, name)));

export const profileFile = (profile = DEFAULT_PROFILE): string => `${profile}-env.json`;

async function configFiles(folder: string): Promise<string[]> {
  if (!isProject(folder)) {
    throw new Problem('no-project', {
      at: { file: folder },
      problem: existsSync(folder)
        ? 'This folder has neither pipes/ nor systems/.'
        : 'There is no such folder.',
      remedy: 'Name a folder whose pipes/ holds files that end in .conf.json.',
    });
  }
  const files = await Promise.all(CONFIG_FOLDERS.map((name) => filesUnder(folder, name, '.conf.json')));
  return [...(existsSync(join(folder, METADATA_FILE)) ? [METADATA_FILE] : []), ...files.flat()];
}

async function whitelisted(files: string[], whitelist: string): Promise<string[]> {
  const lines = (await readTextFile(whitelist, whitelist)).split('\n');
  const listed = new Set(lines.map((line) => normalize(line.trim().replaceAll('\\', '/'))));
  const chosen = files.filter((file) => listed.has(file));
  if (chosen.length > 0) return chosen;
  throw new Problem('empty-whitelist', {
    at: { file: whitelist },
    problem: "This names none of the project's configs.",
    remedy: 'Give a path from the project folder on each line, such as pipes/dock.conf.json.',
  });
}

function variableFiles(folder: string, profile: string | undefined): string[] {
  const own = profileFile(profile);
  const isWanted = (file: string): boolean =>
    (file === own && profile !== undefined) || existsSync(join(folder, file));
  return [own, OVERRIDES_FILE].filter(isWanted);
}

/** Reads what it can of a project. The findings tell of the files that it left out. */
export async function scanProject(
  path: string,
  { profile, whitelist }: ProjectChoice = {},
): Promise<Project & { findings: Finding[] }> {
  const findings: Finding[] = [];
  const note = (error: unknown): void => void findings.push(...findingsIn(error));
  const files = await configFiles(path);
  const folder = await realpath(path);
  const read = async (file: string): Promise<{ file: string; text: string }> => ({
    file,
    text: await readTextFile(join(folder, file), file),
  });

  const documents = new Map<string, ConfigDocument>();
  for (const file of whitelist === undefined ? files : await whitelisted(files, whitelist)) {
    try {
      for (const document of splitConfigs(await read(file))) {
        const key = keyOf(document);
        if (documents.has(key)) refuseRepeats([documents.get(key)!, document]);
        documents.set(key, document);
      }
    } catch (error) {
      note(error);
    }
  }
  const variables = new Map<string, string>();
  for (const file of variableFiles(folder, profile)) {
    const given = await read(file).then(parseVariables).catch(note);
    for (const [name, value] of given ?? []) variables.set(name, value);
  }
  return { folder, documents: [...documents.values()], variables, findings };
}

/** Reads a folder in the layout of Sesam's client. It reports every file that is not a config, not just the first. */
export async function readProject(path: string, profile?: string, whitelist?: string): Promise<Project> {
  const { findings, ...project } = await scanProject(path, { profile, whitelist });
  if (findings.length > 0) throw new InvalidConfig(findings);
  return project;
}
