import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import {
  dataset,
  dtl,
  embedded,
  eventually,
  launchChromium,
  manual,
  pipe,
  receiver,
  serve,
  startHub,
  Studio,
} from '@tahini/testing';
import { analysis, serveSong } from './indexing/song-server';

const from = (id, source, more = {}) => pipe(id, dataset(source), { ...manual, ...more });
const labels = (greeting) =>
  from('labels-out', 'global-crew', {
    transform: dtl(['copy', '*'], ['add', 'greeting', greeting]),
    sink: { type: 'json', system: 'printer', url: 'labels' },
  });
const printed = [];

async function answer({ url: { pathname }, request, response }) {
  if (request.method === 'POST') printed.push(...(await json(request)));
  if (pathname === '/gone') return void response.writeHead(404).end();
  return pathname === '/crew'
    ? [
        { _id: 'ada', rank: 'mate' },
        { _id: 'bo', rank: 'cook' },
        { _id: 'cy', rank: 'bosun' },
      ]
    : {};
}

let hub, api, browser, studio, page;

beforeAll(async () => {
  [api, browser] = await Promise.all([serve(answer), launchChromium()]);
  hub = await startHub({
    configs: [
      ...['payroll', 'printer'].map((_id) => ({ _id, type: 'system:url', url_pattern: `${api.url}/%s` })),
      pipe('crew', { type: 'json', system: 'payroll', url: 'crew' }, manual),
      pipe('leave', { type: 'json', system: 'payroll', url: 'gone' }, manual),
      from('global-crew', 'crew'),
      labels('Ahoy'),
      from('cooks', 'crew', { transform: dtl(['if', ['eq', '_S.rank', 'cook'], ['fail!', 'no galley']]) }),
      from('feed', 'global-crew', { sink: { type: 'http_endpoint' }, pump: {} }),
      receiver('visitors'),
      ...[1, 2, 3].map((n) => pipe(`spare-${n}`, embedded({ _id: 'one' }), manual)),
    ],
  });
  for (const id of ['crew', 'leave', 'global-crew', 'labels-out', 'cooks']) await hub.run(id);
  studio = await Studio.in(browser, hub.url);
  ({ page } = studio);
  await studio.enter(hub.setupLink);
  await studio.open('/');
  await studio.seeHeading('Overview');
});

afterEach(() => expect(studio.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  for (const each of [hub, api]) await each?.[Symbol.asyncDispose]();
});

const dialog = () => page.getByRole('dialog');
const box = (name) => page.getByRole('textbox', { name, exact: true });
const seeRows = (table, ids) =>
  eventually(async () =>
    expect(await studio.table(table).locator('a[data-main]').allInnerTexts()).toEqual(ids),
  );
const seeSucceeded = (id) =>
  eventually(async () =>
    expect((await hub.query('query ($id: ID!) { pipe(id: $id) { status } }', { id })).pipe.status).toBe(
      'SUCCEEDED',
    ),
  );

test('the overview leads from a system to its failing pipe', async () => {
  await studio.see('2 inbound pipes', page.getByRole('list', { name: 'Sources' }));
  await studio.see('printer', page.getByRole('list', { name: 'Sinks' }));
  await studio.see('2 of 5 runs failed');
  await studio.follow('1 failing from payroll');
  await seeRows('Pipes', ['leave']);
  await page.reload();
  await seeRows('Pipes', ['leave']);
});

test('an outbound pipe shows what it sends, and once out of date, what a restart sends again', async () => {
  await studio.go('/pipes/labels-out?tab=output');
  await studio.see('"Ahoy"', box('As the sink gets it'));
  expect(printed.splice(0)).toHaveLength(3);

  await hub.request('PUT', '/api/pipes/labels-out/config', labels('Hello'));
  await studio.see('"Hello"', box('As the sink gets it'));
  await studio.press('Restart…');
  await studio.see(/reads 3 entities again, and sends the result to json printer/, dialog());
  await studio.audit();
  expect(printed).toEqual([]);
  await studio.press('Restart and send again');
  await page.getByText('Out of date.').waitFor({ state: 'detached' });
  await eventually(() =>
    expect(printed.map(({ greeting }) => greeting)).toEqual(['Hello', 'Hello', 'Hello']),
  );
  printed.length = 0;
  await seeSucceeded('labels-out');
  await studio.see('Succeeded');

  await studio.choose('Update last seen');
  await studio.fill({ 'Last seen': '1' });
  await studio.press('Update last seen');
  await studio.see('1 version');
  await studio.follow('Flows');
  await studio.press('Behind 2');
  await studio.follow('labels-out');
  await studio.see('1 queued', page.getByRole('region', { name: 'Graph' }));
  await studio.go('/settings?tab=queues');
  await studio.press('Start labels-out');
  await eventually(() => expect(printed.map(({ _id }) => _id)).toEqual(['cy']));
});

