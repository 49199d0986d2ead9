import { ROLE } from '@tahini/policy';
import {
  dataset,
  embedded,
  eventually,
  launchChromium,
  manual,
  pipe,
  runset,
  schedule,
  startHub,
  Studio,
} from '@tahini/testing';
import { callerWith, member } from './callers';

let hub, browser, admin, viewer;

async function studioOf(email, role) {
  const [name, value] = (await member(hub, email, role)).cookie.split('=');
  const studio = await Studio.in(browser, hub.url);
  await studio.page.context().addCookies([{ name, value, url: hub.url }]);
  return studio;
}

beforeAll(async () => {
  const configs = [
    { _id: 'crm', type: 'system:url', url_pattern: '%s' },
    pipe('salaries', embedded({ _id: 'ada', pay: 7 }), manual),
    pipe('rates', embedded({ _id: 'nok' })),
    runset('nightly', { pickers: ['rates'] }),
    schedule('leap-day', 'nightly', '0 3 29 2 *'),
    pipe('feed', dataset('salaries'), {
      sink: { type: 'http_endpoint' },
      permissions: [['deny', [ROLE.operator], ['all']]],
    }),
  ];
  [hub, browser] = await Promise.all([startHub({ configs }), launchChromium()]);
  await hub.run('salaries');
  await hub.query('mutation { startRunset(id: "nightly") { id } }');
  [admin, viewer] = [
    await studioOf('a@example.org', ROLE.administrator),
    await studioOf('v@example.org', ROLE.viewer),
  ];
}, 60_000);
afterEach(() => expect([...admin.faults.splice(0), ...viewer.faults.splice(0)]).toEqual([]));
afterAll(async () => {
  await browser?.close();
  await hub?.[Symbol.asyncDispose]();
});

const buttons = ({ page }, name) => page.getByRole('main').getByRole('button', { name }).count();

async function addEntry(effect, role, permission) {
  await admin.press('Add entry');
  await admin.page.getByRole('listitem').last().getByText(effect).click();
  for (const [list, option] of [
    ['Roles', role],
    ['Permissions', permission],
  ]) {
    await admin.pick(`${list} of entry 1`, option);
    await admin.page.keyboard.press('Escape');
  }
  await admin.press('Save');
}

test('a viewer is offered nothing that changes the hub', async () => {
  await viewer.open('/pipes/salaries?tab=config');
  await viewer.see('Read only');
  await viewer.see('"ada"', viewer.page.getByRole('tabpanel'));
  expect(await buttons(viewer, /^(Start|Save|Read the sample again)$/)).toBe(0);
  await viewer.follow('Systems');
  await viewer.follow('crm');
  await viewer.follow('Secrets');
  await viewer.see('No secrets yet');
  expect(await buttons(viewer, /secret|Delete|Test/)).toBe(0);
  for (const place of ['Flows', 'Logs', 'Datasets', 'Overview', 'Pipes']) {
    await viewer.follow(place);
    await viewer.seeHeading(place);
  }
  await viewer.see('salaries');
  expect(await viewer.page.getByRole('link', { name: /New pipe|Users/ }).count()).toBe(0);
});

test('a runset is offered to run only for those who may run each of its pipes', async () => {
  const { page } = viewer;
  await viewer.go('/runsets/nightly');
  await viewer.see('Read only');
  await viewer.see('rates', page.getByRole('list', { name: 'Steps of pickers' }));
  expect(await buttons(viewer, /^(Run|Dry run|Save)$/)).toBe(0);
  expect(await page.getByLabel('Name', { exact: true }).isDisabled()).toBe(true);
  expect(await page.locator('[draggable=true]').count()).toBe(0);
  await viewer.go('/runsets/nightly?tab=cursors');
  await viewer.see('rates', viewer.table('Cursors'));
  expect(await buttons(viewer, /Forget/)).toBe(0);
  await viewer.go('/runsets/nightly?tab=schedules');
  await viewer.press('Actions for leap-day');
  expect(await page.getByRole('menuitem', { name: 'Trigger now' }).isDisabled()).toBe(true);

  await hub.request('PUT', '/api/permissions/pipes/rates', [
    ['allow', [ROLE.viewer], ['run_pump_operation']],
  ]);
  await page.getByRole('button', { name: 'Dry run' }).waitFor();
  await page.getByRole('menuitem', { name: 'Trigger now', disabled: false }).waitFor();
});

