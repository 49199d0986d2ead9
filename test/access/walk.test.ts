import { ROLE } from '@tahini/policy';
import {
  dataset,
  dtl,
  embedded,
  eventually,
  hops,
  manual,
  pipe,
  receiver,
  runset,
  schedule,
  serve,
  startHub,
} from '@tahini/testing';
import { callerWith, member, tokenHolder } from './callers';
import { fields, routes } from './handlers';
import { operationWriter, schemaOf } from './operations';

/** All that answers without a login, beside logging in itself. */
const PUBLIC = ['GET /api/health', 'GET /api/ping', 'GET /*', 'POST /api/callbacks/:task/:signature'];
const isLoggingIn = ({ path }) => path.startsWith('/api/auth/');

/** Reads that take more than a viewer has, though their rule alone does not tell. */
const READS_THAT_ACT = [
  'Query.preview',
  'Query.previewImpact',
  'Query.previewDownstream',
  'Query.previewSchemaAt',
];
const VIEWERS = ['role', 'read_config', 'read_data', 'endpoint_read_data'];

// A pipe, a system, a dataset, a runset and a schedule all have the id "pay", so that any argument names something.
const PLANTED = 'zq81planted';
const payPipe = pipe('pay', dataset('raw'), {
  ...manual,
  transform: dtl(['copy', '*'], ['if', ['eq', '_S._id', 'bad'], ['fail!', '_S.note']]),
});
const drafts = [
  payPipe,
  pipe('draft', dataset('pay')),
  pipe('draft', embedded({ _id: 'pay' }), {
    transform: dtl(['add', 'x', hops('pay p', [['eq', '_S._id', 'p._id']])]),
  }),
];

let hub, api, schema, viewer, roleless, revoked;

beforeAll(async () => {
  api = await serve(() => []);
  hub = await startHub({
    configs: [
      { _id: 'pay', type: 'system:url', url_pattern: `${api.url}/%s` },
      receiver('raw'),
      payPipe,
      pipe('copy', dataset('pay'), manual),
      pipe('out', dataset('copy'), { sink: { type: 'http_endpoint' } }),
    ],
  });
  await hub.request('POST', '/api/receivers/raw/entities', [{ _id: 'pay', note: PLANTED }]);
  await hub.run('pay');
  await hub.run('copy');
  await hub.request('POST', '/api/receivers/raw/entities', [{ _id: 'bad', note: PLANTED }]);
  await hub.run('pay');
  const nightly = [
    runset('pay', { pipelines: ['pay'] }),
    schedule('pay', 'pay', '0 0 1 1 ?', { enabled: false }),
  ];
  await hub.request('PUT', '/api/config/nightly', nightly);
  await hub.query('mutation { startRunset(id: "pay") { id } }');
  await eventually(async () =>
    expect((await hub.query('{ runsetRun(id: 1) { status } }')).runsetRun.status).toBe('FAILED'),
  );
  schema = await schemaOf(hub);
  [viewer, roleless, revoked] = await Promise.all([
    tokenHolder(hub, ROLE.viewer),
    member(hub, 'new@example.org'),
    tokenHolder(hub, ROLE.administrator),
  ]);
  await hub.query(`mutation { revokeToken(id: "${revoked.tokenId}") }`);
}, 60_000);
afterAll(() => Promise.all([hub, api].map((each) => each?.[Symbol.asyncDispose]())));

const rootFields = (...types) =>
  types.flatMap((type) =>
    Object.values(schema.getType(type).getFields()).map((field) => {
      const name = `${type}.${field.name}`;
      return { name, field, word: type.toLowerCase(), rule: fields.find((each) => each.name === name)?.rule };
    }),
  );

const newSystem = () => ({ _id: 'new', type: 'system:url', url_pattern: `${api.url}/%s` });

const writerFor = (draft, id = 'pay') =>
  operationWriter((field, argument) => {
    if (field === 'searchEntities') return 'pay';
    if (argument === 'text') return JSON.stringify(/system/i.test(field) ? newSystem() : draft);
    if (argument === 'entityId') return 'pay';
    return argument === 'to' || /run$/i.test(field) ? '1' : id;
  });

const SEGMENTS = { kind: 'pipes', route: 'entities' };
const pathOf = ({ path }, id = 'pay') =>
  path.replace(/:(\w+)|\*/g, (_, name) => SEGMENTS[name] ?? (name === 'id' ? id : 'pay'));

function bodyFor({ method, path }) {
  if (method === 'GET') return undefined;
  return path === '/api/pipes' ? drafts[1] : path === '/api/systems' ? newSystem() : [];
}

/** The names of those that give the caller anything but this refusal. */
async function unrefused(caller, kind, walked) {
  const status = { unauthenticated: 401, denied: 403 }[kind];
  const { least } = writerFor(drafts[1]);
  async function isRefused(each) {
    if (each.path) return (await caller.request(each.method, pathOf(each), bodyFor(each))).status === status;
    // It answers with a refusal for each pipe.
    if (each.name === 'Mutation.operatePumps') {
      const { data, errors } = await caller.graph(
        'mutation { operatePumps(operation: START, pipeIds: ["pay"]) { code } }',
      );
      return errors ? errors[0].extensions.kind === kind : data.operatePumps[0]?.code === 'permission-denied';
    }
    const text = `${each.word} { ${least(each.field)} }`;
    if (each.word !== 'subscription') return (await caller.graph(text)).errors?.[0].extensions.kind === kind;
    await using socket = caller.subscribe(text);
    if (kind === 'unauthenticated') return (await socket.closed) === 4403;
    await eventually(() => expect(socket.events).not.toEqual([]));
    return socket.events[0].errors?.[0].extensions.kind === kind;
  }
  const names = [];
  for (const each of walked) if (!(await isRefused(each))) names.push(each.name);
  return names;
}

