import { MAX_EXPONENT } from './limits';

export const QUOTE = 34;
export const COMMA = 44;
export const OPEN_LIST = 91;
export const CLOSE_LIST = 93;
export const OPEN_DICT = 123;
export const CLOSE_DICT = 125;
const NEWLINE = 10;
const COLON = 58;
export const BACKSLASH = 92;

const table = (has: (byte: number) => boolean): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(has(byte)));
const matching = (pattern: RegExp): Uint8Array => table((byte) => pattern.test(String.fromCharCode(byte)));

const DIGIT = matching(/\d/);
const HEX_DIGIT = matching(/[\da-f]/i);
const ESCAPE = matching(/["\\/bfnrt]/);

/** Looks at four bytes at once. The lowest bit that is set is in the first quote, backslash, control or non-ASCII byte. */
const specialBytes = (word: number): number =>
  (word | (word - 0x20202020) | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101)) &
  0x80808080;

/**
 * Why and where a scan stopped. At the end of the bytes it only means that more are needed. That is once a chunk, so
 * it is no Error, whose stack takes as long to collect as twenty entities to read.
 */
export class Stop {
  constructor(
    readonly at: number,
    readonly reason: 'syntax' | 'encoding' | 'depth' | 'exponent',
    readonly expected = '',
  ) {}
}

export const expected = (what: string, at: number): Stop => new Stop(at, 'syntax', what);

/** What a string holds, which decides how it is turned into text. */
export const Holds = { ascii: 0, unicode: 1, escapes: 2 } as const;

/**
 * Checks the tokens of JSON in UTF-8. Each method takes a position and returns the one after what it read.
 * The bytes must be followed by a zero, and room for three more. A zero is valid nowhere, so no loop has to look for the end.
 */
export class JsonScanner {
  line = 1;
  /** Of the last string: the flags of `Holds`. */
  protected holds = 0;
  /** Of the last number. */
  protected hasExponent = false;

  protected view: DataView;

  /** The bytes are a whole ArrayBuffer, and no part of a pool. */
  constructor(public bytes: Buffer) {
    this.view = new DataView(bytes.buffer);
  }

  space(at: number): number {
    return this.bytes[at]! > 32 ? at : this.blanks(at);
  }

  private blanks(at: number): number {
    const { bytes } = this;
    for (let byte = bytes[at]!; byte <= 32; byte = bytes[++at]!) {
      if (byte === NEWLINE) this.line++;
      else if (byte !== 32 && byte !== 13 && byte !== 9) break;
    }
    return at;
  }

  /** From the end of a key to the start of its value. */
  protected colon(at: number): number {
    if (this.bytes[at] !== COLON && this.bytes[(at = this.space(at))] !== COLON) throw expected('":"', at);
    return this.space(at + 1);
  }

  /** From the comma between two members to the start of the second. */
  protected comma(at: number, orEnd: string): number {
    if (this.bytes[at] !== COMMA) throw expected(`"," or "${orEnd}"`, at);
    return this.space(at + 1);
  }

  protected string(at: number): number {
    const { bytes, view } = this;
    this.holds = Holds.ascii;
    for (at++; ; at = this.specialCharacter(at)) {
      let marks: number;
      while ((marks = specialBytes(view.getInt32(at, true))) === 0) at += 4;
      at += (31 - Math.clz32(marks & -marks)) >> 3;
      if (bytes[at] === QUOTE) return at + 1;
    }
  }

  private specialCharacter(at: number): number {
    const { bytes } = this;
    const lead = bytes[at++]!;
    if (lead < 32)
      throw expected('a closing quote (a line break or tab in a string must be escaped)', at - 1);
    this.holds |= lead === BACKSLASH ? Holds.escapes : Holds.unicode;
    if (lead === BACKSLASH) {
      if (ESCAPE[bytes[at]!]) return at + 1;
      if (bytes[at] !== 117) throw expected('an escape such as \\n or \\\\ after the backslash', at);
      for (let count = 0; count < 4; count++) if (!HEX_DIGIT[bytes[++at]!]) throw expected('a hex digit', at);
      return at + 1;
    }
    // The ranges of well-formed UTF-8, from table 3-7 of the Unicode standard.
    if (lead < 0xc2 || lead > 0xf4) throw new Stop(at - 1, 'encoding');
    const lowest = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
    const highest = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
    if (bytes[at]! < lowest || bytes[at]! > highest) throw new Stop(at, 'encoding');
    const end = at + (lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3);
    while (++at < end) if ((bytes[at]! & 0xc0) !== 0x80) throw new Stop(at, 'encoding');
    return end;
  }

  protected number(start: number): number {
    const { bytes } = this;
    let at = bytes[start] === 45 ? start + 1 : start;
    at = bytes[at] === 48 ? at + 1 : this.digits(at, 'a value');
    if (bytes[at] === 46) at = this.digits(at + 1, 'a digit');
    this.hasExponent = (bytes[at]! | 32) === 101;
    return this.hasExponent
      ? this.exponent(bytes[at + 1] === 43 || bytes[at + 1] === 45 ? at + 2 : at + 1)
      : at;
  }

  private exponent(start: number): number {
    const end = this.digits(start, 'a digit');
    let size = 0;
    for (let at = start; at < end; at++) size = size * 10 + this.bytes[at]! - 48;
    if (size > MAX_EXPONENT) throw new Stop(start, 'exponent');
    return end;
  }

  private digits(at: number, what: string): number {
    const { bytes } = this;
    if (DIGIT[bytes[at]!] !== 1) throw expected(what, at);
    while (DIGIT[bytes[++at]!] === 1);
    return at;
  }

  protected word(at: number, word: Uint8Array): number {
    for (let index = 1; index < word.length; index++) {
      if (this.bytes[at + index] !== word[index]) throw expected(String.fromCharCode(...word), at + index);
    }
    return at + word.length;
  }
}
