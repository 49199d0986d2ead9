import { DictMaker } from './dict-maker';
import type { Snippet } from './snippet';
import type { Dict, Value } from './value';

/** The keys of a dict as far as it has been read. A reader's shapes form a tree, in which it guesses its way. */
export class Shape {
  /** What followed last time, and nearly always does again. */
  next?: Shape = undefined;
  /** The others that have followed, by their last key. */
  branches?: Map<string, Shape> = undefined;
  /** Where the dicts in its last key's value begin. */
  inner?: Shape = undefined;
  private maker?: DictMaker = undefined;

  constructor(
    private readonly parent?: Shape,
    readonly key = '',
    readonly isWanted = false,
    /** The key as it is written, quotes included. */
    readonly written?: Snippet,
  ) {}

  /** Makes a dict of the values of the wanted keys. */
  make(values: Value[], from: number): Dict {
    return (this.maker ??= new DictMaker(this.wantedKeys())).make(values, from);
  }

  private wantedKeys(): string[] {
    const keys = this.isWanted ? [this.key] : [];
    for (let shape = this.parent; shape; shape = shape.parent) if (shape.isWanted) keys.push(shape.key);
    return keys.reverse();
  }
}
