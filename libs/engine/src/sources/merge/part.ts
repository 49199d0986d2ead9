import type { MergePlan } from '@tahini/config';
import { compareStrings, type Entity } from '@tahini/entity';
import {
  type Dataset,
  entityOf,
  findLatest,
  inLists,
  type PartId,
  type Queryable,
  readOffsets,
  type Version,
} from '@tahini/store';
import { rootOf } from './links';

/** A version of an entity of one of a merge's datasets. */
export interface Part extends PartId {
  offset: number;
  entity: Entity;
  /** Parts that share one are merged. A deleted part has none. */
  keys: string[];
}

/** A key is its equality set's number and a value. */
export const keyIn = (set: number, value: string): string => `${set} ${value}`;

export function partOf(
  plan: MergePlan,
  input: number,
  version: Version,
  onFailure?: (error: unknown) => void,
): Part {
  const entity = entityOf(version);
  const keys: string[] = [];
  if (!version.isDeleted)
    for (const key of plan.keys[input]!)
      for (const value of key.keysOf(entity, onFailure)) keys.push(keyIn(key.set, value));
  return { input, id: entity._id as string, offset: version.offset, entity, keys };
}

export const inMergeOrder = (a: PartId, b: PartId): number => a.input - b.input || compareStrings(a.id, b.id);

/** The entities' latest versions as they were when the log ended at `end`. */
export async function findAsOf(
  db: Queryable,
  dataset: Dataset,
  ids: readonly string[],
  end: number,
): Promise<Version[]> {
  const found: Version[] = [];
  let versions = ids.length > 0 ? await findLatest(db, dataset, ids) : [];
  while (versions.length > 0) {
    for (const version of versions) if (version.offset < end) found.push(version);
    const earlier = versions.flatMap(({ offset, previous }) => (offset < end ? [] : (previous ?? [])));
    versions = [];
    for await (const page of readOffsets(db, dataset, inLists(earlier))) versions.push(...page);
  }
  return found;
}

/** Splits parts into those that are linked by keys, each in merge order. */
export function groupParts(parts: readonly Part[]): Part[][] {
  const parents = parts.map((_, index) => index);
  const holders = new Map<string, number>();
  parts.forEach(({ keys }, index) => {
    for (const key of keys) {
      const holder = holders.get(key);
      if (holder === undefined) holders.set(key, index);
      else parents[rootOf(parents, index)] = rootOf(parents, holder);
    }
  });
  const groups = new Map<number, Part[]>();
  parts.forEach((part, index) => {
    const root = rootOf(parents, index);
    if (!groups.get(root)?.push(part)) groups.set(root, [part]);
  });
  return Array.from(groups.values(), (group) => group.sort(inMergeOrder));
}
