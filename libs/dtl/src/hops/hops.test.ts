import { expect, test } from '@jest/globals';
import { decode } from '@tahini/entity';
import fc from 'fast-check';
import { BY_ID, compileExpression, compileTransform, MemoryDatasets, SCAN } from '../index';

const datasets = new MemoryDatasets({
  ships: decode(`[
    {"_id": "c", "port": "vik", "crew": 2.0, "tags": [1, 2], "kind": "tug"},
    {"_id": "a", "port": ["alta", "vik"], "crew": 9, "tags": [1, 2], "kind": "ferry"},
    {"_id": "b", "port": null, "crew": "~f2", "kind": "tug", "laid_up": false},
    {"_id": "d", "port": "vik", "_deleted": true}
  ]`),
  ports: [
    { _id: 'alta', next: 'vik' },
    { _id: 'vik', next: 'bodo' },
    { _id: 'bodo', next: 'alta' },
  ],
});
const source = { _id: 's', port: 'vik', crew: 2, next: 'vik', no: false };

const hops = (...specs) => compileExpression(['hops', ...specs]).evaluate(source, { datasets });
const ids = (...specs) =>
  hops(...specs)
    .map(({ _id }) => _id)
    .join(' ');
const ships = (where, more = {}) => ({ datasets: ['ships s'], where, ...more });
const atPort = ['eq', '_S.port', 's.port'];
const indexes = (spec, options) => compileExpression(['hops', spec], options).indexes;

test.each([
  ['any shared value', ships(atPort), 'a c'],
  ['numbers of any kind', ships(['eq', 's.crew', '_S.crew']), 'b c'],
  ['never null', ships(['or', ['eq', '_S.gone', 's.port'], ['eq', '_S.gone', 's.gone']]), ''],
  ['false', ships(['eq', '_S.no', 's.laid_up']), 'b'],
  ['either of two keys', ships(['or', atPort, ['eq', '_S.crew', 's.crew']]), 'a b c'],
  ['whole values in a second eq', ships([['eq', '_S.crew', 's.tags'], atPort]), 'c'],
  ['by a scan', ships(['gt', 's.crew', '_S.crew']), 'a'],
  [
    'an NI with the ids of an entity that has none',
    ships(['eq', ['ni', ['if', '_S.port', 'b']], 's.$ids']),
    'b',
  ],
  ['within a subset', ships(atPort, { subsets: { s: ['eq', '_S.port', 'alta'] } }), 'a'],
  ['within a prefilter', ships(atPort, { prefilters: { s: ['eq', 's.kind', 'tug'] } }), 'c'],
  [
    'with an alias that names a function',
    { datasets: ['ships or'], where: ['or', ['eq', '_S.port', 'or.port']] },
    'a c',
  ],
  [
    'datasets listed out of order',
    { datasets: ['ports p-1', 'ships s'], where: [['eq', 'p-1._id', 's.port'], atPort], return: 'p-1, s' },
    'alta vik a c',
  ],
])('hops join %s', (_, spec, expected) => expect(ids(spec)).toBe(expected));

test('a returned expression gives a value for each row, unflattened', () => {
  expect(hops(ships(atPort, { return: 's.tags' }))).toEqual([
    [1, 2],
    [1, 2],
  ]);
  const spec = {
    datasets: ['ships s', 'ports p'],
    where: [atPort, ['eq', 's.port', 'p._id']],
    return: 'p._id',
  };
  expect(hops(spec)).toEqual(['alta', 'vik', 'vik']);
});

test('recursion ends in a cycle, and feeds the next spec', () => {
  const route = { datasets: ['ports p'], where: ['eq', '_S.next', 'p._id'], recurse: true, max_depth: null };
  expect(ids(route)).toBe('alta bodo s vik');
  expect(ids({ ...route, exclude_root: true, max_depth: 2 })).toBe('bodo vik');
  expect(
    ids({ datasets: ['ports p'], where: ['eq', '_S.port', 'p._id'] }, { ...route, exclude_root: true }),
  ).toBe('alta bodo');
  expect(ids(route, ships(['eq', '_S._id', 's.port']))).toBe('a c');
});

test('the text of an index is stable, and says all that decides its keys', () => {
  const expressions = (...args) => indexes(...args).map(({ expression }) => expression);
  const lowered = (alias) => ({
    datasets: [`ships ${alias}`],
    where: ['eq', ['strip', `${alias}.a.b`], '_S.a'],
  });
  expect(expressions(lowered('x'))).toEqual(['["strip",[],[".","a","b"]]']);
  expect(expressions(lowered('y'))).toEqual(expressions(lowered('x')));
  expect(expressions(ships(atPort), { namespaces: { identity: 'n', property: 'n' } })).toEqual([
    '[".",{"any":"port"}]',
  ]);
  expect(expressions(ships(['or', atPort, ['eq', 's._id', '_S.a']]))).toEqual(['[".","port"]', BY_ID]);
  expect(expressions(ships(['eq', ['list', 's.a', ['now']], '_S.a']))).toEqual([SCAN]);
});

test('an index tells whether it is tracked, and gives no keys where its expression fails', () => {
  const [index] = indexes(ships(['eq', ['range', 0, 's.n'], '_S.a'], { 'track-dependencies': false }));
  expect([index.tracked, index.keysOf({ n: 2 }), index.keysOf({ n: 1e12 })]).toEqual([false, ['0', '1'], []]);
  expect(compileExpression(['lookup-entity', 'ships', '_S.a']).indexes).toMatchObject([
    { expression: BY_ID, tracked: true },
  ]);
});

