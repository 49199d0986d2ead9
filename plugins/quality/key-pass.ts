import { createHash } from 'node:crypto';
import { type DatasetReader, type Entity, equalityKey, fieldAt, plainText } from 'tahini/sdk';
import { type Check, isBlank } from './checks';

/** So many keys are held at once. A larger dataset is read once for each share of them. */
const KEYS_PER_PASS = 1_000_000;
const LONGEST_KEY = 64;

/** A dataset as it was when the check began. */
export interface Extent {
  id: string;
  end: number;
  count: number;
}

export const passesFor = ({ count }: Extent): number => Math.max(1, Math.ceil(count / KEYS_PER_PASS));

function shareOf(key: string, passes: number): number {
  let hash = 0x811c9dc5;
  for (let at = 0; passes > 1 && at < key.length; at++)
    hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return (hash >>> 8) % passes;
}

// A short key is copied, or it would keep alive the text of the whole entity that it was cut from.
const held = (key: string): string =>
  key.length > LONGEST_KEY
    ? createHash('sha256').update(key).digest('hex') + '#'
    : (JSON.parse(JSON.stringify(key)) as string);

/** Gives the entities of one share that repeat an earlier one's value, or that name an id which `target` lacks. */
export async function* keyFailures(
  datasets: DatasetReader,
  { rule, kind }: Check,
  own: Extent,
  target: Extent,
  pass: number,
): AsyncGenerator<Entity> {
  const [keys, passes] = [new Set<string>(), passesFor(target)];
  const isOwn = (key: string): boolean => shareOf(key, passes) === pass;
  if (kind === 'reference') {
    for await (const { entities } of datasets.read(target.id, { upTo: target.end }))
      for (const { _id } of entities) if (isOwn(_id as string)) keys.add(held(_id as string));
  }
  for await (const { entities } of datasets.read(own.id, { upTo: own.end })) {
    for (const entity of entities) {
      const value = fieldAt(entity, rule.field);
      if (isBlank(value)) continue;
      if (kind === 'reference') {
        // A list counts in the pass of each id that it lacks.
        const ids = (Array.isArray(value) ? value : [value]).map(plainText);
        if (ids.some((id) => isOwn(id) && !keys.has(held(id)))) yield entity;
      } else {
        const key = equalityKey(value);
        if (isOwn(key) && keys.size === keys.add(held(key)).size) yield entity;
      }
    }
  }
}
