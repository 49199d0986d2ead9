import type { Entity } from '@tahini/entity';
import type { Problem } from '@tahini/problem';
import type { z } from 'zod';
import type { Context } from './context';
import type { Definition } from './definition';
import type { ManagedIndex, Refill } from './search-index';

export interface DatasetTarget {
  id: string;
  /** A complete full read deletes the entities that it did not see. */
  tracksDeletions: boolean;
  /** Those deletions get `"$deletion_tracked": true`. */
  marksDeletions: boolean;
  /** Deleting most of the dataset that way waits for confirmation. */
  holdsMassDeletes: boolean;
  /** Children that have left `$children` are kept there as deleted. Undefined: if a rule uses `create-child`. */
  tracksChildren?: boolean;
  /** A run may write the greater of `count` versions and `factor` times the dataset's entities. */
  breaker?: { count: number; factor: number };
  /** When the dataset starts to count as populated. */
  populated: 'if-source-populated' | 'never' | 'always' | 'initially' | 'onload';
}

/** The hub does the writing, so that a batch and its checkpoint commit together. */
export interface DatasetSinkDefinition<
  Options extends z.ZodObject = z.ZodObject,
> extends Definition<Options> {
  kind: 'dataset';
  target(config: z.output<Options>, pipeId: string): DatasetTarget;
}

export interface Publication {
  headers: Record<string, string>;
  body: AsyncIterable<string | Uint8Array>;
}

/** Entities flow when a client asks for them, so its pipe has no pump. */
export interface PublisherDefinition<Options extends z.ZodObject = z.ZodObject> extends Definition<Options> {
  kind: 'publisher';
  /** The last step of its path, as in `/api/publishers/{pipe}/csv`. By default `entities`. */
  route?: string;
  /** It is given no deleted entities, and they do not count towards a request's `limit`. */
  skipsDeleted?(config: z.output<Options>): boolean;
  /** A file name at the end of the request's path replaces the option `filename`. */
  publish(config: z.output<Options>, batches: AsyncIterable<Entity[]>): Publication;
}

export interface SinkContext extends Context {
  /** The run starts at the source's beginning and is sent every entity, so the sink may drop what it is not sent. */
  isFull: boolean;
  /** Nothing has been sent since the pipe was made or reset. */
  isFirst: boolean;
  /**
   * Nanoseconds since 1970, by the one clock that all workers share. It throws if the run has been stopped or taken
   * over, so whatever a later run sends has a later stamp.
   */
  stamp: () => Promise<bigint>;
  /** The run will serve the sender's `refill`. */
  mayRefill?: boolean;
  /** Another pipe has the same system and `indexName`. */
  sharesIndex?: boolean;
}

/** An entity that the system did not take, by its place in the batch. */
export interface Refusal {
  at: number;
  problem: Problem;
}

export interface Sender {
  refill?: Refill;
  /**
   * Returns once the system has the entities, deleted ones too, in their order. It may be given the same ones again.
   * After a Problem of the kind `unavailable` the batch is tried again, and then the run fails. Any other Problem
   * blames the entities: the batch is halved until those that the system refuses are alone. A system that names
   * those, and takes the rest, saves that: give them as refusals.
   */
  send(entities: readonly Entity[]): Promise<Refusal[] | void>;
  /** The source has ended well. `isComplete`: this was a full run, and no entity was set aside. */
  finish?(outcome: { isComplete: boolean }): Promise<void>;
  /** Always called. */
  close?(): Promise<void>;
}

/** Delivers to a system outside, at least once. Retries and checkpoints belong to the pump. */
export interface OutsideSinkDefinition<
  Options extends z.ZodObject = z.ZodObject,
> extends Definition<Options> {
  kind: 'outside';
  /** The most entities for one `send`. Give 1 if a failed `send` may have had effects that must not be repeated. */
  batchSize?(config: z.output<Options>): number | undefined;
  /** It is quicker with large batches, so it gets several pages of a dataset at a time, unless `batch_size` is set. */
  gathersPages?: boolean;
  /** For built-in sinks: an entity may come with only its `_` fields, and the rest as text for `writeUnparsed`. */
  takesUnparsed?: boolean;
  /** What is sent counts only at `finish`, so a run that breaks off starts over. */
  isAllOrNothing?(config: z.output<Options>, context: Pick<SinkContext, 'isFull' | 'isFirst'>): boolean;
  /** What the first run after a reset destroys in the system, as a sentence for whoever is about to restart. */
  resetWarning?(config: z.output<Options>): string | undefined;
  /** The search index that it writes to, if the config names one. */
  indexName?(config: z.output<Options>): string | undefined;
  /** For a sink with an `indexName`: lets the studio show the index, and switch it. */
  manageIndex?(config: z.output<Options>, context: Context): ManagedIndex;
  /** It is opened in every run, since its sender may have a `refill`. */
  refills?(config: z.output<Options>): boolean;
  /** Called once per run that is full or has something to send. */
  open(config: z.output<Options>, context: SinkContext): Promise<Sender> | Sender;
}

export type SinkDefinition = DatasetSinkDefinition | PublisherDefinition | OutsideSinkDefinition;

export const defineSink = <Options extends z.ZodObject>(
  definition: Omit<OutsideSinkDefinition<Options>, 'kind'>,
): OutsideSinkDefinition<Options> => ({ ...definition, kind: 'outside' });

export const defineDatasetSink = <Options extends z.ZodObject>(
  definition: Omit<DatasetSinkDefinition<Options>, 'kind'>,
): DatasetSinkDefinition<Options> => ({ ...definition, kind: 'dataset' });

export const definePublisher = <Options extends z.ZodObject>(
  definition: Omit<PublisherDefinition<Options>, 'kind'>,
): PublisherDefinition<Options> => ({ ...definition, kind: 'publisher' });
