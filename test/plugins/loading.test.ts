import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { configSchema } from '@tahini/config';
import { changeConfigs, Hub, openSystem, runPipe, setSecrets } from '@tahini/engine';
import { listingOf, Plugins } from '@tahini/plugins';
import { createFolder, dataset, dtl, embedded, hops, pipe, serve } from '@tahini/testing';
import { testPlugin } from 'tahini/sdk';
import { openHubWith } from '../engine/open-hub';
import { pluginFiles, sourcesPlugin } from './fixtures';

const EMPTY = 'export default definePlugin({});';

async function withPlugins(files, ...configs) {
  const folder = await createFolder(files);
  const plugins = await Plugins.find({ project: folder.path });
  expect(plugins.failures).toEqual([]);
  const hub = await openHubWith({ plugins }, ...configs);
  const close = hub[Symbol.asyncDispose];
  return Object.assign(hub, {
    plugins,
    errorOf: async (id) => (await hub.run(id)).error ?? undefined,
    [Symbol.asyncDispose]: () => Promise.all([close(), folder[Symbol.asyncDispose]()]),
  });
}

test('each plugin that cannot load is named with its cause, and the others load', async () => {
  const node = (type, more = {}) => ({ nodes: [{ type, title: 'A', ...more }] });
  await using folder = await createFolder({
    ...pluginFiles('good', {}, EMPTY),
    'plugins/good/package.json': `\ufeff${JSON.stringify({ type: 'module', tahini: { sdk: 1, id: 'good', title: 'Good' } })}\r\n`,
    ...pluginFiles('good', {}, EMPTY, 'plugins/twin'),
    ...pluginFiles('newer', { sdk: 2, anything: true }, EMPTY),
    ...pluginFiles('slip', { source: [] }, EMPTY),
    ...pluginFiles('throws', {}, 'throw new Error("No licence.");'),
    ...pluginFiles('bare', {}, 'export const a = 1;'),
    ...pluginFiles('lacks', node('lacks.a'), EMPTY),
    ...pluginFiles('half', node('half.a'), 'export default { nodes: { "half.a": { submit() {} } } };'),
    ...pluginFiles('extra', {}, 'export default { functions: [fn("extra.f", { evaluate() {} })] };'),
    ...pluginFiles('thief', { sources: ['json'] }, EMPTY),
    ...pluginFiles('url', { system: { type: 'object' } }, EMPTY),
    ...pluginFiles('schema', { system: { type: 'object', properties: { a: { type: 'strng' } } } }, EMPTY),
    ...pluginFiles('icon', node('icon.a', { icon: '../good/a.svg' }), EMPTY),
    ...pluginFiles('unbuilt', {}, EMPTY),
    'plugins/unbuilt/package.json': { main: 'dist/index.js', tahini: { sdk: 1, id: 'unbuilt', title: 'A' } },
    'plugins/broken/package.json': '{ "tahini": ',
    'plugins/empty/notes.txt': '',
    'plugins/.git/config': '',
  });

  const plugins = await Plugins.find({ project: folder.path, named: 'tahini-plugin-absent' });

  expect(plugins.loaded.map(({ id }) => id)).toEqual(['good']);
  expect(Object.fromEntries(plugins.failures.map(({ name, message }) => [name, message]))).toEqual({
    good: expect.stringMatching(/Its id is that of the plugin in .*plugins\/good\./),
    newer: 'It wants version 2 of the SDK, and this hub has version 1. Upgrade Tahini.',
    slip: expect.stringContaining('cannot have "source". Did you mean "sources"?'),
    throws: expect.stringContaining('failed in loading its module: No licence.'),
    bare: expect.stringContaining('no default export'),
    lacks: 'Its manifest has "lacks.a" among its nodes, and its module does not.',
    half: '"half.a" has no "status".',
    extra: 'Its module has "extra.f" among its functions, and its manifest does not.',
    thief: expect.stringContaining('"json" cannot be among its sources.'),
    url: expect.stringContaining('"system:url" is built in.'),
    schema: expect.stringMatching(/schema of its system cannot be used.*strng/),
    icon: expect.stringContaining('outside its folder'),
    unbuilt: expect.stringContaining('dist/index.js is missing'),
    broken: expect.stringContaining('package.json:1:'),
    empty: expect.stringContaining('no package.json'),
    'tahini-plugin-absent': expect.stringContaining('no such folder or installed package'),
  });
});

