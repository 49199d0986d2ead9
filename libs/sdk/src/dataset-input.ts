import type { Value } from '@tahini/entity';

/** Entities that share a key become one. */
export interface Merge {
  kind: 'merge';
  /** One for each dataset. */
  aliases: readonly string[];
  equality: readonly Value[][];
  equalitySets: readonly Value[][];
  identity: 'composite' | 'first';
  strategy: 'default' | 'compact' | 'list';
  includesInternals: boolean;
  maxMerged?: number;
}

/** How several datasets become one log. */
export type Combination =
  | Merge
  | { kind: 'union'; prefixesIds: boolean }
  /** Entities that share an `_id` become one. */
  | { kind: 'by-id'; strategy: 'latest' | 'all' | 'list' };

/** What a source asks of the hub's datasets. The engine does the reading. */
export interface DatasetInput {
  ids: readonly string[];
  /** Undefined for one dataset that is read as it is. */
  combination?: Combination;
  /** Whether a change in a dataset starts the pipe. Undefined leaves it to the pump's schedule. */
  signals?: boolean;
  /** Every version is read, not only the latest. */
  hasHistory?: boolean;
  /** Those that must be populated before the source is. By default all. */
  initialIds?: readonly string[];
  /** A dataset that does not exist counts as populated. Undefined leaves it to whether a pipe will fill it. */
  ignoresMissing?: boolean;
  /** The pipe does not run until the source is populated. */
  requiresPopulated?: boolean;
  /** An `eq` of an expression and a constant. */
  subset?: Value[];
  /** Entities newer than this are held back: the least completeness of some datasets, or an expression's time. */
  completeness?: { of: readonly string[] } | { expression: Value };
  /** Nothing is read until these have a completeness. */
  initialCompleteness?: readonly string[];
}
