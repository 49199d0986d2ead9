import { xxh3 } from '@node-rs/xxhash';
import { contentBytes, decodeStored, type Entity, needsEscape, unparsed } from '@tahini/entity';
import { Problem } from '@tahini/problem';

/** Postgres indexes keys of up to about 2,700 bytes. */
const MAX_ID_BYTES = 2000;

export interface Content {
  /** In its stored form. */
  id: string;
  /** In UTF-8. */
  body: Uint8Array;
  hash: bigint;
  isDeleted: boolean;
  /** Of the record, and the rules, that give this entity and nothing else. */
  inputHash?: bigint;
  /** It makes a version even if it equals the latest. With an offset and a time, those are the version's. */
  place?: { offset?: number; ts?: number };
}

export interface Version {
  /** In its stored form. */
  id: string;
  /** In UTF-8. */
  body: Buffer;
  /** In hex. */
  hash: string;
  isDeleted: boolean;
  offset: number;
  previous: number | null;
  /** Microseconds since 1970. */
  ts: number;
  isLatest: boolean;
}

/** Ids are stored with JSON's escapes, since Postgres text holds neither NUL nor half of a surrogate pair. */
export const storedId = (id: string): string => (needsEscape(id) ? JSON.stringify(id).slice(1, -1) : id);

export const unstoredId = (stored: string): string => JSON.parse(`"${stored}"`) as string;

export function idOf({ _id: id }: Entity): string {
  if (typeof id !== 'string') {
    throw new Problem('missing-id', {
      problem:
        id === undefined || id === null ? 'An entity has no "_id".' : 'The "_id" of an entity is not text.',
      remedy: 'Give it one in a DTL transform, such as ["add", "_id", ["string", "_S.id"]].',
    });
  }
  const stored = storedId(id);
  if (stored.length * 3 <= MAX_ID_BYTES || Buffer.byteLength(stored) <= MAX_ID_BYTES) return stored;
  throw new Problem('long-id', {
    problem: `The "_id" that starts with "${stored.slice(0, 40)}" is over ${MAX_ID_BYTES} bytes.`,
    remedy: 'Shorten it, or use a hash of it.',
  });
}

export function contentFrom(id: string, text: Uint8Array | string, isDeleted: boolean): Content {
  const body = typeof text === 'string' ? Buffer.from(text) : text;
  return { id, body, hash: xxh3.xxh128(body, isDeleted ? 1n : 0n), isDeleted, inputHash: undefined };
}

export const bodyOf = ({ body }: Content): string =>
  Buffer.from(body.buffer, body.byteOffset, body.length).toString();

export const contentOf = (entity: Entity): Content =>
  contentFrom(idOf(entity), contentBytes(entity), entity._deleted === true);

/** The same as `contentOf(entityOf(version))`, without parsing the body. */
export const storedContentOf = ({ id, body, hash, isDeleted }: Version): Content => ({
  id,
  body,
  hash: BigInt(`0x${hash}`),
  isDeleted,
  inputHash: undefined,
});

export const entityOf = (version: Version): Entity => withReserved(decodeStored(version.body), version);

export const unparsedEntityOf = (version: Version): Entity =>
  withReserved(unparsed(version.id, version.body) ?? decodeStored(version.body), version);

function withReserved(entity: Entity, version: Version): Entity {
  entity._deleted = version.isDeleted;
  entity._updated = version.offset;
  entity._previous = version.previous;
  entity._ts = version.ts;
  entity._hash = version.hash;
  return entity;
}

/** The same as encoding `entityOf(version)`, without parsing the body. */
export const textOf = ({ body, isDeleted, offset, previous, ts, hash }: Version): string =>
  `${body.toString(undefined, 0, body.length - 1)},"_deleted":${isDeleted},"_updated":${offset},"_previous":${previous},"_ts":${ts},"_hash":"${hash}"}`;
