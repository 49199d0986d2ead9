import { JsonWriter } from './json-writer';
import { content, sorted } from './layouts';
import { Float } from './scalars';
import type { Entity, Value } from './value';

const writer = new JsonWriter();

/** Writes transit JSON with no spaces. */
export function encode(value: Value): string {
  const floatsBefore = Float.timesStringified;
  try {
    const text = JSON.stringify(value);
    if (Float.timesStringified === floatsBefore) return text;
  } catch {
    // JSON.stringify refuses a bigint. Any other cause comes up again below.
  }
  return writer.write(value).takeText();
}

/** As `encode`, with the keys sorted by code point at every depth. */
export const encodeSorted = (value: Value): string => writer.write(value, sorted, sorted).takeText();

/**
 * The text that a dataset stores and hashes: `encodeSorted` of the entity without its top-level keys that start
 * with `_`, except `_id`. Changing this makes every stored entity look changed.
 */
export const encodeContent = (entity: Entity): string => writer.write(entity, content, sorted).takeText();

/** `encodeContent` in UTF-8. It keeps a slab of memory alive, so it is for a batch and not for a cache. */
export const contentBytes = (entity: Entity): Uint8Array => writer.write(entity, content, sorted).take();
