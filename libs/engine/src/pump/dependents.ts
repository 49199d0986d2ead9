import { isDtl } from '@tahini/config';
import { BY_ID, type JoinIndex, SCAN } from '@tahini/dtl';
import { encodeSorted } from '@tahini/entity';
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
import { type Narrow, narrowingOf } from '../flow/joined-fields';
import { dependencyKey, type IndexKey } from '../flow/joins';
import type { Position } from './position';
import type { PumpRun } from './pump-run';

const MAX_KNOWN_LOOKUPS = 100_000;
const MAX_FIRST_LOOKUPS = 2000;

export interface JoinedChanges {
  dataset: Dataset;
  indexes: readonly JoinIndex[];
  start: number;
  /** Given it, a change that leaves the keys and the narrowed entity as they were cannot show in what the pipe gives. */
  narrow?: Narrow;
}

/** Undefined if computing an entity again may give something else even though nothing that it reads has changed. */
export function narrowingToCompare(
  { pipe, flow: { plan } }: PumpRun,
  { fingerprint }: Position,
  dataset: string,
): Narrow | undefined {
  const isPure =
    pipe.secretNames.length === 0 && plan.steps.every((step) => isDtl(step) && step.compiled.isPure);
  return isPure && fingerprint === plan.fingerprint ? narrowingOf(plan, dataset) : undefined;
}

/** The lookups that find an entity, and a text of all else that the rules can see of it. */
interface Look {
  keys: IndexKey[];
  text?: string;
}

function lookOf(version: Version, { indexes, narrow }: JoinedChanges): Look {
  const entity = entityOf(version);
  const keys = indexes.flatMap((index) => index.keysOf(entity).map((key) => ({ index, key })));
  if (!narrow) return { keys };
  const names = JSON.stringify(keys.map(({ index, key }) => [index.expression, key]));
  return { keys, text: names + encodeSorted(narrow(entity)) };
}

/** The old and the new keys of each changed entity name exactly the source entities to compute again. */
export class Dependents {
  readonly offsets = new OffsetSet();
  /** For the first of them, a lookup that is stored already. They will mostly make it again. */
  readonly knownLookups = new Map<number, number>();
  /** The first of the changed lookups that some of them have made. */
  readonly firstLookups: IndexKey[] = [];

  constructor(
    private readonly db: Queryable,
    private readonly lease: Lease,
  ) {}

  async follow(changes: JoinedChanges): Promise<void> {
    const { dataset, start } = changes;
    const range = { after: start - 1, before: dataset.nextOffset, limit: dataset.nextOffset - start };
    for await (const page of readVersions(this.db, dataset, range)) {
      const keys = await this.changedKeys(page, changes);
      if (keys.size > 0) await this.collect(keys);
    }
  }

  /** Each version is compared with the one before it, since the pipe may have seen any of them. */
  private async changedKeys(
    page: readonly Version[],
    changes: JoinedChanges,
  ): Promise<Map<number, IndexKey>> {
    const { dataset, indexes, narrow } = changes;
    const keys = new Map<number, IndexKey>();
    const note = (look: Look): void =>
      look.keys.forEach((each) => keys.set(dependencyKey(each.index, each.key), each));
    // All versions of an entity then have the same keys, and a deletion's are those that it has lost.
    if (!narrow && indexes.every(({ expression }) => expression === BY_ID || expression === SCAN)) {
      for (const version of page) note(lookOf(version, changes));
      return keys;
    }
    const successors = new Map<number, Look>();
    for (const version of page) {
      if (version.isDeleted) continue;
      if (version.previous === null) note(lookOf(version, changes));
      else successors.set(version.previous, lookOf(version, changes));
    }
    for await (const replaced of readReplaced(this.db, dataset, page)) {
      for (const version of replaced) {
        if (version.isDeleted) continue;
        const look = lookOf(version, changes);
        if (narrow && look.text === successors.get(version.offset)?.text) successors.delete(version.offset);
        else note(look);
      }
    }
    successors.forEach(note);
    return keys;
  }

  private async collect(changed: ReadonlyMap<number, IndexKey>): Promise<void> {
    const { db, lease, offsets, knownLookups, firstLookups } = this;
    const keys = [...changed.keys()];
    const room = MAX_KNOWN_LOOKUPS - knownLookups.size;
    const found = await dependencyTable(lease.pumpKey).find(db, keys, room);
    if (!found) return collectDependents(db, lease, keys, offsets);
    found.offsets.forEach((offset, at) => {
      offsets.add(offset);
      knownLookups.set(offset, found.keys[at]!);
    });
    for (const key of new Set(found.keys))
      if (firstLookups.length < MAX_FIRST_LOOKUPS) firstLookups.push(changed.get(key)!);
  }
}
