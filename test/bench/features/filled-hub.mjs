// A hub that has been in use: many pipes, a dataset with history, a join, a merge, failed entities, runs and a log.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import pg from 'pg';
import { compile } from '../../../scripts/setup.mjs';
import { generate } from '../generate.mjs';
import { filePipe, follower, pipe, receiver, until, untilIndexed, writeConfigs } from '../hub.mjs';
import { cpuSeconds } from '../measure.mjs';
import { configs as chains } from '../parts/studio.mjs';

const RUNS_PER_PIPE = 200;
const ENTRIES_PER_PIPE = 500;
const PEOPLE = ['crm', 'payroll', 'badges'];
const manual = { pump: { mode: 'manual' } };

export const dtl = (...rules) => ({ transform: { type: 'dtl', rules: { default: rules } } });
const from = (dataset, id, more) => pipe(id, { type: 'dataset', dataset }, more);
const hops = { datasets: ['customers c'], where: ['eq', '_S.customer_id', 'c._id'], return: 'c.name' };
export const joined = from('orders', 'joined', dtl(['add', 'customer', ['first', ['hops', hops]]]));
export const mapping = {
  _id: 'clients',
  type: 'mapping',
  from: { dataset: 'customers' },
  to: { dataset: 'crm' },
  fields: ['name', 'email', 'city'].map((field) => ({ to: field, parts: [{ field }] })),
};
const table = { columns: ['_id', 'name', 'email', 'city'] };

/** Every twentieth pipe is a step of the runset. */
export function configsOf(pipes, url) {
  const steps = Array.from({ length: Math.ceil(pipes / 20) }, (_, n) => `step-${n}`);
  return [
    ...chains(pipes - steps.length - 12, url).map((each) =>
      each.source?.type === 'json' ? { ...each, ...manual } : each,
    ),
    ...['customers', ...PEOPLE].map((id) => filePipe(id, `${id}.jsonl`)),
    joined,
    pipe('people', {
      type: 'merge',
      datasets: ['crm c', 'payroll p', 'badges b'],
      equality_sets: [
        ['c.email', ['lower', 'p.mail']],
        ['p.number', 'b.employee'],
      ],
      identity: 'first',
    }),
    from('customers', 'failing', {
      ...dtl(['if', ['matches', '*0', '_S._id'], ['fail!', 'It ends with 0']], ['add', 'in', '$ENV(region)']),
      pump: { mode: 'manual', max_write_errors_in_retry_dataset: 1e6, max_consecutive_write_errors: 100 },
    }),
    receiver('inbox'),
    ...['http', 'csv', 'excel'].map((kind) =>
      from('customers', kind, { sink: { type: `${kind}_endpoint`, ...(kind !== 'http' && table) } }),
    ),
    ...steps.map((id) => follower(id, 'collect-0')),
    { _id: 'nightly', type: 'runset', pipelines: steps },
    { _id: 'nights', type: 'schedule', runset: 'nightly', cron_expression: '0 3 * * *', enabled: false },
    mapping,
  ];
}

export function writeData(project, entities) {
  const file = (name) => join(project, `${name}.jsonl`);
  generate('orders', entities, file('orders'), file('changed'));
  generate('customers', entities, file('customers'));
  for (const name of PEOPLE) generate(name, entities / 10, file(name));
  writeFileSync(join(project, 'test-env.json'), '{"region": "north"}');
}

export const writeProject = (project, pipes, url) => writeConfigs(project, configsOf(pipes, url));

/** No run is queued, and the hub has done what the last change left it. */
export const untilAtRest = (hub) =>
  until('the hub to come to rest', async () => {
    const before = cpuSeconds(hub.pid, { withChildren: false });
    await sleep(100);
    if (cpuSeconds(hub.pid, { withChildren: false }) - before > 0.025) return false;
    const { workload } = await hub.query('{ workload { queued running } }');
    return workload.queued + workload.running === 0;
  });

/** Twenty days of runs and log entries. The triggers would take minutes over them, and only count and take turns. */
async function addPast(dataDir) {
  const { openPostgres } = await import(pathToFileURL(await compile('libs/launcher/src/index.ts')));
  const { databaseUrl, close } = await openPostgres({ dataDir, say: console.error });
  const db = new pg.Client(databaseUrl);
  await db.connect();
  const past = (count) => `generate_series(1, ${count}) n, pump,
    lateral (select now() - interval '20 days' * (1 - n / ${count}.0) as at) time order by n`;
  await db.query(`set session_replication_role = replica;
    insert into run (pipe_id, revision, status, trigger, requested_at, started_at, finished_at)
    select pipe_id, nextval('run_revision'), 'succeeded', 'schedule', at, at, at from ${past(RUNS_PER_PIPE)};
    insert into log_entry (time, kind, path, message, pipe_id)
    select at, case n % 100 when 0 then 'audit' else 'info' end, 'pipes/' || pipe_id,
      'Succeeded: read ' || n || ', wrote ' || n || ' in 35 ms.', pipe_id from ${past(ENTRIES_PER_PIPE)};
    analyze run, log_entry`);
  await db.end();
  await close();
}

export async function fill(hub, { project, dataDir }) {
  await addPast(dataDir);
  const { pipes } = await hub.query('{ pipes { id sourceType } }');
  const ids = pipes.filter(({ sourceType }) => sourceType === 'json').map(({ id }) => id);
  await hub.query('mutation ($ids: [ID!]!) { operatePumps(operation: START, pipeIds: $ids) { code } }', {
    ids,
  });
  await untilAtRest(hub);
  renameSync(join(project, 'changed.jsonl'), join(project, 'orders.jsonl'));
  await hub.run('orders');
  await untilIndexed(hub);
}
