import { expect, jest, test } from '@jest/globals';
import { changeConfigs } from '@tahini/engine';
import { MAX_DEPTH } from '@tahini/entity';
import { dataset, dtl, embedded, hops, pipe, receiver } from '@tahini/testing';
import { numbered, openHub } from './open-hub';
import { dice } from './random-pipes';

const joining = (...rule) => pipe('out', dataset('ships'), { transform: dtl(...rule) });
const byPort = ['add', 'ports', hops('ports p', ['eq', '_S.port', 'p.code'], { return: 'p.name' })];
const openJoin = (...rule) =>
  openHub(receiver('ships'), receiver('ports'), receiver('lands'), joining(...rule));

test('a join gives live matches in the order of their ids', async () => {
  await using hub = await openJoin(byPort);
  await hub.push('ports', [
    { _id: 'z', code: ['BOO', 'X'], name: 'Bodø' },
    { _id: 'a', code: 'BOO', name: 'Old Bodø' },
    { _id: 'gone', code: 'BOO', name: 'Gone', _deleted: true },
    { _id: 'nameless', code: null, name: 'None' },
  ]);
  await hub.push('ships', [
    { _id: 's1', port: 'BOO' },
    { _id: 's2', port: null },
  ]);
  await hub.run('out');

  expect(await hub.live('out')).toEqual([
    { _id: 's1', ports: ['Old Bodø', 'Bodø'] },
    { _id: 's2', ports: [] },
  ]);
});

test('lookups are made a batch at a time', async () => {
  await using hub = await openJoin(byPort);
  await hub.push(
    'ports',
    numbered(3000, (n) => ({ code: n, name: `port ${n}` })),
  );
  await hub.push(
    'ships',
    numbered(3000, (n) => ({ port: 2999 - n })),
  );
  const query = jest.spyOn(hub.store, 'query');
  await hub.run('out');

  expect(query.mock.calls.length).toBeLessThan(40);
  expect((await hub.live('out'))[0]).toEqual({ _id: 'e000000', ports: ['port 2999'] });
});

test('a change in a joined dataset recomputes exactly the entities that looked for its old or new key', async () => {
  await using hub = await openJoin(byPort);
  await hub.push('ports', [{ _id: 'p', code: 'A', name: 'Alta' }]);
  await hub.push(
    'ships',
    ['A', 'B', 'C'].map((port) => ({ _id: port, port })),
  );
  await hub.run('out');
  await hub.push('ports', [{ _id: 'p', code: 'B', name: 'Alta' }]);

  expect(await hub.run('out')).toMatchObject({ counts: { read: 2, written: 2 } });
  expect((await hub.live('out')).map(({ ports }) => ports)).toEqual([[], ['Alta'], []]);
  await hub.push('ports', [{ _id: 'p', _deleted: true }]);
  expect(await hub.run('out')).toMatchObject({ counts: { read: 1, written: 1 } });
});

test('changes are followed through two hops and a chain of transforms', async () => {
  const land = hops(
    ['ports p', 'lands l'],
    [
      ['eq', '_S.home', 'p._id'],
      ['eq', 'p.land', 'l.code'],
    ],
    { return: 'l.name' },
  );
  const transform = [dtl(['add', 'home', ['lower', '_S.port']]), dtl(['add', 'land', ['first', land]])];
  await using hub = await openHub(
    receiver('ships'),
    receiver('ports'),
    receiver('lands'),
    pipe('out', dataset('ships'), { transform }),
  );
  await hub.push('lands', [{ _id: '1', code: 'no', name: 'Norge' }]);
  await hub.push('ports', [{ _id: 'alta', land: 'no' }]);
  await hub.push('ships', [
    { _id: 's', port: 'ALTA' },
    { _id: 't', port: 'KIEL' },
  ]);
  await hub.run('out');
  await hub.push('lands', [{ _id: '1', code: 'no', name: 'Norway' }]);

  expect(await hub.run('out')).toMatchObject({ counts: { read: 1 } });
  expect(await hub.live('out')).toEqual([
    { _id: 's', land: 'Norway' },
    { _id: 't', land: null },
  ]);
});

