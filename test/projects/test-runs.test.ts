import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { describe, expect, test } from '@jest/globals';
import { configFiles, dataset, dtl, embedded, hops, pipe, receiver, serve } from '@tahini/testing';
import { dock, expecting, namespaced, out, published, useProject } from './open-project';

const project = useProject();
const BOM = '\ufeff';
const one = [{ _id: '7' }];
const passes = { out: 'passed' };
const passing = { ...dock(one), ...expecting(one) };
const failing = dtl(['fail!', 'the rope broke']);

describe('the project folder', () => {
  test('configs are at any depth, go by their case-sensitive _id, and may have a BOM or be a list', async () => {
    const files = {
      'pipes/in/deep/first.conf.json':
        BOM + JSON.stringify([pipe('dock', embedded(...one)), pipe('Dock', embedded({ _id: '8' }))]),
      'pipes/other-name.conf.json': out(),
      'pipes/notes.json': 'not JSON',
      'pipes/._first.conf.json': 'left by macOS',
      'drafts/x.conf.json': 'not JSON',
      'expected/out.test.json': `${BOM}{}`,
      'expected/out.json': BOM + JSON.stringify(one),
      'expected/stray.json': 'an output with no test',
    };
    expect(await project.test(files)).toEqual(passes);
  });

  test('variables keep their type, also in DTL; the last of a name wins, and the parent folder over that', async () => {
    const files = {
      ...dock(one, { transform: dtl(['add', 'all', ['list', '$ENV(n)', '$ENV(twice)', '$ENV(forced)']]) }),
      'test-env.json': `${BOM}{"n": 2, "twice": "a", "twice": "b", "forced": "own"}`,
      'prod-env.json': { n: true, twice: 'p' },
      '../.additional_parameters.json': { forced: 'parent' },
      ...expecting([{ _id: '7', all: [2, 'b', 'parent'] }]),
    };
    expect(await project.test(files)).toEqual(passes);
    expect((await project.test(undefined, { profile: 'prod' })).out).toContain(
      'all[0]: expected 2, got true',
    );
    await expect(project.pass({ profile: 'nope' })).rejects.toThrow('nope-env.json');
  });

  test('test data at any depth is posted to its receiver, and data for no receiver is named', async () => {
    const files = {
      ...configFiles(receiver('dock'), out()),
      'testdata/x/y/dock.json': BOM + JSON.stringify(one),
      'testdata/dok.json': [],
      ...expecting(one),
    };
    expect(await project.test(files)).toEqual(passes);
    expect(project.said).toEqual([
      expect.stringMatching(/testdata\/dok.json: This is not posted.*Did you mean "dock"/),
    ]);

    await project.write({ 'testdata/x/y/dock.json': '[{"_id": ' });
    expect((await project.test()).out).toContain('testdata/x/y/dock.json');
  });

  test('a whitelist loads only its configs, the metadata too, and skips other tests and test data', async () => {
    const files = {
      ...namespaced,
      ...dock(one),
      ...expecting(one, { stage: 'source' }),
      ...configFiles(pipe('other', dataset('dock'), published)),
      'pipes/broken.conf.json': '{',
      'expected/other.test.json': {},
      'testdata/gone.json': [],
      'short.txt': 'pipes/dock.conf.json\r\npipes/out.conf.json\r\n',
      'long.txt': 'node-metadata.conf.json\npipes/dock.conf.json\npipes/out.conf.json',
    };
    expect(await project.test(files, { whitelist: project.path('short.txt') })).toEqual(passes);
    expect(project.said).toEqual([]);
    expect((await project.test(undefined, { whitelist: project.path('long.txt') })).out).toContain(
      '"dock:7"',
    );

    await project.pass({ whitelist: project.path('short.txt'), update: true });
    expect(existsSync(project.path('expected/other.test.json'))).toBe(true);
  });

  test('a pipe may have several tests, each with its own pipe, file, stage and labels', async () => {
    const stages = {
      source: [{ _id: 'dock:7', 'dock:a': 1 }],
      'before-transforms': [{ _id: 'out:dock:7', 'out:dock:a': 1 }],
      'after-transforms': [{ _id: 'out:dock:7', 'out:b': 1 }],
      sink: [{ _id: '7', b: 1 }],
    };
    const files = {
      ...namespaced,
      ...dock([{ _id: '7', a: 1 }], { add_namespaces: true, transform: dtl(['add', 'b', '_S.a']) }),
    };
    for (const [stage, entities] of Object.entries(stages)) {
      files[`expected/${stage}.test.json`] = {
        _id: 'label',
        name: 'Label',
        pipe: 'out',
        stage,
        file: `more/${stage}.txt`,
      };
      files[`expected/more/${stage}.txt`] = entities;
    }
    expect(Object.values(await project.test(files))).toEqual(Array(4).fill('passed'));
    expect(project.said).toEqual([]);
  });

  test('the endpoint says what is compared, whatever the sink, and parameters are the query', async () => {
    const sink = { type: 'csv_endpoint', columns: ['_id', 'who'] };
    const entities = [
      { _id: '7', who: null, more: 1 },
      { _id: '8', who: null, more: 1 },
    ];
    const results = await project.test({
      ...dock([...one, { _id: '8' }], { sink, transform: dtl(['add', 'who', '_B.who'], ['add', 'more', 1]) }),
      ...expecting(entities),
      'expected/excel.test.json': { pipe: 'out', endpoint: 'excel', file: 'out.json' },
      'expected/csv.test.json': {
        pipe: 'out',
        endpoint: 'csv',
        file: 'out.csv',
        parameters: { who: 'me', limit: 1 },
      },
      'expected/xml.test.json': { pipe: 'out', endpoint: 'xml', file: 'out.csv' },
      'expected/out.csv': '_id,who\r\n7,me\r\n',
    });
    expect(results).toEqual({
      out: 'passed',
      excel: 'passed',
      csv: 'passed',
      xml: expect.stringContaining('csv_endpoint'),
    });
  });
});

