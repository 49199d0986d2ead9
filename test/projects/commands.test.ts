import { readdir, readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { SaxesParser } from 'saxes';
import {
  configFiles,
  createFolder,
  dataset,
  embedded,
  eventually,
  pipe,
  postgresUrl,
  spawnTahini,
  startHub,
  tahini,
} from '@tahini/testing';
import { largeProject, TESTS_PER_REGION } from './large-project.mjs';

const shared = () => ['--postgres', postgresUrl()];

test('a project of the usual shape passes, and fails when one expected value in any format is changed', async () => {
  const files = largeProject(2);
  await using folder = await createFolder(files);
  await using scratch = await createFolder();
  // Its own Postgres, in a folder that it removes, though the variable names another.
  const env = { TMPDIR: scratch.path, DATABASE_URL: 'not a URL' };
  const passed = await tahini(['test', folder.path], { env });
  expect(passed).toMatchObject({ status: 0, stderr: '' });
  expect(passed.stdout).toMatch(new RegExp(`^(ok r\\S+\\n)+${2 * TESTS_PER_REGION} passed, 0 failed\\n$`));
  expect(await readdir(scratch.path)).toEqual([]);

  const [json, csv, xml] = [
    'person-shop-endpoint.json',
    'person-list-endpoint.csv',
    'firm-xml-endpoint.xml',
  ].map((name) => `expected/r1-${name}`);
  const { spent } = files[json][3];
  await folder.write({
    [json]: files[json].with(3, { ...files[json][3], spent: -1 }),
    [csv]: files[csv].replace('c003', 'c333'),
    [xml]: files[xml].replace('"903"', '"309"'),
  });
  const report = join(scratch.path, 'reports/junit.xml');
  const failed = await tahini(['test', folder.path, '--junit', report, ...shared()]);
  expect(failed.status).toBe(1);
  expect(failed.stdout).toContain(
    `FAIL r1-person-shop-endpoint\n    _id "c003"\n      spent: expected -1, got ${spent}\n`,
  );
  expect(failed.stdout).toContain('FAIL r1-person-list-endpoint\n    line 5: expected "c333');
  expect(failed.stdout).toMatch(/FAIL r1-firm-xml-endpoint\n.*309.*903/);
  expect(failed.stdout).toMatch(/\n9 passed, 3 failed\n$/);

  const tags = [];
  const parser = new SaxesParser();
  parser.on('opentag', (tag) => tags.push(tag));
  parser.write(await readFile(report, 'utf8')).close();
  expect(tags[1].attributes).toMatchObject({ tests: '12', failures: '3' });
  expect(tags.filter(({ name }) => name === 'failure')).toHaveLength(3);

  const checked = await tahini(['check', folder.path, '--strict']);
  expect(checked.status).toBe(0);
  expect(checked.stdout).toMatch(/\n0 errors, 0 unsupported, \d+ warnings\n$/);
});

test('init makes a project that checks clean and passes, and a watch follows edits to it', async () => {
  await using folder = await createFolder();
  const project = join(folder.path, 'new');
  expect((await tahini(['init', project])).status).toBe(0);
  expect(await tahini(['check', project, '--json'])).toMatchObject({ status: 0, stdout: '[]\n' });
  expect(await tahini(['init', project])).toMatchObject({ status: 1, stdout: '' });

  await folder.write({ 'new/expected/b.json': [{}, {}] });
  const { child, output, ended } = spawnTahini(['test', project, '--watch', ...shared()]);
  const printed = (name, pattern) => eventually(() => expect(output[name]).toMatch(pattern));
  const passes = () => output.stderr.split('Waiting for a change').length - 1;
  /** In one step and between two passes, so that exactly one pass follows it. */
  async function edit(file, draft) {
    const before = passes();
    await folder.write({ draft });
    await rename(join(folder.path, 'draft'), join(project, file));
    await eventually(() => expect(passes()).toBe(before + 1));
  }
  try {
    await printed('stdout', /^ok customer-report\n1 passed, 0 failed\n$/);
    await printed('stderr', /Waiting for a change/);
    await edit('testdata/shop-order.json', [{ _id: 'a', customer: 1, amount: 150 }]);
    await printed('stdout', /total: expected 900, got 0\n0 passed, 1 failed\n$/);
    await edit('pipes/half.conf.json', '{');
    await printed('stderr', /half\.conf\.json/);
    await edit('expected/customer-report.test.json', { blacklist: ['*'], file: 'b.json' });
    await edit('pipes/half.conf.json', []);
    await printed('stdout', /ok customer-report\n1 passed, 0 failed\n$/);
  } finally {
    child.kill('SIGINT');
  }
  expect((await ended).status).toBe(0);
});

test('check gives each finding a file, a line and a severity, and reads on past a file that is broken', async () => {
  await using hub = await startHub();
  await hub.request('POST', '/api/secrets', { known: 'x' });
  await using folder = await createFolder({
    ...configFiles(
      {
        _id: 'erp',
        type: 'system:url',
        base_url: 'https://erp.invalid/',
        headers: { a: '$SECRET(known)', b: '$SECRET(unknown)' },
      },
      { _id: 'old', type: 'system:url', base_url: 'http://old.invalid/', authentication: 'ntlm' },
      pipe('dock', { type: 'json', url: 'docks.json' }),
      pipe('foreign', { type: 'sparql' }),
      pipe('out', dataset('dok'), { sink: { type: 'json', system: 'erp', url: '$ENV(path)' } }),
    ),
    'pipes/broken.conf.json': '{\n  "_id": "a"\n  "type": "pipe"\n}',
    'pipes/latin.conf.json': Buffer.from('"ø"', 'latin1'),
    'pipes/two.conf.json': [pipe('a', embedded()), pipe('b', { type: 'embeded' })],
  });
  const { status, stdout } = await hub.command('check', folder.path, '--json');
  const findings = JSON.parse(stdout);
  expect(status).toBe(1);
  expect(
    findings.map(({ file, line, id, severity, code }) => `${file}:${line} ${id} ${severity} ${code}`),
  ).toEqual([
    'pipes/broken.conf.json:3 null error invalid-json',
    'pipes/dock.conf.json:1 dock warning default-differs',
    'pipes/dock.conf.json:6 dock warning no-file',
    'pipes/foreign.conf.json:5 foreign unsupported unsupported-type',
    'pipes/latin.conf.json:1 null error unreadable-file',
    'pipes/out.conf.json:6 out warning unwritten-dataset',
    'pipes/out.conf.json:11 out warning missing-variable',
    'pipes/two.conf.json:2 a warning default-differs',
    'pipes/two.conf.json:14 b error unknown-type',
    'systems/erp.conf.json:1 erp warning default-differs',
    'systems/erp.conf.json:7 erp warning missing-secret',
    'systems/old.conf.json:5 old unsupported unsupported-option',
  ]);
  expect(findings[5]).toMatchObject({
    path: 'source.dataset',
    message: expect.stringContaining('Did you mean "dock"'),
  });

  await folder.write({ 'only.txt': 'pipes/foreign.conf.json' });
  const check = (...more) =>
    tahini(['check', folder.path, '--whitelist', join(folder.path, 'only.txt'), ...more]);
  expect([(await check()).status, (await check('--strict')).status]).toEqual([0, 1]);
});
