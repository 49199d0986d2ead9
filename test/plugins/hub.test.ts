import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  configFiles,
  createFolder,
  postgresUrl,
  dtl,
  embedded,
  eventually,
  jsonLines,
  manual,
  pipe,
  serve,
  startHub,
  tahini,
} from '@tahini/testing';
import { pluginFiles, sourcesPlugin } from './fixtures';

const forever = 'await new Promise(() => {});';
const faults = {
  timer: `setTimeout(() => { throw new Error('From a timer.'); }, 10); ${forever}`,
  promise: `Promise.reject(new Error('From a promise.')); ${forever}`,
  exit: 'process.exit(3);',
};
const reads = {
  ...faults,
  late: `fetch(process.env.SHOP_URL + '/late').then(() => setTimeout(() => { throw new Error('Too late.'); })); yield [{ _id: 'a' }];`,
  slow: `await fetch(process.env.SHOP_URL + '/slow'); yield [{ _id: 'a' }];`,
  fetch: `await fetch(process.env.SHOP_URL); yield [];`,
  busy: 'for (;;);',
  frozen: 'await null; for (;;);',
};
const shouting = pipe('shout', embedded({ _id: 'a', word: 'hi' }), {
  transform: dtl(['add', 'word', ['text.shout', '_S.word']]),
});
const text = {
  ...pluginFiles(
    'text',
    { icon: 'icon.svg', properties: { mark: '!' }, functions: ['text.shout'] },
    `let mark;
     export default definePlugin({
       init(properties) { mark = properties.mark; setInterval(() => {}, 1000); },
       functions: [fn('text.shout', { evaluate: (word) => word.toUpperCase() + mark })],
     });`,
  ),
  'plugins/text/icon.svg': '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>',
};
let hub, shop;

beforeAll(async () => {
  shop = await serve(() => []);
  hub = await startHub({
    env: { SHOP_URL: shop.url },
    configs: [
      ...Object.keys(reads).map((name) => pipe(name, { type: `odd.${name}` }, manual)),
      { ...shouting, ...manual },
    ],
    files: {
      ...sourcesPlugin('odd', reads),
      ...text,
      ...pluginFiles('exits', {}, 'process.exit(0);'),
      ...pluginFiles('sulks', {}, 'export default { init() { throw new Error("Not today."); } };'),
    },
  });
});
afterAll(() => Promise.all([hub?.[Symbol.asyncDispose](), shop?.[Symbol.asyncDispose]()]));

const notLoaded = (problem) => ({ health: 'NOT_LOADED', problem: expect.stringContaining(problem) });
const listed = async (of = hub) => {
  const { plugins } = await of.query(
    '{ plugins { name health problem icon functions lastError { message } } }',
  );
  return Object.fromEntries(plugins.map(({ name, ...rest }) => [name, rest]));
};

test('the hub starts without the plugins that fail, and names them', async () => {
  expect(await listed()).toMatchObject({
    text: {
      health: 'WORKING',
      functions: ['text.shout'],
      icon: expect.stringMatching(/^data:image\/svg\+xml;base64,/),
    },
    exits: notLoaded('It called process.exit().'),
    sulks: { health: 'NOT_STARTED', problem: 'The plugin "sulks" failed in init: Not today.' },
  });
});

// Apart, since a sound plugin too could miss so short a limit. Those that come with Tahini have none.
test('a hub starts without the plugins that never finish loading', async () => {
  await using hasty = await startHub({
    env: { TAHINI_PLUGIN_LOAD_SECONDS: '1' },
    configs: [pipe('orphan', { type: 'hangs.a' })],
    files: {
      ...pluginFiles('hangs', { sources: ['hangs.a'] }, forever),
      ...pluginFiles('loops', {}, 'for (;;);'),
    },
  });

  expect(await listed(hasty)).toMatchObject({
    hangs: notLoaded('did not finish loading within 1 s'),
    loops: notLoaded('did not finish loading within 1 s'),
    quality: { health: 'WORKING' },
  });
  expect(hasty.stderr).toContain('The plugin "loops" is not loaded.');
  expect(hasty.stderr).toContain('source.type: This needs the plugin "hangs", which is not loaded.');
});

