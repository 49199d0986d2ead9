import { client, follower, until } from '../hub.mjs';
import { dtl, joined, mapping, untilAtRest } from './filled-hub.mjs';

const text = (config) => JSON.stringify(JSON.stringify(config));
const ORDER = '"order-00000007"';
const VERSIONS = '{ next versions { entityId json } }';
const RUN = '{ id status finishedAt entitiesWritten pipe { id } }';
const PIPE = '{ id status sourceDatasetIds sinkDatasetId }';
const ENTRIES = '{ rest entries { id time kind path message } }';
const FLOW = 'id direction pipeCount failingCount backlog';
const SCHEMA = '{ sampled fields { steps types example } }';
const edited = { ...joined, transform: [joined.transform, dtl(['copy', '*'], ['add', 'n', 1]).transform] };
const of = (id, fields) => `dataset(id: "${id}") { ${fields} }`;
const ago = (days) => `"${new Date(Date.now() - days * 864e5).toISOString()}"`;

const queries = {
  'all pipes with queue, reason and next run': `pipes { id status backlog { versions } waitingReason { message }
    failureCounts { dead } isOutOfDate schedule { nextRunAt } findings { code } lastRun { finishedAt } }`,
  'a pipe with runs, log and history': `pipe(id: "orders") { runs ${RUN} logEntries { message } history { text } }`,
  'pipes around one': `pipesAround(id: "global-0") ${PIPE} pipeChain(id: "global-0") ${PIPE}`,
  'queued pipes': 'queuedPipes { id backlog { versions since } waitingReason { message } }',
  flows: `flows { ${FLOW} }`,
  'a flow': `flow(id: "share-0") { ${FLOW} pipes ${PIPE} }`,
  totals: 'totals { entities olderVersions sources { systemId pipeCount } sinks { systemId failingCount } }',
  throughput: 'throughput(last: 96, minutes: 15) { runs mostQueued } workload { queued } workers { name }',
  runs: `runs ${RUN}`,
  'failed runs': `runs(status: FAILED) ${RUN}`,
  schedules: 'schedules { description nextRunAt pipe { id } }',
  'datasets with sizes': 'datasets { id liveCount bytes unindexedCount writers { id } readers { id } }',
  'a page of entities': of('orders', `entities ${VERSIONS}`),
  'a page of entities at a time': ({ filledAt }) => of('orders', `entities(at: "${filledAt}") ${VERSIONS}`),
  "an entity's history": of('orders', `entities(entityId: ${ORDER}, history: true) ${VERSIONS}`),
  'schema inference': of('orders', `schema ${SCHEMA}`),
  'origins of a joined entity': of(
    'joined',
    `origins(entityId: ${ORDER}) { source { json } joined { json } }`,
  ),
  'destinations of a customer': of(
    'customers',
    'destinations(entityId: "customer-0000007") { entities { entityId } }',
  ),
  'why merged': 'whyMerged(pipeId: "people", entityId: "crm-0000007") { entityId link { value } }',
  'a search of all datasets': 'searchEntities(text: "okafor leeds") { entityId excerpt }',
  'check a config': `checkConfig(text: ${text(edited)}) { message }`,
  preview: `preview(text: ${text(edited)}) { state output }`,
  'impact of a change': `previewImpact(text: ${text(edited)}) { sampled fields { name } outputSchema ${SCHEMA} }
    previewDownstream(text: ${text(edited)}) { id }`,
  mappings: 'mappings { id fieldCount rules findings { code } pipes { id } }',
  'preview a mapping': `previewMapping(text: ${text(mapping)}) { sampled fields { output } }`,
  systems: 'systems { id missingSecrets findings { code } status { state } pipes { id status } }',
  'config history': 'configChanges { configId text previousText changedBy { email } }',
  'use of a variable and a secret':
    'variableUsage(name: "region") { pipeIds } secretUsage(name: "key") { pipeIds }',
  "the editor's help":
    'configSchema connectors { summary example } dtlFunctions { summary examples { call } }',
  runsets: `runsets { remarks { message } steps { pipeId } cursors { scope } runs { steps { status } } }
    runsetSchedules { nextRunAt } workingSets { id }`,
  log: `log(last: 1000) ${ENTRIES}`,
  'log, errors': `log(kinds: [ERROR]) ${ENTRIES}`,
  'log, audit': `log(kinds: [AUDIT]) ${ENTRIES}`,
  'log, a path': `log(path: "systems") ${ENTRIES}`,
  'log, a text': `log(text: "kraken") ${ENTRIES}`,
  'log, a pattern': `log(exclude: "Succeeded") ${ENTRIES}`,
  'log, an hour of last week': `log(since: ${ago(7.04)}, until: ${ago(7)}) ${ENTRIES}`,
  'accounts, tokens and roles': `accounts { email } tokens { name } roles { id }
    permissions(kind: PIPE, id: "orders") { results { allowed } }`,
  'alerts and plugins': 'alertRules { name } alerts { title } plugins { name lastError { message } }',
  usage: 'hubUsage { databaseBytes }',
};

