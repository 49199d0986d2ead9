import { describe, expect, test } from '@jest/globals';
import { Datetime, decode, encode, encodeSorted } from '@tahini/entity';
import fc from 'fast-check';
import {
  addNamespaces,
  catalogue,
  checkTransform,
  compileExpression,
  compileTransform,
  defineFunction,
  addFunctions,
  removeNamespaces,
  seededRandomBytes,
  valueParam,
} from './index';

fc.configureGlobal({ seed: 11, numRuns: 300 });

function run(rules, source = { _id: 'a' }, options = {}, environment = {}) {
  const output = [];
  compileTransform(Array.isArray(rules) ? { default: rules } : rules, options).run(
    source,
    environment,
    output,
  );
  return output;
}

const messages = (problems) => problems.map(({ message }) => message);

test('namespaces are added and removed the same when shapes recur, whatever the settings before', () => {
  const key = fc.constantFrom('a', 'n:a', 'm:a', '_id', '_b', '$c', '', '7', 'n:__proto__');
  const dict = fc
    .array(fc.tuple(key, fc.constantFrom('x', 'n:x', 1)), { maxLength: 5 })
    .map(Object.fromEntries);
  const name = fc.constantFrom(null, 'n', '_', '');
  const settings = fc.record({
    identity: name,
    property: name,
    skipUnderscore: fc.boolean(),
    skipDollar: fc.boolean(),
  });
  const prefixed = (text, namespace) =>
    namespace === null || text.startsWith(`${namespace}:`) ? text : `${namespace}:${text}`;
  const mapped = (source, toKey, toId) =>
    Object.fromEntries(
      Object.entries(source).map(([each, field]) => [
        toKey(each),
        each === '_id' && field !== 1 ? toId(field) : field,
      ]),
    );
  const local = (text) => text.split(':').at(-1);
  fc.assert(
    fc.property(dict, settings, (source, options) => {
      const isKept = (each) =>
        (each[0] === '_' && options.skipUnderscore) || (each[0] === '$' && options.skipDollar);
      const added = mapped(
        source,
        (each) => (isKept(each) ? each : prefixed(each, options.property)),
        (id) => prefixed(id, options.identity),
      );
      const results = Array.from({ length: 30 }, () =>
        encode([addNamespaces(source, options), removeNamespaces(source)]),
      );
      expect([...new Set(results)]).toEqual([encode([added, mapped(source, local, local)])]);
    }),
  );
});

