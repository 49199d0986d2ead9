import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import {
  dataset,
  dtl,
  embedded,
  eventually,
  launchChromium,
  manual,
  pipe,
  startHub,
  Studio,
} from '@tahini/testing';

const fleet = `{"type": "pipe", "_id": "fleet", "x-owner": {"2": 1.10, "1": 12345678901234567890123},
  "source": {"type": "dataset", "dataset": "ships"},
  "transform": {"type": "chained", "transforms": [
    {"type": "dtl", "rules": {"default": [["copy", "*"], ["add", "kilos", ["*", 1000, "_S.tons"]]]}},
    {"type": "conditional", "condition": "$ENV(site)", "alternatives": {
      "vik": {"type": "dtl", "rules": {"default": [["copy", "*"], ["add", "heavy", ["gt", "_S.kilos", 9000]]]}}}}]},
  "pump": {"mode": "manual"}}`;

let hub, browser, studio, page;

beforeAll(async () => {
  browser = await launchChromium();
  hub = await startHub({
    configs: [
      pipe(
        'ships',
        embedded({ _id: 'alk', name: 'Alk', tons: 40 }, { _id: 'lom', name: 'Lom', tons: 7 }),
        manual,
      ),
      pipe('report', dataset('fleet'), { ...manual, transform: dtl(['copy', 'heavy']) }),
      pipe('spare', embedded(), manual),
      {
        _id: 'labels',
        type: 'mapping',
        from: { dataset: 'report' },
        to: { dataset: 'out', key: ['label'] },
        fields: [{ to: 'label', parts: [{ constant: 'heavy: ' }, { field: 'heavy' }] }],
      },
    ],
  });
  await hub.request('PUT', '/api/env', { site: 'vik' });
  await hub.query('mutation ($text: String!) { createPipe(text: $text) { id } }', { text: fleet });
  studio = await Studio.in(browser, hub.url, { width: 1920, height: 1200 });
  ({ page } = studio);
  page.on('dialog', (dialog) => dialog.accept());
  await studio.enter(hub.setupLink);
  await studio.open('/pipes/fleet?tab=pipeline');
});

afterEach(() => expect(studio.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  await hub?.[Symbol.asyncDispose]();
});

const card = (name) => page.getByRole('button', { name: new RegExp(`^${name}`) });
const field = (name) => page.getByLabel(name, { exact: true }).and(page.locator('input, [contenteditable]'));
const saved = async (id) =>
  (await hub.query('query ($id: ID!) { pipe(id: $id) { config revision } }', { id })).pipe;
const seeFocus = (locator) => locator.and(page.locator(':focus')).waitFor();
const view = (name) => page.getByRole('radiogroup', { name: 'View' }).getByText(name).click();

async function save() {
  await page.keyboard.press('ControlOrMeta+s');
  await page.getByText('Saved', { exact: true }).waitFor();
}

async function drag(from, to) {
  // This waits for the graph to stand still.
  await from.hover();
  const { x, y, width, height } = await to.boundingBox();
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + height / 2, { steps: 12 });
  await page.mouse.up();
}

test('one entity is followed down a chain that has never run, and a form changes only its own value', async () => {
  await studio.see('kilos 40000', card('Sample after transform 1 of fleet'));
  await studio.see('heavy true', card('Sample after transform 1 of report'));
  await card('Sample after transform 2 of fleet').click();
  await studio.pick('Entity of ships', 'lom');
  await studio.see('heavy false', card('Sample after transform 1 of report'));

  await card('Transform 2 of fleet: conditional').click();
  expect(await field('condition').inputValue()).toBe('$ENV(site)');
  await field('condition').clear();
  await field('condition').fill('$ENV(site)');
  await page.keyboard.press('Escape');
  await studio.write('[["add", "heavy", "maybe"]', field('alternatives.vik.rules.default'));
  await studio.see('This is not JSON yet');
  await studio.write('[["add", "heavy", "maybe"]]', field('alternatives.vik.rules.default'));
  await studio.see('heavy maybe', card('Sample after transform 1 of report'));
  await studio.audit();

  await view('JSON');
  await studio.see('12345678901234567890123', studio.editor);
  await view('Graph');
  await save();
  expect((await saved('fleet')).config).toBe(
    fleet.replace(
      '[["copy", "*"], ["add", "heavy", ["gt", "_S.kilos", 9000]]]',
      '[["add", "heavy", "maybe"]]',
    ),
  );
});

