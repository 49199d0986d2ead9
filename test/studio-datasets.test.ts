import { readFile } from 'node:fs/promises';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import {
  dataset,
  dtl,
  eventually,
  hops,
  launchChromium,
  pipe,
  receiver,
  startHub,
  Studio,
} from '@tahini/testing';

const configs = [
  ...['calls', 'crm', 'erp', 'ports'].map((id) => receiver(id)),
  pipe('people', {
    type: 'merge',
    datasets: ['crm c', 'erp e'],
    equality_sets: [['c.mail', 'e.email']],
    identity: 'first',
  }),
  pipe('badges', dataset('people'), {
    transform: dtl(
      ['add', '_id', ['concat', 'badge-', '_S._id']],
      ['add', 'port', ['first', hops('ports p', [['eq', '_S.port', 'p.code']], { return: 'p.name' })]],
    ),
  }),
  pipe('guarded', dataset('ports'), { sink: { circuit_breaker_threshold_count: 2 } }),
];
const call = (n) => ({ _id: `call-${n}`, berth: n % 100, ship: { name: n % 2 ? 'Måken' : 'Havørn' } });

let hub, browser, studio, page;

const post = (id, entities) => hub.request('POST', `/api/receivers/${id}/entities`, entities);
const row = (id) => studio.table('Entities').locator('a', { hasText: new RegExp(`^${id}$`) });
const list = () => page.locator('[role=group][aria-label^=Entities]');
const firstInView = () =>
  list().evaluate(
    (scroller) => scroller.querySelectorAll('tbody a')[Math.floor(scroller.scrollTop / 32)].textContent,
  );
const seeFirst = (id) => eventually(async () => expect(await firstInView()).toBe(id));
const searchFor = (text) => page.getByRole('searchbox', { name: 'Search entities' }).fill(text);
const toggle = (name) => page.getByRole('switch', { name }).click();
const region = (name) => page.getByRole('region', { name });

beforeAll(async () => {
  [hub, browser] = await Promise.all([startHub({ configs }), launchChromium()]);
  await post(
    'calls',
    Array.from({ length: 5000 }, (_, n) => call(n)),
  );
  await post('ports', [{ _id: 'tos', code: 'TOS', name: 'Tromsø' }]);
  await post('crm', [{ _id: 'ada', mail: 'ada@example.com', port: 'TOS' }]);
  await post('erp', [{ _id: '17', email: 'ada@example.com' }]);
  studio = await Studio.in(browser, hub.url);
  ({ page } = studio);
  await studio.enter(hub.setupLink);
  await studio.open('/datasets');
  // Later, a pipe that has yet to catch up would change what a test has seen.
  await eventually(async () => {
    expect(await hub.live('badges')).toMatchObject([{ _id: 'badge-ada', port: 'Tromsø' }]);
    expect(await hub.live('people')).toMatchObject([{ email: 'ada@example.com', port: 'TOS' }]);
  });
}, 120_000);

afterEach(() => expect(studio.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  await hub?.[Symbol.asyncDispose]();
});

test('the list has counts and sizes, and searches every dataset', async () => {
  await studio.table('Datasets').getByRole('button', { name: 'Entities' }).click();
  await studio.see(/^calls.*5,000.*[\d.]+ [kM]B/, studio.table('Datasets').getByRole('row').nth(1));

  await page.getByRole('group', { name: 'Find' }).getByRole('button', { name: 'Entities' }).click();
  await searchFor('email:ada');
  await studio.see('people', studio.table('Matches'));
  await studio.audit();
  await studio.follow('17');
  await studio.see('ada@example.com', page.getByRole('textbox', { name: 'Entity' }));
});