describe('the target', () => {
  test('is right when no shape recurs', () => {
    const compiled = compileTransform({
      default: [
        ['copy', '*', 'inner'],
        ['merge', '_S.inner'],
        ['remove', 'a*'],
      ],
    });
    const sources = Array.from({ length: 600 }, (_, n) => ({
      _id: 'e',
      [`a${n}`]: n,
      [`b${n}`]: n,
      inner: { [`c${n}`]: n, _d: n },
    }));
    const output = [];
    for (const source of sources) compiled.run(source, {}, output);
    expect(encode(output)).toBe(encode(sources.map((_, n) => ({ _id: 'e', [`b${n}`]: n, [`c${n}`]: n }))));
  });

  test('is the same from copy, merge and remove when their shapes recur as when each key is set alone', () => {
    const key = fc.constantFrom('a', 'ab', 'b', '_b', '7', 'n:a', '__proto__', 'constructor');
    const dict = fc.array(fc.tuple(key, fc.nat(9)), { maxLength: 5 }).map(Object.fromEntries);
    const pattern = fc.oneof(key, fc.constantFrom('*', 'a*', '*b', '?'));
    const step = fc.oneof(
      fc.tuple(fc.constantFrom('copy', 'remove'), pattern),
      fc.tuple(fc.constant('copy'), pattern, pattern),
      fc.constant(['merge', '_S.inner']),
      fc.constant(['add', 'ab', '_T.a']),
    );
    // Patterns that are computed, and a list of several dicts, take the plain way.
    const plain = ([name, ...args]) =>
      name === 'add'
        ? [name, ...args]
        : [
            name,
            ...args.map((each) => (name === 'merge' ? ['list', each, ['dict']] : ['if', '_S._id', each])),
          ];
    fc.assert(
      fc.property(
        fc.array(step, { maxLength: 4 }),
        fc.array(fc.tuple(dict, dict), { maxLength: 3 }),
        (steps, pairs) => {
          const sources = pairs.map(([fields, inner]) => ({ _id: 'e', ...fields, inner }));
          const compiled = compileTransform({ default: steps });
          const output = [];
          for (let round = 0; round < 30; round++)
            for (const source of sources) compiled.run(source, {}, output);
          const expected = sources.flatMap((source) => run(steps.map(plain), source));
          expect(encode(output)).toBe(encode(Array(30).fill(expected).flat()));
        },
      ),
    );
  });

  test('inherits the id and the deletion, unless the rule sets them', () => {
    expect(run([], { _id: 'a', _deleted: true, _ts: 1, $ids: [] })).toEqual([{ _id: 'a', _deleted: true }]);
    expect(
      run(
        [
          ['add', '_deleted', false],
          ['add', '_id', 'b'],
        ],
        { _id: 'a', _deleted: true },
      ),
    ).toEqual([{ _id: 'b', _deleted: false }]);
  });

  test('keeps the id that it had when null is added', () => {
    expect(run([['add', '_id', null]])).toEqual([{ _id: 'a' }]);
    expect(
      run([
        ['add', '_id', 'b'],
        ['add', '_id', null],
      ]),
    ).toEqual([{ _id: 'b' }]);
  });

  test('needs an id, unless that is turned off', () => {
    expect(() => run([['add', 'n', 1]], {})).toThrow('The target has no "_id"');
    expect(() => run([['create', 'text']])).toThrow('A value to create has no "_id"');
    expect(
      run(
        [
          ['add', 'n', 1],
          ['create', ['list', 7, { n: 2 }]],
        ],
        {},
        { idRequired: false },
      ),
    ).toEqual([{ n: 1 }]);
  });

  test('is dropped when a source with no id only holds other entities', () => {
    const unpack = [['create', '_S.docks']];
    expect(run(unpack, { docks: [{ _id: 'x' }] })).toEqual([{ _id: 'x' }]);
    expect(run(unpack, { docks: [] })).toEqual([]);
    expect(run([['add', 'n', 1], ['filter']], {})).toEqual([]);
  });

  test('is a copy when read whole', () => {
    const rules = {
      default: [
        ['add', 'a', '_T.'],
        ['add', 'b', ['apply', 'r', 1]],
      ],
      r: ['add', 'p', '_P._T'],
    };
    expect(run(rules)).toEqual([{ _id: 'a', a: {}, b: { p: { a: {} } } }]);
  });

  test('is visible to applied rules after copying everything', () => {
    const rules = {
      default: [
        ['copy', '*'],
        ['add', 'b', ['apply', 'r', 1]],
      ],
      r: ['add', 'n', '_R._T.n'],
    };
    expect(run(rules, { _id: 'a', n: 4 })).toEqual([{ _id: 'a', n: 4, b: { n: 4 } }]);
  });
});

test('a filtered source passes untouched', () => {
  const source = { _id: 'a', _filtered: true };
  expect(run([['fail!', 'reached']], source)[0]).toBe(source);
});

describe('with namespaces', () => {
  const options = { namespaces: { identity: 'ship', property: 'dock' } };
  const source = {
    _id: 'ship:1',
    n: 1,
    'x:n': 2,
    'dock:n': [3, 3],
    'dock:rdf:type': 'T',
    'x:in': { 'y:m': 5 },
  };

  test.each([
    [['add', 'a', '_S.n'], { 'dock:a': [1, 2, 3, 3] }],
    [['add', '::a', ['list', '_S.::n', '_S.:n', '_S.x:n', '_S.in.m']], { a: [1, [3, 3], 2, 5] }],
    [['add', ['list', 'x:a', '$a', ':b'], 0], { 'x:a': 0, $a: 0, 'dock:b': 0 }],
    [['add', '_id', '7'], { _id: 'ship:7' }],
    [['add', '_id', 'tug:7'], { _id: 'tug:7' }],
    [['copy', 'dock:*'], { 'dock:n': [3, 3] }],
    [['copy', 'n', 'd*:*'], { n: 1, 'x:n': 2 }],
    [
      [
        ['copy', 'n'],
        ['remove', '::n'],
        ['remove', ':n'],
      ],
      { 'x:n': 2 },
    ],
    [['rename', 'n', 'm'], { m: 1, 'x:m': 2, 'dock:m': [3, 3] }],
    [['rename', 'n', 'z:m'], { 'z:m': [1, 2, 3, 3] }],
    [['make-ni', 'berth', 'x:n'], { 'x:n-ni': '~:berth:2' }],
    [['add', '$ids', '_S.$ids'], { $ids: ['~:ship:1'] }],
  ])('%j gives %j', (rule, target) => {
    expect(encodeSorted(run(rule, source, options))).toBe(encodeSorted([{ _id: 'ship:1', ...target }]));
  });
});

