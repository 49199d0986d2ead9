import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { messageOf, Problem } from '@tahini/problem';

export const serversDir = (dataDir: string): string => join(dataDir, 'servers');

/** Whether private servers have ever run in the folder. */
export const hasServers = (dataDir: string): boolean => existsSync(serversDir(dataDir));

/** Creates the data folder, private and ignored by Git, and gives its absolute path. */
export async function prepareDataDir(dataDir: string): Promise<string> {
  const folder = resolve(dataDir);
  try {
    await mkdir(dirname(folder), { recursive: true });
    await mkdir(folder, { recursive: true, mode: 0o700 });
    // A folder with files in it, such as a home or a repository, is not ours to close or to hide from Git.
    if ((await readdir(folder)).length === 0) {
      if (await isOurs(folder)) await chmod(folder, 0o700);
      await writeFile(join(folder, '.gitignore'), '*\n');
    }
  } catch (error) {
    throw unusable(folder, messageOf(error));
  }
  return folder;
}

/** The servers ask for no password, so the mode of this folder is what keeps other users out. */
export async function prepareServersDir(dataDir: string): Promise<string> {
  if (process.platform === 'win32') {
    throw new Problem('no-private-servers', {
      problem: 'Tahini cannot run Postgres and Redis itself on Windows.',
      remedy: 'Use WSL, or set DATABASE_URL and REDIS_URL.',
    });
  }
  const parent = await prepareDataDir(dataDir);
  const folder = serversDir(parent);
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw unusable(parent, messageOf(error));
  });
  if (!(await isOurs(folder))) throw unusable(parent, 'another user made it');
  await chmod(folder, 0o700);
  return folder;
}

const isOurs = async (folder: string): Promise<boolean> => (await stat(folder)).uid === process.geteuid?.();

const unusable = (folder: string, reason: string): Problem =>
  new Problem('unusable-data-dir', {
    at: { file: folder },
    problem: `This cannot be the data folder (${reason}).`,
    remedy: 'Run Tahini as the user who owns it, or choose another with --data-dir.',
  });
