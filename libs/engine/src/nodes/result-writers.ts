import { encode, type Value } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import type { Content, ResultKind, ResultWriters, Row } from '@tahini/sdk';
import {
  addResultPiece,
  beginResult,
  dropResult,
  findResult,
  finishResult,
  type Leased,
  updateTask,
} from '@tahini/store';
import type { Hub } from '../hub';
import type { PluginCalls } from './plugin-calls';
import { keepAsDataset } from './table-dataset';

const MIB = 2 ** 20;
const MAX_BYTES: Record<ResultKind, number> = {
  table: 100 * MIB,
  text: 10 * MIB,
  html: 10 * MIB,
  image: 10 * MIB,
};
const MAX_RESULTS = 50;
const MAX_COLUMNS = 1000;
const MAX_NAME_LENGTH = 100;
const PIECE_BYTES = MIB / 4;
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'image/svg+xml'];

const unfit = (name: string, fault: string, kind?: 'too-large'): Problem =>
  new Problem('invalid-result', { kind, problem: `The result ${JSON.stringify(name)} ${fault}.` });

async function* bytesOf(content: Content): AsyncGenerator<Buffer> {
  let half = '';
  for await (const part of typeof content === 'string' || content instanceof Uint8Array
    ? [content]
    : content) {
    // A part may end in the middle of a surrogate pair.
    const text = typeof part === 'string' ? half + part : undefined;
    half = text && /[\ud800-\udbff]$/.test(text) ? text.slice(-1) : '';
    const bytes =
      text === undefined ? Buffer.from(part) : Buffer.from(text.slice(0, text.length - half.length));
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield bytes.subarray(at, at + PIECE_BYTES);
  }
}

async function* linesOf(
  name: string,
  rows: Iterable<Row> | AsyncIterable<Row>,
  columns: Set<string>,
  isFixed: boolean,
): AsyncGenerator<Buffer> {
  for await (const row of rows) {
    if (typeof row !== 'object' || row === null || Array.isArray(row))
      throw unfit(name, 'has a row that is not an object');
    const cells = Object.entries(row).filter(
      ([key, cell]) => cell !== undefined && (!isFixed || columns.has(key)),
    );
    for (const [key] of cells) columns.add(key);
    if (columns.size > MAX_COLUMNS) throw unfit(name, `has over ${MAX_COLUMNS} columns`, 'too-large');
    yield Buffer.from(`${encode(Object.fromEntries(cells) as Value)}\n`);
  }
}

/** Stores what one task writes. */
export class TaskResults {
  private readonly writing = new Set<Promise<void>>();

  constructor(
    private readonly hub: Hub,
    private readonly calls: PluginCalls,
    private readonly task: Leased,
    /** By the name of a table. */
    private readonly datasets: Record<string, string>,
    /** Of those that the task has. */
    readonly names: Set<string>,
  ) {}

  writers(signal: AbortSignal): ResultWriters {
    const write = (
      ...given: [string, ResultKind, string, AsyncIterable<Buffer>, Set<string>?]
    ): Promise<void> => {
      const writing = this.store(signal, ...given).finally(() => this.writing.delete(writing));
      this.writing.add(writing);
      return writing;
    };
    return {
      table(name, rows, given) {
        const columns = new Set(given);
        return write(name, 'table', 'application/x-ndjson', linesOf(name, rows, columns, !!given), columns);
      },
      text: (name, content) => write(name, 'text', 'text/plain; charset=utf-8', bytesOf(content)),
      html: (name, content) => write(name, 'html', 'text/html; charset=utf-8', bytesOf(content)),
      image: (name, type, content) => write(name, 'image', type, bytesOf(content)),
    };
  }

  /** For those that the plugin has not awaited. */
  async settle(): Promise<void> {
    await Promise.all(this.writing);
  }

  private admit(name: string, kind: ResultKind, mediaType: string): void {
    if (typeof name !== 'string' || name.length > MAX_NAME_LENGTH || !/^[^\p{Cc}\p{Cs}]+$/u.test(name))
      throw unfit(
        String(name).slice(0, MAX_NAME_LENGTH),
        `needs a name of 1 to ${MAX_NAME_LENGTH} characters, on one line`,
      );
    if (kind === 'image' && !IMAGE_TYPES.includes(mediaType))
      throw unfit(name, `is not one of ${IMAGE_TYPES.join(', ')}`);
    if (!this.names.has(name) && this.names.size >= MAX_RESULTS)
      throw unfit(name, `is one more than the ${MAX_RESULTS} that a step may have`, 'too-large');
    if (kind !== 'table' && Object.hasOwn(this.datasets, name))
      throw unfit(name, 'is not a table, so it cannot be a dataset');
    this.names.add(name);
  }

  private async store(
    signal: AbortSignal,
    name: string,
    kind: ResultKind,
    mediaType: string,
    parts: AsyncIterable<Buffer>,
    columns?: Set<string>,
  ): Promise<void> {
    const { hub, task, calls } = this;
    signal.throwIfAborted();
    this.admit(name, kind, mediaType);
    const id = await beginResult(hub.store, { taskKey: task.key, name, kind, mediaType });
    let [held, size, stored, count] = [[] as Buffer[], 0, 0, 0];
    const flush = async (): Promise<void> => {
      if (size > stored) await addResultPiece(hub.store, id, columns ? count : size, Buffer.concat(held));
      [held, stored] = [[], size];
    };
    try {
      for await (const part of parts) {
        signal.throwIfAborted();
        if (count++ % 100 === 0) calls.noteLife();
        size += part.length;
        if (size > MAX_BYTES[kind])
          throw unfit(name, `is larger than ${MAX_BYTES[kind] / MIB} MiB`, 'too-large');
        held.push(part);
        if (size - stored >= PIECE_BYTES) await flush();
      }
      await flush();
      await hub.store.transaction(async (tx) => {
        await updateTask(tx, task);
        const whole = {
          id,
          taskKey: task.key,
          name,
          size,
          columns: [...(columns ?? [])],
          rowCount: columns ? count : 0,
        };
        await finishResult(tx, whole);
      });
    } catch (error) {
      await dropResult(hub.store, id).catch(() => undefined);
      throw error;
    }
    if (!Object.hasOwn(this.datasets, name)) return;
    const onPiece = (): void => (signal.throwIfAborted(), calls.noteLife());
    const written = await keepAsDataset(
      hub,
      task,
      (await findResult(hub.store, id))!,
      this.datasets[name]!,
      onPiece,
    );
    calls.log.write(
      `Kept the table "${name}" as the dataset "${this.datasets[name]}", with ${written} new versions.`,
    );
  }
}
