import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { decode } from '@tahini/entity';
import { defaultSpec } from '../spec';
import { compareBytes } from './bytes';
import { compareEntities, expectedText, parseExpected } from './entities';
import { compareXml, prettyXml } from './xml';

const rulesOf = (more) => ({ ...defaultSpec('out'), ...more });
const textOf = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
const diff = (expected, actual, more = {}) =>
  compareEntities(parseExpected(textOf(expected), 'out.json'), decode(textOf(actual)), rulesOf(more));

describe('entities', () => {
  const legs = [{ legs: [{ eta: 1, to: { eta: 2 } }], a1: 3 }];
  test.each([
    ['legs.eta', { legs: [{ to: { eta: 2 } }], a1: 3 }],
    ['*.eta', { legs: [{ to: {} }], a1: 3 }],
    ['legs[].eta', { legs: [{ eta: 1, to: {} }], a1: 3 }],
    ['eta', legs[0]],
    ['l?gs', { a1: 3 }],
    ['a[0-9]', { legs: legs[0].legs }],
    ['a[!0-9]', legs[0]],
    ['a[9-0]', legs[0]],
    ['a[(', legs[0]],
  ])('the blacklist pattern %s', (pattern, left) => {
    expect(diff([left], legs, { blacklist: [pattern] })).toEqual([]);
  });

  test('keys with an underscore go at any depth, but for _id and a true _deleted, and $ids stays', () => {
    const actual = [
      { _id: 'a', _ts: 1, _deleted: false, $ids: ['~:a'], in: [{ _id: 'b', _x: 1, _deleted: true }] },
    ];
    expect(diff([{ _id: 'a', $ids: ['~:a'], in: [{ _id: 'b', _deleted: true }] }], actual)).toEqual([]);
  });

  test('the expected side is not cleaned', () => {
    expect(diff([{ _ts: 1 }], [{ _ts: 1 }])).toContain('  _ts: expected 1, got nothing');
    expect(diff([{ a: 1 }], [{ a: 1 }], { blacklist: ['a'] })).toContain('  a: expected 1, got nothing');
    expect(diff('[{"a": 2.0}]', '[{"a": 2.0}]')).toContain('  a: expected 2.0, got 2');
  });

  test('a deleted entity counts only if it is expected as deleted, or ignore_deletes is off', () => {
    const gone = [{ _id: 'a', _deleted: true }];
    expect(diff([], gone)).toEqual([]);
    expect(diff(gone, gone)).toEqual([]);
    expect(diff([{ _id: 'a' }], gone)).toEqual(['missing: _id "a"']);
    expect(diff([], gone, { ignore_deletes: false })).toEqual(['not expected: _id "a"']);
  });

  test.each([
    ['2', '2.0'],
    ['1.50', '1.5'],
    ['1e+16', '1e16'],
    ['9007199254740993', '9007199254740993'],
    ['12345678901234568', '12345678901234567'],
    ['-9007199254740992', '-9007199254740993'],
    ['123456789012345690000000', '123456789012345678901234'],
  ])('the expected number %s matches the actual %s', (expected, actual) => {
    expect(diff(`[{"n": ${expected}}]`, `[{"n": ${actual}}]`)).toEqual([]);
  });

  test.each([
    [{ a: null }, { a: [] }, 'a: expected null, got []'],
    [{ a: null }, {}, 'a: expected null, got nothing'],
    [{}, { a: [] }, 'a: expected nothing, got []'],
    [{ a: 'a' }, { a: ['a'] }, 'a: expected "a", got ["a"]'],
    [{ a: '~f1.5' }, { a: '~f1.50' }, 'a: expected "~f1.5", got "~f1.50"'],
    [{ a: [1, 2] }, { a: [2, 1] }, 'a: the order differs: expected [1, 2], got [2, 1]'],
    [{ a: [{ b: 1, c: 1 }] }, { a: [{ b: 1, c: 2 }] }, 'a[0].c: expected 1, got 2'],
    [{ constructor: 1 }, {}, 'constructor: expected 1, got nothing'],
  ])('%j is not %j', (expected, actual, line) => {
    expect(diff([{ _id: 'x', ...expected }], [{ _id: 'x', ...actual }])).toEqual(['_id "x"', `  ${line}`]);
  });

  test('the order of entities and of keys does not count, but a repeat does', () => {
    const [a, b] = [{ _id: 'a', x: 1, y: 2 }, { _id: 'b' }];
    expect(diff([b, a], [{ y: 2, x: 1, _id: 'a' }, b])).toEqual([]);
    expect(diff([a], [a, a])).toEqual(['not expected: _id "a"']);
  });

  test('a diff stays short, and shows where long values part', () => {
    const many = (text) =>
      Array.from({ length: 500 }, (_, n) => ({ _id: `${n}`, text: 'x'.repeat(5000) + text }));
    const lines = diff(many('left'), many('right'));
    expect(lines).toHaveLength(11);
    expect(lines[1]).toMatch(/^ {2}text: expected …x{30}left", got …x{30}right"$/);
    expect(lines.at(-1)).toBe('… and 495 more');
  });

  test('an update sorts by the sort fields and then by text, and prints floats as Python does', () => {
    const actual = decode('[{"k": 10, "v": 0.00001}, {"k": 9, "v": 2e21}, {"k": 9, "v": 0.5}, {"v": {}}]');
    const text = expectedText(actual, rulesOf({ fields_to_sort_by: ['k'] }));
    expect(text.match(/"v": .*/g)).toEqual(['"v": {}', '"v": 0.5', '"v": 2e+21', '"v": 1e-05']);
  });

  test('what an update writes passes', () => {
    const entities = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: 'binary' })));
    fc.assert(
      fc.property(entities, (actual) => {
        expect(diff(expectedText(decode(textOf(actual)), rulesOf({})), actual)).toEqual([]);
      }),
      { seed: 6, numRuns: 200 },
    );
  });
});