test('the list of pipes goes by the rights on each', async () => {
  await hub.request('PUT', '/api/permissions/pipes/salaries', [
    ['allow', [ROLE.viewer], ['run_pump_operation']],
  ]);
  await viewer.go('/pipes');
  await viewer.page.getByRole('button', { name: 'Start salaries' }).waitFor();
  await viewer.page.getByRole('checkbox', { name: 'Choose all' }).check();
  const offered = viewer.page
    .getByRole('group', { name: 'Chosen pipes' })
    .getByRole('button', { disabled: false });
  await eventually(async () =>
    expect(await offered.allInnerTexts()).toEqual(['Start 1', 'Restart 1', 'Disable 2', 'Clear']),
  );
  await hub.request('PUT', '/api/permissions/pipes/salaries', []);
});

test("an administrator denies a dataset, and the viewer's open page closes", async () => {
  await viewer.go('/datasets/salaries');
  await viewer.see('ada');
  await admin.open('/datasets/salaries?tab=permissions');
  await addEntry('Deny', 'Viewer', 'read_data');
  await viewer.see('You may not see this');
  const row = admin.table('Who may do what').getByRole('row', { name: /read_data/ });
  await eventually(async () => expect(await row.getByRole('img', { name: 'Allowed' }).count()).toBe(3));
  await admin.audit();
  await viewer.go('/pipes/salaries');
  await viewer.see('Its log needs the permission read_data');
});

test('and opens a publisher to the public', async () => {
  const read = async () => (await callerWith(hub, {}).request('GET', '/api/publishers/feed/entities')).status;
  expect(await read()).toBe(401);
  await admin.go('/pipes/feed?tab=permissions');
  await admin.see('In its config');
  await admin.press('Open to the public');
  await admin.press('Save');
  await admin.see('Anyone who can reach the hub');
  await eventually(async () => expect(await read()).toBe(200));
});

test('and makes a role, and gives it a permission on the hub', async () => {
  await admin.go('/users?tab=roles');
  await admin.press('Add role');
  await admin.fill({ Name: 'Auditor' });
  await admin.press('Save role');
  await admin.see('group:Auditor');
  await admin.audit();
  await admin.follow('What each role may do');
  await addEntry('Allow', 'Auditor', 'read_audit_log');
  await eventually(async () =>
    expect((await hub.request('GET', '/api/permissions/hub')).body).toEqual([
      ['allow', ['group:Auditor'], ['read_audit_log']],
    ]),
  );
});

test('and sets the network rules, and reads the audit trail and the licences, all under the policy', async () => {
  const { page } = admin;
  await admin.go('/settings?tab=network');
  await admin.fill({ 'Allowed callers': '192.0.2.0/24', 'Deny list': '10.0.0.0/8\n*.internal.example' });
  await admin.press('Save');
  await admin.see('would lock you out');
  await admin.audit();
  await admin.fill({ 'Allowed callers': '192.0.2.0/24\n127.0.0.1' });
  await admin.press('Save');
  await admin.see('Saved the network settings');
  expect(JSON.parse((await hub.command('network')).stdout).outboundDeny).toEqual([
    '10.0.0.0/8',
    '*.internal.example',
  ]);

  await hub.query(`mutation { updateNetwork(settings: {
    allowedCallers: [], trustedProxies: [], outboundAllow: [], outboundDeny: ["10.9.0.0/16"], allowsLinkLocal: false
  }) { yourAddress } }`);
  await eventually(async () => expect(await page.getByLabel('Deny list').inputValue()).toBe('10.9.0.0/16'));

  await admin.follow('Licence');
  await admin.press(/^Elastic-2.0/);
  await page.getByText(/^@apollo\/gateway /).click();
  await admin.see(/Elastic License 2.0/, page.locator('details[open]'));
  await admin.audit();
  await admin.go('/logs');
  await admin.see(/Set the network settings.*a@example.org · from 127.0.0.1/);
  expect(admin.faults).toEqual([]);

  await page.addScriptTag({ content: 'document.title = "ran"' }).catch(() => undefined);
  expect(await page.title()).not.toBe('ran');
  await eventually(() => expect(admin.faults).toEqual([expect.stringContaining('Content Security Policy')]));
  admin.faults.length = 0;
});