const everything = () => [...rootFields('Query', 'Mutation', 'Subscription'), ...routes];
const guarded = () => everything().filter(({ rule }) => rule?.needs !== 'public');
const isRead = ({ word, method, path }) => word === 'query' || method === 'GET' || path === '/convert';

test('every field, subscription and route has a rule', async () => {
  expect([...fields, ...everything()].filter(({ rule }) => !rule).map(({ name }) => name)).toEqual([]);
  expect(everything().filter(({ rule }) => rule.needs === 'parent')).toEqual([]);

  // The hub's own list of routes shows that no service is left out of the walk.
  const { paths } = (await hub.request('GET', '/api/openapi.json')).body;
  const patterns = routes.map(({ path }) => new RegExp(`^${path.replace(/:\w+|\*/g, '[^/]+')}/?$`));
  const described = Object.entries(paths).map(([path, methods]) =>
    Object.values(methods)[0].servers ? path : `/api${path}`,
  );
  expect(described.filter((path) => !patterns.some((each) => each.test(path)))).toEqual([]);
});

test('only health, logging in, the studio and signed callbacks are public', () => {
  const open = everything().filter(
    (each) => each.rule?.needs === 'public' && !(each.path && isLoggingIn(each)),
  );
  expect(open.map(({ name }) => name).sort()).toEqual(PUBLIC.toSorted());
});

test('an anonymous caller is refused everywhere else', async () => {
  expect(await unrefused(callerWith(hub, {}), 'unauthenticated', guarded())).toEqual([]);
});

test("so is an administrator's token once it is revoked", async () => {
  expect(await unrefused(revoked, 'unauthenticated', guarded())).toEqual([]);
});

test('an account without a role reaches only its own profile', async () => {
  const walked = guarded().filter(({ rule }) => rule?.needs !== 'login');
  expect(await unrefused(roleless, 'denied', walked)).toEqual([]);
});

test('a viewer can change nothing', async () => {
  const changes = guarded().filter((each) => !isRead(each) && each.word !== 'subscription');
  const walked = changes.filter(({ rule }) => rule?.needs !== 'login');
  expect(walked.length).toBeGreaterThan(60);
  expect(await unrefused(viewer, 'denied', walked)).toEqual([]);
});

test('a viewer can read what the rules give viewers, and no more', async () => {
  const reads = guarded().filter((each) => isRead(each) && each.rule?.needs !== 'login');
  const allowed = reads.filter(
    ({ name, rule }) => VIEWERS.includes(rule?.needs) && !READS_THAT_ACT.includes(name),
  );
  expect(await unrefused(viewer, 'denied', reads)).toEqual(allowed.map(({ name }) => name));
});

test('no field, subscription or route shows a dataset, or what is made of it, to a developer who is denied it', async () => {
  const [developer, administrator] = [
    await tokenHolder(hub, ROLE.developer),
    await tokenHolder(hub, ROLE.administrator),
  ];
  await hub.request('PUT', '/api/permissions/datasets/raw', [['deny', [ROLE.developer], ['read_data']]]);

  const selections = [...drafts.map((draft) => writerFor(draft)), writerFor(payPipe, 'copy')].flatMap(
    ({ parts }) => rootFields('Query').flatMap(({ field }) => parts(field)),
  );
  const paths = ['pay', 'copy', 'out', 'raw'].flatMap((id) =>
    routes.filter((each) => isRead(each) && each.rule.needs !== 'public').map((each) => pathOf(each, id)),
  );
  async function showing(caller, queries, gets) {
    const shown = [];
    for (const query of queries) {
      const answer = await caller.graph(`{ ${query} }`);
      expect(answer).toHaveProperty('data');
      if (JSON.stringify(answer).includes(PLANTED)) shown.push(query);
    }
    for (const path of gets) if ((await caller.request('GET', path)).text.includes(PLANTED)) shown.push(path);
    return shown;
  }
  const ways = await showing(administrator, new Set(selections), new Set(paths));
  for (const way of [
    'entities',
    'failedEntities',
    'origins',
    'logEntries',
    'preview(',
    'searchEntities',
    '/publishers/',
    '/api/log',
  ])
    expect(ways.join()).toContain(way);
  const [gets, queries] = [true, false].map((isPath) => ways.filter((way) => way.startsWith('/') === isPath));
  expect(await showing(developer, queries, gets)).toEqual([]);

  await hub.request('POST', '/api/pipes', pipe('open', embedded({ _id: 'a' }), manual));
  await hub.run('open');
  const live = ['logged(after: 0) { message }', 'runChanged(after: 0) { error }'];
  for (const selection of live) {
    await using seen = administrator.subscribe(`subscription { ${selection} }`);
    await using denied = developer.subscribe(`subscription { ${selection} }`);
    await eventually(() => expect(JSON.stringify(seen.events)).toContain(PLANTED));
    await eventually(() =>
      expect(denied.events.length).toBeGreaterThanOrEqual(selection === live[0] ? 1 : seen.events.length),
    );
    expect(JSON.stringify(denied.events)).not.toContain(PLANTED);
  }
}, 120_000);
