import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { decode, encode, isDict, MAX_ENTITY_BYTES, readEntities } from './index';

fc.configureGlobal({ seed: 7, numRuns: 500 });

function* inChunks(input, size) {
  const bytes = Buffer.from(input);
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

async function read(input, size = 5, options = {}) {
  const entities = [];
  for await (const batch of readEntities(inChunks(input, size), options)) entities.push(...batch);
  return entities;
}

test.each([1, 2, 7, 100])('items that are no objects can be taken too, in chunks of %i', async (size) => {
  const text = '[12345, "~f1.50", {"a": 1}, [{"a": 2}], null, -1.5e3,9007199254740993]';
  const options = { other: (item) => item };

  expect(await read(text, size, options)).toEqual(decode(text));
  await expect(read('[1, 23', size, options)).rejects.toMatchObject({ code: 'truncated-json' });
});

const key = fc.oneof(
  fc.constantFrom('a', 'ab', 'b', 'long name a', 'long name b', 'å', '"', '__proto__'),
  fc.string(),
);
const field = fc.oneof(
  fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }),
  fc.constantFrom('~f1.50', '~t2020-01-01T00:00:00Z', '\ufeff', 1e21),
);
const entities = fc.array(fc.array(fc.tuple(key, field), { maxLength: 5 }).map(Object.fromEntries), {
  maxLength: 6,
});
const layouts = fc.constantFrom(
  (all) => JSON.stringify(all),
  (all) => `\ufeff${JSON.stringify(all, null, '\t')}\n`,
  (all) => all.map((each) => JSON.stringify(each)).join('\n'),
  (all) => all.map((each) => `${JSON.stringify(each)}\r\n\r\n`).join(''),
  (all) => all.map((each) => JSON.stringify(each, null, 2)).join(''),
);

test('every layout, cut anywhere, gives what decoding the whole gives', async () => {
  await fc.assert(
    fc.asyncProperty(entities, layouts, fc.integer({ min: 1, max: 300 }), async (all, layout, size) => {
      expect(encode(await read(layout(all), size))).toBe(encode(decode(JSON.stringify(all))));
    }),
  );
});

test('shapes that recur, and numbers and tags with any option, give what decoding gives', async () => {
  const literal = fc.oneof(
    fc.stringMatching(/^-?(0|[1-9]\d{0,9})(\.\d{1,9}|\.0{1,3})?$/),
    fc.stringMatching(/^-?[1-9]\d{12,20}(\.\d{1,22})?([eE][-+]?\d{1,3})?$/),
    fc.constantFrom('"\\u007ef1.50"', '"~"', '[]', '{}'),
    field.map((value) => JSON.stringify(value)),
  );
  // As text, a key can come twice.
  const record = fc
    .array(fc.tuple(fc.oneof(key, fc.constantFrom('constructor', '7', 'long'.repeat(70))), literal), {
      maxLength: 6,
    })
    .map((fields) => `{${fields.map(([name, value]) => `${JSON.stringify(name)}:${value}`)}}`);
  const options = fc.record({
    floatAsDecimal: fc.boolean(),
    floatAsInt: fc.boolean(),
    ignoreTags: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(record, { minLength: 1, maxLength: 3 }), options, async (records, flags) => {
      const text = `[${Array(30).fill(records)}]`;
      expect(encode(await read(text, 997, flags))).toBe(encode(decode(text, flags)));
    }),
    { numRuns: 200 },
  );
});

test('more keys than are remembered are read all the same', async () => {
  const all = [0, 1, 2].map((n) => ({
    byId: Object.fromEntries(Array.from({ length: 12_000 }, (_, at) => [`k${n}-${at}`, { at }])),
    n,
  }));
  const unlike = Array.from({ length: 100 }, (_, n) => ({ [`k${n}`]: { n }, skipped: [{ n }], last: n }));
  const fields = (name) => name !== 'skipped';
  expect(encode(await read(JSON.stringify([...unlike, ...all]), 2 ** 20, { fields }))).toBe(
    JSON.stringify([...unlike, ...all], (name, value) => (fields(name) ? value : undefined)),
  );
});

