import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { compactNow, indexForSearch, search, searchById } from '@tahini/engine';
import { dropDataset, findDataset, findDatasets, findSegments } from '@tahini/store';
import { numbered, openHub } from './open-hub';

const receiver = (_id, more = {}) => ({ _id, type: 'pipe', source: { type: 'http_endpoint' }, ...more });
const live = { latestOnly: true, liveOnly: true };

async function catchUp({ store }) {
  while (await indexForSearch(store, () => Promise.resolve()));
}

async function hits({ store }, text, filter = live, find = search) {
  const all = [];
  for await (const hit of find(store, [...(await findDatasets(store)).values()], text, filter)) all.push(hit);
  return all;
}
const ids = async (...args) =>
  (await hits(...args)).map(({ version }) => JSON.parse(version.body.toString())._id);
const segmentsOf = async ({ store }, id) =>
  [...(await findSegments(store, [await findDataset(store, id)])).values()][0];

const harbour = String.raw`[
  {"_id": "crm:17", "crm:name": "Ada O'Brien", "address": {"city": "Tromsø"}, "qty": 5, "tags": ["north", "blue harbour"]},
  {"_id": "b", "name": "Zoë Müller", "city": "Łódź", "qty": 50, "note": "harbour, blue", "mail": "zoe@example.com"},
  {"_id": "c", "city": "東京都港区", "note": "ΟΔΟΣ Москва 서울특별시 مرحبا Gift 🎁"},
  {"_id": "d\u0000", "note": "before\u0000after\nnext \ud800 100%_done", "isOpen": true},
  {"_id": "e", "serial": 12345678901234567890123, "fee": "~f1.50", "at": "~t2024-03-05T12:30:00Z", "ref": "~:crm:17"},
  {"_id": "f", "key": "${'x'.repeat(5000)}y", "Full name": "Kofi"},
  {"_id": "---"}
]`;

const searches = {
  HARB: ['crm:17', 'b'],
  '"harb"': [],
  arbour: [],
  'blue harbour ada': ['crm:17'],
  '"blue harbour"': ['crm:17'],
  tromso: ['crm:17'],
  'lodz MÜLLER zoe': ['b'],
  "o'brien": ['crm:17'],
  'zoe@example.com': ['b'],
  city: [],
  'city:tromsø': ['crm:17'],
  'address.city:trom': ['crm:17'],
  'other.city:trom': [],
  'name:ada': ['crm:17'],
  'crm:name:ada': ['crm:17'],
  'erp:name:ada': [],
  'note:ada': [],
  '"full name":kofi': ['f'],
  'tags:"blue harbour"': ['crm:17'],
  'qty:5': ['crm:17'],
  'qty:5*': ['crm:17', 'b'],
  'isopen:true': ['d\0'],
  'crm:17': ['crm:17', 'e'],
  '_id:crm:17': ['crm:17'],
  京都: ['c'],
  都京: [],
  'οδος МОСК 서울 مرحبا 🎁': ['c'],
  'after next': ['d\0'],
  'before\0after': ['d\0'],
  u0000: [],
  '100%_done': ['d\0'],
  "%' or 1=1 --": [],
  '12345678901234567890123': ['e'],
  '12345678901234567890124': [],
  'fee:1.50 at:2024-03-05 12:30': ['e'],
  [`${'x'.repeat(100)}`]: ['f'],
  [`${'x'.repeat(100)}z`]: [],
  '': [],
};

describe.each(['before', 'after'])('%s indexing', (when) => {
  test('a search finds words, phrases and fields, in any script', async () => {
    await using hub = await openHub(receiver('harbour'));
    await hub.push('harbour', harbour);
    if (when === 'after') await catchUp(hub);
    expect(await segmentsOf(hub, 'harbour')).toHaveLength(when === 'after' ? 1 : 0);

    const found = {};
    for (const text of Object.keys(searches)) found[text] = await ids(hub, text);
    expect(found).toEqual(searches);
    expect(await hits(hub, 'tromsø')).toMatchObject([{ field: 'address.city', value: 'Tromsø' }]);
    for (const id of ['crm:17', 'd\0', '---']) expect(await ids(hub, id, live, searchById)).toEqual([id]);
    await expect(ids(hub, 'a '.repeat(101))).rejects.toMatchObject({ code: 'search-too-long' });
  });
});