describe('what needs a test', () => {
  test('an output pipe with no test, a test with no output, and a test of another pipe all fail', async () => {
    const results = await project.test({
      ...dock(one),
      ...configFiles(
        pipe('untested', dataset('dock'), { sink: { type: 'null' } }),
        pipe(
          'fixed',
          { type: 'conditional', condition: 'a', alternatives: { a: embedded(...one) } },
          published,
        ),
        pipe('skipped', dataset('dock'), published),
      ),
      'expected/out.test.json': {},
      'expected/dock.test.json': {},
      'expected/fixed.test.json': {},
      'expected/ou.test.json': {},
      'expected/skipped.test.json': { ignore: true },
      'expected/bad.test.json': { blacklist: 'a' },
      'expected/away.test.json': { pipe: 'out', file: '../pipes/out.conf.json' },
    });
    expect(results).toEqual({
      out: expect.stringContaining('There is no expected/out.json'),
      untested: expect.stringContaining('has no test'),
      dock: expect.stringContaining('it writes a dataset'),
      fixed: expect.stringContaining('its source is embedded'),
      ou: expect.stringContaining('Did you mean "out"'),
      skipped: 'skipped',
      bad: expect.stringContaining('expected/bad.test.json:2:16, blacklist'),
      away: expect.stringContaining('cannot hold an expected output'),
    });
  });

  test('no tests at all is only a warning', async () => {
    expect(await project.test(dock(one))).toEqual({});
    expect(project.said).toEqual([expect.stringContaining('no tests')]);
  });

  test.each(['[{"_id": "7"},]', '{"_id": "7"}'])(
    'the expected output %s is refused by name',
    async (text) => {
      expect((await project.test({ ...dock(one), ...expecting(text) })).out).toMatch(/^expected\/out\.json:/);
    },
  );
});