test('plugins are found as folders, in folders, and as installed packages with their own dependencies', async () => {
  await using folder = await createFolder({
    ...pluginFiles('one', {}, EMPTY, 'elsewhere/one'),
    ...pluginFiles('two', {}, EMPTY, 'many/two'),
    'plugins/package.json': { dependencies: { '@acme/three': '1', library: '1' } },
    'plugins/node_modules/library/package.json': { name: 'library' },
    'plugins/node_modules/library/index.js': 'exports.answer = 42;',
    ...pluginFiles(
      'three',
      {},
      `import { answer } from 'library'; export default { answer };`,
      'plugins/node_modules/@acme/three',
    ),
    ...pluginFiles('four', {}, EMPTY, 'plugins/node_modules/four'),
    ...pluginFiles('unasked', {}, EMPTY, 'plugins/node_modules/unasked'),
  });
  const [one, many] = [join(folder.path, 'elsewhere/one'), join(folder.path, 'many')];

  const plugins = await Plugins.find({ project: folder.path, named: `${one}:${many}, four,${one}` });

  expect(plugins.failures).toEqual([]);
  expect(plugins.loaded.map(({ id }) => id)).toEqual(['three', 'one', 'two', 'four']);
  expect(plugins.get('three').module.answer).toBe(42);
});

const shop = pluginFiles(
  'shop',
  {
    system: {
      type: 'object',
      required: ['url'],
      properties: {
        url: { type: 'string' },
        token: { type: 'string', writeOnly: true },
        page: { type: 'integer', default: 2 },
      },
    },
    sources: ['shop.orders'],
    transforms: ['shop.split'],
    sinks: ['shop.orders', 'shop.lines'],
    functions: ['shop.twice'],
  },
  `class Shop {
     #options;
     constructor(options) { this.#options = options; }
     async ask(init) {
       const answer = await fetch(this.#options.url, { ...init, headers: { token: this.#options.token, page: this.#options.page } });
       if (!answer.ok) throw new Error('The shop refuses ' + this.#options.token);
       return answer.json();
     }
     async test() { await this.ask(); return 'It answers.'; }
     async close() {}
   }
   const ofShop = { systems: ['system:shop'], needsSystem: true };
   export default definePlugin({
     connect: (options) => new Shop(options),
     sources: [defineSource({ ...about('shop.orders'), ...ofShop, async *read(_, { system }) { yield await system.ask(); } })],
     transforms: [defineTransform({
       ...about('shop.split', { parts: z.int().describe('How many.') }),
       batchSize({ parts }) { if (parts > 9) throw new Error('Too many.'); },
       open: ({ parts }) => ({ apply: (entities) => entities.map((each) => Array.from({ length: parts }, (_, n) => ({ ...each, _id: each._id + n }))) }),
     })],
     sinks: [
       defineSink({ ...about('shop.orders'), ...ofShop, open: (_, { system }) => ({ send: (entities) => system.ask({ method: 'POST', body: JSON.stringify(entities) }) }) }),
       definePublisher({ ...about('shop.lines'), publish: (_, batches) => ({ headers: {}, body: batches }) }),
     ],
     functions: [fn('shop.twice', { isPure: true, evaluate: (n) => 2 * n, examples: [['["shop.twice", 2]', '4']] })],
   });`,
);

async function serveShop() {
  const posted = [];
  const server = await serve(async ({ request, response }) => {
    if (request.method === 'POST') posted.push(...JSON.parse(Buffer.concat(await request.toArray())));
    response.statusCode = request.headers.token === 'open-sesame' && request.headers.page === '2' ? 200 : 403;
    response.end('[{ "_id": "a", "n": 4 }]');
  });
  return Object.assign(server, { posted });
}

