import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { prepareDataDir } from '@tahini/launcher';
import { messageOf, Problem } from '@tahini/problem';

const SHORTEST_KEY = 32;

export const keyFile = (dataDir: string): string => join(dataDir, 'hub.key');
const hasCode = (error: unknown, code: string): boolean => (error as NodeJS.ErrnoException).code === code;

/** The variable and the file hold the same text, so a key can move from one to the other. */
export function parseKey(text: string, source: string): Buffer {
  const key = text.trim();
  if (key.length >= SHORTEST_KEY) return Buffer.from(key);
  throw new Problem('hub-key-too-short', {
    at: { file: source },
    problem: `The hub's key needs at least ${SHORTEST_KEY} characters.`,
    remedy: 'Put back the key that the hub had. For a new hub, make one with "openssl rand -base64 32".',
  });
}

/** TAHINI_KEY, else the key in the data folder, if a hub has left one there. */
export async function findHubKey(dataDir: string): Promise<Buffer | undefined> {
  if (process.env.TAHINI_KEY !== undefined) return parseKey(process.env.TAHINI_KEY, 'TAHINI_KEY');
  const file = keyFile(dataDir);
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw new Problem('hub-key-unreadable', {
      at: { file },
      problem: `The hub's key cannot be read (${messageOf(error)}).`,
      remedy: 'Run Tahini as the user who owns the data folder.',
    });
  });
  return text === undefined ? undefined : parseKey(text, file);
}

export async function requireHubKey(dataDir: string): Promise<Buffer> {
  const key = await findHubKey(dataDir);
  if (key) return key;
  throw new Problem('no-hub', {
    kind: 'missing',
    problem: `There is no hub in ${resolve(dataDir)}.`,
    remedy:
      'Start one with "tahini start", name its folder with --data-dir, or set TAHINI_KEY if the hub has it.',
  });
}

/** Gives the key in the file, which it makes if there is none. */
async function ensureKeyFile(file: string, key = randomBytes(32).toString('base64')): Promise<Buffer> {
  const draft = `${file}.${randomUUID()}`;
  try {
    await writeFile(draft, `${key}\n`, { mode: 0o600, flush: true });
    // A link appears whole and replaces nothing, so commands that start together get the same key.
    await link(draft, file);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  } finally {
    await rm(draft, { force: true });
  }
  // Its name must outlast a power cut too.
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
  return parseKey(await readFile(file, 'utf8'), file);
}

/** The key that signs tokens and seals secrets. The first use of a data folder makes one. */
export async function loadHubKey(dataDir: string): Promise<Buffer> {
  return (await findHubKey(dataDir)) ?? ensureKeyFile(keyFile(await prepareDataDir(dataDir)));
}

/** A key that was there is kept beside it, and the sentence that this gives says where. */
export async function installHubKey(dataDir: string, key: Buffer): Promise<string | undefined> {
  const file = keyFile(await prepareDataDir(dataDir));
  const aside = existsSync(file) ? `${file}.${Date.now()}` : undefined;
  if (aside) await rename(file, aside);
  await ensureKeyFile(file, key.toString());
  return aside && `The key that the folder had is now in ${aside}.`;
}

export interface NextKey {
  key: Buffer;
  /** Says what it did, or what is left to do. */
  putInPlace(): Promise<string>;
}

/** The key to rotate to. It stays the same until it is put in place. */
export async function prepareNextKey(dataDir: string): Promise<NextKey> {
  const { TAHINI_KEY: current, TAHINI_NEW_KEY: next } = process.env;
  if ((current === undefined) !== (next === undefined)) {
    throw new Problem('new-key-needed', {
      problem: 'TAHINI_KEY and TAHINI_NEW_KEY go together.',
      remedy:
        'Set both if the hub has its key from TAHINI_KEY, and neither if it has it from the data folder.',
    });
  }
  if (next !== undefined) {
    const putInPlace = (): Promise<string> => Promise.resolve('Now give the hub the new key as TAHINI_KEY.');
    return { key: parseKey(next, 'TAHINI_NEW_KEY'), putInPlace };
  }
  const file = keyFile(dataDir);
  return {
    key: await ensureKeyFile(`${file}.next`),
    putInPlace: () => rename(`${file}.next`, file).then(() => `The new key is in ${resolve(file)}.`),
  };
}