test('a stray error or an exit fails only the run that it belongs to', async () => {
  const answers = {};
  shop.answer = ({ url }) => new Promise((resolve) => (answers[url.pathname] = () => resolve([])));
  const slow = hub.run('slow');
  const late = await hub.run('late');
  await eventually(() => expect(Object.keys(answers).sort()).toEqual(['/late', '/slow']));
  shop.answer = () => [];

  answers['/late']();
  await eventually(async () =>
    expect((await listed()).odd.lastError.message).toMatch(/nothing awaits, at index\.js:\d+:\d+\.$/),
  );
  const failed = await Promise.all(Object.keys(faults).map((id) => hub.run(id)));
  answers['/slow']();

  expect([await slow, late, ...failed].map(({ error }) => error)).toEqual([
    null,
    null,
    'The plugin "odd" failed in a timer or a promise that nothing awaits: From a timer.',
    'The plugin "odd" failed in a timer or a promise that nothing awaits: From a promise.',
    'The plugin "odd" failed in "odd.exit".read: It called process.exit().',
  ]);
  expect(hub.stderr).not.toContain('A worker failed');
});

test("a plugin's own connections obey the outbound rules", async () => {
  expect((await hub.run('fetch')).error).toBeNull();
  await hub.query(
    'mutation ($settings: NetworkInput!) { updateNetwork(settings: $settings) { __typename } }',
    {
      settings: {
        allowedCallers: [],
        allowsLinkLocal: false,
        outboundAllow: [],
        outboundDeny: ['127.0.0.1'],
        trustedProxies: [],
      },
    },
  );
  await shop[Symbol.asyncDispose]();
  shop = undefined;

  expect((await hub.run('fetch')).errorCode).toBe('outbound-denied');
});

test("a plugin's function works in runs, previews and the editor", async () => {
  await hub.run('shout');
  const { preview, dtlFunctions, connectors, configSchema } = await hub.query(
    'query ($text: String!) { preview(text: $text) { output } dtlFunctions { signature } connectors { type } configSchema }',
    { text: JSON.stringify(shouting) },
  );

  expect(await hub.live('shout')).toMatchObject([{ word: 'HI!' }]);
  expect(preview.output[0]).toContain('HI!');
  expect(dtlFunctions).toContainEqual({ signature: '["text.shout", value]' });
  expect(connectors).toContainEqual({ type: 'odd.slow' });
  expect(configSchema).toContain('"const":"odd.slow"');
});

test('the commands have plugins too, and end though a plugin has left a timer', async () => {
  const sent = pipe('sent', { type: 'dataset', dataset: 'shout' }, { sink: { type: 'http_endpoint' } });
  await using project = await createFolder({
    ...configFiles(shouting, sent),
    ...text,
    'expected/sent.test.json': { _id: 'sent' },
    'expected/sent.json': [{ _id: 'a', word: 'HI!' }],
  });
  const sulks = { env: { TAHINI_PLUGINS: join(hub.folder.path, 'plugins/sulks') } };

  const [evaluated, transformed, checked, tested, list] = await Promise.all([
    tahini(['eval'], {
      input: '{"expr": ["text.shout", "oi"]}\n{"expr": ["text.shout", 1]}',
      env: { TAHINI_PLUGINS: join(project.path, 'plugins') },
    }),
    tahini(['transform', join(project.path, 'pipes/shout.conf.json')], {
      input: '{"_id": "b", "word": "yo"}',
    }),
    tahini(['check', project.path]),
    tahini(['test', project.path, '--postgres', postgresUrl()]),
    tahini(['plugin', 'list', project.path], sulks),
  ]);

  expect(jsonLines(evaluated.stdout)).toEqual([
    { value: 'OI!' },
    {
      error: expect.stringContaining(
        'The plugin "text" failed in "text.shout": word.toUpperCase is not a function',
      ),
    },
  ]);
  expect(jsonLines(transformed.stdout)).toEqual([{ _id: 'b', word: 'YO!' }]);
  expect(checked).toMatchObject({ status: 0, stdout: expect.stringContaining('2 of 2 pipes can run') });
  expect(tested).toMatchObject({ status: 0, stdout: expect.stringContaining('1 passed, 0 failed') });
  expect(list).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^ok text 1\.2\.3.*^FAIL sulks: .*Not today/ms),
  });
});

if (process.env.TAHINI_TEST_ROUNDS)
  test('a plugin that loops for ever is interrupted, or its thread is replaced', async () => {
    expect((await hub.run('busy')).error).toBe(
      'The plugin "odd" kept its thread busy in "odd.busy".read for 5 s.',
    );
    expect((await hub.run('slow')).error).toBeNull();

    await hub.query('mutation { startPump(pipeId: "frozen") { id } }');
    await sleep(15_000);
    await hub.query('mutation { stopPump(pipeId: "frozen") { id } }');
    await eventually(() => expect(hub.stderr).toContain('A worker has been busy for 20 s'));
    expect((await hub.run('slow')).error).toBeNull();
  }, 120_000);
