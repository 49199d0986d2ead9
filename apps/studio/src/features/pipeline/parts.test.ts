import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { descend, jsonOf, removeValue, setValue, treeOf } from '../editor/json-edits';
import { jsonOfTyped, withType } from '../schema-form/values';
import { addStep, datasetsReadBy, moveStep, partsOf, removeStep, withInput } from './parts';

const seeded = { seed: 9, numRuns: 300 };

// Configs are made as text, since values would lose the very things that must be kept.
const gap = fc.constantFrom('', ' ', '\n', '\n  ', '\n\t', '\n      ');
const list = (items) => fc.tuple(items, gap, gap).map(([all, a, b]) => `[${a}${all.join(`,${a}`)}${b}]`);
const object = (fields) =>
  fc
    .tuple(
      fc.record(fields),
      fc.shuffledSubarray(Object.keys(fields), { minLength: Object.keys(fields).length }),
      gap,
      gap,
    )
    .map(([values, keys, a, b]) => {
      const written = keys
        .filter((key) => values[key] !== undefined)
        .map((key) => `"${key}":${b}${values[key]}`);
      return `{${a}${written.join(`,${a}`)}${b}}`;
    });
const maybe = (value) => fc.option(value, { nil: undefined, freq: 3 });
const scalar = fc.oneof(
  fc.constantFrom('12345678901234567890123', '1.10', '-0', '1E+400', 'null', '"~f0.10"', '"\\u00e6\\n  ,]"'),
  fc.constantFrom('"$ENV(a)"', '"x-$SECRET(b)"'),
  fc.string().map((text) => JSON.stringify(text)),
);
const unknown = {
  2: maybe(scalar),
  1: maybe(scalar),
  constructor: maybe(list(fc.array(scalar, { maxLength: 2 }))),
};
const typed = (type, fields = {}) => object({ type: fc.constant(`"${type}"`), ...unknown, ...fields });
const { transform } = fc.letrec((tie) => ({
  transform: fc.oneof(
    { maxDepth: 3 },
    typed('dtl', { rules: object({ default: list(fc.array(scalar, { maxLength: 2 })) }) }),
    fc.constant('"$ENV(steps)"'),
    list(fc.array(tie('transform'), { maxLength: 3 })),
    list(fc.array(tie('transform'), { minLength: 2, maxLength: 3 })),
    typed('chained', { transforms: tie('transform') }),
    typed('conditional', { condition: scalar, alternatives: object({ a: tie('transform') }) }),
  ),
}));
const config = object({
  source: typed('sql', { table: scalar }),
  transform: maybe(transform),
  sink: maybe(typed('rest')),
  ...unknown,
});

/** Every token as it is written, in order. */
function tokens(text, node = treeOf(text)) {
  if (!node.children) return text.slice(node.offset, node.offset + node.length);
  return [node.type, ...node.children.map((child) => tokens(text, child))];
}
const steps = (text) =>
  partsOf(text)
    .slice(1, -1)
    .map(({ node }) => tokens(text, node));
const allButSteps = (text) => tokens(removeValue(text, ['transform']));

test('adding, moving and removing transforms changes their order and nothing else', () => {
  const operation = fc.tuple(
    fc.constantFrom('add', 'move', 'remove'),
    fc.nat(),
    fc.nat(),
    typed('http', { url: scalar }),
  );
  fc.assert(
    fc.property(config, fc.array(operation, { minLength: 1, maxLength: 6 }), (original, operations) => {
      let text = original;
      const expected = steps(text);
      for (const [name, a, b, json] of operations) {
        const { length } = expected;
        if (name === 'add' || length === 0) {
          text = addStep(text, a % (length + 1), json);
          expected.splice(a % (length + 1), 0, tokens(json));
        } else {
          const [from, to] = [a % length, b % length];
          const [step] = expected.splice(from, 1);
          if (name === 'move') expected.splice(to, 0, step);
          text = name === 'move' ? moveStep(text, from + 1, to + 1) : removeStep(text, from + 1);
        }
        expect(steps(text)).toEqual(expected);
        expect(allButSteps(text)).toEqual(allButSteps(original));
      }
    }),
    seeded,
  );
});

test('a transform that is moved and moved back leaves every list and chain as it was', () => {
  fc.assert(
    fc.property(config, fc.nat(), fc.nat(), (text, a, b) => {
      const { length } = steps(text);
      fc.pre(length > 1);
      const [from, to] = [1 + (a % length), 1 + (b % length)];
      expect(tokens(moveStep(moveStep(text, from, to), to, from))).toEqual(tokens(text));
    }),
    { ...seeded, numRuns: 100 },
  );
});

test('an option that is set, changed and removed leaves the text as it was, to the character', () => {
  fc.assert(
    fc.property(config, fc.nat(), scalar, scalar, (text, at, first, second) => {
      const parts = partsOf(text).filter(({ node }) => node?.type === 'object');
      const path = [...parts[at % parts.length].path, 'new'];
      const changed = setValue(setValue(text, path, first), path, second);
      expect(jsonOf(changed, descend(treeOf(changed), ...path))).toBe(second);
      expect(removeValue(changed, path)).toBe(text);
    }),
    seeded,
  );
});

test('of a repeated key, the last is edited', () => {
  expect(setValue('{"a": 1, "a": 2}', ['a'], '3')).toBe('{"a": 1, "a": 3}');
});

test.each([
  ['12345678901234567890.10', 'number', '12345678901234567890.10'],
  ['$ENV(port)', 'integer', '"$ENV(port)"'],
  ['$ENV(flag)', 'boolean', '"$ENV(flag)"'],
  ['false', 'boolean', 'false'],
  ['007', 'integer', '"007"'],
  ['12', 'string', '"12"'],
  ['true', 'string', '"true"'],
])('%s in a field of type %s is written as %s', (text, type, json) => {
  expect(jsonOfTyped(text, [{ type }])).toBe(json);
});

test('another type drops only the options that were the old one’s alone', () => {
  const variant = (type, ...keys) => ({
    properties: { type: { const: type }, ...Object.fromEntries(keys.map((key) => [key, {}])) },
  });
  const schema = {
    $defs: { source: { oneOf: [variant('sql', 'system', 'table'), variant('json', 'system', 'url')] } },
  };
  const text = '{"note": 1.0, "type": "sql", "table": "t", "system": "s"}';
  expect(withType({ schema, kind: 'source', text }, [], 'json')).toBe(
    '{"note": 1.0, "type": "json", "system": "s"}',
  );
});

test.each([
  [{ type: 'dataset', dataset: 'a', subset: 1 }, { type: 'dataset', dataset: 'b', subset: 1 }, ['b']],
  [{ type: 'union_datasets', datasets: ['a'] }, { type: 'union_datasets', datasets: ['a', 'b'] }, ['a', 'b']],
  [{ type: 'merge', datasets: ['a d2'] }, { type: 'merge', datasets: ['a d2', 'b d3'] }, ['a', 'b']],
  [{ type: 'sql', table: 't' }, { type: 'dataset', dataset: 'b' }, ['b']],
])('connecting a dataset to %j gives %j', (source, connected, read) => {
  const text = withInput(JSON.stringify({ source }), 'b');
  expect(JSON.parse(text).source).toEqual(connected);
  expect(datasetsReadBy(partsOf(text)[0])).toEqual(read);
});
