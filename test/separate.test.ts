import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import pg from 'pg';
import {
  dataset,
  eventually,
  INSTALL_MS,
  isListening,
  jsonLines,
  kustomize,
  manual,
  pipe,
  receiver,
  serve,
  startHub,
  tahini,
} from '@tahini/testing';

// One hub of ten processes, which start together on an empty database. The tests go on from one another.

let objects, hub, api, secret;
const containerOf = ({ spec }) => spec.template.spec.containers[0];
const deploymentOf = (name) =>
  objects.find((each) => each.kind === 'Deployment' && containerOf(each).args[1] === name);
const service = (name) => hub.services.named(name)[0];
const send = (url, { headers = {}, ...init } = {}) =>
  fetch(url, { ...init, headers: { authorization: `Bearer ${hub.token}`, ...headers } });

/** Follows an address in the cluster through its Service to the process that stands for that pod. */
function onLoopback(address, plain) {
  const { hostname, port } = new URL(address);
  const { spec } = objects.find(({ kind, metadata }) => kind === 'Service' && metadata.name === hostname);
  const { targetPort } = spec.ports.find((each) => each.port === Number(port));
  const isSelected = ({ metadata }) =>
    Object.entries(spec.selector).every(([key, value]) => metadata.labels[key] === value);
  const { args, ports } = containerOf(objects.find(({ spec }) => spec.template && isSelected(spec.template)));
  expect(args.slice(2)).toEqual([
    '--host',
    '0.0.0.0',
    '--port',
    `${ports.find(({ name }) => name === targetPort).containerPort}`,
  ]);
  return plain[`TAHINI_${args[1].toUpperCase()}_URL`];
}

const variablesOf = ({ env }, plain) =>
  Object.fromEntries(
    env.map(({ name, value, valueFrom }) => [
      name,
      value ? onLoopback(value, plain) : plain[valueFrom.secretKeyRef.key],
    ]),
  );

function asDeployed({ env: plain }, { name, port }) {
  secret = plain;
  const container = containerOf(deploymentOf(name));
  const local = { '--host': '127.0.0.1', '--port': String(port) };
  return {
    args: container.args.map((word, at) => local[container.args[at - 1]] ?? word),
    env: { ...variablesOf(container, plain), ...(name === 'datasets' && { TAHINI_PLUGINS: 'absent' }) },
  };
}

beforeAll(async () => {
  [objects, api] = await Promise.all([kustomize('k8s/base'), serve(({ request }) => request.headers)]);
  hub = await startHub({ separate: { launchOf: asDeployed } });
  const configs = [
    { _id: 'shop', type: 'system:url', url_pattern: `${api.url}/%s` },
    receiver('orders'),
    receiver('events'),
    pipe('copy', dataset('orders')),
    pipe('deliver', dataset('events'), {
      sink: { type: 'json', system: 'shop', url: 'in' },
      batch_size: 10,
      ...manual,
    }),
  ];
  expect((await hub.request('PUT', '/api/config', configs)).status).toBe(200);
}, INSTALL_MS);

afterAll(async () => {
  for (const each of [hub, api]) await each?.[Symbol.asyncDispose]();
});

test('each process passes its probes and has its own metrics, and the migration job succeeds beside them', async () => {
  for (const { name, url } of hub.services.all) {
    const { startupProbe, readinessProbe, livenessProbe } = containerOf(deploymentOf(name));
    for (const { httpGet } of [startupProbe, readinessProbe, livenessProbe])
      expect(await (await fetch(url + httpGet.path)).json()).toMatchObject({ status: 'ok' });
    expect(await (await send(`${url}/metrics?scope=process`)).text()).toContain(
      'process_resident_memory_bytes',
    );
    expect((await fetch(`${url}/metrics`)).status).toBe(401);
  }
  const job = containerOf(objects.find(({ kind }) => kind === 'Job'));
  expect(await tahini(job.args, { env: variablesOf(job, secret) })).toMatchObject({ status: 0 });
});

test('a replica that lacks a plugin tells of it in the log and in its metrics', async () => {
  const { log } = await hub.query('{ log(path: "plugins/absent", kinds: [ERROR]) { entries { message } } }');
  expect(log.entries).toEqual([{ message: expect.stringContaining('not loaded in the datasets service') }]);
  const metrics = await send(`${service('datasets').url}/metrics?scope=process`);
  expect(await metrics.text()).toContain('tahini_plugins_not_loaded 1');
});