test('the answer is the same however far the index has come', async () => {
  const words = ['a', 'ab', 'abc', 'b', 'ø1', '1', '12', '港', '\u{20000}', '\ufa0e'];
  const word = fc.constantFrom(...words);
  const text = fc.array(word, { maxLength: 3 }).map((list) => list.join(' '));
  const entity = fc.record({
    _id: fc.nat(150).map((n) => `e${n}`),
    a: fc.array(text, { maxLength: 6 }).map((list) => list.join(' ')),
    b: text,
    _deleted: fc.boolean(),
  });
  const term = fc.tuple(
    fc.constantFrom('', 'a:', 'b:'),
    fc.oneof(
      word,
      text.map((each) => `"${each}"`),
    ),
  );
  const query = fc
    .array(term, { minLength: 1, maxLength: 2 })
    .map((all) => all.map((each) => each.join('')).join(' '));
  const filter = fc.record({
    latestOnly: fc.boolean(),
    liveOnly: fc.boolean(),
    newestFirst: fc.boolean(),
    after: fc.nat(200),
    before: fc.integer({ min: 300, max: 900 }),
  });
  await using hub = await openHub(receiver('log'));
  const questions = fc.sample(fc.tuple(query, filter), { numRuns: 40, seed: 1 });
  const answers = () =>
    Promise.all(
      questions.map(async (each) => (await hits(hub, ...each)).map(({ version }) => version.offset)),
    );

  for (let seed = 0; seed < 13; seed++) {
    await catchUp(hub);
    await hub.push('log', fc.sample(entity, { numRuns: 60, seed }));
  }
  const partly = await answers();
  await catchUp(hub);
  const wholly = await answers();
  expect((await segmentsOf(hub, 'log')).length).toBeLessThan(7);
  await hub.store.query('delete from search_segment');
  const scanned = await answers();

  expect(scanned.filter((offsets) => offsets.length > 0).length).toBeGreaterThan(20);
  expect(partly).toEqual(scanned);
  expect(wholly).toEqual(scanned);
}, 60_000);

test('every id is found across the pages and segments of an index', async () => {
  await using hub = await openHub(receiver('many'));
  await hub.push(
    'many',
    numbered(34_000, (n) => ({ kind: n % 2 ? 'odd' : 'even' })),
  );
  await catchUp(hub);

  expect(await segmentsOf(hub, 'many')).toHaveLength(2);
  const around = await ids(hub, 'e032');
  expect([around.length, around[0], around.at(-1)]).toEqual([1000, 'e032000', 'e032999']);
  expect(await ids(hub, '"e033999" kind:odd')).toEqual(['e033999']);
  expect(await ids(hub, '"e033999" kind:even')).toEqual([]);
}, 60_000);

test('entities of many different words make shorter segments, with no gap between them', async () => {
  await using hub = await openHub(receiver('gauges'));
  const readings = (n) => Array.from({ length: 400 }, (_, at) => 400 * n + at);
  await hub.push(
    'gauges',
    numbered(1100, (n) => ({ readings: readings(n) })),
  );
  await catchUp(hub);

  expect(await segmentsOf(hub, 'gauges')).toMatchObject([
    { start: 0, end: 1000 },
    { start: 1000, end: 1100 },
  ]);
  for (const n of [999, 1000])
    expect(await ids(hub, `readings:${400 * n}`)).toEqual([`e${String(n).padStart(6, '0')}`]);
}, 60_000);

test('the index shrinks after compaction, and goes with its dataset, even during a search', async () => {
  await using hub = await openHub(receiver('tides', { compaction: { keep_versions: 1 } }));
  for (const level of ['ebb', 'slack', 'flood'])
    await hub.push(
      'tides',
      numbered(300, () => ({ level })),
    );
  await catchUp(hub);
  expect(await ids(hub, 'ebb')).toEqual([]);
  expect(await ids(hub, 'ebb', {})).toHaveLength(300);

  await compactNow(hub.hub, 'test', 'tides');
  expect(await ids(hub, 'ebb', {})).toEqual([]);
  await catchUp(hub);
  expect(await segmentsOf(hub, 'tides')).toMatchObject([{ versionCount: 300 }]);
  expect(await ids(hub, 'flood')).toHaveLength(300);

  const dataset = await findDataset(hub.store, 'tides');
  const going = search(hub.store, [dataset], 'flood', live);
  await going.next();
  await hub.store.transaction((tx) => dropDataset(tx, dataset));
  let count = 1;
  while (!(await going.next()).done) count++;
  expect(count).toBeLessThan(300);
  expect((await hub.store.query('select from search_page')).rowCount).toBe(0);
});
