import { text } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { Store } from '@tahini/store';
import { eventually, launchChromium, manual, pipe, serve, startHub, Studio } from '@tahini/testing';

let hub, store, api, browser, studio, page;
let isBroken = true;
const alerts = [];

beforeAll(async () => {
  api = await serve(async ({ url, request, response }) => {
    if (url.pathname === '/hook') return alerts.push(JSON.parse(await text(request)).text);
    return isBroken ? void response.writeHead(404).end() : [{ _id: 'a' }];
  });
  const source = { type: 'json', system: 'api', url: 'x' };
  const configs = [
    { _id: 'api', type: 'system:url', url_pattern: `${api.url}/%s` },
    pipe('docks', source, manual),
    pipe('ferries', source),
  ];
  const files = {
    'runsets/nightly.conf.json': JSON.stringify({ _id: 'nightly', type: 'runset', pickers: ['ferries'] }),
  };
  [hub, browser] = await Promise.all([startHub({ configs, files }), launchChromium()]);
  store = await Store.open(hub.databaseUrl);
  studio = await Studio.in(browser, hub.url);
  ({ page } = studio);
  await studio.enter(hub.setupLink);
  await studio.open('/environment');
});

afterEach(() => expect(studio.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await Promise.all([browser?.close(), store?.close()]);
  for (const each of [hub, api]) await each?.[Symbol.asyncDispose]();
});

async function write(first, last) {
  await store.query(
    `insert into log_entry (time, kind, path, message)
     select now(), (array['info', 'debug', 'error', 'audit'])[n % 4 + 1], 'test', 'line ' || n from generate_series($1::int, $2) n`,
    [first, last],
  );
  // Any change has the hub announce that there is more.
  await hub.query('mutation { setVariable(name: "x", json: "1") { name } }');
}
const numbers = async () =>
  (await studio.log.locator('[data-kind] button').allTextContents()).map((line) =>
    Number(line.split(' ')[1]),
  );
const seeLine = (number) => studio.see(new RegExp(`^line ${number}$`), studio.log);
const scrollTo = (top) => studio.log.evaluate((element, to) => (element.scrollTop = to), top);

test('an operator is told of failures, retries them, and is told that they recovered', async () => {
  await hub.run('docks');
  await hub.query('mutation { startRunset(id: "nightly") { id } }');
  await studio.see('The step "ferries" failed.', studio.table('Failing'));
  await studio.see(/of 8 runs/, studio.table('Workers'));
  await studio.see('Failed', studio.table('Runsets'));
  await studio.see('2 failed');
  await studio.audit();

  await studio.follow('Alerts');
  await studio.press('New alert');
  await studio.fill({ Name: 'On call', Webhook: `${api.url}/hook` });
  await studio.press('Save alert');
  await studio.see('Sent', studio.table('Messages'));
  await studio.audit();

  isBroken = false;
  await studio.follow('Runs');
  await studio.press('Retry all');
  await studio.see('Nothing is failing');
  await eventually(() =>
    expect(
      alerts
        .slice(1)
        .flatMap((each) => each.split('Recovered: ')[1].split(', '))
        .sort(),
    ).toEqual(['docks', 'ferries', 'nightly']),
  );
  expect(alerts[0]).toBe('[Tahini] Failed: nightly, docks, ferries');
});

test('the log follows, pauses, and scrolls back past what the page holds and forth again', async () => {
  await write(1, 1500);
  await studio.go('/logs?path=test');
  await seeLine(1500);
  await studio.audit();
  await studio.press('Pause');
  await write(1501, 6500);
  await scrollTo(0);
  await seeLine(501);
  await seeLine(500);
  await scrollTo(1e9);
  await seeLine(1500);
  expect((await numbers()).at(-1)).toBe(1500);

  await studio.press('Resume');
  await seeLine(6500);
  await write(6501, 6600);
  await seeLine(6600);
  for (const number of [5500, 4500, 3500, 2500, 1500, 500]) {
    await scrollTo(0);
    await seeLine(number);
  }
  expect(await studio.log.evaluate((element) => element.scrollHeight)).toBe(5001 * 24);
  await scrollTo(1e9);
  await seeLine(5001);
  const shown = await numbers();
  expect(shown).toEqual(shown.map((_, index) => shown[0] + index));
  await studio.press('Follow the newest');
  await seeLine(6600);
});

test('patterns hide entries and bring them back, on the page and in its download', async () => {
  await studio.fill({ Exclude: 'line', Include: '^line 1[012]$' });
  await eventually(async () => expect(await numbers()).toEqual([10, 11, 12]));
  await studio.press('Error');
  await page.getByRole('button', { name: 'Error', exact: true, pressed: true }).waitFor();
  await studio.press('Audit');
  await eventually(async () => expect(await numbers()).toEqual([10, 11]));

  await studio.press('Download');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('As text').click()]);
  expect(await text(await download.createReadStream())).toMatch(
    /^\S+ Error +test: line 10\n\S+ Audit +test: line 11\n$/,
  );

  await studio.fill({ Exclude: '(line' });
  await studio.see('The exclude pattern is not valid');
});
