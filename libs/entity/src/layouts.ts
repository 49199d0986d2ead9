import { ByKeys } from './by-keys';
import { compareStrings } from './compare';
import { Snippet } from './snippet';

const MAX_CACHED_KEYS = 50_000;
const USES_BEFORE_PREFIXES = 16;
const utf8 = new TextEncoder();

/** How to write the dicts that have certain keys. */
class Layout {
  private uses = 0;
  private snippets?: Snippet[] = undefined;

  constructor(readonly written: string[]) {}

  /** What stands before each written value: `{"a":`, then `,"b":` and so on. Only a layout that recurs has them. */
  prefixes(): Snippet[] | undefined {
    if (!this.snippets && ++this.uses > USES_BEFORE_PREFIXES)
      this.snippets = this.written.map(
        (key, at) => new Snippet(utf8.encode(`${at ? ',' : '{'}${JSON.stringify(key)}:`)),
      );
    return this.snippets;
  }
}

export type Layouts = ByKeys<Layout>;

const layouts = (arrange: (keys: string[]) => string[]): Layouts =>
  new ByKeys((keys) => new Layout(arrange(keys)), MAX_CACHED_KEYS);

/** Leaves out the other keys. */
export const onlyKeys = (isWritten: (key: string) => boolean): Layouts =>
  layouts((keys) => keys.filter(isWritten));

export const asGiven = layouts((keys) => keys);
export const sorted = layouts((keys) => keys.toSorted(compareStrings));
export const content = layouts((keys) =>
  keys.filter((key) => key[0] !== '_' || key === '_id').sort(compareStrings),
);
