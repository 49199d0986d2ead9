import { decode, encode } from '@tahini/entity';
import type { Cursor } from '@tahini/sdk';

/** How far the source has been sent for a sink's `refill`. */
export type RefillPosition = {
  id: string;
  since?: Cursor;
  isFilled?: boolean;
  /** Why what was filled is not in use yet. */
  heldBecause?: string;
  /** When that is next looked at, in milliseconds since 1970. */
  checksAt?: number;
};

/** How far a pump has come. It is stored, so later versions must be able to read it. */
export type Position = {
  /** Names the source and the datasets that the rest refers to. When that differs, the pump starts over. */
  basis?: string;
  /** Of the config that the last full read was made with. */
  fingerprint?: string;
  /** Undefined until a full read has been completed. */
  since?: Cursor;
  /** Of the dataset outside the hub that `since` is a place in, if its server names one. */
  generation?: string;
  /** The key of the dataset that `since` and the pump's dependencies are offsets in. Compaction goes by it. */
  source?: number;
  /** For each joined dataset, the offset below which every change has been followed. */
  joined?: [dataset: string, nextOffset: number][];
  hasLineage?: boolean;
  /** What the table of slice members was made for, and whether it has every entity of the dataset. */
  slices?: { basis: string; isComplete: boolean };
  /** An outside sink has been through a whole run since the last reset. */
  hasSent?: boolean;
  refill?: RefillPosition;
  /** Successful runs, for rescans by count. */
  runs?: number;
  /** Where the pump was when a circuit breaker began to hold its versions. */
  heldFrom?: { since?: Cursor };
};

export const readPosition = (text: string | null): Position =>
  text === null ? {} : (decode(text) as Position);

export const writePosition = (position: Position): string =>
  encode(Object.fromEntries(Object.entries(position).filter(([, value]) => value !== undefined)));
