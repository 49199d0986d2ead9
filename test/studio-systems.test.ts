import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import {
  dataset,
  eventually,
  launchChromium,
  manual,
  pipe,
  serve,
  serveDocker,
  startHub,
  Studio,
} from '@tahini/testing';

const key = 'rope-and-tar';
const tides = {
  id: 'sha256:1',
  answer({ env, log }) {
    log(`\u001b[32mINFO\u001b[0m Asked <b>the gauge</b> with ${env.KEY}`);
    return [{ _id: 'high' }, { _id: 'low' }];
  },
};

function answer({ url, request, response }) {
  if (request.headers['x-key'] !== key) return void response.writeHead(401).end('Unknown key');
  if (url.pathname !== '/page') return [{ _id: 'first' }];
  response.setHeader('content-type', 'text/html').setHeader('set-cookie', 'planted=1; Path=/');
  response.end('<p>From the system</p><script>document.title = "ran"</script>');
}

let hub, api, docker, browser, studio, page;

beforeAll(async () => {
  [api, docker, browser] = await Promise.all([
    serve(answer),
    serveDocker({ 'tides:2': tides }),
    launchChromium(),
  ]);
  hub = await startHub({ env: docker.env });
  page = await (await browser.newContext({ viewport: { width: 1280, height: 800 } })).newPage();
  studio = new Studio(page, hub.url);
  await studio.setUp(hub.setupLink);
  await studio.see('Nothing flows yet');
});

afterEach(() => expect(studio.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  for (const each of [hub, api, docker]) await each?.[Symbol.asyncDispose]();
});

const tab = (name) => page.getByRole('navigation', { name: 'Tabs' }).getByRole('link', { name }).click();
const ledger = (header) => ({
  _id: 'ledger',
  type: 'system:url',
  url_pattern: `${api.url}/%s`,
  headers: { [header]: '$SECRET(key)' },
});

test('a user sees why a system fails, and tests the repair before saving it', async () => {
  await studio.create('system', ledger('X-Wrong'));
  await studio.press('Set key');
  await studio.fill({ Value: key });
  await studio.press('Save secret');
  await studio.see(/401 Unauthorized.*Unknown key/, page.getByRole('alert'));

  await studio.write(ledger('X-Key'));
  await studio.press('Test connection');
  await studio.see('The unsaved config works.');
  expect((await hub.request('GET', '/api/systems/ledger/status')).body.state).toBe('failed');

  await studio.editor.press('ControlOrMeta+s');
  await page.getByText('Saved', { exact: true }).waitFor();
  await studio.see('Connected');
  await studio.press('Test connection');
  await studio.see('The connection works.');
  await studio.follow('Systems');
  await studio.see('Connected', studio.table('Systems'));
});

test('the overview and the graph show the pipes in and out', async () => {
  const pipes = [
    pipe('entries', { type: 'json', system: 'ledger', url: 'entries' }, manual),
    pipe('postings', dataset('entries'), {
      ...manual,
      sink: { type: 'json', system: 'ledger', url: 'postings' },
    }),
  ];
  expect((await hub.request('POST', '/api/pipes', pipes)).status).toBe(200);
  await studio.follow('ledger');
  await studio.see('postings', studio.table('Pipes'));
  await studio.see(/^Read by1 pipe$/);
  await studio.see(/^Written by1 pipe$/);

  await tab('Graph');
  const left = async (id) => (await page.locator(`[data-id="${id}"]`).boundingBox()).x;
  await eventually(async () => {
    const places = await Promise.all(
      ['system/ledger', 'pipe/entries', 'pipe/postings', 'target/ledger'].map(left),
    );
    expect(places).toEqual([...new Set(places)].sort((a, b) => a - b));
  });
});

test('a system in use cannot be deleted, but its duplicate can', async () => {
  await studio.press('Delete the system ledger');
  await studio.see('First change or delete the pipes that use it');
  expect(await page.getByRole('button', { name: 'Delete system' }).isDisabled()).toBe(true);
  await studio.press('Cancel');

  await studio.follow('Duplicate');
  await studio.see('"ledger-copy"', studio.editor);
  await studio.editor.press('ControlOrMeta+s');
  await studio.seeHeading('ledger-copy');
  await studio.see('Needs a secret');
  await studio.press('Delete the system ledger-copy');
  await studio.press('Delete system');
  await studio.seeHeading('Systems');
  expect((await hub.request('GET', '/api/systems')).body.map(({ _id }) => _id)).toEqual(['ledger']);
});

test("a microservice's log follows along as text, and it can be restarted", async () => {
  const container = { image: 'tides:2', port: 5000, environment: { KEY: '$SECRET(key)' } };
  await hub.request('POST', '/api/secrets', { key });
  await studio.create('system', { _id: 'tides', type: 'system:microservice', docker: container });
  await tab('Status');
  await studio.see('Docker runs tides:2, which listens on port 5000.');
  await studio.see('It has written nothing yet');

  await hub.request('GET', '/api/systems/tides/proxy/today');
  await studio.see('INFO Asked <b>the gauge</b> with ***', studio.log);

  const { id } = docker.containers[0];
  await studio.press('Restart');
  await studio.press('Restart microservice');
  await studio.see('It has written nothing yet');
  await eventually(() => expect(docker.containers.map((each) => each.id === id)).toEqual([false]));
});

test('a new secret cannot replace another, and a pasted key keeps its lines', async () => {
  const pem = '-----BEGIN KEY-----\nc2FsdA==\n-----END KEY-----\n';
  const saving = page.waitForRequest((request) => !!request.postData()?.includes('setSecret'), {
    timeout: 0,
  });
  await studio.go('/systems/ledger?tab=secrets');
  await studio.press('Add secret');
  await studio.fill({ Name: 'key', Value: 'another' });
  await studio.see('That name is taken.');
  await studio.press('Save secret');

  // Nor does a click beside the dialog close it.
  await page.mouse.click(5, 5);
  await studio.fill({ Name: 'pem' });
  await page.getByLabel('Value', { exact: true }).evaluate((input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    input.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, pem);
  await studio.press('Save secret');
  expect((await saving).postDataJSON().variables).toEqual({ systemId: 'ledger', name: 'pem', value: pem });
  await studio.see('$SECRET(pem)', studio.table('Secrets'));
});

test('a page from the proxy runs no script and leaves no cookie', async () => {
  const other = await page.context().newPage();
  await other.goto(`${hub.url}/api/systems/ledger/proxy/page`);
  await studio.see('From the system', other);

  expect(await other.title()).toBe('');
  expect((await page.context().cookies()).map(({ name }) => name)).toEqual(['tahini_login']);
});
