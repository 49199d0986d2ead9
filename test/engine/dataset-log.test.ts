import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { findDataset, OffsetSet } from '@tahini/store';
import { dataset, dtl, pipe, receiver } from '@tahini/testing';
import { numbered, openHub } from './open-hub';

test('each change is a version that points to the one before', async () => {
  await using hub = await openHub(receiver('docks'));
  const before = Date.now() * 1000;
  await hub.push('docks', [{ _id: 'a', n: 1 }, { _id: 'b' }]);
  await hub.push('docks', [{ _id: 'a', n: 2 }]);

  const versions = await hub.versions('docks');
  expect(versions).toMatchObject([
    { _id: 'a', n: 1, _updated: 0, _previous: null, _deleted: false },
    { _id: 'b', _updated: 1, _previous: null },
    { _id: 'a', n: 2, _updated: 2, _previous: 0 },
  ]);
  expect(new Set(versions.map(({ _hash }) => /^[\da-f]{32}$/.exec(_hash)[0])).size).toBe(3);
  expect(versions[0]._ts).toBeGreaterThanOrEqual(before);
  expect(versions[2]._ts).toBeLessThanOrEqual(Date.now() * 1000);
});

test('hashes are those that earlier versions of Tahini stored, so that an upgrade makes no new versions', async () => {
  await using hub = await openHub(
    receiver('docks', {
      source: { type: 'http_endpoint', do_float_as_decimal: false, do_float_as_int: false },
    }),
  );
  const fields = '"b": {"y": "~f1.50", "x": null}, "_id": "ø", "a": [1, 2.0, "🚲\\n"]';
  await hub.push('docks', `{${fields}} {${fields}, "_deleted": true}`);

  expect((await hub.versions('docks')).map(({ _hash }) => _hash)).toEqual([
    '1abc05895342a8361fbf01ed9cc59674',
    'd7a4d05200be3084841cae6564a89361',
  ]);
});

test('the same content gives no new version, whatever its key order and reserved fields', async () => {
  await using hub = await openHub(receiver('docks'));
  await hub.push('docks', [{ _id: 'a', x: 1, y: { p: 1, q: [{ r: 1, s: 2 }] } }]);
  await hub.push('docks', [
    { y: { q: [{ s: 2, r: 1 }], p: 1 }, _updated: 9, _deleted: false, x: 1, _id: 'a' },
  ]);

  expect(await hub.versions('docks')).toHaveLength(1);
});

test('one batch that sets, deletes and sets an entity gives three versions', async () => {
  await using hub = await openHub(receiver('docks'));
  await hub.push('docks', [
    { _id: 'k', n: 1 },
    { _id: 'k', n: 1, _deleted: true },
    { _id: 'k', n: 2 },
  ]);

  expect((await hub.versions('docks')).map(({ _deleted, _previous }) => [_deleted, _previous])).toEqual([
    [false, null],
    [true, 0],
    [false, 1],
  ]);
  expect(await hub.live('docks')).toEqual([{ _id: 'k', n: 2 }]);
  expect(await findDataset(hub.store, 'docks')).toMatchObject({
    liveCount: 1,
    deletedCount: 0,
    nextOffset: 3,
  });
});

test('values keep every digit through a file, a transform and two datasets', async () => {
  const fields = [
    '"big":9007199254740993',
    '"decimal":"~f4000000000000000000.00000007"',
    '"float":2.0',
    '"nul":"a\\u0000b"',
    '"scale":"~f1.50"',
    '"time":"~t9999-12-31T23:59:59.999999001Z"',
  ].join();
  await using hub = await openHub(
    pipe('in', { type: 'json', url: 'values.json' }),
    pipe('out', dataset('in'), { transform: dtl(['copy', '*']) }),
  );
  await hub.folder.write({ 'values.json': `{"_id":"v","__proto__":1,${fields}}` });
  await hub.run('in');
  await hub.run('out');

  expect((await hub.texts('out'))[0]).toContain(`{"_id":"v",${fields},"_deleted":false`);
});

test('any text can be an id', async () => {
  await using hub = await openHub(receiver('ids'));
  const awkward = [
    '',
    'a\0b',
    'a\nb',
    'a\\nb',
    '"',
    '\ud800',
    '\udc00',
    '{a,b}',
    'NULL',
    'ø🎁',
    "'; drop table dataset; --",
  ];
  const ids = new Set([...awkward, ...fc.sample(fc.string({ unit: 'binary' }), { seed: 1, numRuns: 200 })]);
  const entities = [...ids].filter((id) => !id.startsWith('~')).map((_id) => ({ _id }));
  await hub.push('ids', entities);
  await hub.push('ids', entities);

  expect((await hub.versions('ids')).map(({ _id }) => ({ _id }))).toEqual(entities);
});