test('bulk actions reach only the chosen pipes that the filter shows', async () => {
  await studio.go('/pipes?sort=-pipe');
  await page.getByRole('checkbox', { name: 'Choose all' }).check();
  await page.getByRole('searchbox').fill('spare');
  await seeRows('Pipes', ['spare-3', 'spare-2', 'spare-1']);
  await page.getByRole('checkbox', { name: 'Choose spare-3' }).uncheck();
  await studio.press('Disable');
  await studio.see('Disabled 2 pipes.');
  expect((await hub.query('{ pipes(statuses: [DISABLED]) { id } }')).pipes).toEqual([
    { id: 'spare-1' },
    { id: 'spare-2' },
  ]);

  // The notice lies over the button for some seconds.
  await page.getByRole('button', { name: 'Delete', exact: true }).press('Enter');
  await studio.see('spare-2', dialog());
  await studio.audit();
  await studio.press('Delete pipes');
  await seeRows('Pipes', ['spare-3']);
});

test('the keyboard alone finds a pipe, starts it, and opens an entity', async () => {
  const { keyboard } = page;
  const search = async (text, best) => {
    await keyboard.press('/');
    await page.getByRole('combobox', { name: 'Search and commands' }).and(page.locator(':focus')).waitFor();
    await keyboard.type(text);
    await studio.see(best, page.getByRole('option', { selected: true }));
  };
  // Both keys are sent at once, since a pause would end the chord.
  const goToPipes = () => Promise.all([keyboard.press('g'), keyboard.press('p')]);
  await studio.go('/');
  await goToPipes();
  await studio.table('Pipes').waitFor();
  await keyboard.type('fcrew/gp');
  await expect(page.getByRole('searchbox').inputValue()).resolves.toBe('crew/gp');
  await page.getByRole('searchbox').blur();

  await search('start spare', 'Start spare-3');
  await studio.audit();
  await keyboard.press('Enter');
  await eventually(async () => expect(await hub.live('spare-3')).toHaveLength(1));

  await search('glcrew', 'global-crew');
  await keyboard.press('Enter');
  await studio.seeHeading('global-crew');
  await keyboard.press('7');
  await studio.see('printer', page.getByRole('region', { name: 'Graph' }));

  await search('bosun', 'rank: bosun');
  await keyboard.press('Enter');
  await studio.see('"bosun"', box('Entity'));

  await studio.prefer('light');
  await search('dark theme', 'Use the dark theme');
  await keyboard.press('Enter');
  await page.locator('html[data-mantine-color-scheme=dark]').waitFor();
  await studio.go('/settings?tab=appearance');
  await page.getByText('As the system').click();
  await page.getByRole('switch', { name: 'Shortcuts of single keys' }).uncheck();
  await goToPipes();
  await keyboard.press('ControlOrMeta+k');
  await dialog().waitFor();
  expect(studio.address).toBe('/settings?tab=appearance');
  await keyboard.press('Escape');
  await dialog().waitFor({ state: 'detached' });
});

test('the palette asks before it leaves an unsaved config', async () => {
  await studio.go('/pipes/crew?tab=config');
  await studio.write('{"not": "saved"}');
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('option', { name: /^Flows/ }).click();
  await studio.press('Discard changes');
  await studio.seeHeading('Flows');
});

test('no page has a serious accessibility finding, in either theme', async () => {
  const pages = {
    '/': 'runs failed',
    '/?view=pipes': 'Each card',
    '/pipes': 'visitors',
    '/pipes/leave': 'The last run failed',
    '/pipes/cooks?tab=config': '"fail!"',
    '/pipes/crew?tab=input': '"mate"',
    '/pipes/crew?tab=output': 'bosun',
    '/pipes/cooks?tab=failed': '"cook"',
    '/pipes/cooks?tab=graph': 'Each card',
    '/pipes/labels-out?tab=history': '"Hello"',
    '/new/pipe': 'my-pipe',
    '/datasets': 'global-crew',
    '/datasets/crew?entity=ada': '"mate"',
    '/systems': 'printer',
    '/systems/payroll': 'leave',
    '/new/system': 'Templates',
    '/flows': 'labels-out',
    '/flows/crew': 'Each card',
    '/logs': 'Started by hand',
    '/settings': 'No variables yet',
    '/settings?tab=queues': 'cooks',
    '/settings?tab=logs': '30 days',
    '/settings?tab=plugins': 'trusted code',
    '/settings?tab=appearance': 'Keyboard',
  };
  for (const [path, text] of Object.entries(pages)) {
    await studio.go(path);
    await studio.see(text, page.getByRole('main'));
    await studio.audit();
  }
}, 240_000);

test('a slice is run and removed from the menu', async () => {
  await using song = await serveSong({ lab: [analysis('ash-1', 'ASH'), analysis('elm-1', 'ELM')] });
  await hub.request('POST', '/api/systems', { _id: 'lab', type: 'system:song', url: `${song.url}/lab` });
  await hub.request('POST', '/api/pipes', pipe('analyses', { type: 'song', system: 'lab' }, manual));
  await studio.go('/pipes/analyses?tab=runs');
  await studio.choose('Run a slice');
  await studio.fill({ study: 'ELM' });
  await studio.audit();
  await studio.press('Run slice');
  await studio.see('Reading the slice with study "ELM".');
  await eventually(async () => expect(await hub.live('analyses')).toMatchObject([{ _id: 'elm-1' }]));
  await seeSucceeded('analyses');

  await studio.choose('Run a slice');
  await studio.fill({ study: 'ELM' });
  await page.getByRole('radio', { name: 'Remove it' }).check();
  await studio.press('Remove slice');
  await eventually(async () => expect(await hub.live('analyses')).toEqual([]));
});
