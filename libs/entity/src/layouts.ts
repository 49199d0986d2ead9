import { compareStrings } from './compare';
import { Snippet } from './snippet';
import type { Dict } from './value';

const MAX_CACHED_KEYS = 50_000;
const LAYOUTS_PER_LAST_KEY = 16;
const USES_BEFORE_PREFIXES = 16;
const utf8 = new TextEncoder();

/** How to write dicts that have these keys in this order. */
export interface Layout {
  keys: string[];
  written: string[];
  uses: number;
  /** What stands before each written value: `{"a":`, then `,"b":` and so on. Made once the layout recurs. */
  prefixes?: Snippet[];
}

/** Entities mostly share a few shapes, so their keys are sorted and quoted once. */
export class Layouts {
  private readonly byLastKey = new Map<string | undefined, Layout[]>();
  private cachedKeys = 0;

  constructor(private readonly arrange: (keys: string[]) => string[]) {}

  of(dict: Dict): Layout {
    const keys = Object.keys(dict);
    const known = this.byLastKey.get(keys[keys.length - 1]) ?? [];
    for (const layout of known) {
      if (!areSame(layout.keys, keys)) continue;
      if (!layout.prefixes && ++layout.uses > USES_BEFORE_PREFIXES)
        layout.prefixes = layout.written.map(prefixOf);
      return layout;
    }

    const layout = { keys, written: this.arrange(keys), uses: 1, prefixes: undefined };
    // Long keys weigh more, so that keys made of data cannot pin much memory.
    this.cachedKeys += keys.reduce((sum, key) => sum + 1 + (key.length >> 4), 0);
    this.byLastKey.set(keys[keys.length - 1], [layout, ...known.slice(0, LAYOUTS_PER_LAST_KEY - 1)]);
    if (this.cachedKeys > MAX_CACHED_KEYS) {
      this.byLastKey.clear();
      this.cachedKeys = 0;
    }
    return layout;
  }
}

const prefixOf = (key: string, at: number): Snippet =>
  new Snippet(utf8.encode(`${at ? ',' : '{'}${JSON.stringify(key)}:`));

function areSame(left: string[], right: string[]): boolean {
  if (left.length !== right.length) return false;
  for (let at = 0; at < left.length; at++) if (left[at] !== right[at]) return false;
  return true;
}

export const asGiven = new Layouts((keys) => keys);
export const sorted = new Layouts((keys) => keys.toSorted(compareStrings));
export const content = new Layouts((keys) =>
  keys.filter((key) => key[0] !== '_' || key === '_id').sort(compareStrings),
);