test.each([
  [{ name: 'no id' }, 'An entity has no "_id".'],
  [{ _id: 7 }, 'is not text'],
  [{ _id: 'x'.repeat(2001) }, 'is over 2000 bytes'],
])('an entity with a bad id is refused, and so is its batch', async (entity, message) => {
  await using hub = await openHub(receiver('docks'));
  await expect(hub.push('docks', [{ _id: 'good' }, entity])).rejects.toThrow(message);
  expect(await hub.versions('docks')).toEqual([]);
});

test('writers side by side leave no gap, no repeat and one latest version for each id', async () => {
  await using hub = await openHub(receiver('docks'));
  await Promise.all(
    Array.from({ length: 16 }, (_, round) =>
      hub.push(
        'docks',
        numbered(50, () => ({ round })),
      ),
    ),
  );

  const versions = await hub.versions('docks');
  expect(versions.map(({ _updated }) => _updated)).toEqual([...Array(800).keys()]);
  expect(await hub.live('docks')).toHaveLength(50);
  for (const { _id, _previous } of versions.slice(50)) expect(versions[_previous]._id).toBe(_id);
});

test('large entities are read in pages that stay small', async () => {
  await using hub = await openHub(receiver('in'), pipe('out', dataset('in')));
  await hub.push(
    'in',
    numbered(5, (n) => ({ text: String(n).repeat(3_000_000) })),
  );

  expect(await hub.run('out')).toMatchObject({ counts: { read: 5, written: 5 } });
  expect(await hub.live('out')).toEqual(await hub.live('in'));
});

test('a first load that repeats ids far apart gives the versions that it would one by one', async () => {
  await using hub = await openHub(receiver('docks'));
  const repeats = [{ _id: 'e000001' }, { _id: 'e000002', n: 1 }, { _id: 'e000003', _deleted: true }];
  await hub.push('docks', [...numbered(12_000), ...repeats]);

  expect((await hub.versions('docks')).slice(12_000)).toMatchObject([
    { n: 1, _previous: 2 },
    { _deleted: true, _previous: 3 },
  ]);
  expect(await hub.live('docks')).toHaveLength(11_999);
});

test('a set of offsets lists those that it has, and those that it lacks', () => {
  const near = fc.oneof(fc.nat(40), fc.integer({ min: 8180, max: 8210 }));
  fc.assert(
    fc.property(fc.array(near), near, fc.boolean(), fc.boolean(), (offsets, end, isDense, isIn) => {
      const set = new OffsetSet(new Uint8Array(1024).fill(isDense ? 0xff : 0));
      offsets.forEach((offset) => set.add(offset));
      const wanted = [...Array(end).keys()].filter((offset) => set.has(offset) === isIn);
      expect([...set.pages(end, 7, isIn)].flat().join()).toBe(wanted.join());
    }),
    { numRuns: 100, seed: 1 },
  );
});

test('entities that pass untouched are stored as those that a rule has copied', async () => {
  const sources = [{}, { include_previous_versions: true }, { subset: ['eq', '_S.kind', 1] }];
  await using hub = await openHub(
    receiver('docks'),
    ...sources.flatMap((source, at) => [
      pipe(`untouched-${at}`, dataset('docks', source)),
      pipe(`copied-${at}`, dataset('docks', source), { transform: dtl(['copy', '*']) }),
    ]),
  );
  const entity = fc.record({
    _id: fc.constantFrom('a', "b'\\", 'ø\0\n', '\ud800'),
    _deleted: fc.boolean(),
    kind: fc.nat(1),
    value: fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('~f1.50', '~t2020-01-01T00:00:00Z', '~~')),
  });
  const stored = async (id) => (await hub.texts(id)).map((text) => text.replace(/"_ts":\d+/, ''));
  for (const entities of fc.sample(fc.array(entity, { minLength: 3 }), { seed: 5, numRuns: 6 })) {
    await hub.push('docks', entities);
    for (const at of sources.keys()) {
      await Promise.all([hub.run(`untouched-${at}`), hub.run(`copied-${at}`)]);
      expect(await stored(`untouched-${at}`)).toEqual(await stored(`copied-${at}`));
    }
  }
  expect((await stored('untouched-2')).length).toBeGreaterThan(4);
});

test('a transaction that has passed over a failed statement does not count as stored', async () => {
  await using hub = await openHub();

  await expect(hub.store.transaction((tx) => tx.query('select 1 / 0').catch(() => 0))).rejects.toThrow(
    'failed',
  );
});