test("a plugin's system, source, transform, function and sink work as built-in ones do", async () => {
  await using server = await serveShop();
  const system = { _id: 'shop', type: 'system:shop', url: server.url, token: '$SECRET(token)' };
  const end = { type: 'shop.orders', system: 'shop' };
  const transform = [{ type: 'shop.split', parts: 2 }, dtl(['add', 'n', ['shop.twice', '_S.n']])];
  await using hub = await withPlugins(
    shop,
    system,
    pipe('in', end, { transform }),
    pipe('out', dataset('in'), { sink: end }),
  );

  await setSecrets(hub.hub, 'test', 'shop', [['token', 'a-wrong-password']]);
  expect(await hub.errorOf('in')).toBe(
    'The plugin "shop" failed in "shop.orders".read: The shop refuses ***',
  );

  await setSecrets(hub.hub, 'test', 'shop', [['token', 'open-sesame']]);
  await hub.run('in');
  await hub.run('out');
  expect(server.posted).toMatchObject([
    { _id: 'a0', n: 8 },
    { _id: 'a1', n: 8 },
  ]);
  const { connection } = await openSystem(hub.hub, (await hub.hub.catalog()).system('shop'));
  expect(await connection.test(new AbortController().signal)).toBe('It answers.');

  await expect(hub.save({ ...system, token: 'open-sesame' })).rejects.toThrow('Write "$SECRET(name)"');
  await expect(hub.save({ ...system, url: undefined })).rejects.toThrow('"url" is missing.');
  await expect(hub.save({ ...system, page: 'last' })).rejects.toThrow('"page" is text.');
  await expect(hub.save(pipe('in', end, { transform: { type: 'shop.split', parts: 10 } }))).rejects.toThrow(
    'transform: The plugin "shop" failed in "shop.split".batchSize: Too many.',
  );
  expect(JSON.stringify(configSchema(hub.hub.connectors))).toMatch(
    /"const":"system:shop".*How many\..*"const":"shop.split"/,
  );
});

test('the test kit runs each part without a hub', async () => {
  await using server = await serveShop();
  await using folder = await createFolder(shop);
  const kit = await testPlugin(join(folder.path, 'plugins/shop'), {
    system: { url: server.url, token: 'open-sesame' },
  });

  expect(await kit.testSystem()).toBe('It answers.');
  expect(await kit.read('shop.orders')).toEqual([{ _id: 'a', n: 4 }]);
  expect(await kit.transform('shop.split', { parts: 1 }, [{ _id: 'a' }])).toEqual([{ _id: 'a0' }]);
  await kit.send('shop.orders', {}, [{ _id: 'b' }]);
  expect(server.posted).toEqual([{ _id: 'b' }]);
  expect(await kit.evaluate(['shop.twice', '_S.n'], { n: 3 })).toBe(6);
  await kit.checkExamples();
  await expect(kit.read('shop.orders', { page: 1 })).rejects.toThrow('Unrecognized key: "page"');
});

test('init gets the properties with variables and secrets, and again when they change', async () => {
  const files = {
    ...pluginFiles(
      'salt',
      { properties: { who: '$ENV(who)', key: 'none', size: 1 }, functions: ['salt.add'] },
      `let given, inits = 0;
       export default definePlugin({
         init(properties) { if (properties.who === 'nobody') throw new Error('Not with ' + properties.key); given = properties; inits++; },
         functions: [fn('salt.add', { evaluate: () => [given.who, given.key.length, given.size, inits] })],
       });`,
    ),
    'plugins/salt.properties.json': { key: '$SECRET(key)' },
  };
  await using hub = await withPlugins(
    files,
    pipe('in', embedded({ _id: 'a' }), { transform: dtl(['add', 'x', ['salt.add', 1]]) }),
  );
  const setWho = (who) =>
    changeConfigs(hub.hub, undefined, () => ({ variables: new Map([['who', `"${who}"`]]) }));
  const given = async () => (await hub.errorOf('in')) ?? (await hub.live('in'))[0].x;

  expect(await given()).toContain('The plugin "salt" cannot start. The variable "who" is not set.');
  await setWho('nobody');
  expect(await given()).toContain('The secret "key" is not set.');
  await setSecrets(hub.hub, 'test', '', [['key', 'open-sesame']]);
  expect(await given()).toContain('The plugin "salt" failed in init: Not with ***');
  expect(listingOf(hub.plugins)).toMatchObject([
    { health: 'NOT_STARTED', problem: expect.stringContaining('***') },
  ]);
  await setWho('Ada');
  expect([await given(), await given()]).toEqual([
    ['Ada', 11, 1, 1],
    ['Ada', 11, 1, 1],
  ]);
  await setSecrets(hub.hub, 'test', '', [['key', 'x']]);
  expect(await given()).toEqual(['Ada', 1, 1, 2]);
});

