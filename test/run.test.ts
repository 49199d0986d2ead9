import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import {
  configFiles,
  createFolder,
  createHubDatabase,
  dataset,
  dtl,
  embedded,
  hops,
  jsonLines,
  pipe,
  receiver,
  serve,
  tahini,
} from '@tahini/testing';

/** On the Postgres that runs already. tutorial.test.ts has these commands start a private one. */
async function project(configs, files = {}) {
  const folder = await createFolder({ ...configFiles(...configs), ...files });
  const database = await createHubDatabase();
  const options = { cwd: folder.path, env: { DATABASE_URL: database.url } };
  const command = (...args) => tahini(args, options);
  return {
    ...folder,
    options,
    async [Symbol.asyncDispose]() {
      await database[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
    command,
    exported: async (...args) => jsonLines((await command('export', ...args)).stdout),
  };
}

const vega = (file) =>
  readFile(fileURLToPath(new URL(`../node_modules/vega-datasets/data/${file}`, import.meta.url)), 'utf8');

// The data is from the vega-datasets package, which credits its sources.
test('every flight is joined to its airport, a second run writes nothing, and a removed row is deleted', async () => {
  const [airports, flights] = [await vega('airports.csv'), JSON.parse(await vega('flights-5k.json'))];
  const idOf = ({ date, origin, destination, delay }) => [date, origin, destination, delay].join('|');
  const id = ['join', '|', ['list', '_S.date', '_S.origin', '_S.destination', ['string', '_S.delay']]];
  const state = ['first', hops('airports a', ['eq', '_S.origin', 'a.iata'], { return: 'a.state' })];
  await using here = await project(
    [
      pipe('a-joined', dataset('flights'), { transform: dtl(['copy', '*'], ['add', 'state', state]) }),
      pipe('airports', { type: 'csv', url: 'airports.csv', primary_key: 'iata' }),
      pipe(
        'flights',
        { type: 'json', url: 'flights.json' },
        { transform: dtl(['add', '_id', id], ['copy', '*']) },
      ),
    ],
    { 'airports.csv': airports, 'flights.json': flights },
  );
  const states = new Map(parse(airports, { columns: true }).map(({ iata, state }) => [iata, state]));
  const expected = new Map(flights.map((flight) => [idOf(flight), states.get(flight.origin)]));

  expect(await here.command('run', '.')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`airports: read 3,376, wrote 3,376`),
  });
  expect(new Map((await here.exported('a-joined')).map(({ _id, state }) => [_id, state]))).toEqual(expected);
  expect((await here.command('run', '.')).stdout.match(/wrote 0 /g)).toHaveLength(3);

  await here.write({ 'flights.json': flights.toSpliced(777, 1) });
  await here.command('run', '.');
  const history = await here.exported('a-joined', '--history', '--deleted');
  expect(history.slice(expected.size)).toMatchObject([{ _id: idOf(flights[777]), _deleted: true }]);
  expect(await here.exported('a-joined')).toHaveLength(expected.size - 1);
});

test('an invalid config names the file, the place and the fix, also of a misspelt key, and changes nothing', async () => {
  await using here = await project([pipe('good', embedded({ _id: 'old' }))]);
  await here.command('run', '.');
  await here.write(
    configFiles(
      pipe('good', embedded({ _id: 'new' })),
      pipe('bad', embedded(), { transform: dtl(['add', 'x', ['uper', 'a']]) }),
      pipe('slip', { type: 'dataset', datset: 'good' }),
    ),
  );

  const { status, stderr } = await here.command('run', '.');
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /^pipes\/bad\.conf\.json:\d+:\d+, transform\.rules\.default\[0\]\[2\].*"uper".*Did you mean "upper"\?/m,
  );
  expect(stderr).toMatch(/"datset" is not used\. Did you mean "dataset"\?\n(.*\n)?.*"dataset" is missing/);
  expect(await here.exported('good')).toMatchObject([{ _id: 'old' }]);
});

