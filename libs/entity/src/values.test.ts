import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  Bytes,
  compare,
  compareStrings,
  Datetime,
  Decimal,
  decode,
  decodeNumber,
  decodeStored,
  encode,
  encodeContent,
  encodeSorted,
  equalityKey,
  equals,
  Float,
  float,
  getField,
  integer,
  isDict,
  JsonWriter,
  MAX_DEPTH,
  Ni,
  setField,
  Uri,
  Uuid,
} from './index';

fc.configureGlobal({ seed: 20, numRuns: 1000 });

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...'"\\~:,]}1.0e \n\0\ud800'), fc.string({ unit: 'binary', maxLength: 1 })),
});
const nanoseconds = fc.bigInt(-62135596800n * 10n ** 9n, 253402300800n * 10n ** 9n - 1n);
const scalar = fc.oneof(
  fc.constantFrom(null, true, false),
  anyText.filter((text) => !text.startsWith('~')),
  fc.bigInt().map(integer),
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(float),
  fc.tuple(fc.bigInt(), fc.nat(40)).map(([units, scale]) => new Decimal(units, scale)),
  nanoseconds.map((each) => Datetime.of(each)),
  nanoseconds.map((each) => Datetime.parse(Datetime.of(each).text.slice(0, 10))),
  fc.uint8Array().map((bytes) => Bytes.of(bytes)),
  fc.uuid().map((text) => Uuid.parse(text)),
  anyText.map((text) => new Uri(text)),
  anyText.map((text) => new Ni(text)),
);
const nested = (leaf, key) =>
  fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie('value'), { maxLength: 3 }),
      fc.array(fc.tuple(key, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
    ),
  })).value;
const anyValue = nested(scalar, fc.oneof(anyText, fc.constantFrom('__proto__', 'toJSON', '10', '9', '~:a')));

// Few values, so that equal ones of different kinds meet often.
const closeValues =
  decode(`[null, true, 1, 1.0, "~f1.00", "1", 0.1, "~f0.1", "~f0.10000000000000001", -0.0, 0, 10, "~f10",
  1e21, 1000000000000000000000, 9007199254740993, 9007199254740992.0, "~t2020-01-01", "~t2020-01-01T00:00:00Z",
  "~:a", "~ra", "a", "\\ufffd", "🚲", "~bYQ==", "~bYR=="]`);
const oftenEqual = fc.oneof(
  fc.constantFrom(...closeValues),
  nested(fc.constantFrom(...closeValues), fc.constantFrom('a', 'b')),
  anyValue,
);

