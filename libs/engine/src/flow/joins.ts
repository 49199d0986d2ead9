import { BY_ID, type JoinedDatasets, type JoinIndex } from '@tahini/dtl';
import { compareStrings, type Entity } from '@tahini/entity';
import {
  type Dataset,
  entityOf,
  findByKeys,
  findLatest,
  hashKey,
  type Store,
  type Version,
} from '@tahini/store';
import { inTurns } from './in-turns';
import { catchUpIndex } from './join-index';
import type { Narrow } from './joined-fields';

/** Entities and misses that are kept from one batch to the next. */
const CACHE_SIZE = 100_000;
/** Past this many joined entities a batch is halved. */
export const BATCH_JOIN_LIMIT = 100_000;
const NOTHING: readonly Entity[] = [];

export interface IndexKey {
  index: JoinIndex;
  key: string;
}

interface Lookup {
  /** Undefined until it has been fetched. */
  entities?: Entity[];
  dependency: number;
  lastBatch: number;
}

/** Names a lookup in the record of which source entity made it. */
export const dependencyKey = ({ dataset, expression }: JoinIndex, key: string): number =>
  hashKey(`${dataset}\n${expression}\n${key}`);

/**
 * Answers a transform's lookups from memory. One that it cannot answer gives nothing and sets `hasMissed`:
 * the caller finishes the batch, fetches all that was missed at once, and runs those entities again.
 */
export class Joins implements JoinedDatasets {
  hasMissed = false;
  /** The tracked lookups since the caller last emptied it. */
  readonly dependencies: number[] = [];
  onFound?: (index: JoinIndex, entities: readonly Entity[]) => void;
  private readonly lookups = new Map<JoinIndex, Map<string, Lookup>>();
  private readonly indexKeys = new Map<JoinIndex, number>();
  private readonly narrowings = new Map<string, Narrow | undefined>();
  private missed = new Map<JoinIndex, string[]>();
  private batch = 0;
  private size = 0;

  constructor(
    private readonly store: Store,
    private readonly datasets: ReadonlyMap<string, Dataset>,
    private readonly signal: AbortSignal,
    private readonly narrowingOf: (dataset: string) => Narrow | undefined,
  ) {}

  find(index: JoinIndex, key: string): readonly Entity[] {
    let byKey = this.lookups.get(index);
    if (!byKey) this.lookups.set(index, (byKey = new Map<string, Lookup>()));
    let lookup = byKey.get(key);
    if (!lookup) {
      byKey.set(key, (lookup = { dependency: dependencyKey(index, key), lastBatch: 0 }));
      if (!this.missed.get(index)?.push(key)) this.missed.set(index, [key]);
    }
    lookup.lastBatch = this.batch;
    if (index.tracked) this.dependencies.push(lookup.dependency);
    if (lookup.entities) this.onFound?.(index, lookup.entities);
    else this.hasMissed = true;
    return lookup.entities ?? NOTHING;
  }

  /** Fetches lookups that are about to be made, which saves running their entities twice. */
  async prefetch(lookups: Iterable<IndexKey>): Promise<void> {
    for (const { index, key } of lookups) this.find(index, key);
    await this.fetchMissed(BATCH_JOIN_LIMIT);
  }

  /** False if an index holds more than `limit` entities under the missed keys. */
  async fetchMissed(limit: number): Promise<boolean> {
    const wanted = this.missed;
    this.missed = new Map();
    for (const [index, keys] of wanted) {
      const byKey = this.lookups.get(index)!;
      const missed = new Map(keys.map((key) => [key, [] as Entity[]]));
      const versions = await this.fetch(index, keys, limit);
      if (!versions) {
        this.forget(({ entities }) => !entities);
        return false;
      }

      if (!this.narrowings.has(index.dataset))
        this.narrowings.set(index.dataset, this.narrowingOf(index.dataset));
      const narrow = this.narrowings.get(index.dataset);
      await inTurns(versions.length, (at) => {
        if (versions[at]!.isDeleted) return;
        const entity = entityOf(versions[at]!);
        const kept = narrow?.(entity) ?? entity;
        for (const key of index.keysOf(entity)) missed.get(key)?.push(kept);
      });
      for (const [key, entities] of missed) {
        if (entities.length > 1) entities.sort((a, b) => compareStrings(a._id as string, b._id as string));
        byKey.get(key)!.entities = entities;
        this.size += entities.length || 1;
      }
    }
    return true;
  }

  /** Keeps what the last batch used, however large: a scan is needed again by the next. */
  endBatch(): void {
    if (this.size > CACHE_SIZE) this.forget(({ lastBatch }) => lastBatch < this.batch);
    this.batch++;
  }

  /** For a pipe that joins the dataset that it writes. */
  refresh(dataset: Dataset): Joins {
    return new Joins(
      this.store,
      new Map(this.datasets).set(dataset.id, dataset),
      this.signal,
      this.narrowingOf,
    );
  }

  private forget(isUnwanted: (lookup: Lookup) => boolean): void {
    for (const byKey of this.lookups.values()) {
      for (const [key, lookup] of byKey) {
        if (!isUnwanted(lookup)) continue;
        byKey.delete(key);
        if (lookup.entities) this.size -= lookup.entities.length || 1;
      }
    }
  }

  private async fetch(index: JoinIndex, keys: string[], limit: number): Promise<Version[] | undefined> {
    const dataset = this.datasets.get(index.dataset);
    if (!dataset) return [];
    if (index.expression === BY_ID) return findLatest(this.store, dataset, keys);
    const indexKey =
      this.indexKeys.get(index) ?? (await catchUpIndex(this.store, dataset, index, this.signal));
    this.indexKeys.set(index, indexKey);
    return findByKeys(this.store, dataset, indexKey, keys.map(hashKey), limit);
  }
}
