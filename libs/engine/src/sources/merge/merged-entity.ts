import type { MergePlan } from '@tahini/config';
import { type Entity, equalityKey, equals, Ni, setField, type Value } from '@tahini/entity';
import { flattened } from '../../flattened';
import type { Part } from './part';

const isInternal = (key: string): boolean => key[0] === '_';

/** Up to this many values, comparing each pair is quicker than making their keys. */
const FEW = 8;

function distinct(values: Value[]): Value[] {
  if (values.length <= FEW)
    return values.filter((value, at) => values.findIndex((other) => equals(other, value)) === at);
  const seen = new Set<string>();
  return values.filter((value) => seen.size < seen.add(equalityKey(value)).size);
}

/** Takes the value that each part has. */
const gathered = (values: Value[]): Value => (values.length === 1 ? values[0]! : flattened(values));

function compacted(all: Value[]): Value | undefined {
  const values = all.filter((value) => value !== null && !(Array.isArray(value) && value.length === 0));
  const [only] = values;
  // Sesam leaves a one-item list from a single part as it is.
  if (values.length <= 1 && !(Array.isArray(only) && only.length > 1)) return only;
  const items = distinct(flattened(values));
  return items.length === 1 ? items[0] : items;
}

function properties(parts: readonly Part[], combine: (values: Value[]) => Value | undefined): Entity {
  const byKey = new Map<string, Value[]>();
  for (const { entity } of parts) {
    for (const key in entity) {
      if (!isInternal(key) && key !== '$ids' && !byKey.get(key)?.push(entity[key]!))
        byKey.set(key, [entity[key]!]);
    }
  }
  const merged: Entity = {};
  for (const [key, values] of byKey) {
    const value = combine(values);
    if (value !== undefined) setField(merged, key, value);
  }
  return merged;
}

const withoutInternals = (entity: Entity): Entity =>
  Object.fromEntries(Object.entries(entity).filter(([key]) => key === '_id' || !isInternal(key)));

/** Takes a group in merge order. */
export function mergedEntity(
  { identity, strategy, includesInternals }: MergePlan,
  parts: readonly Part[],
): Entity {
  const merged: Entity =
    strategy === 'list'
      ? { $merged: parts.map(({ entity }) => (includesInternals ? entity : withoutInternals(entity))) }
      : properties(parts, strategy === 'compact' ? compacted : gathered);
  // With no repeats, or a merge that reads its own output would grow in each round.
  merged.$ids = distinct(flattened(parts.map(({ entity, id }) => entity.$ids ?? new Ni(id))));
  merged._id = identity === 'first' ? parts[0]!.id : parts.map(({ input, id }) => `${input}|${id}`).join('|');
  merged._deleted = parts[0]!.entity._deleted!;
  return merged;
}