describe('XML', () => {
  const same = (a, b) => compareXml(Buffer.from(a), Buffer.from(b)).length === 0;
  const declared = '<?xml version="1.0" encoding="UTF-8"?>';
  test.each([
    ['<a>\n  <b x="1">&amp;</b>\n  <c/>\n</a>\n', "<a><b x='1'><![CDATA[&]]></b><c></c></a>", true],
    ['<a x="1" y="2"/>', '<a y="2" x="1"/>', false],
    [`${declared}<a/>`, '<a/>', false],
    [
      `${declared}<a>ø</a>`,
      Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>ø</a>', 'latin1'),
      true,
    ],
    [
      `${declared}<a>€</a>`,
      Buffer.from('<?xml version="1.0" encoding="windows-1252"?><a>\x80</a>', 'latin1'),
      true,
    ],
    ['<a> x</a>', '<a>x</a>', false],
    ['<a><b></a>', '<a><b></a>', true],
    ['<a><b></a>', '<a><b> </a>', false],
  ])('%j and %j are the same: %s', (expected, actual, isSame) => {
    expect(same(expected, actual)).toBe(isSame);
  });

  test('an element with text in it is not indented', () => {
    expect(String(prettyXml(Buffer.from('<a><b>x<c><d/></c></b></a>')))).toBe(
      '<a>\n  <b>x<c><d/></c></b>\n</a>\n',
    );
  });
});

test.each([
  ['a\r\n', 'a\n', ['line 1: expected "a\\r\\n", got "a\\n"']],
  ['a\n', '\ufeffa\n', ['line 1: expected "a\\n", got "\\ufeffa\\n"']],
  ['a\nb\nc\n', 'a\nc\n', ['line 2 is missing: "b\\n"']],
  ['a\nb\n', 'b\na\n', expect.arrayContaining(['The lines are the same, in another order.'])],
  ['ø', Buffer.from('ø', 'latin1'), expect.arrayContaining(['Only one side is UTF-8.'])],
])('bytes: %j is not %j', (expected, actual, lines) => {
  expect(compareBytes(Buffer.from(expected), Buffer.from(actual))).toEqual(lines);
});