describe('running', () => {
  test.each(['off', 'manual'])('a pump that is %s runs', async (mode) => {
    const files = configFiles(
      pipe('dock', embedded(...one), { pump: { mode } }),
      out('dock', { pump: { mode } }),
    );
    expect(await project.test({ ...files, ...expecting(one) })).toEqual(passes);
  });

  test('a cycle that never settles fails the tests that depend on it', async () => {
    const next = [
      '+',
      1,
      ['coalesce', ['list', ['first', hops('dock d', ['eq', '_S._id', 'd._id'], { return: 'd.n' })], 0]],
    ];
    const files = configFiles(pipe('dock', embedded(...one), { transform: dtl(['add', 'n', next]) }), out());
    expect((await project.test({ ...files, ...expecting([]) })).out).toContain('after 100 rounds');
  });

  test('a pipe that fails fails the tests after it, even one whose output matches, and otherwise the run', async () => {
    const results = await project.test({
      ...configFiles(
        pipe('dock', embedded(...one), { transform: failing }),
        pipe('aside', embedded(...one), { transform: failing }),
        out(),
      ),
      ...expecting([]),
    });
    expect(results).toEqual({
      out: expect.stringMatching(/It depends on the pipe "dock".*the rope broke/),
      'pipes/aside.conf.json': expect.stringContaining('the rope broke'),
    });
  });

  test('a config with an error fails, one that is unsupported or lacks a variable does not, and neither stops the rest', async () => {
    const results = await project.test({
      ...passing,
      ...configFiles(
        pipe('wrong', dataset('dock'), { transform: dtl(['ad', 'a', 1]) }),
        pipe('foreign', dataset('dock'), { sink: { enable_optimistic_locking: true } }),
        pipe('locked', dataset('dock'), { transform: dtl(['add', 'a', '$ENV(unset)']) }),
      ),
    });
    expect(results).toEqual({
      out: 'passed',
      'pipes/wrong.conf.json': expect.stringContaining('Did you mean "add"'),
    });
    expect(project.said.sort()).toEqual([
      expect.stringContaining('"foreign"'),
      expect.stringContaining('"locked"'),
    ]);
  });

  test('a secret that a rule needs is made up, unless it is given', async () => {
    const opened = (key) => ({
      ...dock(one, { transform: dtl(['add', 'a', ['decrypt', '$SECRET(key)', ['encrypt', key, 1]]]) }),
      ...expecting([{ _id: '7', a: 1 }]),
    });
    expect(await project.test(opened('$SECRET(key)'))).toEqual(passes);
    expect(project.said).toEqual([expect.stringContaining('"key" had a made-up value')]);
    expect(await project.test(opened('sesame'))).not.toEqual(passes);
    expect(await project.test(opened('sesame'), { secrets: new Map([['key', 'sesame']]) })).toEqual(passes);
    expect(project.said).toEqual([]);
  });

  test('only the tests of a named pipe run, and it must be an output pipe', async () => {
    const files = {
      ...passing,
      ...configFiles(pipe('aside', embedded(...one), { transform: failing })),
      'expected/gone.test.json': {},
    };
    expect(await project.test(files, { pipes: ['out'] })).toEqual(passes);
    await expect(project.pass({ pipes: ['dock'] })).rejects.toThrow('not an output pipe');
  });

  test('a template runs as long as it makes no request, and one with a bad dataset id stops no other pipe', async () => {
    const collect = (more) => ({
      type: 'template',
      template: 'transform-collect-rest',
      properties: { primary_key: 'id', rest_system: 'erp', ...more },
    });
    const files = (more) => ({
      ...configFiles(
        pipe('dock', embedded({ _id: '7', id: 7 }), { transform: collect(more) }),
        out('dock', { transform: dtl(['copy', 'id']) }),
      ),
      ...expecting([{ _id: '7', id: 7 }]),
    });
    expect(await project.test(files({ share_dataset: 'shared' }))).toEqual(passes);
    expect((await project.test(files({ share_dataset: 'shared', operation_lookup: 'get' }))).out).toContain(
      'calls another system',
    );
    expect((await project.test(files({ share_dataset: 'a b c' }))).out).toMatch(/pipes\/dock.conf.json:\d+/);
  });

  test('nothing outside is contacted: no source, no transform and no sink', async () => {
    await using server = await serve(() => one);
    const call = { type: 'http', system: 'erp', url: 'enrich' };
    const tested = (id, source, more) => ({
      ...configFiles(pipe(id, source, { ...published, ...more })),
      [`expected/${id}.test.json`]: {},
      [`expected/${id}.json`]: id === 'sent' || id === 'file' ? one : [],
    });
    const results = await project.test({
      ...configFiles(
        { _id: 'erp', type: 'system:url', url_pattern: `${server.url}/%s` },
        pipe('dock', embedded(...one)),
        pipe('by-system', { type: 'json', system: 'erp', url: 'docks' }),
        pipe('by-url', { type: 'json', url: `${server.url}/docks` }),
        pipe('enriched', dataset('dock'), { transform: call }),
        pipe('by-address', dataset('dock'), { transform: { type: 'http', url: server.url } }),
        pipe('by-rest', dataset('dock'), { transform: { type: 'rest', system: 'api', operation: 'get' } }),
        {
          _id: 'api',
          type: 'system:rest',
          url_pattern: `${server.url}/%s`,
          operations: { get: { method: 'GET', url: 'a' } },
        },
        pipe('schema-1', dataset('dock'), { transform: { type: 'json_schema', schema_url: server.url } }),
        pipe('schema-2', dataset('dock'), {
          transform: { type: 'json_schema', system: 'erp', schema_url: 's' },
        }),
        pipe('unneeded', dataset('dock'), { transform: call }),
      ),
      'docks.json': one,
      ...tested('sent', dataset('dock'), { sink: { type: 'json', system: 'erp', url: 'in' } }),
      ...tested('file', { type: 'json', url: 'docks.json' }),
      ...tested('empty', { type: 'union_datasets', datasets: ['by-system', 'by-url'] }, { transform: call }),
      ...tested('direct', { type: 'json', url: `${server.url}/docks` }),
      ...tested('after-call', dataset('enriched')),
    });
    expect(results).toEqual({
      sent: 'passed',
      file: 'passed',
      empty: 'passed',
      direct: expect.stringContaining('source is outside'),
      'after-call': expect.stringMatching(/"enriched".*"http" calls another system/),
    });
    expect(project.said.join('\n')).toMatch(/Tests depend on the pipe "by-system"\. Its source is outside/);
    expect(server.requests).toEqual([]);
  });
});