test('a pipe that fails, or is not supported, gives status 1 and lets the others run', async () => {
  await using here = await project(
    [
      pipe('broken', { type: 'json', url: 'broken.json' }),
      pipe('fine', embedded({ _id: 'a' })),
      pipe('graph', { type: 'sparql' }),
      receiver('inbox'),
    ],
    { 'broken.json': '[{"_id": "a"},\n{"_id" "b"}]' },
  );
  const { status, stdout } = await here.command('run', '.');

  expect(status).toBe(1);
  expect(stdout.trim().split('\n')).toEqual([
    'skip inbox: it is a receiver',
    expect.stringMatching(/^FAIL broken: broken\.json:2/),
    expect.stringMatching(/^ok {3}fine: read 1, wrote 1 in /),
    expect.stringMatching(/^FAIL graph: .*"sparql" is not supported/),
  ]);
  expect(await here.command('run', '.', '--pipe', 'fine')).toMatchObject({ status: 0 });
  expect(await here.command('run', '.', '--pipe', 'fien')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Did you mean "fine"?'),
  });
  expect(await here.command('export', 'fien')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Did you mean "fine"?'),
  });
  expect(await here.command('run')).toMatchObject({ status: 2 });
  expect(await here.command('export', 'fine', '--at', 'yesterday')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--at "yesterday" is not a time'),
  });
  expect(await tahini(['export', 'fine', '--data-dir', 'pipes'], { cwd: here.path })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('There is no hub in this folder'),
  });
});

test('a cycle runs until nothing changes', async () => {
  const depth = [
    '+',
    1,
    ['if-null', ['first', hops('depths d', ['eq', '_S.parent', 'd._id'], { return: 'd.depth' })], 0],
  ];
  await using here = await project([
    pipe('nodes', embedded({ _id: 'c', parent: 'b' }, { _id: 'b', parent: 'a' }, { _id: 'a' })),
    pipe('depths', dataset('nodes'), { transform: dtl(['add', 'depth', depth]) }),
  ]);

  expect(await here.command('run', '.')).toMatchObject({ status: 0 });
  expect(Object.fromEntries((await here.exported('depths')).map(({ _id, depth }) => [_id, depth]))).toEqual({
    a: 1,
    b: 2,
    c: 3,
  });
});

test("a profile's variables keep their type, and a config that leaves the project leaves the hub", async () => {
  await using here = await project(
    [pipe('a', embedded({ _id: 'x', n: '$ENV(n)', text: 'n is $ENV(n)' })), pipe('b', embedded())],
    {
      'test-env.json': '\ufeff{"n": 1, "n": 2}',
      'prod-env.json': { n: 3 },
    },
  );
  await here.command('run', '.');
  expect(await here.exported('a')).toMatchObject([{ n: 2, text: 'n is 2' }]);

  await rm(join(here.path, 'pipes/b.conf.json'));
  await here.command('run', '.', '--profile', 'prod');
  expect(await here.exported('a')).toMatchObject([{ n: 3 }]);
  expect((await here.command('run', '.', '--pipe', 'b')).stderr).toContain('There is no pipe "b".');
});

test('a secret is stored by command, and a run sends it', async () => {
  const keys = [];
  await using api = await serve(({ request }) => (keys.push(request.headers['x-key']), []));
  const system = {
    _id: 'api',
    type: 'system:url',
    url_pattern: api.url,
    headers: { 'x-key': '$SECRET(key)' },
  };
  await using here = await project([system, pipe('docks', { type: 'json', system: 'api', url: '/' })]);
  expect((await here.command('run', '.')).stdout).toContain('"tahini secret"');

  expect(
    await tahini(['secret', 'key', '--system', 'api'], { ...here.options, input: 'hush\n' }),
  ).toMatchObject({ status: 0 });
  expect(
    await tahini(['secret', 'key', '--system', 'api', '--data-dir', 'elsewhere'], {
      ...here.options,
      input: 'lost',
    }),
  ).toMatchObject({ status: 1, stderr: expect.stringContaining("The hub's key is not here") });
  await here.command('run', '.');
  expect(keys).toEqual(['hush']);
});

test('a half-saved CSV file changes nothing, and what a source remarks on is shown', async () => {
  await using here = await project([pipe('docks', { type: 'csv', url: 'docks.csv', primary_key: 'id' })], {
    'docks.csv': 'Our docks\nid,name\n1,Tromsø\n2,Bodø\n3,Alta',
  });
  expect(await here.command('run', '.')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('docks: The header is on line 2.'),
  });

  await here.write({ 'docks.csv': 'id,name\n1,Tromsø\n2' });
  expect((await here.command('run', '.')).stdout).toContain(
    'docks.csv:3: The file ends in the middle of a row',
  );
  expect((await here.exported('docks')).map(({ name }) => name)).toEqual(['Tromsø', 'Bodø', 'Alta']);
});

test('an option that could have no effect is refused', async () => {
  const calls = [
    ['prepare', '--profile', 'prod'],
    ['eval', '--project', 'no-such-folder'],
  ];
  expect(await Promise.all(calls.map((args) => tahini(args)))).toMatchObject([
    { status: 2, stderr: expect.stringContaining('--profile needs a project') },
    { status: 2, stderr: expect.stringContaining('There is no such folder') },
  ]);
});
