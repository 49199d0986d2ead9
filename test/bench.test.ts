import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, jest, test } from '@jest/globals';
import { chartOf } from './bench/chart.mjs';
import { Report } from './bench/report.mjs';
import { summaryOfList } from './bench/summary.mjs';

const isLong = Boolean(process.env.TAHINI_TEST_ROUNDS);

// Each part starts processes of its own, so only those with peers run unless TAHINI_TEST_ROUNDS is set.
test('the main parts run, and Tahini agrees with the plain Node peer', async () => {
  // Not through scripts/bench.mjs, whose set-up could build again under other tests.
  const script = `import { benchmark } from './test/bench/benchmark.mjs';
    import { readOptions } from './test/bench/options.mjs';
    await benchmark(readOptions());`;
  const options = [
    `--only=transform,sync${isLong ? ',merge,memory,hub' : ''}`,
    ...'--rows=2000 --rounds=1 --pipes=8 --samples=2 --idle=1 --peers=node'.split(' '),
  ];
  const { stdout } = await promisify(execFile)(process.execPath, [
    '--input-type=module',
    '-e',
    script,
    '--',
    ...options,
  ]);

  expect(stdout).toMatch(/^All [1-9]\d* comparisons of counts and digests agreed\.$/m);
  for (const work of ['W1 transform, wide', 'W2', 'W3', 'W4'])
    expect(stdout).toMatch(new RegExp(`^\\| ${work} .* Node `, 'm'));
  const others = [
    'Merge of three',
    'Merge update',
    'REST pull',
    'Load 4,000',
    'Warm start',
    'API during',
    'A change',
    '8 pipes',
    'Preview',
    'Search 4,000',
  ];
  for (const work of isLong ? others : []) expect(stdout).toContain(`| ${work}`);
}, 480_000);

test('a difference in one value is a fault, and one in order or in the fields of a hub is not', () => {
  using logged = jest.spyOn(console, 'error').mockImplementation(() => undefined);
  const report = new Report([]);
  const [ada, bo] = [{ _id: 'ada', lines: [{ qty: 1 }], city: 'Oslo' }, { _id: 'bo' }];
  report.agree('W2', 'Node', summaryOfList([ada, bo]));
  report.agree('W2', 'DuckDB', summaryOfList([bo, { city: 'Oslo', _updated: 1, ...ada }]));
  expect(report.faults).toEqual([]);

  report.agree('W2', 'Tahini', summaryOfList([{ ...ada, lines: [{ qty: 2 }] }, bo]));
  expect(report.markdown()).toMatch(/^FAIL W2: Tahini gave digest \w+, and Node gave \w+\.$/m);
  expect(logged).toHaveBeenCalledTimes(1);
});

test('the chart sets Tahini beside the fastest peer, in a loss too', () => {
  using logged = jest.spyOn(console, 'error').mockImplementation(() => undefined);
  const report = new Report(['2 cores']);
  report.add('Won', { tahini: 1, Node: 5, DuckDB: 3 });
  report.add('Lost <&>', { tahini: 4, Node: 2, 'bare COPY': 1 });
  report.add('Alone', { tahini: 1 });
  const chart = chartOf(report.contests(['Node', 'DuckDB']), report.setting);

  expect(chart).toContain('<desc>Won: 3.0× as fast. Lost &#60;&#38;&#62;: 2.0× as slow.</desc>');
  expect(chart.match(/\w+ [\d.]+ s(?=<)/g)).toEqual([
    'Tahini 1.00 s',
    'DuckDB 3.00 s',
    'Tahini 4.00 s',
    'Node 2.00 s',
  ]);
  expect(logged).toHaveBeenCalledTimes(3);
});
