import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import {
  blocksOf,
  createDatabase,
  createFolder,
  createHubDatabase,
  eventually,
  INSTALL_MS,
  manual,
  manualPages,
  openTerminal,
  pipe,
  redisUrl,
  serve,
  startPostgres,
  tahini,
} from '@tahini/testing';

// The pages are typed five at a time.
jest.setTimeout(240_000);

/** By reason. Each pattern is tried on "PAGE COMMAND". */
const NOT_RUN = {
  'need a cluster or a container engine': /^docs\/kubernetes|docker compose|>> \.env/,
  'need OpenSearch and SONG on fixed ports; test/indexing runs that example': /^docs\/indexing/,
  'install, build, test or measure the checkout itself': / npm (start|test(?! --prefix)|pack|install|run)/,
  'need a program that Tahini does not put on the PATH': / psql /,
  'need an interactive shell': / alias /,
  'are typed by test/tutorial.test.ts': /^docs\/tutorial/,
};

/** What the commands of each page print, in their order. */
const PRINTED = {
  accounts: [/"_id":"invoices"/, /\/reset#\S+/],
  api: [/^\[\{[^{]*"fee"[^{]*\{[^{]*"fee"[^{]*$/],
  dtl: [/"depths":\[12\]/, /"value":"ADA"/, /"trace":/],
  git: [/^$/, /created pipe "invoices"/, /are the same/, /are the same/],
  monitoring: [/Audit/, /"path":"pipes\/invoices"/, /Audit/],
  moving: [/3 of 3/, /1 passed, 0 failed/, /running at/, /^$/, /invoices/, / same, 0 different/, /invoices/],
  operations: [/holds the hub's key/, /\d+ datasets/, /running at/],
  pipes: [/stock/],
  plugins: [/shop\/pipes/, /acme/, /pass 3/, /^$/, /^$/, /^$/, /greetings/],
  scaling: [/up to date/],
  security: [/The new key is in/, /Now give the hub the new key/],
  storage: [/"_id":"N1"/, /"_id":"N1"/],
  systems: [/"path":"\/contacts\?limit=2"/],
  testing: [/shop\/pipes/, /3 of 3/, /1 passed, 0 failed/],
};

// A command goes on in the lines that are indented.
const commands = manualPages()
  .flatMap(blocksOf)
  .filter(({ language }) => language === 'sh')
  .flatMap(({ page, code }) => code.match(/^\S.*(\n .*)*/gm).map((command) => ({ page, command })));
const fits = (pattern, { page, command }) => pattern.test(`${page} ${command}`);
const runnable = commands.filter((each) => !Object.values(NOT_RUN).some((pattern) => fits(pattern, each)));
const commandsOf = (name) =>
  runnable.filter(({ page }) => page === `docs/${name}.md`).map(({ command }) => command);

let home, hub, token, crm, postgres;

async function call(path, body) {
  const isForm = body instanceof URLSearchParams;
  const response = await fetch(hub.url + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, ...(!isForm && { 'content-type': 'application/json' }) },
    body: isForm ? body : JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return JSON.parse(text);
}

/** `fill` has what the reader would put in for the page's placeholders. */
async function typePage(name, { cwd = home.path, fill = {}, env = {} } = {}) {
  await using terminal = await openTerminal(cwd, { url: hub.url, env });
  const printed = [];
  for (const written of commandsOf(name)) {
    const command = Object.entries(fill).reduce((text, [from, to]) => text.replaceAll(from, to), written);
    expect(command).not.toMatch(/:\/\/(?!127\.0\.0\.1:)/);
    printed.push(await terminal.type(command));
  }
  expect(printed).toEqual(PRINTED[name].map((pattern) => expect.stringMatching(pattern)));
}

beforeAll(async () => {
  home = await createFolder({
    ...Object.fromEntries(blocksOf('docs/dtl.md').flatMap(({ file, code }) => (file ? [[file, code]] : []))),
    'ferries.jsonl': '{"_id": "a", "name": "Tern", "seats": 90, "stops": ["vik"]}\n',
    'ports.jsonl': '{"_id": "vik", "depth": 12}\n',
  });
  hub = await openTerminal(home.path);
  [crm, postgres] = await Promise.all([
    serve(({ request }) => ({ path: request.url })),
    startPostgres(),
    hub.type(commandsOf('install')[0]),
    tahini(['init', 'my-project'], { cwd: home.path }),
  ]);
  token = (await hub.type('tahini token')).trim();

  const query = "select * from (values (1, 'Bodø'), (2, 'Røst')) stock (id, depot)";
  const stock = { type: 'sql', system: 'depots', query, primary_key: 'id', slice_columns: ['depot'] };
  await call('/api/systems', [
    { _id: 'crm', type: 'system:url', url_pattern: `${crm.url}/%s` },
    { _id: 'depots', ...postgres.system },
  ]);
  await call('/api/pipes', [pipe('stock', stock, { ...manual, sink: { type: 'null' } })]);
  await eventually(async () => expect(await call('/api/datasets/berth-status/entities')).not.toEqual([]));
  await eventually(async () => expect(await call('/api/datasets/invoices/entities')).toHaveLength(120));
  // Or a copy of the hub would soon differ from it.
  await call('/api/pipes/tide/pump', new URLSearchParams({ operation: 'disable' }));
}, INSTALL_MS);

afterAll(async () => {
  for (const each of [hub, crm, postgres, home]) await each?.[Symbol.asyncDispose]();
});

test('each command is typed here, or has a reason why not', () => {
  expect(commandsOf('install')).toEqual(['tahini start --example']);
  expect(new Set(runnable.map(({ page }) => page))).toEqual(
    new Set(['install', ...Object.keys(PRINTED)].map((name) => `docs/${name}.md`)),
  );
});

test.each(Object.entries(NOT_RUN))('some are left out, since they %s', (_reason, pattern) => {
  expect(commands.filter((each) => fits(pattern, each))).not.toEqual([]);
});

describe("beside the example's hub", () => {
  /** A private Postgres takes seconds to make. The pages of installing, operations and the tutorial do that. */
  async function typeOnSharedServers(name, { cwd = undefined, fill = {} }) {
    await using database = await createHubDatabase();
    await typePage(name, {
      cwd,
      fill: { ...fill, 'tahini test ': 'tahini test --postgres "$DATABASE_URL" ' },
      env: { DATABASE_URL: database.url, REDIS_URL: redisUrl() },
    });
  }

  test.concurrent('moving', () =>
    typeOnSharedServers('moving', { fill: { 'https://node.example.org': hub.url, '...': token } }),
  );

  test.concurrent.each(['operations', 'api', 'dtl', 'monitoring', 'systems'])('%s', (name) => typePage(name));

  test.concurrent.each(['plugins', 'testing'])('%s, in an empty folder', async (name) => {
    await using folder = await createFolder();
    await typeOnSharedServers(name, { cwd: folder.path });
  });

  test.concurrent('accounts', () => typePage('accounts', { env: { TOKEN: token } }));

  test.concurrent('git', () =>
    typePage('git', {
      fill: { 'https://hub.example.org': hub.url, '...': token },
      env: { XDG_STATE_HOME: home.path },
    }),
  );

  test.concurrent('storage', () =>
    typePage('storage', { fill: { '2027-01-31T12:00:00Z': new Date().toISOString() } }),
  );

  test.concurrent('pipes', async () => {
    await typePage('pipes');
    const query = '{ pipe(id: "stock") { runs(first: 1) { status entitiesRead } } }';
    await eventually(async () =>
      expect((await call('/graphql', { query })).data.pipe.runs).toEqual([
        { status: 'SUCCEEDED', entitiesRead: 1 },
      ]),
    );
  });

  test.concurrent('scaling', async () => {
    await using database = await createDatabase();
    const env = { DATABASE_URL: database.url, TAHINI_KEY: crypto.randomUUID() };
    await typePage('scaling', { fill: { '/project': 'my-project' }, env });
  });
});

describe('once it is stopped', () => {
  test('security', async () => {
    await hub.interrupt();
    const fill = { '=OLD': '="$(cat .tahini/hub.key)"', '=NEW': `=${crypto.randomUUID()}` };
    await typePage('security', { fill });
  });
});
