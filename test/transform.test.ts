import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { createFolder, dtl, jsonLines, spawnTahini, tahini } from '@tahini/testing';

async function transform(files, args, input = '') {
  await using folder = await createFolder(files);
  return await tahini(['transform', 'config.json', ...args], { cwd: folder.path, input });
}

test("a pipe's chain runs on a file, joins the given datasets, and leaves filtered entities out", async () => {
  const join = { datasets: ['ports p'], where: ['eq', '_S.port', 'p._id'], return: 'p.depth' };
  const { status, stdout, stderr } = await transform(
    {
      'config.json': {
        _id: 'ships',
        type: 'pipe',
        source: { type: 'sql', system: 'not-here' },
        transform: [dtl(['filter', '_S.port'], ['copy', 'port']), dtl(['add', 'depths', ['hops', join]])],
      },
      'ships.json': [{ _id: 'a', port: 'vik', spare: 1 }, { _id: 'b' }],
      'ports.jsonl': '{"_id": "vik", "depth": 6.0}\n',
    },
    ['ships.json', '--dataset', 'ports=ports.jsonl'],
  );
  expect([status, stdout, stderr]).toEqual([0, '{"_id":"a","depths":[6.0]}\n', '']);
});

test('a dataset that is joined but not given is pointed out, as is what the linter finds', async () => {
  const config = dtl(['add', 'port', ['lookup-entity', 'ports', '_s.port']]);
  const { status, stdout, stderr } = await transform({ 'config.json': config }, [], '{"_id": "a"}');
  expect([status, jsonLines(stdout)]).toEqual([0, [{ _id: 'a', port: null }]]);
  expect(stderr).toContain('Did you mean "_S.port"?');
  expect(stderr).toContain('--dataset ports=FILE');
});

test.each([
  ['{"_id": "a"}\n{"_id": "b",}', 'standard input:2: Broken JSON at entity 2'],
  ['{"_id": "a"}\n{"_id": "b", "bad": 1}', 'config.json, rules.default[0][2]: Entity "b": Bad one'],
  ['{"_id": "a"}\n{}', 'config.json, rules.default: Input entity 2: The target has no "_id".'],
])('a fault in %j is named, after the earlier results', async (input, message) => {
  const config = dtl(['if', '_S.bad', ['fail!', 'Bad one']]);
  expect(await transform({ 'config.json': config }, [], input)).toEqual({
    status: 1,
    stdout: '{"_id":"a"}\n',
    stderr: expect.stringContaining(message),
  });
});

test.each([
  [dtl(['cpy', '*']), [], 1, /^config\.json:5:7.*Did you mean "copy"/],
  [dtl(), ['gone.jsonl'], 1, /^gone\.jsonl: It cannot be read/],
  [dtl(), ['.'], 1, /^\.: It cannot be read/],
  [dtl(), ['--dataset', 'ports'], 2, /ID=FILE/],
])('wrong call %# says what is wrong', async (config, args, status, message) => {
  expect(await transform({ 'config.json': config }, args)).toEqual({
    status,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

/** Some 17 MB, which is enough for threads. */
const lines = Array(4)
  .fill(
    fc.sample(fc.record({ n: fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }), spare: fc.string() }), {
      seed: 1,
      numRuns: 1000,
    }),
  )
  .flat()
  .map((entity, at) => JSON.stringify({ _id: `${at}`, ...entity, padding: 'x'.repeat(4300) }));
const withLine = (line) => lines.with(3000, line).join('\n');
const config = dtl(
  ['filter', '_S.n'],
  ['copy', 'n'],
  ['add', 'ni', ['ni', '_S.uri']],
  ['if', '_S.bad', ['fail!', 'Bad one']],
);

test.each([
  ['plain lines', 0, () => `\ufeff${lines.join('\r\n')}`],
  [
    'an entity over many lines',
    0,
    () => withLine(`{"_id": "long", "n": [\n${lines.slice(0, 700).join(',\n')}]}`),
  ],
  ['a very long line', 0, () => withLine(`{"_id": "long", "n": "${'x'.repeat(9e6)}"}`)],
  [
    'URIs to number',
    0,
    () =>
      lines
        .map((line, at) => (at % 1000 ? line : `{"_id": "u", "n": 1, "uri": "~rhttp://${at}.test/a"}`))
        .join('\n'),
  ],
  ['an array', 0, () => `[\n${lines.join(',\n')}]`],
  ['broken JSON', 1, () => withLine('{"_id": "x", "spare": tru}')],
  ['a failing entity', 1, () => withLine('{"n": 1, "bad": true}')],
])('a large file with %s gives the same on threads as on one', async (_, status, text) => {
  const input = text();
  const results = [
    await transform({ 'config.json': config, 'standard input': input }, ['standard input']),
    await transform({ 'config.json': config }, [], input),
  ];
  const [threaded, plain] = results.map((result) => ({
    ...result,
    stdout: createHash('md5').update(result.stdout).digest('hex'),
  }));
  expect(threaded).toEqual(plain);
  expect([plain.status, results[1].stdout.split('\n').length > 2000]).toEqual([status, true]);
});

test('a reader that stops early ends the command quietly', async () => {
  await using folder = await createFolder({
    'config.json': dtl(['copy', '*']),
    'in.jsonl': lines.join('\n'),
  });
  const { child, ended } = spawnTahini(['transform', 'config.json', 'in.jsonl'], { cwd: folder.path });
  await once(child.stdout, 'data');
  child.stdout.destroy();
  expect(await ended).toMatchObject({ status: 0, stderr: '' });
});
