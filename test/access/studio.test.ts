import { ROLE } from '@tahini/policy';
import {
  dataset,
  embedded,
  eventually,
  launchChromium,
  manual,
  pipe,
  startHub,
  Studio,
} from '@tahini/testing';
import { callerWith, member } from './callers';

let hub, browser, admin, viewer;

async function studioOf(email, role) {
  const [name, value] = (await member(hub, email, role)).cookie.split('=');
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  await context.addCookies([{ name, value, url: hub.url }]);
  return new Studio(await context.newPage(), hub.url);
}

beforeAll(async () => {
  const configs = [
    { _id: 'crm', type: 'system:url', url_pattern: '%s' },
    pipe('salaries', embedded({ _id: 'ada', pay: 7 }), manual),
    pipe('feed', dataset('salaries'), {
      sink: { type: 'http_endpoint' },
      permissions: [['deny', [ROLE.operator], ['all']]],
    }),
  ];
  [hub, browser] = await Promise.all([startHub({ configs }), launchChromium()]);
  await hub.run('salaries');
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
  expect(await buttons(viewer, /^(Start|Save)$/)).toBe(0);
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