test('the inspector scrolls past what it holds, jumps, and keeps its place', async () => {
  await studio.go('/datasets/calls');
  await seeFirst('call-4999');
  for (let n = 4939; n > 4700; n -= 60) {
    await row(`call-${n - 20}`).waitFor();
    await list().evaluate((scroller) => scroller.scrollBy(0, 60 * 32));
    await seeFirst(`call-${n}`);
    await page.waitForURL(new RegExp(`top=${n}`));
  }
  expect(await studio.table('Entities').getByRole('row').count()).toBeLessThan(200);

  await post('calls', [call(5000)]);
  await studio.see('5,001 entities');
  await seeFirst('call-4759');
  await page.reload();
  await seeFirst('call-4759');

  // The slider has its range once the count is in.
  await studio.see('5,001 entities');
  await page.getByRole('slider').fill('2500');
  await seeFirst('call-2500');
  await page.getByLabel('Go to offset or time').fill('1234');
  await page.keyboard.press('Enter');
  await seeFirst('call-1234');
  await page.getByLabel('Go to offset or time').fill('2001-01-01');
  await page.keyboard.press('Enter');
  await row('call-0').waitFor();

  await list().press('Home');
  await seeFirst('call-5000');
  await post('calls', [call(5001)]);
  await seeFirst('call-5001');
  await list().press('ArrowDown');
  await studio.seeHeading('call-5001');
  await list().press('ArrowDown');
  await studio.seeHeading('call-5000');
  await list().press('Escape');
  await region('call-5000').waitFor({ state: 'detached' });
});

test('scrolling never goes back, however late the answers come', async () => {
  await studio.goAfresh('/datasets/calls?top=3000');
  await seeFirst('call-3000');
  await page.route('**/graphql', (route) => setTimeout(() => route.continue().catch(() => undefined), 250));
  const seen = [];
  for (const pauseMs of Array(8).fill([200, 20, 20]).flat()) {
    await list().evaluate((scroller) => scroller.scrollBy(0, 10 * 32));
    await page.waitForTimeout(pauseMs);
    seen.push(Number((await firstInView()).slice('call-'.length)));
  }
  await page.unroute('**/graphql');
  expect(seen).toEqual(seen.toSorted((a, b) => b - a));
  expect(seen.at(-1)).toBeLessThan(2910);
}, 120_000);

test('a search finds by id, text and field, and in what is deleted or replaced on request', async () => {
  await post('calls', [
    { _id: 'call-7', note: '<img src=x> moved' },
    { ...call(107), _deleted: true },
  ]);
  await studio.goAfresh('/datasets/calls');
  await searchFor('berth:7 maken');
  await studio.see('48 matches');
  await toggle('Deleted');
  await studio.see('49 matches');
  await toggle('History');
  await studio.see('51 matches');
  await page.reload();
  await studio.see('51 matches');
  await studio.audit();

  await searchFor('call-7');
  await studio.follow('Open the entity with this _id');
  await studio.see('<img src=x> moved', page.getByRole('textbox', { name: 'Entity' }));
  await searchFor('img');
  await studio.see(/^1 match$/);
  expect(await page.locator('main img').count()).toBe(0);
  await searchFor('kraken');
  await studio.see('Nothing matches');
});

test('any two versions are compared, to the last digit', async () => {
  for (const digit of [1, 2, 3])
    await post('calls', `[{"_id": "log", "serial": 1234567890123456789012${digit}}]`);
  const difference = page.getByRole('textbox', { name: 'Difference' });
  const seeChange = async (from, to) => {
    await studio.see(`1234567890123456789012${from}`, difference.locator('.cm-deletedChunk'));
    await studio.see(`1234567890123456789012${to}`, difference.locator('.cm-changedLine'));
  };
  await studio.goAfresh('/datasets/calls?entity=log&view=versions');
  await seeChange(2, 3);
  await page.getByRole('radio', { name: /^From/ }).last().click();
  await seeChange(1, 3);
  await page.getByRole('radio', { name: /^To/ }).nth(1).click();
  await seeChange(1, 2);
  await page.reload();
  await seeChange(1, 2);
});

