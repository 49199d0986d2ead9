import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { createFolder, eventually, freePort, manual, pipe, startHub } from '@tahini/testing';

/** The hub has only the rights that k8s/microservices gives it. The tests stand in for the controllers and the kubelet. */
export function microservicesSuite(getCluster) {
  let cluster, credentials, hub, port;
  const kubectl = (words, input = undefined) =>
    cluster.kubectl(['--namespace=tahini-microservices', ...words], input);
  const get = async (...words) => JSON.parse(await kubectl(['get', ...words, '--output=json']));

  beforeAll(async () => {
    cluster = getCluster();
    await cluster.kubectl([
      'apply',
      '--kustomize',
      fileURLToPath(new URL('../k8s/microservices', import.meta.url)),
    ]);
    await kubectl(['create', 'serviceaccount', 'default']);
    const { spec } = JSON.parse(await cluster.kubectl(['get', 'deployment/tahini-systems', '--output=json']))
      .spec.template;
    credentials = await createFolder({
      token: await cluster.kubectl(['create', 'token', spec.serviceAccountName]),
      'ca.crt': await readFile(cluster.authorityFile),
    });
    const env = {
      TAHINI_MICROSERVICES: spec.containers[0].env.find(({ name }) => name === 'TAHINI_MICROSERVICES').value,
      TAHINI_KUBERNETES_CREDENTIALS: credentials.path,
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: String(cluster.port),
    };
    [hub, port] = await Promise.all([startHub({ env }), freePort()]);
  }, 120_000);

  afterAll(async () => {
    for (const each of [hub, credentials]) await each?.[Symbol.asyncDispose]();
  });

  const orders = (_id = 'orders', docker = {}) => ({
    _id,
    type: 'system:microservice',
    docker: {
      image: 'registry.test/orders:1',
      port,
      username: 'robot',
      password: '$SECRET(token)',
      environment: { 'API-TOKEN': '$SECRET(token)', 'Logging:Level': { default: 'warn' } },
      hosts: { 'db.test': '192.0.2.7', 'Cache.test': '192.0.2.7' },
      ...docker,
    },
  });
  const tested = async (id = 'orders') => (await hub.request('POST', `/api/systems/${id}/test`)).body;
  const template = async () => (await get('deployment/orders')).spec.template;

  async function environment() {
    const [{ spec }, { data }] = await Promise.all([template(), get('secret/orders')]);
    const valueOf = ({ secretKeyRef }) => atob(data[secretKeyRef.key]);
    return Object.fromEntries(
      spec.containers[0].env.map(({ name, valueFrom }) => [name, valueOf(valueFrom)]),
    );
  }

  async function report(container) {
    const common = { name: 'microservice', image: 'orders', imageID: '', ready: false, restartCount: 2 };
    const patch = JSON.stringify({ status: { containerStatuses: [{ ...common, ...container }] } });
    await kubectl(['patch', 'pod/orders-1', '--subresource=status', '--type=merge', `--patch=${patch}`]);
  }

  test('a saved microservice becomes a Deployment, a Service and a Secret', async () => {
    await hub.request('POST', '/api/secrets', { token: 'the-first-token' });
    await hub.request('POST', '/api/systems', [orders()]);
    const deployment = await eventually(() => get('deployment/orders'));

    expect(await environment()).toEqual({
      'API-TOKEN': 'the-first-token',
      'Logging:Level': '{"default":"warn"}',
    });
    expect(JSON.stringify(deployment)).not.toContain('the-first-token');
    expect(JSON.parse(atob((await get('secret/orders')).data['.dockerconfigjson']))).toEqual({
      auths: { 'registry.test': { username: 'robot', password: 'the-first-token' } },
    });
    expect(deployment.spec.template.spec).toMatchObject({
      automountServiceAccountToken: false,
      imagePullSecrets: [{ name: 'orders' }],
      hostAliases: [{ ip: '192.0.2.7', hostnames: ['db.test', 'cache.test'] }],
      containers: [{ resources: { limits: { cpu: '250m', memory: '128Mi' } } }],
    });
    expect((await get('service/orders')).spec.selector).toEqual(deployment.spec.template.metadata.labels);
    expect(await tested()).toMatchObject({ state: 'starting' });
    expect((await get('deployment/orders')).metadata.generation).toBe(1);
  });

  test("the namespace admits its pod, and the pod's troubles show in the status", async () => {
    const { metadata, spec } = await template();
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name: 'orders-1' }, spec };
    await kubectl(['create', '--filename=-'], pod);

    await report({ state: { waiting: { reason: 'ImagePullBackOff', message: 'Back-off pulling image' } } });
    expect(await tested()).toMatchObject({
      state: 'failed',
      message: expect.stringContaining('Back-off pulling'),
    });

    const lastState = { terminated: { reason: 'OOMKilled', exitCode: 137 } };
    await report({ state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState });
    expect((await tested()).message).toContain('it ran out of memory. Raise "memory"');
    // With no kubelet to ask, the API server has an empty log for whoever may read it.
    expect(await hub.query('{ microserviceLog(systemId: "orders") }')).toEqual({ microserviceLog: [] });
  });

  test('once the pod is ready, a pipe reads from it through the Service', async () => {
    const server = createServer((_, response) => response.end('[{"_id":"a"}]'));
    await once(server.listen(port, (await get('service/orders')).spec.clusterIP), 'listening');
    try {
      await report({ ready: true, state: { running: { startedAt: new Date().toISOString() } } });
      await hub.request('POST', '/api/pipes', [
        pipe('all', { type: 'json', system: 'orders', url: '/all' }, manual),
      ]);
      expect(await hub.run('all')).toMatchObject({ error: null, entitiesWritten: 1 });
      expect(await tested()).toMatchObject({ state: 'ok' });

      await hub.request('POST', '/api/systems/orders/reload');
      await eventually(async () =>
        expect((await template()).metadata.annotations).toHaveProperty(['tahini/reloaded-at']),
      );
      expect(await tested()).toMatchObject({ state: 'starting' });
    } finally {
      server.close().closeAllConnections();
      await hub.request('DELETE', '/api/pipes/all');
    }
  });

  test('a changed secret replaces the pod, and a variable that is gone leaves the Secret', async () => {
    const before = (await template()).metadata.annotations;
    await hub.request('POST', '/api/secrets', { token: 'the-second-token' });
    await eventually(async () => expect((await template()).metadata.annotations).not.toEqual(before));
    expect(await environment()).toMatchObject({ 'API-TOKEN': 'the-second-token' });

    await hub.request(
      'PUT',
      '/api/systems/orders/config',
      orders('orders', { environment: { A: '1' }, port: 81 }),
    );
    await eventually(async () => expect(await environment()).toEqual({ A: '1' }));
    expect(Object.keys((await get('secret/orders')).data)).toHaveLength(2);
    expect((await get('service/orders')).spec.ports).toMatchObject([{ port: 81, targetPort: 81 }]);
  });

  test("what is not the hub's is left alone, and what is goes with its system", async () => {
    await kubectl(['create', 'service', 'clusterip', 'taken', '--tcp=80']);
    await hub.request('POST', '/api/systems', [orders('taken'), orders('Odd_Name')]);
    expect((await tested('taken')).message).toContain('has a Service "taken" that is not this hub\'s');
    expect(await tested('Odd_Name')).toMatchObject({ state: 'starting' });

    for (const id of ['orders', 'taken', 'Odd_Name']) await hub.request('DELETE', `/api/systems/${id}`);
    await eventually(async () =>
      expect(await kubectl(['get', 'deployments,services,secrets', '--output=name'])).toBe('service/taken\n'),
    );
    expect(hub.stderr).not.toContain('cannot be looked after');
  });

  test("the hub's role does not reach its own namespace, and lists no Secrets", async () => {
    const account = '--as=system:serviceaccount:default:tahini';
    await expect(cluster.kubectl([account, 'get', 'deployment/tahini'])).rejects.toThrow('Forbidden');
    await expect(kubectl([account, 'get', 'secrets'])).rejects.toThrow('Forbidden');
  });
}
