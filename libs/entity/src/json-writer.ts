import { Decimal } from './decimal';
import { asGiven, type Layouts } from './layouts';
import { MAX_DEPTH, tooDeep } from './limits';
import { Float, Scalar } from './scalars';
import { SNIPPET_SLACK } from './snippet';
import type { Dict, Value } from './value';

// eslint-disable-next-line no-control-regex -- these are the characters that JSON escapes
const NEEDS_ESCAPE = /["\\\x00-\x1f\ud800-\udfff]/;
const SLAB_BYTES = 256 * 1024;
/** From here on, a call to the engine's own encoder pays. */
const LONG_STRING = 96;
/** Two decimals of up to 15 digits are never the same double, so one that reads back right is its shortest text. */
const [FRACTION_DIGITS, FRACTION_SCALE, MAX_WHOLE_PART] = [7, 1e7, 1e8];
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

// Strings come in many hidden kinds, so `text.charCodeAt` would be looked up anew for each character.
const codeAt = (text: string, at: number): number => String.prototype.charCodeAt.call(text, at);

export const needsEscape = (text: string): boolean => NEEDS_ESCAPE.test(text);

/**
 * Writes transit JSON straight to UTF-8, which measured three times faster than making a string and encoding that.
 * What is written gathers until it is taken.
 */
export class JsonWriter {
  private bytes = new Uint8Array(0);
  private view = new DataView(this.bytes.buffer);
  private start = 0;
  private end = 0;

  /** Plain JSON has no tags, for a system that knows none. A decimal is then a number with all its digits. */
  constructor(private readonly format: 'transit' | 'plain' = 'transit') {}

  /** Of what has gathered, in bytes. */
  get size(): number {
    return this.end - this.start;
  }

  /** Writes nothing if it throws. */
  write(value: Value, outer: Layouts = asGiven, inner = asGiven): this {
    const { size } = this;
    try {
      this.value(value, outer, inner, 0);
    } catch (error) {
      this.end = this.start + size;
      throw error;
    }
    return this;
  }

  line(value: Value): void {
    this.write(value).mark(10);
  }

  /** For text that is JSON already. */
  ascii(text: string): void {
    this.reserve(text.length);
    const { bytes, end } = this;
    for (let at = 0; at < text.length; at++) bytes[end + at] = codeAt(text, at);
    this.end += text.length;
  }

  /** The same for UTF-8. */
  raw(json: Uint8Array, start: number): void {
    this.reserve(json.length);
    this.bytes.set(new Uint8Array(json.buffer, json.byteOffset + start, json.length - start), this.end);
    this.end += json.length - start;
  }

  /** The bytes stay as they are, and share their memory with those taken before and after. */
  take(): Uint8Array<ArrayBuffer> {
    const taken = new Uint8Array(this.view.buffer, this.start, this.end - this.start);
    this.start = this.end;
    if (this.bytes.length > SLAB_BYTES) this.moveTo(0);
    return taken;
  }

  takeText(): string {
    const { start, bytes } = this;
    const text = decoder.decode(this.take());
    if (bytes === this.bytes) this.start = this.end = start;
    return text;
  }

  private reserve(size: number): void {
    if (this.end + size > this.bytes.length)
      this.moveTo(Math.max(SLAB_BYTES, 2 * (this.end - this.start) + size));
  }

  private moveTo(size: number): void {
    const gathered = this.bytes.subarray(this.start, this.end);
    this.bytes = new Uint8Array(size);
    this.bytes.set(gathered);
    this.view = new DataView(this.bytes.buffer);
    [this.start, this.end] = [0, gathered.length];
  }

  private value(value: Value, outer: Layouts, inner: Layouts, depth: number): void {
    if (typeof value === 'string') this.string(value);
    else if (typeof value === 'number') this.number(value);
    else if (typeof value === 'boolean') this.ascii(value ? 'true' : 'false');
    else if (value === null || value === undefined) this.ascii('null');
    else if (typeof value === 'bigint') this.ascii(String(value));
    else if (value instanceof Scalar) this.scalar(value);
    else if (depth >= MAX_DEPTH) throw tooDeep();
    else if (Array.isArray(value)) this.list(value, inner, depth + 1);
    else this.dict(value, outer, inner, depth + 1);
  }

  private scalar(value: Scalar): void {
    if (value instanceof Float) this.ascii(value.text);
    else if (this.format === 'transit') this.string(value.toJSON() as string);
    else if (value instanceof Decimal) this.ascii(value.text);
    else this.string(value.text);
  }

  private list(values: Value[], layouts: Layouts, depth: number): void {
    if (values.length === 0) this.mark(91);
    for (let at = 0; at < values.length; at++) {
      this.mark(at ? 44 : 91);
      this.value(values[at]!, layouts, layouts, depth);
    }
    this.mark(93);
  }

  private dict(dict: Dict, outer: Layouts, inner: Layouts, depth: number): void {
    const layout = outer.of(Object.keys(dict));
    const { written } = layout;
    const prefixes = layout.prefixes();
    if (written.length === 0) this.mark(123);
    for (let at = 0; at < written.length; at++) {
      if (prefixes) {
        this.reserve(prefixes[at]!.length + SNIPPET_SLACK);
        this.end = prefixes[at]!.writeTo(this.view, this.end);
      } else {
        this.mark(at ? 44 : 123);
        this.string(written[at]!);
        this.mark(58);
      }
      this.value(dict[written[at]!]!, inner, inner, depth);
    }
    this.mark(125);
  }

  private mark(byte: number): void {
    this.reserve(1);
    this.bytes[this.end++] = byte;
  }

  /** As `String` writes it. That is slow, so whole numbers and short fractions go digit by digit. */
  private number(value: number): void {
    if (value < 0) this.mark(45);
    const size = Math.abs(value);
    if (size < 1e9 && Number.isInteger(size)) return this.digits(size, 1);
    if (size < 1e15 && Number.isInteger(size)) {
      this.digits(Math.floor(size / 1e9), 1);
      return this.digits(size % 1e9, 9);
    }
    const units = Math.round(size * FRACTION_SCALE);
    if (size < 1e-6 || size >= MAX_WHOLE_PART || units / FRACTION_SCALE !== size)
      return this.ascii(String(size));
    const whole = Math.floor(size);
    this.digits(whole, 1);
    this.mark(46);
    this.digits(units - whole * FRACTION_SCALE, FRACTION_DIGITS);
    while (this.bytes[this.end - 1] === 48) this.end--;
  }

  /** Up to nine of them, with zeros in front to fill the width. */
  private digits(value: number, width: number): void {
    this.reserve(9);
    const { bytes, end } = this;
    let count = 1;
    for (let power = 10; power <= value; power *= 10) count++;
    let at = (this.end = end + Math.max(count, width));
    for (let rest = value | 0; at > end; rest = (rest / 10) | 0) bytes[--at] = 48 + (rest % 10);
  }

  private string(text: string): void {
    const { length } = text;
    if (length >= LONG_STRING) return this.quoted(text);
    this.reserve(3 * length + 2);
    const { bytes } = this;
    let { end } = this;
    bytes[end++] = 34;
    for (let at = 0; at < length; at++) {
      const code = codeAt(text, at);
      if (code < 0x80) {
        if (code < 32 || code === 34 || code === 92) return this.quoted(text);
        bytes[end++] = code;
      } else if (code < 0x800) {
        bytes[end++] = 0xc0 | (code >> 6);
        bytes[end++] = 0x80 | (code & 63);
      } else {
        return this.quoted(text);
      }
    }
    bytes[end++] = 34;
    this.end = end;
  }

  /** Any string, by the engine's own means. */
  private quoted(text: string): void {
    const json = needsEscape(text) ? JSON.stringify(text) : `"${text}"`;
    // A UTF-16 unit takes at most three bytes.
    this.reserve(3 * json.length);
    this.end += encoder.encodeInto(json, this.bytes.subarray(this.end)).written;
  }
}
