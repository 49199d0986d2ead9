import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import {
  administrator,
  dataset,
  dtl,
  eventually,
  launchChromium,
  manual,
  pipe,
  receiver,
  serve,
  startHub,
  startPostgres,
  Studio,
} from '@tahini/testing';

// The tests are one user's day, in order: the first makes the account and the system that the others use.

const key = 'salt-and-seaweed';
const readingsAt = (time, heights) =>
  JSON.stringify({
    measured_at: time,
    buoys: heights.map((wave_height, index) => ({ no: index + 1, wave_height })),
  });
const bodies = {
  '/v2/buoys': JSON.stringify({
    buoys: [
      { no: 1, place: 'Outer Skerry' },
      { no: 2, place: 'Seal Sound' },
    ],
  }),
  '/v2/buoys/readings': readingsAt('0600', [3, 1]),
};

function answer({ url: { pathname }, request, response }) {
  const status = request.headers['x-buoy-key'] !== key ? 403 : pathname in bodies ? 200 : 404;
  response
    .writeHead(status, { 'content-type': 'application/json' })
    .end(status === 200 ? bodies[pathname] : '{}');
}

const fromBuoys = (url) => ({ type: 'json', system: 'buoy-api', url });
const eachBuoy = (...transforms) => ({
  type: 'dtl',
  rules: { default: [['create', ['apply', 'buoy', '_S.buoys']]], buoy: [['copy', '*'], ...transforms] },
});
const manualPipe = (_id, source) => pipe(_id, source, manual);

let hub, api, browser, studio, page;

beforeAll(async () => {
  [hub, api, browser] = await Promise.all([startHub(), serve(answer), launchChromium()]);
  studio = await Studio.in(browser, hub.url, { width: 1280, height: 1200 });
  ({ page } = studio);
});

afterEach(() => expect(studio.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  await api?.[Symbol.asyncDispose]();
  await hub?.[Symbol.asyncDispose]();
});

/**
 * Waits until the pipe on the page has succeeded with these counts. Its status comes in another answer than its runs,
 * and a late one would turn Start into Stop under the next click.
 */
async function start(counts) {
  await studio.press('Start');
  await studio.see(counts, studio.table('Runs').getByRole('row').filter({ hasText: 'Succeeded' }));
  await studio.seeStatus('Succeeded');
}

test('a new user collects from an API with a secret, joins, and watches it happen', async () => {
  await studio.setUp(hub.setupLink);
  await studio.see('Nothing flows yet');

  await studio.create('system', {
    _id: 'buoy-api',
    type: 'system:url',
    url_pattern: `${api.url}/v2/%s`,
    headers: { 'X-Buoy-Key': '$SECRET(buoy-key)' },
    verify_ssl: true,
  });
  await studio.press('Set buoy-key');
  await studio.fill({ Value: key });
  await studio.press('Save secret');
  await studio.see('Connected');
  await studio.follow('Secrets');
  await studio.see('$SECRET(buoy-key)', studio.table('Secrets'));
  expect(await page.content()).not.toContain(key);

  await studio.create('pipe', {
    _id: 'buoys',
    type: 'pipe',
    source: fromBuoys('/buoys'),
    transform: eachBuoy(['add', '_id', ['string', '_S.no']]),
    pump: { cron_expression: '0 4 2 * ?' },
  });
  await start('1 read · 2 written');
  await studio.see('Started by hand.', studio.log);
  await studio.see('read 1, wrote 2', studio.log);

  const place = ['hops', { datasets: ['buoys b'], where: [['eq', '_S.no', 'b.no']], return: 'b.place' }];
  await studio.create('pipe', {
    _id: 'waves',
    type: 'pipe',
    source: fromBuoys('/buoys/readings'),
    transform: [
      eachBuoy(['add', '_id', ['concat', '_P._S.measured_at', '@', ['string', '_S.no']]]),
      {
        type: 'dtl',
        rules: {
          default: [
            ['copy', '*'],
            ['add', 'place', ['first', place]],
          ],
        },
      },
    ],
    sink: { type: 'dataset', dataset: 'waves', deletion_tracking: false },
    pump: { schedule_interval: 3600 },
  });
  // A pipe with an interval has its first run as soon as it is saved.
  await studio.see('read 1, wrote 2', studio.log);
  await studio.seeStatus('Succeeded');
  await studio.follow('Output');
  await studio.see('0600@2');

  bodies['/v2/buoys/readings'] = readingsAt('0700', [4, 2]);
  await studio.press('Start');
  await studio.see('0700@2');
  const rows = await studio.table('Entities').getByRole('row').allInnerTexts();
  expect(
    rows.slice(1).map((row) => [row.match(/\d+@\d/)[0], row.match(/Outer Skerry|Seal Sound/)?.[0]]),
  ).toEqual([
    ['0700@2', 'Seal Sound'],
    ['0700@1', 'Outer Skerry'],
    ['0600@2', 'Seal Sound'],
    ['0600@1', 'Outer Skerry'],
  ]);
  await studio.see('4 entities', page.getByRole('definition'));
  await studio.seeStatus('Succeeded');
  await studio.follow('Runs');
  await start('1 read · 0 written');
  await studio.follow('4 entities');
  await studio.see('Written by');
  expect((await page.getByRole('definition').allInnerTexts()).slice(0, 3)).toEqual(['4', '0', '4']);

  await studio.follow('Overview');
  await studio.see('buoy-api', page.getByRole('list', { name: 'Sources' }));
  expect(studio.pageLoads).toBe(1);
}, 120_000);

