import { existsSync } from 'node:fs';
import { stat, statfs } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { readRetention } from '@tahini/engine';
import { isJournaled } from '@tahini/journal';
import type { PrivateProgram } from '@tahini/launcher';
import { keyFile } from '../hub/hub-key';
import { workerCount } from '../hub/worker-threads';
import { fail, type Finding, ok, troublesOr, warn } from './finding';

/** The write-ahead log of a private Postgres grows to this. */
const LOW_BYTES = 2 * 2 ** 30;
const FULL_BYTES = 64 * 2 ** 20;

export const isAtLeast = (version: string, least: string): boolean =>
  version.localeCompare(least, 'en', { numeric: true }) >= 0;

const describeBytes = (bytes: number): string =>
  bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;

export function checkVersions(): Finding[] {
  const { node } = process.versions;
  return troublesOr(
    `Tahini ${process.env.TAHINI_VERSION} on Node ${node}.`,
    !isAtLeast(node, '20.19') && fail(`Node ${node} is too old.`, 'Use 20.19 or later.'),
  );
}

/** Each of these throws what a start would. */
export function checkSettings(): Finding[] {
  workerCount();
  readRetention();
  isJournaled('error');
  return [ok('The variables for workers, retention and logs are valid.')];
}

export function checkProgram({ program, file }: PrivateProgram, hasData = false): Finding[] {
  if (file) return [ok(`A private one is run from ${file}.`)];
  return [
    (hasData ? fail : warn)(
      `${program.title} is not installed.`,
      `"tahini start" tries to install it. ${program.otherwise}`,
    ),
  ];
}

export async function checkDisk(dataDir: string): Promise<Finding[]> {
  let folder = resolve(dataDir);
  while (!existsSync(folder)) folder = dirname(folder);
  const { bavail, bsize } = await statfs(folder);
  const free = bavail * bsize;
  const message = `${describeBytes(free)} free in ${folder}.`;
  const remedy = 'Free some space or enlarge the disk. Delete nothing inside the data folder.';
  return [free < FULL_BYTES ? fail(message, remedy) : free < LOW_BYTES ? warn(message, remedy) : ok(message)];
}

export async function keyFileTroubles(dataDir: string): Promise<(Finding | false)[]> {
  const file = keyFile(dataDir);
  if (process.env.TAHINI_KEY !== undefined || !existsSync(file)) return [];
  return [
    process.platform !== 'win32' &&
      ((await stat(file)).mode & 0o077) !== 0 &&
      warn(`Others than its owner may use ${file}.`, 'Give it mode 600.'),
    existsSync(`${file}.next`) &&
      warn('A rotation of the key did not get to its end.', 'Run "tahini rotate-key" again.'),
  ];
}