test('a rule that fails without its join does not fail while the join is being fetched', async () => {
  await using hub = await openJoin(byPort, ['if', ['is-empty', '_T.ports'], ['fail!', 'no port']]);
  await hub.push('ports', [{ _id: 'p', code: 'A', name: 'Alta' }]);
  await hub.push('ships', [{ _id: 's', port: 'A' }]);
  expect(await hub.run('out')).toMatchObject({ status: 'succeeded' });

  await hub.push('ships', [{ _id: 'lost', port: 'B' }]);
  expect((await hub.run('out')).error).toMatch(/^pipe "out":1:\d+, transform\.rules\.default\[1\].*no port/);
});

test('a pipe waits for a joined dataset that another pipe has yet to fill', async () => {
  const ships = pipe('out', embedded({ _id: 's', port: 'A' }), { transform: dtl(byPort) });
  await using hub = await openHub(ships, pipe('ports', embedded({ _id: 'p', code: 'A', name: 'Alta' })));

  expect(await hub.run('out')).toEqual({
    status: 'waiting',
    error: expect.stringContaining('Run the pipe "ports".'),
  });
  await hub.run('ports');
  await hub.run('out');
  expect(await hub.versions('out')).toMatchObject([{ ports: ['Alta'] }]);
});

test('a dataset that nothing writes joins as empty, until it appears', async () => {
  await using hub = await openHub(receiver('ships'), joining(byPort));
  await hub.push('ships', [{ _id: 's', port: 'A' }]);
  await hub.run('out');
  expect(await hub.live('out')).toEqual([{ _id: 's', ports: [] }]);

  await hub.save(receiver('ports'));
  await hub.push('ports', [{ _id: 'p', code: 'A', name: 'Alta' }]);
  await hub.run('out');
  expect(await hub.live('out')).toEqual([{ _id: 's', ports: ['Alta'] }]);
});

test('with a batch size of 1, a pipe that joins its own dataset sees what it has just written', async () => {
  const transform = dtl(
    ['copy', '*'],
    ['add', 'earlier', ['count', hops('out o', ['eq', '_S.kind', 'o.kind'])]],
  );
  await using hub = await openHub(
    pipe('out', embedded(...numbered(3, () => ({ kind: 'tug' }))), { transform, batch_size: 1 }),
  );
  await hub.run('out');

  expect((await hub.live('out')).map(({ earlier }) => earlier)).toEqual([0, 1, 2]);
});

test('a change that the rules cannot see computes nothing again, unless they are impure or out of date', async () => {
  await using hub = await openJoin(byPort);
  let visits = 0;
  async function readAfter(...changes) {
    for (const change of changes)
      await hub.push('ports', [{ _id: 'p', code: 'A', name: 1, visits: visits++, ...change }]);
    return (await hub.run('out')).counts.read;
  }
  await hub.push('ships', [{ _id: 's', port: 'A' }]);
  expect([await readAfter({}), await readAfter({}, {})]).toEqual([1, 0]);
  // The pipe may have seen the version in between.
  expect(await readAfter({ name: 2 }, {})).toBe(1);
  const deepest = JSON.parse(`${'['.repeat(MAX_DEPTH - 1)}${']'.repeat(MAX_DEPTH - 1)}`);
  expect(await readAfter({ code: 'B', name: deepest })).toBe(1);
  expect([await readAfter({}), await readAfter({ name: '~f1' })]).toEqual([1, 1]);

  await hub.save({ ...joining(byPort, ['add', 'more', 1]), reprocessing_policy: 'continue' });
  expect(await readAfter({ name: '~f1' })).toBe(1);
  await hub.save(joining(byPort, ['add', 'at', ['now']]));
  expect([await readAfter({}), await readAfter({})]).toEqual([1, 1]);
});