test('the keyboard adds, configures, moves and removes a transform, and undoes it all', async () => {
  const press = (key) => page.keyboard.press(key);
  await card('Transform 1 of fleet').focus();
  await press('ArrowRight');
  await seeFocus(card('Transform 1 of report: dtl'));
  await press('+');
  await seeFocus(card('dtl Reshapes'));
  await press('Tab');
  await press('Enter');
  await seeFocus(field('type'));
  await field('mapping').fill('labels');
  await studio.see('label heavy: maybe', card('Sample after transform 2 of report'));
  await press('Escape');
  await press('Escape');
  await seeFocus(card('Transform 2 of report: mapping'));
  await press('Alt+ArrowUp');
  await seeFocus(card('Transform 1 of report: mapping'));
  await press('Delete');
  await card('Transform 1 of report: dtl').waitFor();

  await press('ControlOrMeta+z');
  await card('Transform 1 of report: mapping').waitFor();
  for (let step = 0; step < 3; step++) await press('ControlOrMeta+z');
  await page.getByText('Saved', { exact: true }).waitFor();
  for (let step = 0; step < 2; step++) await press('ControlOrMeta+Shift+z');
  await studio.see('labels', card('Transform 2 of report: mapping'));

  await studio.follow('Datasets');
  await studio.see('Leave without saving?');
  await studio.press('Cancel');
  await save();
  expect(JSON.parse((await saved('report')).config).transform).toEqual([
    dtl(['copy', 'heavy']),
    { type: 'mapping', mapping: 'labels' },
  ]);
});

test('pipes are added, connected and given transforms by dragging, and saved together after a newer edit is resolved', async () => {
  await studio.press('Add a pipe');
  await field('Id').fill('archive');
  await studio.press('Add');
  await studio.see('report', card('Source of archive'));
  await studio.press('Fit');
  await drag(
    page.locator('[data-nodeid$=" ships"][data-handleid=writes]:visible'),
    page.locator('[data-nodeid$=" archive"][data-handleid=reads]:visible'),
  );
  await studio.see('ships', card('Source of archive'));
  await studio.press('Fit');
  await drag(card('Transform 1 of fleet'), card('Sample after the source of archive'));
  await studio.see('kilos 7000', card('Sample after transform 1 of archive'));
  // Eight inside the pipes, and three between them.
  await eventually(async () => expect(await page.locator('.react-flow__edge').count()).toBe(11));
  await card('Sink of archive').click();
  await studio.pick('type', 'sql');
  await card('Sink of archive: sql.*2 findings').waitFor();
  await studio.press('Save 2 pipes');
  await studio.see('Nothing was saved.');
  await studio.press('Undo');
  await card('Pipe fleet').click();

  const theirs = (await saved('fleet')).config.replace('"manual"', '"off"');
  await hub.query('mutation ($text: String!) { updatePipe(id: "fleet", text: $text) { id } }', {
    text: theirs,
  });
  await studio.press('Resolve');
  await studio.press('Continue editing');
  await save();
  expect(JSON.parse((await saved('fleet')).config)).toMatchObject({
    pump: { mode: 'off' },
    transform: { transforms: [{ type: 'conditional' }] },
  });
  expect(JSON.parse((await saved('archive')).config)).toMatchObject({
    source: dataset('ships'),
    transform: { type: 'dtl' },
  });

  await studio.press('Add a pipe');
  await field('Id').fill('spare');
  await page.getByRole('button', { name: 'Show it', disabled: false }).waitFor();
  await field('Id').press('Enter');
  await seeFocus(card('Pipe spare'));
});

test('what is typed while a save is on its way is kept, and saved next', async () => {
  const write = (name) => studio.write({ name, ...pipe('spare', embedded(), manual) });
  const seeName = (name) =>
    eventually(async () => expect(JSON.parse((await saved('spare')).config).name).toBe(name));
  await view('JSON');
  await write('sent');
  await page.route('**/graphql', async (route) => {
    if (route.request().postData().includes('savePipes')) await write('later');
    await route.continue();
  });
  await studio.press('Save');
  await seeName('sent');
  await page.unrouteAll({ behavior: 'wait' });
  await studio.press('Save');
  await seeName('later');
});