test('the sieve sees equal bytes only for equal wanted fields, and what it keeps is whole', async () => {
  const wanted = new Map();
  const fields = (name) => name.length !== 1;
  await fc.assert(
    fc.asyncProperty(
      entities,
      layouts,
      fc.nat(20),
      fc.integer({ min: 1, max: 300 }),
      async (some, layout, keeps, size) => {
        const text = layout([...some, ...some, ...some]);
        const all = await read(text, size, { fields });
        const records = [];
        const sieve = (bytes) => (records.push(Buffer.from(bytes).toString('hex')) - 1) % 21 !== keeps;
        expect(encode(await read(text, size, { fields, sieve }))).toBe(encode(all.slice(keeps, keeps + 1)));
        expect(records).toHaveLength(all.length);
        records.forEach((record, at) => {
          expect(wanted.get(record) ?? encode(all[at])).toBe(encode(all[at]));
          wanted.set(record, encode(all[at]));
        });
      },
    ),
    { numRuns: 150 },
  );
});

test('picking fields gives the same as dropping the others afterwards', async () => {
  await fc.assert(
    fc.asyncProperty(
      entities,
      layouts,
      fc.integer({ min: 1, max: 300 }),
      fc.func(fc.boolean()),
      async (all, layout, size, fields) => {
        const picked = (await read(layout(all), size)).map((each) =>
          Object.fromEntries(Object.entries(each).filter(([name]) => fields(name))),
        );
        expect(encode(await read(layout(all), size, { fields }))).toBe(encode(picked));
      },
    ),
  );
});

test('damaged bytes are refused exactly when JSON.parse refuses them, in skipped fields too', async () => {
  const valid = Buffer.from(
    '[{"a": [1.5e+3, -0, true, null], "b": {"c": "ø🚲\\n\\u00e5", "d": false}}, {"a": {}}]',
  );
  const damage = fc.tuple(
    fc.nat(valid.length - 1),
    fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('{}[],:"\\ 0.e-'))),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(damage, { minLength: 1, maxLength: 2 }),
      fc.constantFrom(undefined, () => false),
      async (changes, fields) => {
        const bytes = Buffer.from(valid);
        for (const [at, byte] of changes) bytes[at] = byte;
        let isValid;
        try {
          isValid = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)).every(isDict);
        } catch {
          isValid = false;
        }
        const outcome = await read(bytes, 16, { fields }).then(
          () => 'read',
          (error) => (error.at?.line ? 'refused' : error),
        );
        expect(outcome).toBe(isValid ? 'read' : 'refused');
      },
    ),
    { numRuns: 5000 },
  );
});

test.each([
  [
    '{"a":1}\n{"a":2\n{"a":3}',
    'invalid-json',
    'line 3: Broken JSON at entity 2, which starts on line 2: expected "," or "}"',
  ],
  ['[{"a":1},\n]', 'invalid-json', 'line 2: Broken JSON at entity 2: expected an object'],
  ['[{"a":1}]\n{"a":2}', 'invalid-json', 'expected nothing more after the array'],
  ['<html>', 'invalid-json', 'line 1: Broken JSON at entity 1: expected an object, but found "<"'],
  ['[{"a":1},\n{"a":2}', 'truncated-json', 'line 2: The JSON ends before entity 3'],
  ['{"a":1}\n{"a":"x', 'truncated-json', 'line 2: The JSON ends in the middle of entity 2'],
  ['[{},\n7]', 'not-an-entity', 'line 2: Expected a JSON object as entity 2'],
  [
    Buffer.from('{}\n{"a":"Troms\xf8"}', 'latin1'),
    'invalid-utf8',
    'line 2: The text of entity 2 is not valid UTF-8',
  ],
  [Buffer.from('\ufeff{}', 'utf16le'), 'invalid-utf8', 'line 1'],
  [`{"a":${'['.repeat(1000)}`, 'too-deep', 'line 1: Lists and dicts are nested more than 1000'],
  ['{}\n{"a":1e99999}', 'number-too-large', 'line 2: A number has an exponent beyond'],
])('fault %# is named with its place', async (input, code, message) => {
  for (const size of [1, 1000]) {
    await expect(read(input, size)).rejects.toMatchObject({
      code,
      message: expect.stringContaining(message),
    });
  }
});

test('the entities before a fault are delivered first', async () => {
  const batches = readEntities([Buffer.from('{"a":1}\n{"a":2}\n{oops}')]);
  expect((await batches.next()).value).toEqual([{ a: 1 }, { a: 2 }]);
  await expect(batches.next()).rejects.toThrow('line 3');
});

test('an entity that never ends is refused at the size limit', async () => {
  let sent = 0;
  function* endless() {
    yield Buffer.from('{}\n{"a":"');
    for (const chunk = Buffer.alloc(16_384, 'x'); ; sent += chunk.length) yield chunk;
  }
  const batches = readEntities(endless());
  await batches.next();
  await expect(batches.next()).rejects.toThrow('line 2: The text of entity 2 is over 100 MB');
  expect(sent).toBeLessThanOrEqual(MAX_ENTITY_BYTES);
});
