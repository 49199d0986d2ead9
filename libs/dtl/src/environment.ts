import type { Datetime, Dict, Entity } from '@tahini/entity';

/** The expression of the index whose keys are the ids themselves. */
export const BY_ID: string = '_id';

/** The expression of the index that has every entity under the one key ''. */
export const SCAN: string = '*';

export interface JoinIndex {
  dataset: string;
  /** The key expression in a canonical text that does not depend on the alias. It is stored, so it is stable. */
  expression: string;
  /** False for `track-dependencies: false`. */
  tracked: boolean;
  /** The distinct join keys of an entity of the dataset. One for which the expression fails has none. */
  keysOf(entity: Entity, onFailure?: (error: unknown) => void): string[];
}

export interface JoinedDatasets {
  /** Live entities with that key, by ascending `_id`. */
  find(index: JoinIndex, key: string): readonly Entity[];
}

/** All that a run may see besides its source entity. */
export interface Environment {
  /** Without it, every dataset is empty. */
  datasets?: JoinedDatasets;
  /** `_B`. */
  bound?: Dict;
  secret?: (name: string) => string;
  /** Replaces the clock. */
  now?: () => Datetime;
  /** Replaces the randomness in `uuid` and `encrypt`. */
  randomBytes?: (count: number) => Uint8Array;
  /** For `is-changed`: the version before this source entity, if there is one. */
  previousVersion?: (source: Entity) => Entity | undefined;
  completeness?: (viaDataset: string, dataset: string) => Datetime | undefined;
  /** Takes over `sleep!`, which otherwise blocks the thread. */
  sleep?: (seconds: number) => void;
  /** Is told how many rows a `hops` with a `trace` name found. */
  traceHops?: (name: string, rows: number) => void;
}

/** For tests: the same bytes for the same seed. */
export function seededRandomBytes(seed: number): (count: number) => Uint8Array {
  let state = seed;
  const nextByte = (): number => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) | 0) >>> 24;
  return (count) => Uint8Array.from({ length: count }, nextByte);
}

export function randomBytes(environment: Environment, count: number): Uint8Array {
  return environment.randomBytes?.(count) ?? crypto.getRandomValues(new Uint8Array(count));
}
