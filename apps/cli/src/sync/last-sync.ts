import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** What a hub held when a folder was last uploaded to it or downloaded from it. */
export interface LastSync {
  groups: string[];
  /** By each config's or variable's key. */
  digests: Record<string, string>;
}

/** Line ends and the space around a config are not content: git and editors change them. */
export const digestOf = (text: string): string =>
  createHash('sha256').update(text.replaceAll('\r\n', '\n').trim()).digest('base64url');

/** Outside the project, since it belongs to one checkout and not in git. */
export function lastSyncFile(...identity: string[]): string {
  const state = process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state');
  return join(state, 'tahini', 'sync', `${digestOf(JSON.stringify(identity))}.json`);
}

export async function readLastSync(file: string): Promise<LastSync | undefined> {
  return existsSync(file) ? (JSON.parse(await readFile(file, 'utf8')) as LastSync) : undefined;
}
