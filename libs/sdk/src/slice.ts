import type { Entity } from '@tahini/entity';

/** A part of a source: the entities that have all these values, by the names of the source's keys. */
export type Slice = Readonly<Record<string, string>>;

/** Something that a source can be asked by, such as a study or a column. */
export interface SliceKey {
  name: string;
  /** Another key that must be given with this one. */
  needs?: string;
  /** For an entity as the source gave it. A read for this text must give that entity, or the hub takes it for gone. */
  valueIn(entity: Entity): string | undefined;
}
