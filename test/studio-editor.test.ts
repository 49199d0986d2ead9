import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import {
  dataset,
  dtl,
  embedded,
  eventually,
  launchChromium,
  manual,
  pipe,
  serve,
  startHub,
  startPostgres,
  Studio,
} from '@tahini/testing';

const ships = [
  { _id: 'alk', dock: 'N', tons: 40, home: { city: 'Alta' }, note: '<img src=x onerror=alert(1)>' },
  { _id: 'lom', dock: 'S', tons: 7, home: { city: 'Vik' } },
];
const fleet = (more = {}) =>
  pipe('fleet', dataset('ships'), { ...manual, transform: dtl(['copy', 'tons']), ...more });

let hub, api, erp, browser, studio, page;

beforeAll(async () => {
  [api, erp, browser] = await Promise.all([
    serve(() => [{ _id: 'pilot', grade: 3 }]),
    startPostgres(),
    launchChromium(),
  ]);
  await erp.query(
    "create table berths (no int primary key, owner text); insert into berths values (12, 'Ada')",
  );
  hub = await startHub({
    configs: [
      { _id: 'port', type: 'system:url', url_pattern: `${api.url}/%s` },
      { _id: 'erp', ...erp.system },
      pipe('docks', embedded({ _id: 'north', code: 'N', depth: 12 }), manual),
      pipe('ships', embedded(...ships), manual),
      fleet(),
      pipe('report', dataset('fleet'), manual),
      pipe('pilots', { type: 'json', system: 'port', url: 'pilots' }, manual),
    ],
  });
  for (const id of ['docks', 'ships']) await hub.run(id);
  studio = await Studio.in(browser, hub.url, { width: 1440, height: 1100 });
  ({ page } = studio);
  page.on('dialog', (dialog) => dialog.accept());
  await studio.enter(hub.setupLink);
  await studio.open('/pipes/fleet?tab=config');
});

afterEach(() => expect(studio.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  for (const each of [hub, api, erp]) await each?.[Symbol.asyncDispose]();
});

const box = (name) => page.getByRole('textbox', { name, exact: true });
const panel = (name) => page.getByRole('tab', { name }).click();
const savedText = async (id) => (await hub.request('GET', `/api/pipes/${id}/config`)).text;
const seeSaved = () => page.getByText('Saved', { exact: true }).waitFor();

/** Types, and takes a suggestion. While the next ones are on their way, the list ignores a click. */
async function complete(typed, suggestion) {
  await page.keyboard.type(typed);
  await page
    .locator('.cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)')
    .getByRole('option')
    .filter({ has: page.getByText(suggestion, { exact: true }) })
    .click();
}

/** Writes a config, and leaves the cursor at the bar. */
async function writeUpTo(marked) {
  await studio.write(marked.replace('|', ''));
  for (let left = marked.length - marked.indexOf('|') - 1; left > 0; left--)
    await page.keyboard.press('ArrowLeft');
}

test('a rule is written from suggestions, and its output, values and effect show before it is saved', async () => {
  await studio.see('"Alta"', box('Input'));
  await studio.see('onerror', box('Input'));
  // This hint comes with what the suggestions are made from.
  await studio.see('or at an expression for its value');
  await writeUpTo(`{"_id": "fleet", "type": "pipe", "source": {"type": "dataset", "dataset": "ships"},
"transform": {"type": "dtl", "rules": {"default": [["copy", "tons"],
|]}}}`);
  await complete('[ad', 'add');
  await page.keyboard.type('city');
  await page.keyboard.press('Tab');
  await complete('_', '_S.');
  await complete('ho', 'home');
  await complete('.', 'city');
  await studio.see('["add", "city", "_S.home.city"]', studio.editor);
  await studio.see('= "Alta"', page.getByLabel('Value at the cursor'));
  await studio.see('"city": "Alta"', box('Output'));

  await studio.editor.getByText('"_S.home.city"').hover();
  await studio.see('"Alta"', page.locator('.cm-tooltip-hover'));
  await studio.editor.getByText('"copy"').hover();
  await studio.see('["copy", ', page.locator('.cm-tooltip-hover'));
  await studio.press('Next entity');
  await studio.see('"city": "Vik"', box('Output'));

  await studio.see('2 of 2 sampled entities would change · 1 pipe downstream');
  await studio.press('Review');
  await studio.see('city', studio.table('Changed fields'));
  await studio.see('report', page.getByRole('group', { name: 'Downstream' }));
  await panel('Schema');
  await studio.see('integer', studio.table('Output schema'));
  expect(await hub.live('fleet')).toEqual([]);
  await studio.press('Revert');
});

test('a rule that fails for the sample is marked in place, and an input of your own tries another case', async () => {
  await studio.goAfresh('/pipes/fleet?tab=config');
  await studio.write(
    JSON.stringify(
      fleet({ transform: dtl(['if', ['gt', '_S.tons', 9], ['fail!', 'too heavy'], ['copy', '*']]) }),
    ),
  );
  await studio.see('too heavy', page.getByRole('alert'));
  await eventually(async () =>
    expect((await page.locator('.cm-lintRange-error').allInnerTexts()).join('')).toBe(
      '["fail!","too heavy"]',
    ),
  );
  await studio.press('Edit the input');
  await studio.write('{"_id": "skiff", "tons": 1, "serial": 9007199254740993}', box('Input'));
  await studio.see('9007199254740993', box('Output'));
  await studio.press('Revert');
});

