import type { Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import {
  type Change,
  contentOf,
  type Dataset,
  holdVersions,
  idOf,
  type OffsetSet,
  type RunCounts,
  type Transaction,
  wasNotNew,
  writeVersions,
} from '@tahini/store';
import type { Hub } from '../hub';
import { withChildren } from './children';
import type { Claims } from './claims';

const FULL_ENTITIES = 10_000;
/** Rather than leave Postgres idle, a batch goes at this size. */
const ENOUGH_ENTITIES = 1500;
const FULL_BYTES = 4 * 2 ** 20;
const FULL_AFTER_MS = 1000;

/** Joins the transaction of a batch, so that both commit or neither. */
export type Alongside = (tx: Transaction) => Promise<void>;

/** Has the last word on a batch's changes, in its transaction. */
export type Revise = (tx: Transaction, changes: readonly Change[]) => Promise<readonly Change[]>;

export interface WriterOptions {
  /** Gets the offset of every entity that was already there. */
  seen?: OffsetSet;
  /** Gets the offset of each of those that has been given a newer version. */
  replaced?: OffsetSet;
  /** Takes the versions in the dataset's place, while a circuit breaker watches. */
  held?: Dataset;
  /** Keeps the writer from deleting what runs with other values give. */
  claims?: Claims;
  tracksChildren?: boolean;
  /** Waits before a batch is written again, or throws the error. */
  retry?: (error: unknown, earlierRetries: number) => Promise<void>;
}

/** Gathers entities into batches, and writes one while the caller prepares the next. */
export class DatasetWriter {
  private changes: Change[] = [];
  private bytes = 0;
  private flushedAt = performance.now();
  private isWriting = false;
  /** Nothing that it has written was there before, as in a first load. */
  private isAllNew: boolean;
  private inFlight: Promise<void> = Promise.resolve();

  constructor(
    private readonly hub: Hub,
    readonly dataset: Dataset,
    private readonly counts: Pick<RunCounts, 'written' | 'deleted'>,
    readonly options: WriterOptions = {},
  ) {
    this.isAllNew = dataset.nextOffset === 0;
  }

  get isFull(): boolean {
    const isOld = performance.now() - this.flushedAt > FULL_AFTER_MS;
    return (
      isOld ||
      this.changes.length >= (this.isWriting ? FULL_ENTITIES : ENOUGH_ENTITIES) ||
      this.bytes >= FULL_BYTES
    );
  }

  /** Throws if the entity cannot be stored. One that is filtered out and has no id changes nothing. */
  changeOf(entity: Entity): Change | undefined {
    if (entity._filtered === true) return typeof entity._id === 'string' ? { id: idOf(entity) } : undefined;
    return this.options.tracksChildren ? withChildren(entity) : contentOf(entity);
  }

  add(entity: Entity): void {
    const change = this.changeOf(entity);
    if (change) this.addChange(change);
  }

  addChange(change: Change, bytes = change.body?.length ?? 0): void {
    this.changes.push(change);
    this.bytes += bytes;
  }

  /** Waits for the batch before, then starts on this one. Its failure is thrown by the next call. */
  async flush(alongside?: Alongside, revise?: Revise): Promise<void> {
    const { changes } = this;
    [this.changes, this.bytes] = [[], 0];
    await this.inFlight;
    this.flushedAt = performance.now();
    if (changes.length === 0 && !alongside) return;
    this.isWriting = true;
    this.inFlight = this.write(changes, alongside, revise).finally(() => (this.isWriting = false));
    this.inFlight.catch(() => undefined);
  }

  /** Returns once all that was added is stored. */
  async commit(alongside?: Alongside, revise?: Revise): Promise<void> {
    await this.flush(alongside, revise);
    await this.inFlight;
  }

  /** Drops what has not been sent, and lets the rest end. */
  async abandon(): Promise<void> {
    await this.inFlight.catch(() => undefined);
  }

  private async write(
    batch: readonly Change[],
    alongside?: Alongside,
    revise?: Revise,
    retries = 0,
  ): Promise<void> {
    const { dataset, counts, hub } = this;
    const { seen, replaced, held, claims, retry } = this.options;
    let mayBeStored = false;
    try {
      const { versions, deletions, known, retired } = await hub.store.transaction(async (tx) => {
        const revised = (await revise?.(tx, batch)) ?? batch;
        const changes = (await claims?.screen(tx, revised)) ?? revised;
        const written = await (held
          ? holdVersions(tx, dataset, held, changes)
          : writeVersions(tx, dataset, changes, this.isAllNew));
        await alongside?.(tx);
        mayBeStored = true;
        return written;
      });
      if (seen) for (const offset of known) seen.add(offset);
      if (replaced) for (const offset of retired) replaced.add(offset);
      counts.written += versions;
      counts.deleted += deletions;
      if (versions > 0 && !held) hub.events.announce('dataset', dataset.id);
    } catch (error) {
      if (this.isAllNew && wasNotNew(error)) {
        this.isAllNew = false;
        return this.write(batch, alongside, revise, retries);
      }
      // If the commit itself broke off, only the checkpoint can tell whether it went through.
      if (!retry || mayBeStored || error instanceof Problem) throw error;
      await retry(error, retries);
      await this.write(batch, alongside, revise, retries + 1);
    }
  }
}