describe('errors', () => {
  test('are all found before a run, each with its place and a fix', () => {
    const { errors } = checkTransform({
      default: [
        ['add', 'a', ['uper', 'x']],
        ['ad', 'b', 1],
        ['add', 'c', ['apply', 'lines', '_S.']],
        ['add', 'd', ['strip']],
        ['add', 'e', ['datetime-parse', 'Europe/Olso', '%Y-%q', '_S.e']],
        ['comment', ['apply', 'gone'], ['nonsense']],
      ],
      line: [],
    });
    expect(messages(errors)).toEqual([
      'default[0][2]: There is no function "uper". Did you mean "upper"?',
      'default[1]: There is no transform "ad". Did you mean "add"?',
      'default[2][2][1]: There is no rule "lines". Did you mean "line"?',
      'default[3][2]: "strip" cannot take 0 arguments. Write it as ["strip", characters?, strings].',
      'default[4][2][1]: There is no time zone "Europe/Olso". Did you mean "Europe/Oslo"?',
      expect.stringContaining('default[4][2][2]: A format has no token "%q".'),
    ]);
  });

  test('in a run name the entity and the expression, and leave no output', () => {
    const compiled = compileTransform({
      default: [
        ['create', { _id: 'early' }],
        ['add', 'a', ['apply', 'r', '_S.']],
      ],
      r: [['add', 'b', ['count', ['range', 0, '_S.n']]]],
    });
    const output = [{ _id: 'before' }];
    expect(() => compiled.run({ _id: 'big', n: 1e12 }, {}, output)).toThrow(
      'r[0][2][1]: Entity "big": A range can have at most',
    );
    expect(output).toEqual([{ _id: 'before' }]);
  });

  test('in a constant wait until its branch is taken', () => {
    expect(run([['if', '_S.n', ['add', 'a', ['range', 0, 1e12]]]])).toEqual([{ _id: 'a' }]);
  });

  test.each([
    [
      'endless recursion',
      { default: ['add', 'a', ['apply', 'default', '_S.']] },
      'more than 200 levels deep',
    ],
    [
      'loops in loops',
      ['add', 'a', ['map', ['range', 0, 1e6], ['range', 0, 1e6]]],
      'went past 100,000,000 steps',
    ],
    [
      'a huge product',
      ['add', 'a', ['tuples', ...Array(4).fill(['range', 0, 1000])]],
      'went past 100,000,000 steps',
    ],
    ['a huge power', ['add', 'a', ['^', 7, 1e12]], 'more than 100,000 digits'],
    [
      'a doubling string',
      [['add', 'a', 'x'], ...Array(40).fill(['add', 'a', ['concat', '_T.a', '_T.a']])],
      'A string would be longer',
    ],
    [
      'deep nesting',
      [
        'add',
        'a',
        Array(200)
          .fill(0)
          .reduce((inner) => ['upper', inner], 'a'),
      ],
      'nested more than 150',
    ],
  ])('end %s', (_, rules, message) => expect(() => run(rules)).toThrow(message));

  test('do not come from a long case, or a pattern that would make a regular expression backtrack', () => {
    const branches = (then) => Array.from({ length: 5000 }, (_, n) => [n, then(n)]).flat();
    const rules = [
      ['add', 'a', ['case-eq', '_S.n', ...branches((n) => `#${n}`)]],
      ['case-eq', '_S.n', ...branches((n) => ['add', 'b', n])],
      ['add', 'c', ['matches', `${'*a'.repeat(50)}*b`, '_S.text']],
    ];
    expect(run(rules, { _id: 'a', n: 4999, text: 'a'.repeat(100_000) })).toEqual([
      { _id: 'a', a: '#4999', b: 4999, c: false },
    ]);
  });
});

