import { expect, test } from '@jest/globals';
import { eventually, launchChromium, startHub, Studio } from '@tahini/testing';

test('an administrator sets the network rules, reads the audit trail and the licences, all under the policy', async () => {
  await using browser = await launchChromium();
  await using hub = await startHub();
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 800 } })).newPage();
  const studio = new Studio(page, hub.url);
  await studio.setUp(hub.setupLink);
  await studio.see('Nothing flows yet');

  await studio.go('/settings?tab=network');
  await studio.fill({ 'Allowed callers': '192.0.2.0/24', 'Deny list': '10.0.0.0/8\n*.internal.example' });
  await studio.press('Save');
  await studio.see('would lock you out');
  await studio.audit();
  await studio.fill({ 'Allowed callers': '192.0.2.0/24\n127.0.0.1' });
  await studio.press('Save');
  await studio.see('Saved the network settings');
  expect(JSON.parse((await hub.command('network')).stdout).outboundDeny).toEqual([
    '10.0.0.0/8',
    '*.internal.example',
  ]);

  await hub.query(`mutation { updateNetwork(settings: {
    allowedCallers: [], trustedProxies: [], outboundAllow: [], outboundDeny: ["10.9.0.0/16"], allowsLinkLocal: false
  }) { yourAddress } }`);
  await eventually(async () => expect(await page.getByLabel('Deny list').inputValue()).toBe('10.9.0.0/16'));

  await studio.follow('Licence');
  await studio.press(/^Elastic-2.0/);
  await page.getByText(/^@apollo\/gateway /).click();
  await studio.see(/Elastic License 2.0/, page.locator('details[open]'));
  await studio.audit();
  await studio.go('/logs');
  await studio.see(/Set the network settings.*admin@example.com · from 127.0.0.1/);
  expect(studio.faults).toEqual([]);

  await page.addScriptTag({ content: 'document.title = "ran"' }).catch(() => undefined);
  expect(await page.title()).not.toBe('ran');
}, 120_000);
