import { Problem } from '@tahini/problem';
import { Datetime } from './datetime';
import { Decimal } from './decimal';
import { hugeExponent, MAX_DEPTH, tooDeep } from './limits';
import { float, integer, type Numeric } from './numbers';
import { Bytes, Ni, Uri, Uuid } from './scalars';
import type { Dict, Value } from './value';

export interface DecodeOptions {
  /** Numbers with a point or an exponent become decimals, with the digits as written. */
  floatAsDecimal?: boolean;
  /** Such numbers become integers when they are whole. Wins over `floatAsDecimal`. */
  floatAsInt?: boolean;
  /** Plain JSON: strings stay strings, whatever they start with. */
  ignoreTags?: boolean;
}

// The ends of numbers that JSON.parse may get wrong. A match inside a string only costs time.
const WHOLE_OR_EXPONENT = /\d(?:\.0+|[eE][-+]?\d+)(?:[,\]}\s]|$)/;
const ANY_FLOAT = /\d[.eE][-+]?\d+(?:[,\]}\s]|$)/;
// Written out in full, the engine skips ahead through the text, which measured ten times faster than {16}.
const LONG = new RegExp(`${'[\\d.]'.repeat(16)}(?:[,\\]}\\s]|$)`);
const NUMBER = /^-?(?:0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;
const QUOTE = 34;
const BACKSLASH = 92;
const TILDE = 126;

/** No number that stays native is this large, so its multiples can stand in for those that do not. */
const STAND_IN = 1e16;

/** Reads transit JSON. */
export function decode(text: string, options: DecodeOptions = {}): Value {
  const numbers: Numeric[] = [];
  const mayBeInexact = (options.floatAsDecimal ? ANY_FLOAT : WHOLE_OR_EXPONENT).test(text) || LONG.test(text);
  const parsed = parse(mayBeInexact ? withStandIns(text, numbers, options) : text);
  const hasTags = !options.ignoreTags && (text.includes('~') || text.includes('\\u007'));
  const mayBeTooDeep = text.length > 2 * MAX_DEPTH;
  return hasTags || numbers.length > 0 || mayBeTooDeep ? revive(parsed, numbers, hasTags, 0) : parsed;
}

/** The value that a string stands for in transit JSON. An unknown or malformed tag leaves it a string. */
export function decodeString(text: string): Value {
  if (text.charCodeAt(0) !== TILDE) return text;
  const rest = text.slice(2);
  switch (text[1]) {
    case ':':
      return new Ni(rest);
    case 't':
      return Datetime.parse(rest) ?? text;
    case 'f':
      return Decimal.parse(rest) ?? text;
    case 'r':
      return new Uri(rest);
    case 'u':
      return Uuid.parse(rest) ?? text;
    case 'b':
      return Bytes.parse(rest) ?? text;
    default:
      return text;
  }
}

/** The exact value of a JSON number, or undefined if the text is not one. */
export function decodeNumber(literal: string, options: DecodeOptions = {}): Numeric | undefined {
  const match = NUMBER.exec(literal);
  if (!match) return undefined;
  if (!match[1] && !match[2]) return literal.length < 16 ? Number(literal) + 0 : integer(BigInt(literal));
  const double = Number(literal);
  const isPlain = !options.floatAsDecimal && !options.floatAsInt;
  if (isPlain && literal.length <= 18 && !match[2]) return float(double)!;

  const exact = Decimal.parse(literal);
  if (!exact) throw hugeExponent();
  const whole = options.floatAsInt ? exact.whole : undefined;
  if (whole !== undefined) return integer(whole);
  const digits = /[1-9](?:\d*[1-9])?/.exec(literal.replace(/\.|[eE].*/g, ''))?.[0].length ?? 0;
  const isTiny =
    digits > 0 && Math.abs(double) < 2 ** -1022 && Decimal.parse(String(double))!.text !== exact.text;
  return options.floatAsDecimal || digits > 17 || isTiny ? exact : (float(double) ?? exact);
}

function parse(text: string): Value {
  try {
    return JSON.parse(text) as Value;
  } catch {
    // The engine's own message quotes the text, which may hold a secret.
    throw new Problem('invalid-json', {
      problem: 'This is not valid JSON.',
      remedy: 'Check its quotes, commas and brackets.',
    });
  }
}

/** Moves each number that JSON.parse would change to `numbers`, and leaves a stand-in in its place. */
function withStandIns(text: string, numbers: Numeric[], options: DecodeOptions): string {
  let result = '';
  let copied = 0;
  for (let at = 0; at < text.length; at++) {
    let code = text.charCodeAt(at);
    if (code === QUOTE) {
      while (++at < text.length && (code = text.charCodeAt(at)) !== QUOTE) if (code === BACKSLASH) at++;
    } else if (code === 45 || isDigit(code)) {
      const start = at;
      let isInteger = true;
      while (isDigit((code = text.charCodeAt(at + 1))) || isNumberMark(code)) {
        isInteger &&= isDigit(code);
        at++;
      }
      if (isInteger && at - start < 15) continue;
      const literal = text.slice(start, at + 1);
      const value = decodeNumber(literal, options);
      if (value === undefined || typeof value === 'number') continue;
      result += `${text.slice(copied, start)}${numbers.push(value)}e16`;
      copied = at + 1;
    }
  }
  return result + text.slice(copied);
}

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isNumberMark = (code: number): boolean =>
  code === 46 || (code | 32) === 101 || code === 43 || code === 45;

/** Changes what JSON.parse gave in place. Its keys are all its own, so `__proto__` is safe to assign. */
function revive(value: Value, numbers: Numeric[], hasTags: boolean, depth: number): Value {
  if (typeof value === 'string') return hasTags ? decodeString(value) : value;
  if (typeof value === 'number') return value < STAND_IN ? value : numbers[Math.round(value / STAND_IN) - 1]!;
  if (typeof value !== 'object' || value === null) return value;
  if (depth >= MAX_DEPTH) throw tooDeep();
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      value[index] = revive(value[index]!, numbers, hasTags, depth + 1);
    }
  } else {
    const dict = value as Dict;
    for (const key in dict) {
      const old = dict[key]!;
      const revived = revive(old, numbers, hasTags, depth + 1);
      if (revived !== old) dict[key] = revived;
    }
  }
  return value;
}