describe('text from a config', () => {
  const pieces = [
    '"',
    "'",
    '`',
    '\\',
    '${',
    '}',
    '/',
    '\n',
    '\u2028',
    ');',
    'throw 1;',
    '//',
    '(',
    '[',
    '$&',
    'k0',
    't',
    '\0',
  ];
  const hostile = fc.oneof(
    fc.array(fc.constantFrom(...pieces), { minLength: 1 }).map((parts) => parts.join('')),
    fc.constantFrom(
      'constructor',
      'toString',
      'hasOwnProperty',
      '__proto__',
      '__defineGetter__',
      'length',
      'frame',
    ),
  );

  test('is only ever data: as a value, key, path, pattern and rule name', () => {
    fc.assert(
      fc.property(hostile, (text) => {
        const path = `_S.'${text.replaceAll("'", "''")}'`;
        const holding = (value) => Object.fromEntries([[text, value]]);
        const apply = (rule, source) =>
          encode(run({ default: ['add', 'r', ['apply', text, '_S.']], ...holding(rule) }, source)[0].r);

        for (const rule of [
          ['add', text, path],
          ['default', text, text],
          ['copy', text],
          ['copy', `${text}*`],
          ['rename', text, text],
        ]) {
          expect(apply(rule, { _id: 'a', ...holding(text) })).toBe(encode(holding(text)));
        }
        expect(
          apply(
            [
              ['copy', text],
              ['rename', text, 'b'],
              ['add-if', 'c', path],
              ['remove', text],
            ],
            { _id: 'a' },
          ),
        ).toBe('{}');
        expect(encode(run(['copy', '*'], { _id: 'a', ...holding({ n: 1 }) }))).toBe(
          encode([{ _id: 'a', ...holding({ n: 1 }) }]),
        );
        expect(checkTransform({ default: ['add', 'a', [`${text}!`, 1, 2]] }).errors).toHaveLength(1);
      }),
    );
  });

  test('gets a secret only as the key of an encryption function', () => {
    const asked = [];
    const environment = { secret: (name) => (asked.push(name), 'hunter2') };
    const rules = [
      ['add', 'a', '$SECRET(one)'],
      ['add', 'b', ['decrypt', '_S.key', ['encrypt', '_S.key', '$SECRET(two)']]],
      ['if', false, ['add', 'c', ['encrypt', '$SECRET(three)', 1]]],
      ['add', 'd', ['is-bytes', ['encrypt', '$SECRET(four)', 1]]],
    ];
    const trace = compileTransform({ default: rules }).trace({ _id: 'a', key: '$SECRET(five)' }, environment);
    expect(trace.entities).toEqual([{ _id: 'a', a: '$SECRET(one)', b: '$SECRET(two)', d: true }]);
    expect(asked).toEqual(['four']);
    expect(JSON.stringify(trace)).not.toContain('hunter2');
    expect(() => compileExpression(['encrypt-pki', 'my own key', '$SECRET(one)'])).toThrow(
      'a key that is a secret too',
    );
    expect(() => compileExpression(['encrypt', ['lower', '$SECRET(one)'], 1])).toThrow(
      'cannot be part of an expression',
    );
  });
});