test('no shortcut keeps the results of an impure function, or of an earlier version of a pure one', async () => {
  const version = (factor) =>
    pluginFiles(
      'calc',
      { functions: ['calc.times', 'calc.next'] },
      `let calls = 0;
       export default { functions: [fn('calc.times', { isPure: true, evaluate: (n) => ${factor} * n }), fn('calc.next', { evaluate: () => ++calls })] };`,
    );
  const file = { type: 'json', url: 'data.json' };
  const joined = hops('data d', [['eq', '_S.n', ['calc.times', 'd.n']]], { return: 'd._id' });
  await using hub = await withPlugins(
    version(2),
    pipe('data', file),
    pipe('pure', file, { transform: dtl(['add', 'x', ['calc.times', '_S.n']]) }),
    pipe('impure', file, { transform: dtl(['add', 'x', ['calc.next', 1]]) }),
    pipe('joins', dataset('data'), { transform: dtl(['add', 'x', joined]) }),
  );
  await hub.folder.write({ 'data.json': [1, 2, 3].map((n) => ({ _id: `e${n}`, n })) });
  async function runAll(on) {
    const results = {};
    for (const id of ['data', 'pure', 'impure', 'joins']) {
      await runPipe(on, id, {
        signal: new AbortController().signal,
        request: { pipeId: id, trigger: 'manual', confirmsDeletes: false, isRescan: false },
      });
      results[id] = (await hub.live(id)).map(({ x }) => x);
    }
    return results;
  }

  expect(await runAll(hub.hub)).toMatchObject({
    pure: [2, 4, 6],
    impure: [1, 2, 3],
    joins: [[], ['e1'], []],
  });
  expect(await runAll(hub.hub)).toMatchObject({ pure: [2, 4, 6], impure: [4, 5, 6] });
  await using later = await createFolder(version(3));
  const restarted = new Hub({
    store: hub.store,
    key: Buffer.alloc(32),
    plugins: await Plugins.find({ project: later.path }),
  });
  expect(await runAll(restarted)).toMatchObject({ pure: [3, 6, 9], joins: [[], [], ['e1']] });
});

test('what a plugin gives is stored exactly or refused, and its errors are told by their shape', async () => {
  const reads = {
    values: `yield [{ _id: 'a', at: new Date(0), bytes: Buffer.from('hi'), big: 2n ** 64n, small: 1n, gone: undefined,
      list: [undefined, NaN], url: new URL('http://a/'), copy: { text: '1.50', toJSON: () => '~f1.50' } }];`,
    single: `yield { _id: 'a' };`,
    map: `yield [{ _id: 'a', map: new Map() }];`,
    circle: `const a = { _id: 'a' }; a.a = a; yield [a];`,
    problem: `throw Object.assign(new Error(), { code: 'closed', kind: 'unavailable', problem: 'It is closed.', remedy: 'Wait.' });`,
    zod: `z.object({ n: z.number() }).parse({ n: 'one' });`,
    text: `throw 'Only text.';`,
    silent: `yield [{ _id: 'a' }]; await new Promise(() => {});`,
  };
  const pipes = Object.keys(reads).map((name) => pipe(name, { type: `odd.${name}` }));
  await using hub = await withPlugins(sourcesPlugin('odd', reads, { timeout: 0.5 }), ...pipes);

  const errors = Object.fromEntries(
    await Promise.all(pipes.map(async ({ _id }) => [_id, await hub.errorOf(_id)])),
  );

  expect((await hub.texts('values'))[0]).toContain(
    '"at":"~t1970-01-01T00:00:00Z","big":18446744073709551616,"bytes":"~baGk=","copy":"~f1.50","list":[null,null],"small":1,"url":"http://a/"',
  );
  expect(errors).toEqual({
    values: undefined,
    single: expect.stringContaining('"odd.single".read: It gave something other than a list of entities'),
    map: expect.stringContaining('a value of the class Map'),
    circle: expect.stringContaining('or holds itself'),
    problem: 'It is closed. Wait.',
    zod: expect.stringMatching(/expected number, received string.* at n$/),
    text: 'The plugin "odd" failed in "odd.text".read: Only text.',
    silent: 'The plugin "odd" gave no answer in "odd.silent".read within 0.5 s.',
  });
});
