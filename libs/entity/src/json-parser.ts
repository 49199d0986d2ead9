import { decodeNumber, type DecodeOptions, decodeString } from './decode';
import {
  BACKSLASH,
  CLOSE_DICT,
  CLOSE_LIST,
  expected,
  Holds,
  JsonScanner,
  OPEN_DICT,
  OPEN_LIST,
  QUOTE,
  Stop,
} from './json-scanner';
import { MAX_DEPTH } from './limits';
import { float, type Numeric } from './numbers';
import { Shape } from './shapes';
import { Snippet, SNIPPET_SLACK } from './snippet';
import { type Dict, setField, type Value } from './value';

export interface ParseOptions extends DecodeOptions {
  /** Top-level fields that this refuses may be left out. They are still checked. */
  fields?: (name: string) => boolean;
}

/** The room that the bytes need after their end. */
export const PADDING = 1 + SNIPPET_SLACK;
const TILDE = 126;
const [TRUE, FALSE, NULL] = ['true', 'false', 'null'].map((word) => new TextEncoder().encode(word)) as [
  Uint8Array,
  Uint8Array,
  Uint8Array,
];
/** Keys made of data must not pin much memory. Once there are so many shapes, all are forgotten now and then. */
const MAX_SHAPES = 10_000;
const ENTITIES_BEFORE_FORGETTING = 50_000;
const MAX_BRANCHES = 64;
const MAX_KEY_BYTES = 256;
/** The engine copies a substring up to this length. A longer one would keep the whole text alive. */
const LONGEST_COPY = 12;
const WINDOW_BYTES = 2048;
/** So many digits fit a double, and dividing them by a power of ten rounds as parsing does. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: EXACT_DIGITS }, (_, power) => Number(`1e${power}`));

/**
 * Reads entities straight from UTF-8, with the values that `decode` gives. It measured four times faster than
 * decoding the text for JSON.parse, and what is not wanted is only checked.
 */
export class JsonParser extends JsonScanner {
  /** Of the last value. */
  end = 0;
  private length = 0;
  /** Some of the bytes as text, a character each, to cut short strings from. */
  private window = '';
  private windowStart = 0;
  private windowEnd = 0;
  private root = new Shape();
  /** Stands for every key that has no shape. Nothing follows it, but the dicts under it have shapes again. */
  private unshaped = new Shape();
  private shapes = 0;
  private entitiesWhileFull = 0;
  /** The values of the dicts that are open. */
  private stack: Value[] = [];
  private height = 0;
  /** The starts and ends of the entity's wanted stretches. */
  private readonly stretches: number[] = [];
  private stretchesEnd = 0;
  private joined = new Uint8Array(0);

  constructor(private readonly options: ParseOptions) {
    super(Buffer.alloc(PADDING));
  }

  /** Comes after each change to the bytes. */
  begin(length: number): void {
    this.bytes[length] = 0;
    if (this.view.buffer !== this.bytes.buffer) this.view = new DataView(this.bytes.buffer);
    this.length = length;
    this.windowEnd = 0;
    // Storing into a young array spares the garbage collector's bookkeeping.
    this.stack = [null];
  }

  entity(start: number, builds: boolean): Dict | null {
    if (this.shapes > MAX_SHAPES && ++this.entitiesWhileFull > ENTITIES_BEFORE_FORGETTING)
      [this.root, this.unshaped, this.shapes, this.entitiesWhileFull] = [new Shape(), new Shape(), 0, 0];
    this.height = this.stretchesEnd = 0;
    return this.dict(start, 1, this.root, builds);
  }

  /** An item of the outermost array that is no object. */
  item(start: number): Value {
    this.height = 0;
    const item = this.value(start, 1, this.unshaped, true);
    // A number may go on in the next chunk.
    if (this.end === this.length) throw expected('"," or "]"', this.end);
    return item;
  }

  /** The wanted fields of the last entity as they were written, until the next is read. */
  wantedBytes(): Uint8Array {
    const { bytes, stretches, stretchesEnd, view } = this;
    if (stretchesEnd === 2) return new Uint8Array(view.buffer, stretches[0], stretches[1]! - stretches[0]!);
    let length = 0;
    for (let at = 0; at < stretchesEnd; at += 2) length += stretches[at + 1]! - stretches[at]! + 1;
    if (this.joined.length < length) this.joined = new Uint8Array(2 * length);
    const { joined } = this;
    for (let at = 0, end = 0; at < stretchesEnd; at += 2) {
      for (let from = stretches[at]!, to = stretches[at + 1]!; from < to;) joined[end++] = bytes[from++]!;
      joined[end++] = 0;
    }
    return joined.subarray(0, length);
  }

  /** Reads from `at`, and leaves `this.end` after it. What is not built is null. */
  private value(at: number, depth: number, holder: Shape, builds: boolean): Value {
    const byte = this.bytes[at];
    if (byte === QUOTE) {
      this.end = this.string(at);
      return builds ? this.tagged(at, this.end) : null;
    }
    if (byte === OPEN_DICT) return this.dict(at, depth + 1, (holder.inner ??= new Shape()), builds);
    if (byte === OPEN_LIST) return this.list(at, depth + 1, holder, builds);
    if (byte === 116 || byte === 102 || byte === 110) {
      this.end = this.word(at, byte === 116 ? TRUE : byte === 102 ? FALSE : NULL);
      return byte === 110 ? null : byte === 116;
    }
    this.end = this.number(at);
    return builds ? this.numeric(at, this.end) : null;
  }