describe('any rule set that compiles', () => {
  const names = catalogue.filter(
    ({ kind, topic, name }) => kind === 'function' && topic !== 'Encryption' && !/hops|now|uuid/.test(name),
  );
  const leaf = fc.constantFrom(
    ...[
      '_S.a',
      '_S.b',
      '_S.c.a',
      '_S.d',
      '_S.e',
      '_S.',
      '_T.a',
      '_.',
      '_.a',
      '_P._S.b',
      '_R._S.d',
      '_P.',
      'a',
      'r',
      '*',
      '',
      'day',
      'UTC',
      '%Y',
    ],
    ...decode(
      '[null, true, 0, 1, -2, 2.0, 0.5, "~f1.50", 1000000000000000000000, "~t2020-01-31T00:00:00Z", "~:x:1", "~ra/b", "~bYQ==", {"a": 1}]',
    ),
  );
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 2 },
      leaf,
      fc
        .tuple(
          fc.constantFrom(...names),
          fc.array(tie('expression'), { minLength: 4, maxLength: 4 }),
          fc.nat(3),
        )
        .map(([{ name }, args, pick]) => {
          const calls = [1, 2, 3, 4].map((count) => [name, ...args.slice(0, count)]);
          const valid = calls.filter(
            (call) => checkTransform({ default: ['add', 'a', call], r: [] }).errors.length === 0,
          );
          return valid[pick % valid.length] ?? ['apply', 'r', args[0]];
        }),
    ),
  }));
  const key = fc.constantFrom('a', 'b', 'x:a', '?', 'd*', ['lower', 'B']);
  const rule = fc.array(
    fc.oneof(
      { weight: 4, arbitrary: fc.tuple(fc.constantFrom('add', 'default'), key, expression) },
      fc.tuple(fc.constantFrom('copy', 'rename', 'make-ni'), key, key),
      fc.tuple(fc.constantFrom('copy', 'remove'), key),
      fc.tuple(fc.constantFrom('merge', 'merge-union', 'filter'), expression),
    ),
    { maxLength: 4 },
  );
  const text =
    '{"_id": "s", "a": [3, "x", null], "b": 2, "c": [{"a": 1.5}, {"a": ["y"]}], "d": "12", "x:a": 7, "e": {"a": "~f2.0"}}';

  test('gives values or a Problem, the same when traced and with only the fields that it says it reads', () => {
    fc.assert(
      fc.property(
        rule,
        rule,
        fc.constantFrom(undefined, { identity: 'x', property: 'x' }),
        (first, second, namespaces) => {
          const source = decode(text);
          const compile = () => compileTransform({ default: first, r: second }, { namespaces });
          const outcome = (entity) => {
            const output = [];
            try {
              compile().run(entity, {}, output);
            } catch (error) {
              if (!error.problem) throw error;
              return error.code;
            }
            JSON.stringify(output, (_, value) => {
              if (value === undefined || (typeof value === 'number' && !Number.isFinite(value)))
                throw new Error('Not a value');
              return typeof value === 'bigint' ? 0 : value;
            });
            return encode(output);
          };
          const { readsField = () => true } = compile();
          const { entities, error } = compile().trace(source, {});

          const whole = outcome(source);
          expect(
            outcome(Object.fromEntries(Object.entries(source).filter(([name]) => readsField(name)))),
          ).toBe(whole);
          expect(error?.code ?? encode(entities)).toBe(whole);
          expect(encode(source)).toBe(encode(decode(text)));
        },
      ),
      { numRuns: 1000 },
    );
  });
});

test('the compiler knows what a rule reads and whether it is pure', () => {
  const compile = (...rule) =>
    compileTransform({ default: rule, r: ['add', 'a', ['list', '_S.inner', '_P._S.outer']] });
  const { readsField, isPure } = compile(
    ['copy', 'date_*', '*_9'],
    ['add', 'a', ['apply', 'r', '_S.lines.first']],
  );
  const fields = ['_id', 'date_1', 'date_9', 'lines', 'first', 'inner', 'outer'];
  expect([fields.filter(readsField), isPure]).toEqual([['_id', 'date_1', 'lines', 'outer'], true]);
  expect(compile(['copy', '*']).readsField).toBeUndefined();
  for (const expression of [
    ['now'],
    ['uuid'],
    '_B.page',
    ['is-changed', '_.'],
    ['decrypt', '$SECRET(k)', '_S.a'],
  ]) {
    expect(compile(['add', 'a', expression]).isPure).toBe(false);
  }
});

