import { BY_ID, type JoinIndex, SCAN } from '@tahini/dtl';
import {
  collectDependents,
  type Dataset,
  dependencyTable,
  entityOf,
  type Lease,
  OffsetSet,
  type Queryable,
  readVersions,
  type Version,
} from '@tahini/store';
import { readReplaced } from '../flow/follow-keys';
import { dependencyKey } from '../flow/joins';

const MAX_KNOWN_LOOKUPS = 100_000;

export interface JoinedChanges {
  dataset: Dataset;
  indexes: readonly JoinIndex[];
  start: number;
}

/** The old and the new keys of each changed entity name exactly the source entities to compute again. */
export class Dependents {
  readonly offsets = new OffsetSet();
  /** For the first of them, a lookup that is stored already. They will mostly make it again. */
  readonly knownLookups = new Map<number, number>();

  constructor(
    private readonly db: Queryable,
    private readonly lease: Lease,
  ) {}

  async follow({ dataset, indexes, start }: JoinedChanges): Promise<void> {
    if (start >= dataset.nextOffset) return;
    // All versions of an entity then have the same keys, and a deletion's are those that it has lost.
    const hasFixedKeys = indexes.every(({ expression }) => expression === BY_ID || expression === SCAN);
    const keys = new Set<number>();
    const note = (versions: readonly Version[]): void => {
      for (const version of versions) {
        if (version.isDeleted && (!hasFixedKeys || version.previous === null)) continue;
        const entity = entityOf(version);
        for (const index of indexes)
          for (const key of index.keysOf(entity)) keys.add(dependencyKey(index, key));
      }
    };
    const changes = { after: start - 1, before: dataset.nextOffset, limit: dataset.nextOffset - start };
    for await (const page of readVersions(this.db, dataset, changes)) {
      note(page);
      if (!hasFixedKeys)
        for await (const old of readReplaced(this.db, dataset, page, (offset) => offset < start)) note(old);
      await this.collect([...keys]);
      keys.clear();
    }
  }

  private async collect(keys: readonly number[]): Promise<void> {
    const { db, lease, offsets, knownLookups } = this;
    const room = MAX_KNOWN_LOOKUPS - knownLookups.size;
    const found = await dependencyTable(lease.pumpKey).find(db, keys, room);
    if (!found) return collectDependents(db, lease, keys, offsets);
    found.offsets.forEach((offset, at) => {
      offsets.add(offset);
      knownLookups.set(offset, found.keys[at]!);
    });
  }
}