const newToken = (name) =>
  `createToken(name: "${name}", roles: ["group:Viewer"], expiresAt: ${ago(-1)}) { jwt }`;
async function asViewer(hub, fields) {
  hub.viewer ??= client(hub.url, (await hub.query(`mutation { ${newToken('viewer')} }`)).createToken.jwt);
  return hub.viewer.query(`{ ${fields} }`);
}

export const reads = {
  ...Object.fromEntries(
    Object.entries(queries).map(([name, fields]) => [
      name,
      (hub) => hub.query(`{ ${typeof fields === 'string' ? fields : fields(hub)} }`),
    ]),
  ),
  'as a viewer, all pipes': (hub) => asViewer(hub, 'pipes { id status allowed }'),
  'as a viewer, runs and log': (hub) => asViewer(hub, `${queries.runs} ${queries.log}`),
};

const mutate = (fields) => (hub) =>
  hub.query(`mutation { ${typeof fields === 'string' ? fields : fields(hub)} }`);
const operate = (operation) =>
  mutate(
    ({ chainIds }) => `operatePumps(operation: ${operation}, pipeIds: ${JSON.stringify(chainIds)}) { code }`,
  );

async function runRunset(hub) {
  const { startRunset: run } = await mutate('startRunset(id: "nightly") { id }')(hub);
  const ask = async () => (await hub.query(`{ runsetRun(id: ${run.id}) { finishedAt error } }`)).runsetRun;
  await until('the runset', async () => (await ask()).finishedAt);
  const { error } = await ask();
  if (error) throw new Error(error);
}

export const changes = {
  'create a pipe': mutate(`createPipe(text: ${text(follower('new', 'collect-0'))}) { id }`),
  'save a pipe': mutate(`updatePipe(id: "new", text: ${text(follower('new', 'enrich-0'))}) { id }`),
  'delete a pipe': mutate('deletePipe(id: "new")'),
  'set a variable': mutate('setVariable(name: "unused", json: "1") { name }'),
  'set a secret': mutate('setSecret(name: "key", value: "not so secret") { name }'),
  'save the metadata': mutate(
    `updateMetadata(text: ${text({ _id: 'node', type: 'metadata' })}) { revision }`,
  ),
  'test a system': mutate('testSystem(id: "system-0") { state }'),
  'create a token and a role': mutate(`${newToken('new')} createRole(name: "Bench") { id }`),
  'set permissions': mutate(`setPermissions(kind: PIPE, id: "orders",
    entries: [{ effect: DENY, roles: ["group:Viewer"], permissions: ["read_data"] }]) { results { allowed } }`),
  'run a runset of a twentieth of the pipes': runRunset,
  'run a pipe over the customers, where a tenth fail': (hub) => hub.run('failing'),
  'run it again, which retries the failed': (hub) => hub.run('failing'),
  'list the failed entities': (hub) => hub.query('{ pipe(id: "failing") { failedEntities { json error } } }'),
  'dismiss the failed entities': mutate('dismissFailedEntities(pipeId: "failing")'),
  'disable all pumps': operate('DISABLE'),
  'enable all pumps': operate('ENABLE'),
  'compact a dataset': mutate('compactDataset(id: "orders") { removedVersions }'),
};

export const long = {
  'start all pumps, until they have run': (hub) => operate('START')(hub).then(() => untilAtRest(hub)),
};

export const removals = {
  'delete nearly all pipes': mutate(({ chainIds }) => `deletePipes(ids: ${JSON.stringify(chainIds)})`),
  'delete a dataset': mutate('deleteDataset(id: "joined")'),
};