test("either gateway's set-up link works, and the login then holds on the other", async () => {
  const [first, second] = hub.services.named('gateway');
  const [token, other] = [first, second].map(({ output }) => /\/setup#(\S+)/.exec(output.stdout)[1]);
  expect(other).toBe(token);
  const body = JSON.stringify({ token, email: 'ada@example.org', password: 'correct horse' });
  const setUp = await fetch(`${first.url}/api/auth/setup`, { method: 'POST', body });
  const cookie = setUp.headers.get('set-cookie').split(';')[0];
  expect((await fetch(`${second.url}/api/pipes`, { headers: { cookie } })).status).toBe(200);
  expect((await fetch(`${second.url}/api/pipes`)).status).toBe(401);
});

test('a push streams to its owner, a worker follows, and subscribers on both gateways hear of it', async () => {
  const subscription =
    'subscription { runChanged(pipeId: "copy", after: "0") { status pipe { sinkDataset { liveCount } } } }';
  const heard = [hub.subscribe(subscription), hub.subscribe(subscription)];
  const orders = Array.from({ length: 2000 }, (_, n) => ({ _id: `${n}`, note: 'ø'.repeat(500) }));

  expect((await hub.request('POST', '/api/receivers/nowhere/entities', orders)).status).toBe(404);
  expect((await hub.request('POST', '/api/receivers/orders/entities', orders)).status).toBe(200);

  for (const events of heard) {
    await eventually(() =>
      expect(events).toContainEqual({
        runChanged: { status: 'SUCCEEDED', pipe: { sinkDataset: { liveCount: 2000 } } },
      }),
    );
  }
  expect(await hub.live('copy')).toMatchObject(orders);
  expect((await send(`${hub.url}/api/datasets/copy`, { method: 'HEAD' })).status).toBe(200);
});

test("the caller's identity, address and request id reach the subgraph, and the gateway's pass goes no further", async () => {
  await hub.query(`mutation { updateNetwork(settings: { allowedCallers: [], trustedProxies: ["127.0.0.1"],
    outboundAllow: [], outboundDeny: [], allowsLinkLocal: false }) { yourAddress } }`);
  const headers = {
    'x-forwarded-for': '192.0.2.7',
    'x-request-id': 'r-1',
    'content-type': 'application/json',
  };
  const post = (path, body) => send(hub.url + path, { method: 'POST', headers, body: JSON.stringify(body) });
  // The gateway hears of the new settings a moment after the subgraph that saved them.
  await eventually(async () => {
    await post('/api/secrets', { token: crypto.randomUUID() });
    const { log } = await hub.query('{ log(kinds: [AUDIT], last: 1) { entries { address } } }');
    expect(log.entries).toEqual([{ address: '192.0.2.7' }]);
  });
  await post('/graphql', { query: 'mutation { startPump(pipeId: "copy") { id } }' });

  const audit = jsonLines((await hub.command('audit')).stdout).slice(-2);
  expect(audit).toMatchObject([{ address: '192.0.2.7' }, { address: '192.0.2.7' }]);
  for (const name of ['systems', 'pipes'])
    await eventually(() =>
      expect(jsonLines(service(name).output.stderr)).toContainEqual(
        expect.objectContaining({ service: name, requestId: 'r-1' }),
      ),
    );
  const { body: seenBySystem } = await hub.request('GET', '/api/systems/shop/proxy/echo');
  expect(Object.keys(seenBySystem).filter((name) => /tahini|authorization|request-id/.test(name))).toEqual(
    [],
  );
});

test('a subgraph answers no one but the gateway, even with a token', async () => {
  const { url } = service('pipes');
  const call = { method: 'POST', body: JSON.stringify({ query: '{ pipes { id } }' }) };
  for (const response of [await send(`${url}/api/pipes`), await send(`${url}/subgraph`, call)])
    expect([response.status, (await response.json()).code]).toEqual([401, 'identity-invalid']);
  expect((await send(`${hub.url}/subgraph`, call)).status).toBe(404);
});

test('subgraphs that are down take away only their own fields, routes and subscriptions, until they are back', async () => {
  const logged = hub.subscribe('subscription { logged(after: "0") { id } }');
  await eventually(() => expect(logged).not.toEqual([]));
  const down = ['auth', 'datasets', 'logs'].map(service);
  await Promise.all(down.map((each) => each.stop(each.name === 'logs' ? 'SIGTERM' : 'SIGKILL')));
  const unavailable = (name) => ({
    message: `The hub's ${name} service does not answer. Try again in a moment.`,
    extensions: { code: 'service-unavailable', service: name },
  });

  const query = `query ($id: ID!) {
    datasets { id }
    pipe(id: $id) { id schedule { description } sinkDataset { id liveCount } logEntries { message } }
  }`;
  const variables = { id: 'copy' };
  const { data, errors } = (await hub.request('POST', '/graphql', { query, variables })).body;
  expect(data).toEqual({
    datasets: null,
    pipe: {
      id: 'copy',
      schedule: { description: expect.any(String) },
      sinkDataset: { id: 'copy', liveCount: null },
      logEntries: null,
    },
  });
  expect(errors.map(({ extensions }) => extensions.service).sort()).toEqual(['datasets', 'datasets', 'logs']);
  expect(errors.find(({ extensions }) => extensions.service === 'datasets')).toMatchObject(
    unavailable('datasets'),
  );
  expect(await hub.request('GET', '/api/datasets')).toMatchObject({
    status: 503,
    body: { code: 'service-unavailable' },
  });
  expect((await hub.request('GET', '/api/pipes')).status).toBe(200);
  await eventually(() => expect(logged.at(-1)).toMatchObject([unavailable('logs')]));
  expect(await service('logs').ended).toBe(0);

  await Promise.all(down.map((each) => each.start()));
  expect((await hub.query(query, variables)).pipe.sinkDataset).toEqual({ id: 'copy', liveCount: 2000 });
});

test('on SIGTERM a run stops at its checkpoint, and the other worker goes on from there', async () => {
  // This sink takes a first run as a whole, and only later ones have checkpoints.
  await hub.request('POST', '/api/receivers/events/entities', [{ _id: 'first' }]);
  await hub.run('deliver');
  await hub.request(
    'POST',
    '/api/receivers/events/entities',
    Array.from({ length: 50 }, (_, n) => ({ _id: `${n}` })),
  );
  const batches = [];
  api.answer = async ({ request }) => {
    const [first] = JSON.parse(await text(request));
    if (first) batches.push(first._id);
    // A sink that is quicker does not get a checkpoint for every batch.
    if (batches.length < 3) await sleep(250);
    return batches.length === 3 ? undefined : {};
  };
  const { id } = (await hub.query('mutation { startPump(pipeId: "deliver") { id } }')).startPump;
  await eventually(() => expect(batches).toHaveLength(3));
  const hasRun = ({ output }) => jsonLines(output.stderr).some(({ runId }) => runId === Number(id));
  const worker = hub.services.named('worker').find(hasRun);
  // The worker hands the job on by itself.
  await service('schedules').stop();

  expect(await worker.stop()).toBe(0);

  await eventually(async () =>
    expect(
      (await hub.query('{ pipe(id: "deliver") { runs { status trigger errorCode } } }')).pipe.runs,
    ).toEqual([
      { status: 'SUCCEEDED', trigger: 'RECOVERY', errorCode: null },
      { status: 'STOPPED', trigger: 'MANUAL', errorCode: 'shutdown' },
      { status: 'SUCCEEDED', trigger: 'MANUAL', errorCode: null },
    ]),
  );
  expect(batches).toEqual(['0', '10', '20', '20', '30', '40']);
});

test('on SIGTERM a gateway and a subgraph finish the push that they have', async () => {
  const leaving = [service('gateway'), service('pipes')];
  const push = request(`${hub.url}/api/receivers/events/entities`, {
    method: 'POST',
    headers: { authorization: `Bearer ${hub.token}` },
  });
  const answered = once(push, 'response');
  // More than the sockets on the way can hold, so the subgraph has begun to read.
  const entity = (_id) => JSON.stringify({ _id, note: 'x'.repeat(1 << 20) });
  await new Promise((sent) =>
    push.write(`[${Array.from({ length: 30 }, (_, n) => entity(`big-${n}`))},`, sent),
  );

  const ended = Promise.all(leaving.map((each) => each.stop()));
  for (const { port } of leaving)
    await eventually(async () => expect(await isListening(port).catch(() => false)).toBeFalsy());
  push.end('{"_id": "last"}]');

  expect((await answered)[0].resume().statusCode).toBe(200);
  expect(await ended).toEqual([0, 0]);
  const stored = await send(
    `${hub.services.named('gateway')[1].url}/api/datasets/events/entity?entity_id=last`,
  );
  expect(stored.status).toBe(200);
});

test('services end when a newer version has migrated the database, and do not start on it', async () => {
  const running = hub.services.all.filter(({ child }) => child.exitCode === null);
  const client = new pg.Client(hub.databaseUrl);
  await client.connect();
  await client.query(
    `insert into migrations (timestamp, name) values (9999999999999, 'FromTheFuture9999999999999')`,
  );
  await client.end();

  await expect(service('pipes').start()).rejects.toThrow('written by a newer version');
  expect(await Promise.all(running.map(({ ended }) => ended))).toEqual([1, 1, 1, 1, 1, 1]);
});

test('a service names the setting that it lacks', async () => {
  const lacking = (name) => tahini(['serve', 'gateway'], { env: { ...secret, [name]: '' } });
  expect(await Promise.all(['TAHINI_KEY', 'TAHINI_LOGS_URL'].map(lacking))).toMatchObject([
    { status: 1, stderr: expect.stringContaining('TAHINI_KEY is not set') },
    { status: 1, stderr: expect.stringContaining('TAHINI_LOGS_URL is not set') },
  ]);
});