test('an entity tells where it came from, why it merged and where it went', async () => {
  const [from, to] = [region('Where it came from'), region('Where it went')];
  await studio.go('/datasets/erp?entity=17&view=lineage');
  await studio.see('brings it in from outside', from);
  await to.getByRole('link', { name: 'ada', exact: true }).click();
  await studio.see(/e\.email equals c\.mail of ada: "ada@example.com"/, from);
  await studio.audit();
  await to.getByRole('link', { name: 'badge-ada' }).click();
  await from.getByRole('link', { name: 'tos' }).click();
  await studio.see('joined it into', to);
  await studio.see('badge-ada', to);
});

test('a tripped breaker says what it holds, and is rolled back or committed', async () => {
  await studio.go('/datasets/guarded');
  await row('tos').waitFor();
  await post(
    'ports',
    ['alf', 'bgo', 'osl'].map((_id) => ({ _id })),
  );
  await studio.see('A commit adds or changes 3 entities, and deletes 0.');
  await studio.press('Roll back');
  await studio.press('Roll back changes');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await eventually(async () => {
    await hub.run('guarded');
    expect((await hub.query('{ dataset(id: "guarded") { isTripped } }')).dataset.isTripped).toBe(true);
  });
  expect(await hub.live('guarded')).toHaveLength(1);
  // A late answer from between the two trips would take the notice away, and its dialog with it.
  await studio.goAfresh('/datasets/guarded');
  await studio.press('Commit');
  await studio.press('Commit changes');
  await row('osl').waitFor();
});

test('a dataset leads to its pipe and a new one, and is downloaded and deleted', async () => {
  await studio.go('/datasets/crm');
  await studio.press('Download');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('menuitem', { name: /^Entities/ }).click(),
  ]);
  expect(download.suggestedFilename()).toBe('crm.json');
  expect(JSON.parse(await readFile(await download.path(), 'utf8'))).toMatchObject([{ _id: 'ada' }]);

  await studio.follow('Downstream pipe');
  await studio.see('"crm"', studio.editor);
  await studio.go('/datasets/crm');
  await studio.follow('Go to pipe');
  await page.waitForURL('**/pipes/crm');
  await studio.go('/datasets/calls');
  await studio.press('Delete the dataset calls');
  await studio.press('Delete dataset');
  await studio.seeHeading('Datasets');
  expect(await hub.live('calls')).toEqual([]);
});

test('few entities with a long history are paged in both directions', async () => {
  const ticks = Array.from({ length: 100 }, (_, n) => ({ _id: 'clock', n }));
  await post('erp', [...ticks, { _id: 'gone', _deleted: true }, { _id: 'last' }]);
  const read = async (more) => {
    const { entities } = (
      await hub.query(`{ dataset(id: "erp") { entities(first: 2, ${more}) { next versions { entityId } } } }`)
    ).dataset;
    return [...entities.versions.map(({ entityId }) => entityId), entities.next];
  };
  expect(await read('')).toEqual(['last', 'clock', '100']);
  expect(await read('before: 100')).toEqual(['17', null]);
  expect(await read('after: 0, deleted: true')).toEqual(['clock', 'gone', '101']);
});

test('the hub indexes by itself, and a search of all datasets gives an exact id first', async () => {
  await post('crm', [{ _id: 'bo', likes: 'tos' }]);
  await eventually(async () => {
    const { datasets } = await hub.query('{ datasets { unindexedCount } }');
    expect(datasets.filter(({ unindexedCount }) => unindexedCount > 0)).toEqual([]);
  });
  const { searchEntities } = await hub.query(
    '{ searchEntities(text: "tos", perDataset: 1, datasetIds: ["crm", "ports"]) { datasetId entityId field } }',
  );
  expect(searchEntities).toEqual([
    { datasetId: 'ports', entityId: 'tos', field: '_id' },
    { datasetId: 'crm', entityId: 'bo', field: 'likes' },
  ]);
});
