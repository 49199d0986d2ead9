import { expect, test } from '@jest/globals';
import { prettyJson, previewFields } from './entity-text';

test('pretty JSON keeps every digit, and the order of keys that look like numbers', () => {
  expect(prettyJson('{"b":12345678901234567890123,"2":[1.10,1e400],"1":"a, \\"b\\": {"}')).toBe(
    [
      '{',
      '  "b": 12345678901234567890123,',
      '  "2": [',
      '    1.10,',
      '    1e400',
      '  ],',
      '  "1": "a, \\"b\\": {"',
      '}',
    ].join('\n'),
  );
});

test('a preview shows numbers as they were written, and strings without their escapes', () => {
  expect([
    ...previewFields('{"n":9007199254740993,"__proto__":"Troms\\u00f8","o":{"d":0.10},"fee":"~f1.50"}'),
  ]).toEqual([
    ['n', { text: '9007199254740993', isString: false }],
    ['__proto__', { text: 'Tromsø', isString: true }],
    ['o.d', { text: '0.10', isString: false }],
    ['fee', { text: '1.50', isString: false }],
  ]);
});

test('a preview that is cut short says so', () => {
  const fields = previewFields(JSON.stringify({ whole: 'a'.repeat(200), cut: 'a'.repeat(201) }));
  expect([...fields.values()].map(({ text }) => text.slice(-2))).toEqual(['aa', 'a…']);
});