test('an invalid config shows its place and its fix, and nothing is saved', async () => {
  await studio.go('/pipes/buoys?tab=config');
  await studio.see('buoy-api', studio.editor);
  const before = await studio.editor.innerText();

  await studio.write(manualPipe('buoys', { type: 'jsno', system: 'buoy-api', url: '/buoys' }));
  await studio.see(
    /line 5\s*source\.type .*Did you mean "json"/,
    page.getByRole('list', { name: 'Findings' }),
  );
  expect(await page.locator('.cm-lintRange-error').innerText()).toBe('"jsno"');
  await studio.press('Save');
  await studio.see('Nothing was saved.');

  await studio.follow('Logs');
  await studio.press('Cancel');
  await studio.see('jsno', studio.editor);
  await studio.follow('Logs');
  await studio.press('Discard changes');
  await studio.seeHeading('Logs');

  await studio.go('/pipes/buoys?tab=config');
  await studio.see('buoy-api', studio.editor);
  expect(await studio.editor.innerText()).toBe(before);
});

test('a failing source shows its error, and the pipe works once its config is mended', async () => {
  await studio.create('pipe', manualPipe('tides', fromBuoys('/tdies')));
  await studio.press('Start');
  await studio.see(/The last run failed.*404/, page.getByRole('alert'));
  await studio.see('404', studio.log);

  await studio.follow('Overview');
  await studio.see('404', studio.table('Right now'));
  await studio.follow('Failing 1');
  await studio.seeHeading('Pipes');
  await studio.see('tides', studio.table('Pipes'));
  expect(await studio.table('Pipes').getByRole('row').count()).toBe(2);

  bodies['/v2/tides'] = '[{"_id": "ebb"}]';
  await studio.follow('tides');
  await studio.follow('Config');
  await studio.write(manualPipe('tides', fromBuoys('/tides')));
  await studio.editor.press('ControlOrMeta+s');
  await page.getByText('Saved', { exact: true }).waitFor();
  await studio.follow('Runs');
  await start('1 read · 1 written');
  await page.getByText('The last run failed').waitFor({ state: 'detached' });
});

