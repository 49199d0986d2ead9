import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline as connect, Readable, type Writable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { Problem } from '@tahini/problem';
import { BackupReader, type Manifest } from './format';

/** In place of a file's name: standard input or output. */
export const STANDARD = '-';

const CHUNK_BYTES = 1 << 18;

const REASONS: Record<string, string> = {
  ENOENT: 'There is no such file or folder.',
  ENOSPC: 'Its disk is full.',
  EDQUOT: 'Its disk is full.',
  EACCES: 'This user may not use it.',
  EROFS: 'Its disk is read-only.',
  EPIPE: 'Its reader left before the end.',
  EISDIR: 'It is a folder.',
};

function explain(file: string, error: unknown): never {
  const { code = '', syscall } = Object(error) as NodeJS.ErrnoException;
  if (!REASONS[code] || syscall === 'connect') throw error;
  throw new Problem('backup-file', { at: { file }, problem: REASONS[code] });
}

async function reading<Result>(
  file: string,
  work: (reader: BackupReader) => Promise<Result>,
): Promise<Result> {
  const source = file === STANDARD ? process.stdin : createReadStream(file, { highWaterMark: CHUNK_BYTES });
  // An error of either reaches the reader.
  const unzipped = connect(source, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined);
  try {
    return await work(new BackupReader(file, unzipped));
  } finally {
    unzipped.destroy();
  }
}

export function readBackup<Result>(
  file: string,
  work: (manifest: Manifest, reader: BackupReader) => Promise<Result>,
): Promise<Result> {
  return reading(file, async (reader) => {
    if (await reader.isBackup().catch((error: unknown) => explain(file, error)))
      return work(await reader.manifest(), reader);
    throw new Problem('not-a-backup', {
      at: { file },
      problem: 'This is not a backup of Tahini, or it is damaged.',
      remedy: 'Give a file that "tahini backup" wrote.',
    });
  });
}

export function verifyBackup(file: string): Promise<void> {
  return readBackup(file, async ({ layout }, reader) => {
    for (let left = layout.filled.length; left > 0; left--)
      await finished(Readable.from(reader.part()).resume());
    await reader.end();
  });
}

/** Gives where to write, with links followed. A slip of the hand must not cost a file that is no backup. */
export async function backupTarget(file: string): Promise<string> {
  if (file === STANDARD) {
    if (!process.stdout.isTTY) return file;
    throw new Problem('backup-to-terminal', {
      problem: 'A backup is not text.',
      remedy: 'Redirect the output, or name a file.',
    });
  }
  const existing = await stat(file).catch(() => undefined);
  if (!existing) return file;
  if (existing.isFile() && (existing.size === 0 || (await reading(file, (reader) => reader.isBackup()))))
    return realpath(file);
  throw new Problem('backup-file', {
    at: { file },
    kind: 'conflict',
    problem: 'This exists, and is not a backup that a new one could replace.',
    remedy: 'Give another name for the file.',
  });
}

/** The file gets its name only when it is whole and on disk, so an earlier backup outlives a failed one. */
export async function writeBackup(
  target: string,
  chunks: AsyncIterable<Buffer>,
  signal: AbortSignal,
): Promise<void> {
  const writeTo = (sink: Writable): Promise<void> =>
    pipeline(chunks, createGzip({ level: 1, chunkSize: CHUNK_BYTES }), sink, { signal });
  if (target === STANDARD) return writeTo(process.stdout).catch((error: unknown) => explain(target, error));
  const draft = `${target}.${randomUUID().slice(0, 8)}.partial`;
  try {
    await writeTo(createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true }));
    await rename(draft, target);
    await using folder = await open(dirname(target));
    await folder.sync();
  } catch (error) {
    await rm(draft, { force: true });
    signal.throwIfAborted();
    explain(target, error);
  }
}
