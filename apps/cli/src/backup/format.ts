// A backup is one gzip stream of parts: the manifest as JSON, then the rows of each filled table. A part is a series
// of pieces, each after a line with its length, and ends with a length of 0. Later versions must go on reading this.
import { buffer } from 'node:stream/consumers';
import { Problem } from '@tahini/problem';
import type { DatabaseLayout } from '@tahini/store';

const FIRST_LINE = 'Tahini backup 1';
const LONGEST_LINE = 32;
/** Each piece is a trip to zlib's thread. */
const PIECE_BYTES = 1 << 20;

export interface Manifest {
  version: string;
  takenAt: string;
  /** The text of the hub's key, unless it was left out. */
  key?: string;
  layout: DatabaseLayout;
}

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

async function* partOf(chunks: Chunks): AsyncGenerator<Buffer> {
  let [held, size] = [[] as Buffer[], 0];
  const piece = (): Buffer => Buffer.concat([Buffer.from(`${size}\n`), ...held]);
  for await (const chunk of chunks) {
    held.push(chunk);
    size += chunk.length;
    if (size < PIECE_BYTES) continue;
    yield piece();
    [held, size] = [[], 0];
  }
  yield size > 0 ? Buffer.concat([piece(), Buffer.from('0\n')]) : piece();
}

export async function* encodeBackup(
  manifest: Manifest,
  tables: AsyncIterable<Chunks>,
): AsyncGenerator<Buffer> {
  yield Buffer.from(`${FIRST_LINE}\n`);
  yield* partOf([Buffer.from(`${JSON.stringify(manifest)}\n`)]);
  for await (const rows of tables) yield* partOf(rows);
}

const damaged = (file: string, reason: string): Problem =>
  new Problem('backup-damaged', {
    at: { file },
    problem: `The backup is cut short or damaged (${reason}).`,
    remedy: 'Copy it again, or use another. Nothing was restored.',
  });

/** Reads what gunzip gives. */
export class BackupReader {
  private readonly chunks: AsyncIterator<Buffer, undefined>;
  private unread: Buffer = Buffer.alloc(0);

  constructor(
    private readonly file: string,
    unzipped: AsyncIterable<Buffer, undefined>,
  ) {
    this.chunks = unzipped[Symbol.asyncIterator]();
  }

  /** Whether it begins as a backup does. Ask this first. */
  async isBackup(): Promise<boolean> {
    const line = await this.line().catch((error: unknown) => {
      if (error instanceof Problem) return '';
      throw error;
    });
    if (line === FIRST_LINE || !/^Tahini backup \d+$/.test(line)) return line === FIRST_LINE;
    throw new Problem('backup-newer', {
      at: { file: this.file },
      problem: 'The backup is in the format of a newer version of Tahini.',
      remedy: 'Upgrade Tahini.',
    });
  }

  async manifest(): Promise<Manifest> {
    const text = (await buffer(this.part())).toString();
    try {
      return JSON.parse(text) as Manifest;
    } catch {
      throw damaged(this.file, 'its manifest is not JSON');
    }
  }

  async *part(): AsyncGenerator<Buffer> {
    for (let line; (line = await this.line()) !== '0';) {
      if (!/^\d+$/.test(line)) throw damaged(this.file, 'a length is missing');
      for (let left = Number(line); left > 0;) {
        if (this.unread.length === 0) await this.readMore();
        const chunk = this.take(left);
        left -= chunk.length;
        yield chunk;
      }
    }
  }

  /** gzip's checksum is at the very end, so only this shows that all before it was right. */
  async end(): Promise<void> {
    if (this.unread.length > 0 || (await this.next())) throw damaged(this.file, 'it goes on past its end');
  }

  private async line(): Promise<string> {
    while (!this.unread.subarray(0, LONGEST_LINE).includes('\n')) {
      if (this.unread.length >= LONGEST_LINE) throw damaged(this.file, 'a length is missing');
      await this.readMore();
    }
    return this.take(this.unread.indexOf('\n') + 1)
      .toString()
      .trimEnd();
  }

  private take(most: number): Buffer {
    const taken = this.unread.subarray(0, most);
    this.unread = this.unread.subarray(taken.length);
    return taken;
  }

  private async readMore(): Promise<void> {
    const chunk = await this.next();
    if (!chunk) throw damaged(this.file, 'it ends too soon');
    this.unread = this.unread.length > 0 ? Buffer.concat([this.unread, chunk]) : chunk;
  }

  private async next(): Promise<Buffer | undefined> {
    const { value } = await this.chunks.next().catch((error: NodeJS.ErrnoException) => {
      throw error.code?.startsWith('Z_') ? damaged(this.file, error.message) : error;
    });
    return value;
  }
}
