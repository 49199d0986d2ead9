import { expect, test } from '@jest/globals';
import { outline, withValue } from './config-text';

test('a template leaves the layout and exact numbers of the rest alone', () => {
  const text = '{\n  "_id": "a",\n  "n": [1,   12345678901234567890.10]\n}';
  expect(withValue(text, ['_id'], 'b')).toBe(text.replace('"a"', '"b"'));
});

test.each(['', '{"_id": ', '[]', 'null'])('templates have nothing to edit in %j', (text) => {
  expect(outline(text)).toBeUndefined();
});

test('a new key gets a line of its own, and the rule before it keeps its layout', () => {
  expect(withValue('{\n  "rule": ["copy", "*"]\n}', ['pump'], { mode: 'off' })).toBe(
    '{\n  "rule": ["copy", "*"],\n  "pump": {\n    "mode": "off"\n  }\n}',
  );
});

test('of a repeated key, the one that the hub reads is edited', () => {
  expect(withValue('{"name": "a", "name": "b"}', ['name'], 'c')).toBe('{"name": "a", "name": "c"}');
});
