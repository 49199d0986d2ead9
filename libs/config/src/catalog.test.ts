import { expect, test } from '@jest/globals';
import { describe } from '@tahini/problem';
import { defineDatasetSink, defineSource, defineSystem, z } from '@tahini/sdk';
import { Catalog, nextCronTime, parseSubset, splitConfigs } from './index';

const about = { summary: '', example: {} };
const connectors = {
  systems: [defineSystem({ ...about, type: 'system:url', config: z.object({ password: z.string() }) })],
  sources: [
    defineSource({
      ...about,
      type: 'json',
      systems: ['system:url'],
      unsupported: ['subset'],
      config: z.object({ url: z.string().describe('Where the entities are.') }),
    }),
    defineSource({ ...about, type: 'http_endpoint', isReceiver: true, config: z.object({}) }),
  ],
  sinks: [
    defineDatasetSink({
      ...about,
      type: 'dataset',
      config: z.object({ breaker: z.int().optional() }),
      target: ({ breaker }, id) => ({ id, breaker }),
    }),
  ],
};

const catalogOf = (text, variables = {}) =>
  new Catalog(
    { documents: splitConfigs({ file: 'p.json', text }), variables: new Map(Object.entries(variables)) },
    connectors,
  );
const pipe = (more) =>
  JSON.stringify({ _id: 'p', type: 'pipe', source: { type: 'json', url: 'u' }, ...more }, null, 2);

function findings(text, variables = {}) {
  const catalog = catalogOf(text, variables);
  return catalog
    .findingsOf({ kind: 'pipe', id: 'p' })
    .map((finding) => `${finding.severity} ${describe(finding)}`);
}

test.each([
  ['{"_id": "p"\n "type": "pipe"}', 'p.json:2:2: A comma is missing. Put one before this.'],
  ['{"_id": "p", }', 'p.json:1:14: A key should come here.'],
  ['// note\n{}', 'p.json:1:1: JSON has no comments.'],
  ['', 'p.json:1:1: '],
  ['7', 'A config is a JSON object.'],
  ['{"_id": "a/b", "type": "pipe"}', 'p.json:1:9, _id: "a/b" cannot be an id.'],
  [
    '[{"_id": "p", "type": "pipe"},\n{"_id": "q",\n"type": "pype"}]',
    'p.json:3:9, type: "pype" is no type of config. Did you mean "pipe"?',
  ],
  ['['.repeat(100_000), 'nested over 200 deep'],
])('text that is no config is refused with its place', (text, message) => {
  expect(() => catalogOf(text)).toThrow(message);
});

test.each([
  [{ source: undefined }, 'error p.json:1:1, source: "source" is missing.'],
  [{ source: 'json' }, 'error p.json:4:13, source: This is text. Make it an object.'],
  [
    { source: { type: 'json' } },
    'error p.json:4:3, source.url: "url" is missing. Add it. Where the entities are.',
  ],
  [{ source: { type: 'json', url: 7 } }, 'error p.json:6:12, source.url: "url" is a number. Make it text.'],
  [
    { source: { type: 'json', url: 'u', system: 'api' } },
    'error p.json:7:15, source.system: There is no system "api".',
  ],
  [
    { source: { type: 'json', url: 'u', subset: [] } },
    'unsupported p.json:7:15, source.subset: "subset" is not supported.',
  ],
  [
    { source: { type: 'sparql' } },
    'unsupported p.json:5:13, source.type: The source type "sparql" is not supported.',
  ],
  [
    { pump: { mode: 'manuel' } },
    'error p.json:9:13, pump.mode: "mode" cannot be "manuel". Did you mean "manual"?',
  ],
  [
    { pump: { cron_expression: '0 0 1' } },
    'pump.cron_expression: "0 0 1" is not a cron expression: it has 3 fields.',
  ],
  [
    { pump: { shedule_interval: 5 } },
    'warning p.json:9:25, pump.shedule_interval: "shedule_interval" is not used. Did you mean "schedule_interval"?',
  ],
  [{ batch_size: '$ENV(size)' }, 'warning p.json:8:17, batch_size: The variable "size" is not set.'],
  [
    { source: { type: 'http_endpoint' }, sink: { breaker: 5 } },
    'unsupported p.json:7:3, sink: A receiver cannot have a circuit breaker.',
  ],
])('%j is reported by name', (more, finding) => {
  expect(findings(pipe(more))).toEqual([expect.stringContaining(finding)]);
});

test('a missing variable stops only a pipe that needs it', () => {
  const canRun = (more) => {
    const catalog = catalogOf(pipe(more));
    return catalog.canRun(catalog.pipe('p'));
  };
  expect(canRun({ source: { type: 'json', url: '$ENV(url)' } })).toBe(false);
  expect(canRun({ namespaces: { identity: '$ENV(name)' } })).toBe(false);
  expect(canRun({ pump: { schedule_interval: '$ENV(seconds)' }, comment: '$ENV(gone)' })).toBe(true);
});

