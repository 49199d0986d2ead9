import { decodeStored } from './decode-stored';
import { COMMA, QUOTE } from './json-scanner';
import type { JsonWriter } from './json-writer';
import type { Entity } from './value';

const STORED = Symbol('stored');
const ID_AT = '{"_id":"'.length;
const [UNDERSCORE, TILDE] = [95, 126];

type Unparsed = Entity & { [STORED]?: Uint8Array };

/**
 * An entity with only its id, whose other fields stay as `contentBytes` wrote them, for a sink that wants JSON again.
 * Undefined unless they are plain JSON with no `$` field, which would be sorted before the id.
 */
export function unparsed(storedId: string, stored: Uint8Array): Entity | undefined {
  if (stored[2] !== UNDERSCORE || stored.includes(TILDE) || storedId.includes('\\')) return undefined;
  const entity: Unparsed = { _id: storedId, [STORED]: stored };
  return entity;
}

export function parsed(entity: Entity): Entity {
  const { [STORED]: stored, ...reserved } = entity as Unparsed;
  return stored ? { ...decodeStored(stored), ...reserved } : entity;
}

/** Writes the unparsed fields as a dict. Gives false if the entity has been parsed. */
export function writeUnparsed(writer: JsonWriter, { [STORED]: stored }: Unparsed): boolean {
  if (!stored) return false;
  let at = ID_AT;
  while (stored[at++] !== QUOTE);
  writer.ascii('{');
  writer.raw(stored, stored[at] === COMMA ? at + 1 : at);
  return true;
}