  private dict(at: number, depth: number, shape: Shape, builds: boolean): Dict | null {
    if (depth > MAX_DEPTH) throw new Stop(at, 'depth');
    const { bytes, view, length, height, stack } = this;
    /** Takes the fields one by one, from the first key that has no shape. */
    let loose: Dict | null | undefined;
    at = this.space(at + 1);
    for (let isEnd = bytes[at] === CLOSE_DICT, isWanted = false; !isEnd;) {
      const [start, wasWanted] = [at, isWanted];
      const guess = shape.next?.written;
      let key = '';
      if (guess !== undefined && at + guess.length <= length && guess.isAt(view, at)) {
        shape = shape.next!;
        at += guess.length;
      } else {
        key = this.text(start, (at = this.key(at)));
        const next = loose === undefined ? this.follow(shape, key, start, at, depth) : undefined;
        if (!next && loose === undefined) loose = builds ? shape.make(stack, height) : null;
        shape = next ?? this.unshaped;
      }
      isWanted = loose === undefined ? shape.isWanted : this.wants(key, depth);
      const isBuilt = builds && isWanted;
      const value = this.value(this.colon(at), depth, shape, isBuilt);
      if (isBuilt && loose) setField(loose, key, value);
      else if (isBuilt) stack[this.height++] = value;
      if (depth === 1 && isWanted) this.noteWanted(start, this.end, wasWanted);
      at = this.space(this.end);
      isEnd = bytes[at] === CLOSE_DICT;
      if (!isEnd) at = this.comma(at, '}');
    }
    this.height = height;
    this.end = at + 1;
    return builds ? (loose ?? shape.make(stack, height)) : null;
  }

  private list(at: number, depth: number, holder: Shape, builds: boolean): Value[] | null {
    if (depth > MAX_DEPTH) throw new Stop(at, 'depth');
    const { bytes, height, stack } = this;
    at = this.space(at + 1);
    for (let isEnd = bytes[at] === CLOSE_LIST; !isEnd;) {
      const value = this.value(at, depth, holder, builds);
      if (builds) stack[this.height++] = value;
      at = this.space(this.end);
      isEnd = bytes[at] === CLOSE_LIST;
      if (!isEnd) at = this.comma(at, ']');
    }
    const list = builds ? stack.slice(height, this.height) : null;
    this.height = height;
    this.end = at + 1;
    return list;
  }

  private key(at: number): number {
    if (this.bytes[at] !== QUOTE) throw expected('a key in double quotes', at);
    return this.string(at);
  }

  /** The shape after a key that was not guessed, unless there are too many. */
  private follow(shape: Shape, key: string, start: number, end: number, depth: number): Shape | undefined {
    let next = shape.next?.key === key ? shape.next : shape.branches?.get(key);
    if (!next) {
      if (this.shapes > MAX_SHAPES || shape.branches?.size === MAX_BRANCHES || end - start > MAX_KEY_BYTES)
        return undefined;
      next = new Shape(shape, key, this.wants(key, depth), new Snippet(this.bytes, start, end));
      this.shapes++;
      if (shape.next) (shape.branches ??= new Map([[shape.next.key, shape.next]])).set(key, next);
    }
    return (shape.next = next);
  }

  private wants(key: string, depth: number): boolean {
    return depth > 1 || (this.options.fields?.(key) ?? true);
  }

  private noteWanted(start: number, end: number, followsWanted: boolean): void {
    if (followsWanted) this.stretchesEnd--;
    else this.stretches[this.stretchesEnd++] = start;
    this.stretches[this.stretchesEnd++] = end;
  }

  /** Of the string that was just scanned. */
  private text(start: number, end: number): string {
    const { holds, bytes } = this;
    if (holds === Holds.ascii) return this.ascii(start + 1, end - 1);
    if (holds === Holds.unicode) return bytes.toString(undefined, start + 1, end - 1);
    return JSON.parse(bytes.toString(undefined, start, end)) as string;
  }

  private ascii(start: number, end: number): string {
    if (end - start > LONGEST_COPY) return this.bytes.toString('latin1', start, end);
    if (start < this.windowStart || end > this.windowEnd) {
      [this.windowStart, this.windowEnd] = [start, Math.min(start + WINDOW_BYTES, this.length)];
      this.window = this.bytes.toString('latin1', start, this.windowEnd);
    }
    return this.window.substring(start - this.windowStart, end - this.windowStart);
  }

  private tagged(start: number, end: number): Value {
    const text = this.text(start, end);
    const first = this.bytes[start + 1];
    return (first === TILDE || first === BACKSLASH) && !this.options.ignoreTags ? decodeString(text) : text;
  }

  /** Of the number that was just scanned. */
  private numeric(start: number, end: number): Numeric {
    const { bytes, options } = this;
    if (!this.hasExponent && end - start <= EXACT_DIGITS) {
      const isNegative = bytes[start] === 45;
      let [units, scale] = [0, 0];
      for (let at = isNegative ? start + 1 : start; at < end; at++) {
        if (bytes[at] === 46) scale = end - at - 1;
        else units = units * 10 + bytes[at]! - 48;
      }
      if (scale === 0) return isNegative ? 0 - units : units;
      if (!options.floatAsDecimal && !options.floatAsInt)
        return float((isNegative ? -units : units) / POWERS_OF_TEN[scale]!)!;
    }
    return decodeNumber(this.ascii(start, end), options)!;
  }
}