test('numbering the prefix of a URI from the data ends purity', () => {
  const compiled = compileTransform({ default: ['add', 'a', ['ni', '_S.a']] }, { pipeId: 'p' });
  const ni = (a) => encode(compiled.trace({ _id: 'a', a: decode(JSON.stringify(a)) }, {}).entities[0].a);
  expect([ni('x:1'), compiled.isPure]).toEqual(['"~:x:1"', true]);
  expect([ni('~rhttp://a.test/1'), ni('~rhttp://b.test/#2'), compiled.isPure]).toEqual([
    '"~:p-1:1"',
    '"~:p-2:2"',
    false,
  ]);
});

test('the clock and randomness can be frozen', () => {
  const frozen = () => ({
    now: () => Datetime.parse('2024-05-17T08:00:00Z'),
    randomBytes: seededRandomBytes(3),
  });
  const stamp = () =>
    compileExpression(['list', ['now'], ['uuid'], ['uuid'], ['encrypt', 'k', 1]]).evaluate({}, frozen());
  const [now, first, second] = stamp().map(String);
  expect(encode(stamp())).toBe(encode(stamp()));
  expect([now, first === second, first[14]]).toEqual(['2024-05-17T08:00:00Z', false, '4']);
});

test('is-changed compares with the previous version', () => {
  const changed = (previous) =>
    compileExpression(['is-changed', '_.n']).evaluate({ n: 1 }, { previousVersion: () => previous });
  expect([{ n: 1, m: 2 }, { n: 2 }, { n: 1, _deleted: true }, undefined].map(changed)).toEqual([
    false,
    true,
    true,
    null,
  ]);
});

test('further functions are defined as the built-in ones are', () => {
  const twice = defineFunction({
    name: 'twice',
    summary: '',
    params: [valueParam('n')],
    examples: [],
    evaluate: (n) => n * 2,
  });
  addFunctions([twice]);
  expect(run(['add', 'n', ['twice', '_S.n']], { _id: 'a', n: 4 })).toEqual([{ _id: 'a', n: 8 }]);
});

test('a trace has the value of every expression, and what came before an error', () => {
  const rules = {
    default: [
      ['add', 'a', ['map', ['+', '_.', ['abs', -1]], '_S.n']],
      ['fail!', 'stop'],
    ],
  };
  const { entries, error } = compileTransform(rules).trace({ _id: 'a', n: [4] }, {});
  expect(entries.map(({ path, value }) => [path.join('.'), value])).toEqual([
    ['default.0.2.2', [4]],
    ['default.0.2.1.1', 4],
    ['default.0.2.1.2', 1],
    ['default.0.2.1', 5],
    ['default.0.2', [5]],
    ['default.0', { a: [5] }],
  ]);
  expect(error.message).toBe('default[1]: Entity "a": stop');
});

test('the linter warns of what runs but is likely wrong', () => {
  const rules = {
    default: [
      ['filter', ['lt', '_S.due', ['now']]],
      ['add', 'a', ['now']],
      ['add', 'b', ['list', '_S.ship.nmae', '_S.empty.deeper', '_s.name', '_.name', '$SECRET(k)']],
      ['add', 'c', ['hops', { datasets: ['ports p'], where: ['gt', 'p.dept', '_S.due'], recursive: true }]],
    ],
    spare: [],
  };
  const samples = {
    source: [{ due: 1, ship: [{ name: 'x' }], empty: [] }],
    datasets: { ports: [{ depth: 1 }] },
  };
  const { errors, warnings } = checkTransform(rules, { samples });
  expect(errors).toEqual([]);
  expect(warnings.map(({ code, at }) => `${at.path.join('.')} ${code}`).sort()).toEqual([
    'default.1.2 dtl-changes-every-run',
    'default.2.2.1 dtl-unknown-path',
    'default.2.2.3 dtl-not-a-path',
    'default.2.2.4 dtl-no-current-value',
    'default.2.2.5 dtl-secret-as-text',
    'default.3.2.1.recursive dtl-unknown-option',
    'default.3.2.1.where dtl-join-scans',
    'default.3.2.1.where.1 dtl-unknown-path',
    'spare dtl-unused-rule',
  ]);
  expect(messages(warnings)).toContain(
    'default[2][2][1]: No sampled source entity has "nmae" on the path "_S.ship.nmae". Did you mean "name"?',
  );
});
