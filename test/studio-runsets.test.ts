import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { eventually, launchChromium, manual, startHub, Studio } from '@tahini/testing';
import { jobsPlugin, serveJobs } from './nodes/job-server';
import { serveShops, shopConfigs } from './runsets/shops';

let api, jobs, hub, browser, studio, page;

beforeAll(async () => {
  api = await serveShops({
    eu: [
      { _id: 'oslo', total: 12 },
      { _id: 'riga', total: 7 },
    ],
    us: [{ _id: 'reno' }],
  });
  const configs = shopConfigs(api).filter(({ type }) => type !== 'runset' && type !== 'working-set');
  [hub, browser] = await Promise.all([
    startHub({
      configs: configs.map((each) => (each.type === 'pipe' ? { ...each, ...manual } : each)),
      env: { TAHINI_PLUGINS: jobsPlugin },
    }),
    launchChromium(),
  ]);
  studio = await Studio.in(browser, hub.url);
  ({ page } = studio);
  await studio.enter(hub.setupLink);
  await studio.open('/runsets');
});

afterEach(() => expect(studio.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  for (const each of [hub, api, jobs]) await each?.[Symbol.asyncDispose]();
});

const list = (name) => page.getByRole('list', { name, exact: true });
const card = (name) => page.getByRole('listitem', { name, exact: true });
const tab = (name) => page.getByRole('navigation', { name: 'Tabs' }).getByRole('link', { name }).click();
const item = (name) => page.getByRole('menuitem', { name, exact: true });
const run = (name) => page.getByRole('region', { name, exact: true });
const seeSaved = () => page.getByRole('button', { name: 'Run', exact: true, disabled: false }).waitFor();
const grip = { sourcePosition: { x: 10, y: 20 } };

test('a user makes a working set, and a runset by dragging and by keyboard', async () => {
  await studio.see('No runsets yet');
  await tab('Working sets');
  await studio.press('New working set');
  await studio.press('Add variable');
  await studio.fill({ Name: 'Europe', 'Name of variable 1': 'region', 'Value of variable 1': 'eu' });
  await studio.audit();
  await studio.press('Save working set');
  await studio.see('region = eu');

  await studio.press('New runset');
  await studio.fill({ Name: 'Order sync' });
  await studio.press('Create runset');
  await studio.seeHeading('Order sync');
  await studio.pick('Intended working set', 'Europe');
  await card('orders').dragTo(list('Steps of pickers'), grip);
  await card('raw').dragTo(card('orders'), { ...grip, targetPosition: { x: 40, y: 4 } });
  await card('push').dragTo(list('Steps of pushers'), grip);
  await eventually(async () =>
    expect(await list('Steps of pickers').getByRole('link').allInnerTexts()).toEqual(['raw', 'orders']),
  );
  await page.getByRole('button', { name: 'Move orders' }).press('Enter');
  await item('To pipelines').press('Enter');
  await list('Steps of pipelines').locator('[aria-label="Move orders"]:focus').waitFor();
  await studio.press('Save');
  await seeSaved();
  expect(JSON.parse((await hub.query('{ runsets { config } }')).runsets[0].config)).toMatchObject({
    _id: 'order-sync',
    working_set: 'europe',
    pickers: ['raw'],
    pipelines: ['orders'],
    pushers: ['push'],
  });
  await studio.audit();

  await studio.follow('Overview');
  await studio.seeHeading('Overview');
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('dialog').getByRole('combobox').fill('order-sy');
  await page.getByRole('option', { name: /^order-sync\s*runset/ }).click();
  await card('orders').waitFor();
});

test('a dry run shows what would be sent, and a run is followed, cancelled and resumed', async () => {
  await studio.press('Dry run');
  await studio.see('It would send 2 entities.');
  await studio.see('"riga"', page.getByRole('textbox', { name: 'What push would send' }));
  await studio.audit();
  expect(api.pushes).toEqual([]);

  const orders = api.orders.eu;
  api.orders.eu = () => undefined;
  await studio.press('Run');
  await studio.see('Running', run('Run 2').getByRole('listitem', { name: 'raw' }));
  await studio.press('Cancel run');
  await studio.see('Not run', card('push'));

  api.orders.eu = ({ response }) => void response.writeHead(404).end();
  await studio.press('Resume');
  await studio.see('404', card('raw'));
  await studio.audit();
  api.orders.eu = orders;
  await studio.press('Resume');
  await studio.see('2 read · 2 written', card('push'));
  expect(api.pushed()).toEqual(['oslo', 'riga']);
});