test('a whole day: a database, a pipe from templates, an error, versions, a downstream pipe and a repair', async () => {
  await using db = await startPostgres();
  await db.query(`create table moorings (no int primary key, depth int);
    insert into moorings values (1, 12), (2, 7), (3, null)`);
  const box = (name) => page.getByRole('textbox', { name, exact: true });
  const edit = async (change) => studio.write(change(JSON.parse(await studio.editor.innerText())));

  await studio.create('system', { _id: 'registry', ...db.system, password: '$SECRET(registry-password)' });
  await studio.press('Set registry-password');
  await studio.fill({ Value: db.system.password });
  await studio.audit();
  await studio.press('Save secret');
  await studio.see('Connected');

  await studio.go('/new/pipe');
  await studio.pick('Source system', 'registry');
  await studio.pick('Table', 'public.moorings');
  await studio.press('Replace source');
  await studio.see('"primary_key": "no"', studio.editor);
  // The table is read only for the text that the template gave, so the next edit must not overtake that.
  await page.getByRole('tab', { name: 'Preview' }).click();
  await studio.see('"depth": 12', box('Input'));
  await page.getByRole('tab', { name: 'Templates' }).click();
  await studio.press('Add a DTL transform');
  await studio.pick('Schedule', 'Only when started');

  const inFeet = (multiply) => dtl(['copy', '*'], ['add', 'feet', [multiply, '_S.depth', 3]]);
  await edit((config) => ({ ...config, _id: 'moorings', transform: inFeet('multiplly') }));
  await studio.see('Did you mean "multiply"', page.getByRole('list', { name: 'Findings' }));
  await studio.audit();
  await edit((config) => ({ ...config, transform: inFeet('multiply') }));
  await page.getByRole('tab', { name: 'Preview' }).click();
  await studio.see('"feet": 36', box('Output'));
  await studio.press('Save');
  await start('3 read · 3 written');

  await db.query('update moorings set depth = 14 where no = 1');
  await start('3 read · 1 written');
  await studio.choose('Go to sink');
  await studio.table('Entities').getByRole('link', { name: '1', exact: true }).click();
  await studio.see('"feet": 42', box('Entity'));
  await studio.press('Versions');
  await studio.see('"feet": 36', box('Difference').locator('.cm-deletedChunk'));
  await studio.see('"feet": 42', box('Difference').locator('.cm-changedLine'));
  await studio.audit();

  await studio.follow('Pipes');
  await studio.press('Actions for moorings');
  await studio.audit();
  await page.getByRole('menuitem', { name: 'Create downstream pipe' }).click();
  await studio.see('"dataset": "moorings"', studio.editor);
  const charted = (unknown) => dtl(['if', ['is-null', '_S.depth'], unknown, ['copy', 'feet']]);
  await edit((config) => ({
    ...config,
    ...manual,
    _id: 'chart',
    transform: charted(['fail!', 'never sounded']),
  }));
  await studio.press('Save');
  await studio.press('Start');
  await studio.follow('Show failed entities');
  await studio.see('never sounded', studio.table('Failed entities'));

  await studio.follow('Config');
  await studio.see('never sounded', studio.editor);
  await edit((config) => ({ ...config, transform: charted(['add', 'feet', 0]) }));
  await studio.press('Save');
  await page.getByText('Saved', { exact: true }).waitFor();
  await studio.follow('Failed entities (1)');
  await studio.press('Retry');
  await studio.see('No failed entities');
  await studio.seeStatus('Succeeded');
  expect(Object.fromEntries((await hub.live('chart')).map(({ _id, feet }) => [_id, feet]))).toEqual({
    1: 42,
    2: 21,
    3: 0,
  });

  await studio.choose('Disable');
  await studio.see(/^Disabled$/);
  await studio.choose('Duplicate');
  await studio.press('Save');
  await studio.seeHeading('chart-copy');
  await start('3 read · 3 written');
}, 180_000);

test('the audit fails on a serious finding', async () => {
  await page.evaluate(() => document.querySelector('h1').after(document.createElement('button')));
  await studio.audit();
  expect(studio.faults.splice(0)).toEqual([expect.stringContaining('button-name')]);
  await page.locator('h1 + button').evaluate((button) => button.remove());
});

test('a page that cannot load says why, and recovers by itself', async () => {
  await page.route('**/graphql', (route) =>
    route.fulfill({ json: { errors: [{ message: 'Postgres is away.' }] } }),
  );
  await studio.follow('Datasets');
  await studio.seeHeading('Datasets');
  await studio.see('Postgres is away.');
  await page.unrouteAll({ behavior: 'wait' });
  await studio.see('waves', studio.table('Datasets'));
});

test('deleting most of a dataset waits for the user to confirm', async () => {
  const floats = (length) =>
    JSON.stringify(Array.from({ length }, (_, index) => ({ _id: `float-${index}` })));
  bodies['/v2/floats'] = floats(120);
  await studio.create('pipe', manualPipe('floats', fromBuoys('/floats')));
  await start('120 read · 120 written');

  bodies['/v2/floats'] = floats(10);
  await studio.press('Start');
  await studio.press('Confirm the deletions');
  await studio.see('120 entities');
  await studio.press('Run and delete');
  await studio.see('110 deleted', studio.table('Runs'));

  await studio.follow('Output');
  await studio.see('float-9');
  await page.getByRole('switch', { name: 'Deleted' }).click();
  await studio.see('float-0');
});

test('markup stays text, numbers are exact, and an unusual id survives a reload', async () => {
  const id = 'fjord:blå bøye.v2';
  const markup = '<img src=x onerror=alert(1)>';
  bodies['/v2/odd'] =
    `[{"_id": "<b>one</b>", "note": "${markup}", "serial": 12345678901234567890123, "depth": "~f0.10"}]`;
  await studio.create('pipe', { ...manualPipe(id, fromBuoys('/odd')), description: markup });
  await start('1 read · 1 written');
  await studio.follow('Output');
  await studio.follow('<b>one</b>');
  await page.getByRole('textbox', { name: 'Entity' }).waitFor();
  await page.reload();

  await studio.seeHeading(id);
  const entity = page.getByRole('textbox', { name: 'Entity' });
  for (const text of ['"serial": 12345678901234567890123', '"depth": "~f0.10"', markup])
    await studio.see(text, entity);
  await studio.see('12345678901234567890123', studio.table('Entities'));
  expect(await page.locator('main img, main b').count()).toBe(0);

  await studio.choose('Delete');
  await studio.see(`The dataset ${id} stays`);
  await studio.press('Delete pipe');
  await studio.seeHeading('Pipes');
  await page.getByRole('searchbox').fill('bøye');
  await studio.see('Nothing matches');
});