test('a named hop reports how many rows it found', () => {
  const reports = [];
  compileExpression(['hops', ships(atPort, { trace: 'in port' })]).evaluate(source, {
    datasets,
    traceHops: (...report) => reports.push(report),
  });
  expect(reports).toEqual([['in port', 2]]);
});

test.each([
  [[ships(['eq', 's.kind', 'tug'])], '[1].where: Nothing joins the alias "s"'],
  [[{ datasets: ['ships'], where: atPort }], '[1].datasets[0]: This is not a dataset with an alias'],
  [[ships(atPort, { return: 'x' })], '[1].return: "x" is not a list of aliases'],
  [[ships(atPort, { return: 's' }), ships(atPort)], '[1].return: Only the last spec'],
  [[ships(atPort, { max_depth: '3' })], '[1].max_depth: "max_depth" must be a whole number'],
  [[ships(atPort, { subsets: { x: true } })], '[1].subsets.x: There is no alias "x"'],
])('%j is refused', (specs, message) => expect(() => hops(...specs)).toThrow(message));

test('lookups find what trying every combination finds', () => {
  const field = fc.constantFrom(null, 1, 2, 'x', [1, 2], [2, null], []);
  const entities = fc
    .array(fc.record({ a: field, b: field }), { maxLength: 4 })
    .map((all) => all.map((each, at) => ({ _id: `${at}`, ...each })));
  const name = fc.constantFrom('a', 'b');
  const anyOf = (left, right) =>
    fc.array(
      fc.tuple(name, name).map(([a, b]) => ['eq', `${left}.${a}`, `${right}.${b}`]),
      { minLength: 1, maxLength: 3 },
    );
  const holds = (row, equalities) =>
    equalities.some(([, ...paths]) => {
      const [left, right] = paths.map((path) => [row[path.split('.')[0]][path.split('.')[1]]].flat());
      return left.some((value) => value !== null && right.includes(value));
    });
  fc.assert(
    fc.property(
      fc.record({ a: field, b: field }),
      entities,
      entities,
      anyOf('_S', 'x'),
      anyOf('y', 'x'),
      anyOf('_S', 'y'),
      (_S, xs, ys, first, second, third) => {
        for (const last of [second, [...second, ...third]]) {
          const spec = {
            datasets: ['xs x', 'ys y'],
            where: [
              ['or', ...last],
              ['or', ...first],
            ],
            return: ['concat', 'x._id', 'y._id'],
          };
          const rows = xs
            .flatMap((x) => ys.map((y) => ({ _S, x, y })))
            .filter((row) => holds(row, first) && holds(row, last));
          const compiled = compileExpression(['hops', spec]);
          expect(compiled.evaluate(_S, { datasets: new MemoryDatasets({ xs, ys }) })).toEqual(
            rows.map(({ x, y }) => x._id + y._id),
          );
          expect(compiled.indexes.map(({ expression }) => expression)).not.toContain(SCAN);
        }
      },
    ),
    { seed: 5, numRuns: 300 },
  );
});

test('joined entities give the same result without the fields that the compiler says are not read', () => {
  const field = fc.constantFrom('crew', 'tags', 'kind', 'next', 'port', '$ids');
  const path = (...variables) =>
    fc.tuple(fc.constantFrom(...variables), fc.option(field, { freq: 8 })).map((steps) => steps.join('.'));
  const spec = fc
    .record({
      where: fc.array(
        path('s', 'p').map((each) => ['is-not-null', each]),
        { maxLength: 1 },
      ),
      subsets: fc.option(path('_S').map((each) => ({ s: ['is-not-null', each] }))),
      more: fc.oneof(
        fc.constantFrom({}, { return: 's' }, { return: '_S' }, { recurse: true }),
        path('s', 'p', '_S').map((each) => ({ return: ['list', each] })),
      ),
    })
    .map(({ where, subsets, more }) => ({
      datasets: ['ships s', 'ports p'],
      where: [atPort, ['eq', 's.port', 'p._id'], ...where],
      subsets,
      ...more,
    }));
  const specs = fc
    .array(spec, { minLength: 1, maxLength: 2 })
    .map((all) => all.map((each, at) => (at < all.length - 1 ? { ...each, return: null } : each)));
  const add = (value) => ['add', 'x', value];
  const joining = fc.oneof(
    specs.map((each) => ['hops', ...each]),
    specs.map((each) => ['apply-hops', 'r', ...each]),
    specs.map((each) => ['apply-hops', 'r', ...each]),
    fc.constant(['lookup-entity', 'ships', 'a']),
  );
  const applied = fc.oneof(
    path('_S', '_R._S').map(add),
    field.map((name) => ['copy', name]),
    field.map((name) => ['rename', name, 'x']),
    fc.constantFrom(
      ['copy', '*'],
      add(['apply', 'inner', 1]),
      add(['hops', ships(atPort, { return: '_S' })]),
    ),
  );
  let narrowed = 0;
  fc.assert(
    fc.property(joining, applied, path('_P._S', '_P').map(add), (join, r, inner) => {
      const compiled = compileTransform({ default: [add(join)], r: [r], inner: [inner] });
      const narrow = (index, key) => {
        const isRead = compiled.readsJoinedField(index.dataset);
        if (!isRead) return datasets.find(index, key);
        narrowed++;
        return datasets
          .find(index, key)
          .map((entity) => Object.fromEntries(Object.entries(entity).filter(([name]) => isRead(name))));
      };
      const [plain, narrower] = [[], []];
      compiled.run(source, { datasets }, plain);
      compiled.run(source, { datasets: { find: narrow } }, narrower);
      expect(narrower).toEqual(plain);
    }),
    { numRuns: 400, seed: 1 },
  );
  expect(narrowed).toBeGreaterThan(400);
});