test('an outside source is read when the page opens and when asked, but not for a key', async () => {
  await studio.go('/pipes/pilots?tab=config');
  await studio.see('"grade": 3', box('Output'));
  await writeUpTo(
    '{"_id": "pilots", "type": "pipe", "source": {"type": "json", "system": "port", "url": "pilots|"}}',
  );
  await page.keyboard.type('/all', { delay: 60 });
  await studio.see('The source is not called while you type.');
  await studio.press('Read a sample');
  await studio.see('"grade": 3', box('Output'));
  expect(api.requests.map(({ pathname }) => pathname)).toEqual(['/pilots', '/pilots/all']);
  await studio.press('Revert');
});

test('templates make a pipe from a table of a database', async () => {
  await studio.go('/new/pipe');
  await studio.pick('Source system', 'erp');
  await studio.pick('Table', 'public.berths');
  // What is typed while the system is asked for its columns stays.
  await page.route('**/graphql', async (route) => {
    if (route.request().postData().includes('TemplateColumns'))
      await studio.write({ _id: 'berths', type: 'pipe', source: embedded() });
    await route.continue();
  });
  await studio.press('Replace source');
  await studio.see('"primary_key": "no"', studio.editor);
  await page.unrouteAll({ behavior: 'wait' });
  // The table is read only for the text that the template gave, so the next edit must not overtake that.
  await panel('Preview');
  await studio.see('"owner": "Ada"', box('Input'));
  await panel('Templates');
  await studio.press('Add a DTL transform');
  await panel('Preview');
  await studio.see('"owner": "Ada"', box('Output'));
  await studio.press('Save');
  await studio.seeHeading('berths');
  await hub.run('berths');
  expect(await hub.live('berths')).toMatchObject([{ _id: '12', owner: 'Ada' }]);
});

test("a dataset's generated schema definition makes a table that holds it", async () => {
  const schema_definition = (await hub.request('GET', '/api/datasets/ships/generate-schema-definition')).body;
  const sink = {
    type: 'sql',
    system: 'erp',
    table: 'ships',
    primary_key: '_id',
    create_table_if_missing: true,
    schema_definition,
  };
  await hub.request('POST', '/api/pipes', [pipe('ships-erp', dataset('ships'), { ...manual, sink })]);
  expect(await hub.run('ships-erp')).toMatchObject({ error: null, entitiesWritten: 2 });
  expect(await erp.query('select _id, tons::int from ships order by 1')).toEqual([
    { _id: 'alk', tons: 40 },
    { _id: 'lom', tons: 7 },
  ]);
});

test('formatting follows the preferences, and keeps every digit', async () => {
  await studio.go('/pipes/docks?tab=config&panel=preferences');
  await page.getByText('4 spaces').click();
  await page.getByRole('switch', { name: 'Format on save' }).check();
  await page.reload();
  await studio.write(
    '{"source":{"type":"embedded","entities":[{"_id":"a","n":12345678901234567890.10}]},"type":"pipe","_id":"docks"}',
  );
  await studio.editor.press('ControlOrMeta+s');
  await seeSaved();
  expect(await savedText('docks')).toMatch(
    /^\{\n {4}"_id": "docks",\n[^]*\n {12}"n": 12345678901234567890\.10\n/,
  );
  await page.evaluate(() => localStorage.removeItem('tahini-editor'));
});

test('an edit that meets a newer one is merged, and the history brings an old version back', async () => {
  const put = (config) => hub.request('PUT', '/api/pipes/fleet/config', JSON.stringify(config, null, 2));
  await put({ name: 'Fleet', ...fleet() });
  await studio.go('/pipes/fleet?tab=config');
  await studio.write({ name: 'Fleet', ...fleet({ transform: dtl(['copy', 'dock']) }) });
  await put({ name: 'Our fleet', ...fleet() });
  await studio.press('Resolve');
  await studio.see('They are on different lines.');
  await studio.press('Continue editing');
  await studio.press('Save');
  await seeSaved();
  expect(JSON.parse(await savedText('fleet'))).toMatchObject({
    name: 'Our fleet',
    transform: dtl(['copy', 'dock']),
  });

  await studio.follow('History');
  await studio.see('admin@example.com', studio.table('History'));
  await studio.see('"dock"', box('Difference').locator('.cm-changedLine'));
  await studio.follow('Created');
  await studio.press('Restore');
  await studio.press('Restore version');
  await studio.see('This is what the hub has now');
  expect(JSON.parse(await savedText('fleet'))).toEqual(fleet());
});

test('a save over an edit that the page has not heard of is refused', async () => {
  await studio.go('/pipes/report?tab=config');
  await studio.write(pipe('report', dataset('ships'), manual));
  const theirs = pipe('report', dataset('docks'), manual);
  await page.route('**/graphql', async (route) => {
    if (route.request().postData().includes('updatePipe'))
      await hub.request('PUT', '/api/pipes/report/config', theirs);
    await route.continue();
  });
  await studio.press('Save');
  await studio.press('Resolve');
  await page.unrouteAll({ behavior: 'wait' });
  expect(JSON.parse(await savedText('report'))).toEqual(theirs);
  await page.getByRole('radio', { name: 'Keep only theirs' }).check();
  await studio.press('Continue editing');
  await studio.see('"docks"', studio.editor);
});

test('the metadata has the same editor', async () => {
  await studio.go('/settings?tab=metadata');
  await studio.see('metadata', studio.editor);
  await studio.see('What this config can have');
  await writeUpTo('{"_id": "node", "type": "metadata", |}');
  await complete('"namespaced', 'namespaced_identifiers');
  await complete('', 'true');
  await studio.press('Save');
  await seeSaved();
  expect(
    JSON.parse((await hub.query('{ metadata { config } }')).metadata.config).namespaced_identifiers,
  ).toBe(true);
});
