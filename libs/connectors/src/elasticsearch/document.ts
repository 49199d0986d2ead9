import { encode, type Entity, type JsonWriter, onlyKeys, writeUnparsed } from '@tahini/entity';
import { Problem } from '@tahini/sdk';

const MAX_ID_BYTES = 512;

/** Elasticsearch's own rule. It also keeps a name from being read as a pattern, a list or a date sum. */
export const isIndexName = (name: string): boolean =>
  /^[^-_+]/.test(name) &&
  !/[\\/*?"<>|,#:\s]|^\.\.?$/.test(name) &&
  name === name.toLowerCase() &&
  Buffer.byteLength(name) <= 255;

export const INDEX_NAME_RULE =
  'The name of an index is in lower case, starts with none of - _ +, and has no space and none of \\ / * ? " < > | , # :.';

/** What an entity asks of an index. */
export interface Change {
  id: string;
  /** Undefined deletes the document. */
  entity?: Entity;
}

const documentFields = onlyKeys((key) => key[0] !== '_' && key[0] !== '$');

export const writeDocument = (writer: JsonWriter, entity: Entity): JsonWriter =>
  writeUnparsed(writer, entity) ? writer : writer.write(entity, documentFields);

const unfit = (problem: string, remedy = 'Change it in a transform.'): Problem =>
  new Problem('unfit-entity', { problem, remedy });

export function changeOf(entity: Entity): Change {
  const { _id: id } = entity;
  // Such an id would fail the whole request, not just its item.
  if (typeof id !== 'string' || id === '')
    throw unfit(`The entity's "_id" is ${encode(id ?? null)}, but a document needs some text.`);
  if (3 * id.length > MAX_ID_BYTES && Buffer.byteLength(id) > MAX_ID_BYTES)
    throw unfit(`The entity's "_id" is longer than the ${MAX_ID_BYTES} bytes that a document's may be.`);
  return { id, entity: entity._deleted === true ? undefined : entity };
}

export function indexOf(entity: Entity, fallback: string | null | undefined): string {
  const index = entity.$index ?? fallback;
  if (index == null)
    throw unfit('The entity has no "$index".', 'Add one, or give the sink a "default_index".');
  if (index === fallback || (typeof index === 'string' && isIndexName(index))) return index;
  throw unfit(`The entity's "$index" is ${encode(index)}.`, INDEX_NAME_RULE);
}