describe('transit JSON', () => {
  test('every value comes back as it was', () => {
    // Jest's own equality takes a key named toJSON or __proto__ for more than a key.
    const shape = (value) =>
      typeof value !== 'object' || value === null
        ? [typeof value, value]
        : [
            value.constructor?.name,
            Object.entries(value)
              .sort(([a], [b]) => (a < b ? -1 : 1))
              .map(([key, each]) => [key, shape(each)]),
          ];
    fc.assert(
      fc.property(anyValue, (value) => {
        for (const write of [encode, encodeSorted]) expect(shape(decode(write(value)))).toEqual(shape(value));
        expect(shape(decodeStored(Buffer.from(encodeContent({ value }))).value)).toEqual(shape(value));
      }),
    );
  });

  test('is written as the engine would write it, before and after its layout is known', () => {
    const plain = (value, arrange) =>
      Array.isArray(value)
        ? `[${value.map((item) => plain(item, arrange))}]`
        : isDict(value)
          ? `{${arrange(Object.keys(value)).map((key) => `${JSON.stringify(key)}:${plain(value[key], arrange)}`)}}`
          : typeof value === 'bigint' || value instanceof Float
            ? String(value)
            : JSON.stringify(value);
    const long = fc.tuple(anyText, fc.nat(40)).map(([text, count]) => text.repeat(count));
    const writer = new JsonWriter();
    const taken = [];
    fc.assert(
      fc.property(fc.oneof(anyValue, long, fc.integer()), (value) => {
        const texts = Array.from({ length: 20 }, () => encodeSorted(value));
        expect([...new Set(texts)]).toEqual([plain(value, (keys) => keys.sort(compareStrings))]);
        for (let count = 0; count < 20; count++) writer.line(value);
        taken.push([writer.take(), `${plain(value, (keys) => keys)}\n`.repeat(20)]);
      }),
    );
    expect(taken.filter(([bytes, text]) => !Buffer.from(text).equals(bytes))).toEqual([]);
  });

  test('a number is written as String writes it', () => {
    const units = fc.oneof(
      fc.nat(120),
      fc.integer(),
      fc.maxSafeInteger(),
      fc.integer({ min: -1e15, max: 1e15 }),
    );
    const near = fc
      .tuple(fc.nat(17), fc.integer({ min: -1, max: 1 }))
      .map(([power, step]) => 10 ** power + step);
    const numbers = fc
      .sample(fc.tuple(fc.oneof(units, near), fc.nat(12)), 20_000)
      .flatMap(([whole, scale]) => [whole, whole / 10 ** scale]);
    expect(encodeSorted(numbers).slice(1, -1).split(',')).toEqual(numbers.map(String));
  });

  test('the quick check for inexact numbers misses none', () => {
    const literal = fc.stringMatching(
      /^-?(0|[1-9]\d{0,20})(\.[0-9]{1,22}|\.0{1,20}\d?|\.9{1,20})?([eE][-+]?\d{1,3})?$/,
      { size: 'large' },
    );
    const options = fc.record({ floatAsDecimal: fc.boolean(), floatAsInt: fc.boolean() });
    fc.assert(
      fc.property(
        literal,
        options,
        fc.constantFrom('_', '[_]', '{"a":_ }', '[_,1]'),
        (text, flags, around) => {
          expect(encode(decode(around.replace('_', text), flags))).toBe(
            around.replace('_', encode(decodeNumber(text, flags))).replace(' ', ''),
          );
        },
      ),
      { numRuns: 5000 },
    );
  });

  test.each([
    ['2.0', '2.0'],
    ['1e3', '1000.0'],
    ['-0.0', '-0.0'],
    ['9007199254740993', '9007199254740993'],
    ['12345.123456789012345', '"~f12345.123456789012345"'],
    ['1e-400', `"~f0.${'0'.repeat(399)}1"`],
    ['1e400', `"~f1${'0'.repeat(400)}"`],
    ['"\\u007ef1.50"', '"~f1.50"'],
    ['"~t2020-01-01T00:00:00.500Z"', '"~t2020-01-01T00:00:00.5Z"'],
    ['"~t0001-01-01T00:00:10Z"', '"~t0001-01-01T00:00:10Z"'],
  ])('%s is written as %s', (text, written) => expect(encode(decode(text))).toBe(written));

  test.each([
    '~tnot a date',
    '~t2023-02-29',
    '~t2020-01-01T00:00:00',
    '~f1.2.3',
    '~f1e999999',
    '~bxyz',
    '~u12',
    '~z',
    '~',
  ])('%s stays a string', (text) => expect(decode(JSON.stringify(text))).toBe(text));

  test('floats can be read as decimals and integers, from their digits', () => {
    const read = (options) => encode(decode('[1.50, 2.0, 1e2, 12345678901234567890.0, 7]', options));
    expect(read({ floatAsDecimal: true })).toBe('["~f1.50","~f2.0","~f100","~f12345678901234567890.0",7]');
    expect(read({ floatAsInt: true })).toBe('[1.5,2,100,12345678901234567890,7]');
    expect(read({ floatAsDecimal: true, floatAsInt: true })).toBe('["~f1.50",2,100,12345678901234567890,7]');
  });

  test('broken text is refused without being quoted', () => {
    for (const text of ['{"password": hunter2}', '[01.0]', '[1.0.0]', '']) {
      expect(() => decode(text)).toThrow('This is not valid JSON. Check its quotes, commas and brackets.');
    }
    expect(() => decode('1e99999')).toThrow('exponent beyond');
  });

  test('nesting is limited, for reading and for storing', () => {
    const deep = (levels) => `{"a":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;
    expect(encodeContent(decode(deep(MAX_DEPTH)))).toBe(deep(MAX_DEPTH));
    expect(() => decode(deep(MAX_DEPTH + 1))).toThrow('nested more than 1000 levels');
    expect(() => encodeContent(JSON.parse(deep(MAX_DEPTH + 1)))).toThrow('nested more than 1000 levels');
  });

  test('stored content has sorted keys, and of the reserved ones only the id', () => {
    const entity = decode(
      '{"b": {"_x": 1, "9": 0, "10": 2.0}, "_ts": 5, "_deleted": true, "🚲": 1, "～": 2, "_id": "a", "$ids": []}',
    );
    expect(encodeContent(entity)).toBe('{"$ids":[],"_id":"a","b":{"10":2.0,"9":0,"_x":1},"～":2,"🚲":1}');
  });

  test('inherited names are ordinary keys', () => {
    const dict = {};
    expect(getField(dict, 'constructor')).toBeUndefined();
    setField(dict, '__proto__', { polluted: true });
    expect([encode(dict), dict.polluted]).toEqual(['{"__proto__":{"polluted":true}}', undefined]);
  });
});

describe('the order', () => {
  test('is total, and agrees with equality and its keys', () => {
    fc.assert(
      fc.property(oftenEqual, oftenEqual, oftenEqual, (a, b, c) => {
        expect(Math.sign(compare(a, b)) + Math.sign(compare(b, a))).toBe(0);
        if (compare(a, b) <= 0 && compare(b, c) <= 0) expect(compare(a, c)).toBeLessThanOrEqual(0);
        expect(equals(a, b)).toBe(compare(a, b) === 0);
        expect(equalityKey(a) === equalityKey(b)).toBe(equals(a, b));
      }),
      { numRuns: 5000 },
    );
  });

  test('goes by kind, then by value', () => {
    const text =
      '[null,false,true,-1e+30,"~f-0.5",0,9007199254740992.0,9007199254740993,"~t0001-01-01","~t2020-01-01T00:00:00.000000001Z",' +
      '"~u00000000-0000-0000-0000-000000000000","~:a","~ra","Z","a","～","🚲",{},{"a":2},{"b":1},[],[1],[1,0],"~bAA==","~b/w=="]';
    expect(encode(decode(text).reverse().sort(compare))).toBe(text);
  });
});