describe('an update', () => {
  test('writes outputs, adds and removes tests, and leaves what then passes', async () => {
    const xml = {
      sink: { type: 'xml_endpoint', wrapper: 'docks' },
      transform: dtl(['add', '<dock>', '_S._id']),
    };
    const files = {
      ...dock([{ _id: '8', z: 1, a: 'Ø<&>' }, ...one, { _id: '9', _deleted: true }]),
      ...configFiles(pipe('doc', dataset('dock'), xml)),
      'expected/doc.test.json': { endpoint: 'xml', file: 'doc.xml' },
      'expected/gone.test.json': {},
    };
    expect(await project.test(files, { update: true })).toEqual({ out: 'passed', doc: 'passed' });
    expect(await project.read('expected/out.test.json')).toBe('{}\n');
    expect(await project.read('expected/out.json')).toBe(
      '[\n  {\n    "_id": "7"\n  },\n  {\n    "_id": "8",\n    "a": "Ø\\u003c\\u0026\\u003e",\n    "z": 1\n  }\n]\n',
    );
    expect(await project.read('expected/doc.xml')).toBe(
      '<docks>\n  <dock>8</dock>\n  <dock>7</dock>\n</docks>\n',
    );
    expect(existsSync(project.path('expected/gone.test.json'))).toBe(false);
    expect(await project.test()).toEqual({ out: 'passed', doc: 'passed' });
  });

  test('writes nothing for a test whose input failed', async () => {
    const files = {
      ...configFiles(pipe('dock', embedded(...one), { transform: failing }), out()),
      ...expecting(one),
    };
    expect((await project.test(files, { update: true })).out).toContain('the rope broke');
    expect(JSON.parse(await project.read('expected/out.json'))).toEqual(one);
  });
});

test('after an edit, only what it affects runs again, and gives what a first load would', async () => {
  const side = {
    ...configFiles(pipe('ship', embedded(...one)), pipe('side', dataset('ship'), published)),
    'expected/side.test.json': {},
    'expected/side.json': one,
  };
  await project.test({
    ...side,
    ...configFiles(receiver('dock'), pipe('quay', dataset('dock')), out('quay')),
    'testdata/dock.json': one,
    ...expecting(one, { ignore_deletes: false }),
  });
  const lastRun = async () => (await project.query('select coalesce(max(id), 0) as id from run')).rows[0].id;
  async function edit(change) {
    const before = await lastRun();
    await change();
    const fresh = (await project.pass()).filter(({ isReused }) => !isReused);
    const { rows } = await project.query(`select pipe_id from run where id > ${before} order by id`);
    return [...rows.map((row) => row.pipe_id), ...fresh.map(({ name, status }) => `${name} ${status}`)];
  }

  expect(await edit(() => undefined)).toEqual([]);
  expect(await edit(() => project.write({ 'testdata/dock.json': [{ _id: '8' }] }))).toEqual([
    'dock',
    'quay',
    'out failed',
  ]);
  expect(await edit(() => project.write({ 'expected/out.json': [{ _id: '8' }] }))).toEqual(['out passed']);
  expect(
    await edit(() =>
      project.write(configFiles(pipe('quay', dataset('dock'), { transform: dtl(['copy', '*']) }))),
    ),
  ).toEqual(['quay', 'out passed']);
  expect(await edit(() => rm(project.path('pipes/ship.conf.json')))).toEqual(['side failed']);
});

test('an edit of a mapping runs its pipes again', async () => {
  const labelling = (constant) => ({
    'mappings/label.conf.json': {
      _id: 'label',
      type: 'mapping',
      from: { dataset: 'dock' },
      to: { dataset: 'labelled' },
      fields: [{ to: 'label', parts: [{ constant }] }],
    },
  });
  const transform = { type: 'mapping', mapping: 'label' };
  const configs = [pipe('dock', embedded({ _id: 'a' })), pipe('labelled', dataset('dock'), { transform })];
  const files = { ...configFiles(...configs, out('labelled')), ...expecting([{ _id: 'a', label: 'old' }]) };
  expect(await project.test({ ...files, ...labelling('old') })).toEqual({ out: 'passed' });

  await project.write(labelling('new'));
  expect(await project.test()).toEqual({ out: expect.stringContaining('expected "old", got "new"') });
});