test('an option that lacks its variable leaves those beside it in force', () => {
  const gone = '$ENV(gone)';
  const metadata = {
    type: 'metadata',
    global_defaults: { max_merged: gone, if_source_empty: 'fail' },
    task_manager: { disable_user_pipes: gone, disable_pump_scheduler: true },
  };
  const pipeWith = (mode) =>
    pipe({
      batch_size: gone,
      disable_set_last_seen: true,
      pump: { mode, batch_retries: gone, max_read_retries: 2 },
    });
  const catalog = catalogOf(`[${JSON.stringify(metadata)}, ${pipeWith('off')}]`);

  expect(catalog.areSchedulesOff).toBe(true);
  expect(catalog.pipe('p')).toMatchObject({
    allowsReset: false,
    pump: { mode: 'off', max_read_retries: 2 },
    plan: { source: { ifEmpty: 'fail' } },
  });
  expect(catalogOf(pipeWith('scheduled')).pipe('p').pump.mode).toBe('manual');
});

test('a pipe does not run on a guess at a setting of the metadata', () => {
  const gone = '$ENV(gone)';
  const under = (settings, own = {}) =>
    catalogOf(`[${JSON.stringify({ type: 'metadata', ...settings })}, ${pipe(own)}]`);
  const obstacleIn = (catalog) => catalog.obstacleOf(catalog.pipe('p'))?.message;
  const unnamed = under({ namespaced_identifiers: gone });

  expect(obstacleIn(unnamed)).toContain(
    'It goes by the metadata\'s "namespaced_identifiers", which cannot be read. The variable "gone" is not set.',
  );
  expect(() => parseSubset('["eq", "_S.a", 1]', 'p', unnamed.defaults)).toThrow('"gone" is not set');
  expect(obstacleIn(unnamed.with({ variables: new Map([['gone', 'false']]) }))).toBeUndefined();
  expect(
    obstacleIn(under({ namespaced_identifiers: gone }, { namespaced_identifiers: true })),
  ).toBeUndefined();
  expect(obstacleIn(under({ namespaced_identifiers: 'yes' }))).toContain('Make it true or false');
  expect(obstacleIn(under({ namespaces: { default: { a: `${gone}/a/` } } }))).toContain('"namespaces"');
  for (const key of ['if_source_empty', 'reprocessing_policy', 'rescan_when_config_changes'])
    expect(obstacleIn(under({ global_defaults: { [key]: gone } }))).toContain(`"${key}"`);
  expect(obstacleIn(under({ global_defaults: gone }))).toContain('"gone" is not set');
  expect(obstacleIn(under({}, { reprocessing_policy: gone }))).toContain('"gone" is not set');
  expect(obstacleIn(under({ global_defaults: { use_signalling_internally: gone } }))).toBeUndefined();
  expect(under({ task_manager: { disable_user_pipes: gone } }).areSchedulesOff).toBe(true);
});

test('a trial has no schedules and no index topics', () => {
  const text = JSON.stringify({ type: 'metadata', index_requests: { system: 'events' } });
  const original = catalogOf(text);
  const trial = new Catalog({ ...original.contents, isTrial: true }, connectors);
  expect([original, trial].map((each) => [each.areSchedulesOff, each.indexTopics?.system])).toEqual([
    [false, 'events'],
    [true, undefined],
  ]);
});

test('after a change of a variable, only the pipes that may name it are read again', () => {
  const mapped = { _id: 'mapped', transform: { type: 'mapping', mapping: 'm' } };
  const fields = [{ to: 'at', parts: [{ constant: '$ENV(v)' }] }];
  const mapping = { _id: 'm', type: 'mapping', from: { dataset: 'a' }, to: { dataset: 'b' }, fields };
  const named = { _id: 'named', source: { type: 'json', url: '$ENV(v)' } };
  const text = `[${[pipe(), pipe(named), pipe(mapped), JSON.stringify(mapping)]}]`;
  const before = catalogOf(text, { v: '"old"' });
  const after = before.with({ variables: new Map([['v', '"new"']]) });

  expect(after.pipe('p').plan).toBe(before.pipe('p').plan);
  expect(after.pipe('named').plan.source.options).toEqual({ url: 'new' });
  expect(JSON.stringify(after.pipe('mapped').plan.dtlSteps[0].rules)).toContain('"new"');
});

test('the steps of a run share a catalog, and a run with other values gets its own', () => {
  const catalog = catalogOf(pipe({ source: { type: 'json', url: '$ENV(v)' } }), { v: '"own"' });
  const during = (json) => catalog.during({ pipeIds: ['p'], values: new Map([['v', json]]) });

  expect(during('"a"')).toBe(during('"a"'));
  expect(['"a"', '"b"'].map((json) => during(json).pipe('p').plan.source.options.url)).toEqual(['a', 'b']);
});

test('a variable is a value, never more config, and an option that looks like transit stays text', () => {
  const value = '~t2020-01-01", "type": "$& $ENV(other)';
  const text = JSON.stringify({ _id: 's', type: 'system:url', password: '$ENV(v)!' });

  expect(catalogOf(text, { v: JSON.stringify(value) }).system('s').component.options).toEqual({
    password: `${value}!`,
  });
});

test.each([
  ['0 0 1 * ?', '2027-02-01T00:00'],
  ['0/15 * * * *', '2027-01-05T10:15'],
  ['0/10 2-5 * * ?', '2027-01-06T02:00'],
  ['30 9 ? * MON-FRI', '2027-01-06T09:30'],
  ['0 12 L * ?', '2027-01-31T12:00'],
  ['0 12 * * ? 2030', '2030-01-01T12:00'],
])('the cron expression "%s" next fires at %s', (expression, time) => {
  expect(nextCronTime(expression, new Date('2027-01-05T10:07Z'))).toEqual(new Date(`${time}Z`));
});