test('a schedule shows its next times, runs with its parameters, and can be disabled and deleted', async () => {
  await page.getByRole('link', { name: 'Schedules', exact: true }).first().click();
  await studio.press('New schedule');
  await studio.press('Add parameter');
  await studio.fill({
    Name: 'Leap day',
    'Cron string': '61 3 29 2 *',
    'Name of parameter 1': 'region',
    'Value of parameter 1': 'us',
  });
  await studio.see('is not a cron expression');
  await studio.fill({ 'Cron string': '30 3 29 2 *' });
  await page.getByRole('combobox', { name: 'Time zone' }).fill('Chicago');
  await page.getByRole('option', { name: 'America/Chicago' }).click();
  await studio.see('At 03:30, on day 29 of the month, only in February (America/Chicago)');
  expect(
    await list('Next times')
      .getByText(/29 Feb \d{4}, 03:30/)
      .count(),
  ).toBe(5);
  await studio.audit();
  await studio.press('Save schedule');

  const row = studio.table('Schedules').getByRole('row', { name: /Order sync.*Leap day/ });
  await studio.press('Actions for Leap day');
  await item('Trigger now').click();
  await studio.see('Succeeded', row);
  expect(api.pushed()).toEqual(['reno']);
  await studio.audit();
  await page.getByRole('switch', { name: 'Leap day is enabled' }).press('Space');
  await studio.see('Never', row);
  await studio.press('Actions for Leap day');
  await item('Delete').click();
  await studio.press('Delete schedule');
  await studio.see('No schedules yet');

  await studio.go('/runsets/order-sync?tab=cursors');
  await studio.see('Nothing gives these values now');
  await studio.audit();
  await studio.press('Forget raw with region = us');
  await studio.press('Forget cursor');
  await page.getByText('region = us').first().waitFor({ state: 'detached' });
  await studio.press('Run');
  await studio.see('1 deleted', card('push'));
  expect(api.pushed()).toEqual(['-reno']);
});

test("a user adds a plugin's nodes, follows them into the other system, and sees their results", async () => {
  jobs = await serveJobs();
  await hub.request('POST', '/api/systems', { _id: 'office', type: 'system:jobs', url: jobs.url });
  const written = { type: 'jobs.local', id: 'report', config: { does: 'write' } };
  await hub.request('PUT', '/api/config/nodes', [{ _id: 'nodes', type: 'runset', pushers: [written] }]);
  await studio.go('/runsets/nodes');
  // The hub's systems come with its pipes, and a new node names the one that fits.
  await card('orders').waitFor();
  await card('Run a job').dragTo(list('Steps of pipelines'), grip);
  await studio.see('"script" is missing');
  await page.getByRole('combobox', { name: 'script', exact: true }).fill('nightly');
  await page.getByText('"script" is missing').waitFor({ state: 'detached' });
  await studio.audit();
  await studio.press('Apply');

  jobs.isDown = true;
  await studio.press('Save');
  await studio.see('Could not create the project in “office”.');
  await studio.see('Not yet in step', card('jobs'));
  await studio.audit();
  await studio.press('Try now');
  jobs.isDown = false;
  // A try that is under way may still fail, and would put the next one off for long.
  await eventually(async () => {
    const { mirrorChanges } = await hub.query('{ mirrorChanges { error } }');
    const failed = mirrorChanges.filter(({ error }) => error);
    if (failed.length > 0) await hub.query('mutation { refreshMirrors(runsetId: "nodes") }');
    expect(failed).toEqual([]);
  });
  await studio.see(/^In step/, card('jobs'));
  const [opened] = await Promise.all([
    page.context().waitForEvent('page'),
    card('jobs').getByText('jobs').dblclick(),
  ]);
  await studio.see('The page /pages/p1/t2', opened);
  await opened.close();

  jobs.job = { lines: ['Halfway there.'], progress: 0.5, askAgainInMs: 50 };
  await studio.press('Run');
  await studio.see('Halfway there.', studio.log);
  await studio.see('50% done');
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  jobs.jobs()[0].state = 'succeeded';
  await studio.see('1180591620717411303424', studio.table('many'));
  await studio.see('one två');
  await page.frameLocator('iframe').getByRole('heading', { name: 'A report' }).waitFor();
  await page.getByRole('img', { name: 'dot' }).scrollIntoViewIfNeeded();
  await eventually(async () =>
    expect(await page.getByRole('img', { name: 'dot' }).evaluate((img) => img.naturalWidth)).toBe(40),
  );
  await studio.press('Next');
  await studio.see('51 to 100');
  await studio.audit();
  expect(requests.filter((url) => url.includes('script-ran'))).toEqual([]);
  expect(new Set(studio.faults.splice(0).map((fault) => fault.slice(0, 42)))).toEqual(
    new Set(["Blocked script execution in 'about:srcdoc'"]),
  );
}, 120_000);

test('an unsaved runset outlasts a download, and is merged with a newer edit', async () => {
  const saved = async () => (await hub.query('{ runset(id: "nodes") { config revision } }')).runset;
  await tab('Steps');
  await studio.fill({ Name: 'Mine' });
  await tab('Runs');
  await Promise.all([page.waitForEvent('download'), studio.follow('Download many')]);
  await tab('Steps');

  const { config, revision } = await saved();
  await hub.query(
    'mutation ($text: String!, $revision: ID) { saveRunset(text: $text, revision: $revision) { id } }',
    {
      text: config.replace('{', '{\n"description": "Theirs",'),
      revision,
    },
  );
  await studio.press('Resolve');
  await studio.press('Continue editing');
  await studio.press('Save');
  await seeSaved();
  expect(JSON.parse((await saved()).config)).toMatchObject({ name: 'Mine', description: 'Theirs' });
  // The run's report is refused its script again, if it has loaded.
  expect(studio.faults.splice(0).filter((fault) => !fault.includes('about:srcdoc'))).toEqual([]);
});
