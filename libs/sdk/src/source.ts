import type { Entity, Value } from '@tahini/entity';
import type { z } from 'zod';
import type { Context } from './context';
import type { DatasetInput } from './dataset-input';
import type { Definition } from './definition';
import type { Slice, SliceKey } from './slice';

/** The `_updated` of an entity that was read earlier. Only its source knows what it means. */
export type Cursor = NonNullable<Value>;

export interface ProjectFiles {
  /** Streams a file of the project folder. A path that leads out of it is refused. */
  read(path: string): AsyncIterable<Uint8Array>;
}

export interface Datasets {
  /** Streams what the source's datasets give after `since`, oldest first. One that does not exist is empty. */
  read(since?: Cursor): AsyncIterable<Entity[]>;
}

export interface Post {
  url: string;
  /** By lower-case name, without the caller's credentials. */
  headers: Record<string, string>;
}

/** What a server says of the dataset that it gives. */
export interface RemoteDataset {
  /** When it changes, earlier cursors mean nothing, and the pump reads from the start. */
  generation?: string;
  /** More is to come before it holds a whole read, so the pump deletes nothing for being absent. */
  isFilling: boolean;
}

export interface SourceContext extends Context {
  /** Where to go on from. Without it, the read must give everything. */
  since?: Cursor;
  /** Give all of this part of the source, and nothing else. It comes without `since`. */
  slice?: Slice;
  /**
   * Call it for a slice that cannot be read, and go on with the rest. Nothing of that slice is deleted, and the run fails
   * once all else is done. Where that cannot be, as in a preview, it throws the cause: let that pass.
   */
  skipSlice: (slice: Slice, cause: unknown) => void;
  /** The pump follows `_updated`, and the entities come in that order, so a source may page by it. */
  isChronological: boolean;
  /** The top-level fields that the pipe needs, if it does not need all. A source may leave the others out. */
  fields?: (name: string) => boolean;
  /**
   * Give it the bytes that each entity would be parsed from. If it gives true, the hub has that entity already: leave it
   * out. Yield exactly one entity for each other record, in order.
   */
  sieve?: (record: Uint8Array) => boolean;
  /** What was posted, for a receiver. */
  body?: AsyncIterable<Uint8Array>;
  /** How it was posted. Test data comes with none. */
  post?: Post;
  files: ProjectFiles;
  datasets: Datasets;
  /**
   * Replaces the `_updated` that the next run goes on from, for a source that knows better, as when rows may still
   * commit behind it. It takes effect once the read has ended well. After a first call no place is stored midway, so
   * call it before the first entity too.
   */
  resumeFrom: (since: Cursor | undefined) => void;
  /** Call it for each answer, before its entities, and let what it throws pass. */
  noteRemote?: (dataset: RemoteDataset) => void;
}

export type SinceOptions = Record<'supports_since' | 'is_chronological' | 'is_since_comparable', boolean>;

export interface SourceDefinition<Options extends z.ZodObject = z.ZodObject> extends Definition<Options> {
  /** It passes `since` on, so a config may set `supports_since`. */
  takesSince?: boolean;
  /** What `supports_since`, `is_chronological` and `is_since_comparable` are when the config leaves them out. */
  sinceDefaults?(config: z.output<Options>): Partial<SinceOptions>;
  /** What a run may restrict it by, the widest first. It must then obey `slice`. */
  sliceKeys?(config: z.output<Options>): readonly SliceKey[];
  /** It uses `sieve`. */
  takesSieve?: boolean;
  /** Reading it is sure to change nothing. Otherwise a preview reads it only when asked to. `system` holds that one's options. */
  onlyReads?(config: z.output<Options>, system?: Record<string, unknown>): boolean;
  /** Entities are posted to it, so its pipe has no pump. */
  isReceiver?: boolean;
  /** For a receiver: its dataset counts as populated only after a whole full push. */
  awaitsFullPush?(config: z.output<Options>): boolean;
  /** The datasets that it reads, which place the pipe in the graph. */
  dataset?(config: z.output<Options>): DatasetInput;
  /**
   * Yields entities in small batches as they arrive, and throws unless it reached the true end.
   * Checkpoints and deletions belong to the pump.
   */
  read(config: z.output<Options>, context: SourceContext): AsyncIterable<Entity[]> | Iterable<Entity[]>;
}

export const defineSource = <Options extends z.ZodObject>(
  definition: SourceDefinition<Options>,
): SourceDefinition<Options> => definition;
