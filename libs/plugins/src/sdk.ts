// What a plugin imports as "tahini/sdk".
import type { KitOptions, PluginKit } from './kit';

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
  plainText,
  readEntities,
  Scalar,
  toDecimal,
  toDouble,
  Uri,
  Uuid,
  type Value,
} from '@tahini/entity';
export type { KitOptions, PluginKit } from './kit';
export type { NodeOutcome, WrittenResult } from './kit-node';

/** Loads the plugin in a folder as a hub does, for a test that needs no database. */
export const testPlugin = async (folder: string | URL, options?: KitOptions): Promise<PluginKit> =>
  (await import('./kit')).openKit(folder, options);
