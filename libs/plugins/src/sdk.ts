// What a plugin imports as "tahini/sdk".
export * from '@tahini/sdk';
export { functionParam, optionalParam, valueParam } from '@tahini/dtl';
export {
  Bytes,
  compare,
  Datetime,
  Decimal,
  decode,
  type Dict,
  encode,
  type Entity,
  equalityKey,
  equals,
  Float,
  getField,
  isDict,
  isNumeric,
  Ni,
  readEntities,
  Scalar,
  toDouble,
  Uri,
  Uuid,
  type Value,
} from '@tahini/entity';