test('through broken runs and changes of data, rules and a variable, a join is as when it is made anew', async () => {
  const { below, oneIn, some } = dice(7);
  const through = (where, more) => ['add', 'x', hops('ports p', where, more)];
  const rules = [
    through(['eq', '_S.port', 'p._id'], { return: 'p.a' }),
    through(['eq', '_S.port', 'p._id']),
    through(['eq', '_S.port', 'p.code'], {
      return: ['path', '$ENV(field)', ['dict', 'a', 'p.a', 'b', 'p.b']],
    }),
    through(
      [
        ['eq', '_S.port', 'p.code'],
        ['gt', 'p.b', 0],
      ],
      { return: ['lookup-entity', 'lands', 'p.code'] },
    ),
  ];
  const pipes = (rule) => ['out', 'anew'].map((_id) => ({ ...joining(rule), _id, batch_size: 4 }));
  await using hub = await openHub(receiver('ships'), receiver('ports'), receiver('lands'));
  const setField = (name) =>
    changeConfigs(hub.hub, undefined, () => ({ variables: new Map([['field', `"${name}"`]]) }));
  const id = () => `i${below(6)}`;
  const deleted = () => oneIn(8) && { _deleted: true };
  const port = (_id) => ({ _id, code: oneIn(4) ? id() : _id, a: +oneIn(4), b: +oneIn(4), c: below(9) });
  await setField('a');
  await hub.push(
    'ships',
    numbered(12, () => ({ port: id() })),
  );

  const transaction = hub.store.transaction.bind(hub.store);
  const statuses = new Set();
  for (let round = 0; round < 16; round++) {
    if (round % 4 === 0) await hub.save(...pipes(rules[round / 4]));
    if (round % 4 === 2) await setField(round % 8 === 2 ? 'b' : 'a');
    for (const isBroken of [true, false]) {
      await hub.push(
        'ports',
        some(1, 4, () => ({ ...port(id()), ...deleted() })),
      );
      await hub.push(
        'lands',
        some(0, 1, () => ({ _id: id(), n: below(3), ...deleted() })),
      );
      await hub.push(
        'ships',
        some(0, 2, () => ({ _id: id(), port: [id(), id()], ...deleted() })),
      );
      const stop = new AbortController();
      let left = isBroken ? 2 + below(3) : 0;
      hub.store.transaction = (work, begin) => {
        if (--left === 0) stop.abort();
        return transaction(work, begin);
      };
      statuses.add((await hub.run('out', { signal: stop.signal })).status);
    }
    await hub.run('anew', { isRescan: true });
    expect(await hub.live('out')).toEqual(await hub.live('anew'));
  }
  expect([...statuses].sort()).toEqual(['stopped', 'succeeded']);
  const unindexed = await hub.store.query(
    `select from pg_class where relname ~ '^(dependency|join_key)_\\d+$' and not relhasindex`,
  );
  expect(unindexed.rowCount).toBe(0);
});

test.each([
  ['join', joining(['add', 'ports', hops('ports p', ['eq', '_S.draught', ['range', 0, 'p.depth']])])],
  [
    'merge',
    pipe('out', {
      type: 'merge',
      datasets: ['ships s', 'ports p'],
      equality: [['eq', 's.draught', ['range', 0, 'p.depth']]],
    }),
  ],
])('entities whose key for a %s cannot be computed are named once, and the rest match', async (use, out) => {
  await using hub = await openHub(receiver('ships'), receiver('ports'), out);
  await hub.push('ports', [{ _id: 'good', depth: 9 }, ...numbered(12, () => ({ depth: 1e12 }))]);
  await hub.push('ships', [{ _id: 'ship', draught: 8 }]);
  await hub.run('out');
  await hub.push('ports', [{ _id: 'e000000', depth: 2 }]);
  expect(await hub.run('out')).toMatchObject({ status: 'succeeded' });

  expect((await hub.texts('out')).find((text) => text.includes('ship'))).toContain('good');
  const { rows } = await hub.store.query(`select path, message, quotes from log_entry where kind = 'error'`);
  const message = new RegExp(
    `^The key of a ${use} .* for "e000000", .*"e000009" and 2 more, so it matches nothing. .`,
  );
  expect(rows).toEqual([
    { path: 'datasets/ports', message: expect.stringMatching(message), quotes: ['dataset/ports'] },
  ]);
});
