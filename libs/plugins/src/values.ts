import { types } from 'node:util';
import {
  Bytes,
  Datetime,
  decodeString,
  type Dict,
  type Entity,
  float,
  integer,
  isDict,
  MAX_DEPTH,
  Scalar,
  setField,
  type Value,
} from '@tahini/entity';

function refuse(what: string): never {
  throw new Error(`It gave ${what}, which an entity cannot hold.`);
}

function ofObject(given: object, depth: number): Value {
  if (given instanceof Scalar) return given as Value;
  if (depth > MAX_DEPTH) refuse(`a value that is nested more than ${MAX_DEPTH} levels deep, or holds itself`);
  if (Array.isArray(given)) return Array.from(given, (item) => valueOf(item, depth + 1));
  if (types.isUint8Array(given)) return Bytes.of(given);
  if (types.isDate(given)) {
    const time = given.getTime();
    return (
      (Number.isNaN(time) ? undefined : Datetime.of(BigInt(time) * 1_000_000n)) ?? refuse('an invalid Date')
    );
  }
  const { toJSON, text } = given as Partial<Scalar>;
  if (typeof toJSON === 'function') {
    const json: unknown = toJSON.call(given);
    // With `text`, it is a scalar from another copy of the SDK.
    if (typeof text !== 'string' || typeof json === 'object') return valueOf(json, depth + 1);
    return typeof json === 'number' ? float(json) : decodeString(json as string);
  }
  const tag = Object.prototype.toString.call(given).slice(8, -1);
  if (tag !== 'Object') refuse(`a value of the class ${tag}`);
  const dict: Dict = {};
  for (const [key, each] of Object.entries(given))
    if (each !== undefined) setField(dict, key, valueOf(each, depth + 1));
  return dict;
}

/**
 * A copy of what a plugin gave, in the one form that the hub's values have. Anything else would be stored or compared
 * wrongly, and the plugin may go on to change its own.
 */
export function valueOf(given: unknown, depth = 0): Value {
  if (typeof given === 'string' || typeof given === 'boolean') return given;
  if (typeof given === 'number') return Number.isSafeInteger(given) ? given + 0 : float(given);
  if (typeof given === 'bigint') return integer(given);
  if (given === null || given === undefined) return null;
  return typeof given === 'object' ? ofObject(given, depth) : refuse(`a ${typeof given}`);
}

export function entitiesOf(given: unknown): Entity[] {
  const entities = Array.isArray(given) && (valueOf(given) as Value[]);
  if (entities && entities.every(isDict)) return entities;
  throw new Error('It gave something other than a list of entities, such as [{ _id: "1" }].');
}