test('after a dropped connection the log goes on with no line lost or repeated', async () => {
  const watcher = new Studio(await page.context().newPage(), hub.url);
  const sockets = [];
  let isDown = false;
  await watcher.page.routeWebSocket('**/graphql', (socket) =>
    isDown ? socket.close() : sockets.push(socket, socket.connectToServer()),
  );
  const addVariable = async (name) => {
    await studio.press('Add variable');
    await studio.fill({ Name: name, Value: '1' });
    await studio.press('Save variable');
    await studio.see(name, studio.table('Variables'));
  };
  await watcher.open('/logs?kind=audit&q=gale_');
  await watcher.see('Nothing matches');
  await studio.follow('Settings');
  await addVariable('gale_before');
  await watcher.see('gale_before');

  isDown = true;
  await Promise.all(sockets.map((socket) => socket.close()));
  await watcher.see('The connection to the hub is lost');
  await addVariable('gale_during');
  isDown = false;

  await watcher.see('gale_during');
  const lines = await watcher.log.locator('[data-kind]').allInnerTexts();
  expect(lines.map((line) => line.match(/gale_\w+/)[0])).toEqual(['gale_before', 'gale_during']);
  expect(await watcher.page.getByText('The connection to the hub is lost').count()).toBe(0);
  expect(watcher.faults).toEqual([]);
  await watcher.page.close();
});

test('a user dismisses the entity that blocks a pipe, and commits what its circuit breaker holds', async () => {
  const transform = dtl(['if', '_S.adrift', ['fail!', 'it has no mooring']], ['copy', '*']);
  const sink = { circuit_breaker_threshold_count: 2 };
  await hub.request('POST', '/api/pipes', [
    receiver('sightings'),
    pipe('moored', dataset('sightings'), { ...manual, transform, sink }),
  ]);
  const push = (...entities) => hub.request('POST', '/api/receivers/sightings/entities', entities);
  const moored = async () => (await hub.live('moored')).map(({ _id }) => _id);
  await push({ _id: 'gull' }, { _id: 'tern', adrift: 'since dawn' }, { _id: 'skua' });
  await hub.run('moored');

  await studio.go('/pipes?q=moored');
  await studio.follow('1 failed');
  await studio.see('it has no mooring', studio.table('Failed entities'));
  await studio.see('since dawn', page.getByRole('region', { name: 'tern' }));
  await studio.press('Dismiss');
  await studio.see('Dismissed', studio.table('Failed entities'));
  await studio.seeStatus('Succeeded');
  expect(await moored()).toEqual(['gull', 'skua']);

  await push({ _id: 'auk' }, { _id: 'eider' }, { _id: 'loon' });
  await studio.goAfresh('/pipes/moored');
  await studio.see('3 versions');
  await studio.see('only when it is started by hand');
  await studio.press('Start');
  await studio.see('holds 3 versions', page.getByRole('alert').filter({ hasText: 'held back' }));
  await studio.go('/datasets/moored');
  await studio.press('Commit');
  expect(await moored()).toEqual(['gull', 'skua']);
  await studio.press('Commit changes');
  await studio.see('eider');
  expect(await moored()).toEqual(['gull', 'skua', 'auk', 'eider', 'loon']);
  await studio.go('/pipes/moored');
  await studio.see('it can run again');
});

test('an ended login comes back to the same view, with the unsaved config', async () => {
  await studio.go('/pipes/tides?tab=config');
  await studio.write('{"not": "saved yet"}');
  await studio.see('2 problems');
  studio.expectsLogOut = true;
  await page.request.post(`${hub.url}/api/auth/logout`);

  await studio.seeHeading('Log in');
  await studio.logIn();
  await studio.see('saved yet', studio.editor);
  expect(studio.address).toBe('/pipes/tides?tab=config');
  await studio.press('Revert');
});

test('a user changes the password, logs out, and gets in only with the new one', async () => {
  const password = 'another long password';
  studio.expectsLogOut = true;
  await studio.press(/^Account/);
  await page.getByRole('menuitem', { name: 'Change password' }).click();
  await studio.fill({
    'Current password': administrator.password,
    'New password': password,
    'Repeat the new password': password,
  });
  await studio.press('Change password');
  await studio.see('Your password is changed.');
  await studio.press(/^Account/);
  await page.getByRole('menuitem', { name: 'Log out' }).click();
  await studio.seeHeading('Log in');

  await studio.open('/datasets');
  await studio.logIn();
  await studio.see(/wrong/, page.getByRole('alert'));
  // The browser itself reports the refusal.
  await eventually(() => expect(studio.faults).toEqual([expect.stringContaining('401')]));
  studio.faults.length = 0;
  await studio.logIn(password);
  await studio.seeHeading('Datasets');
});
