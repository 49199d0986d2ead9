import type { Entity } from '@tahini/entity';
import type { Refusal } from './sink';

/** Asks the pump for all of the source once more, while `send` goes on getting the changes. */
export interface Refill {
  /** Names what is to be filled. The pump starts from the beginning when it differs from last time. */
  id: string;
  /** What is to be filled is in use already. */
  isLive: boolean;
  send(entities: readonly Entity[]): Promise<Refusal[]>;
  /** Called at the end of each run once all has been sent. Gives why it cannot be put to use yet, if it cannot. */
  complete(): Promise<string | undefined>;
}

export interface PhysicalIndex {
  name: string;
  /** `next` is being filled. `previous` was live before a switch, and `rolled-back` before a roll back. */
  role: 'live' | 'next' | 'previous' | 'rolled-back';
  documents: number;
  /** The hub made it, for the mapping that the config has now. */
  hasConfiguredMapping: boolean;
  /** The hub made it. */
  isOwn: boolean;
}

export interface UnmappedField {
  path: string;
  /** How many of the sampled documents have it. */
  documents: number;
  /** The type that the server has given it by itself. Without one it cannot be searched. */
  guessedType?: string;
}

/** A sink's index, outside a run. Each change gives a sentence on what it did, and is made while no run goes on. */
export interface ManagedIndex {
  list(): Promise<PhysicalIndex[]>;
  unmappedFields(): Promise<{ sampled: number; fields: UnmappedField[] }>;
  /** Makes the `next` index live, or else the `rolled-back` one. */
  switchOver(): Promise<string>;
  rollBack(): Promise<string>;
  /** Deletes the index that is kept after a switch or a roll back. */
  dropSpare(): Promise<string>;
}
