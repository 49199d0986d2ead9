import { execFileSync } from 'node:child_process';
import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { createFolder, INSTALL_MS, kustomize, startKubernetes } from '@tahini/testing';
import { microservicesSuite } from './k8s-microservices-suite';

// test/separate.test.ts starts the services as these manifests do.

let cluster, folder;
const overlay = (name) => join(folder.path, 'overlays', name);

beforeAll(async () => {
  [cluster, folder] = await Promise.all([startKubernetes(), createFolder()]);
  await cp('k8s', folder.path, { recursive: true, filter: (file) => !file.endsWith('secret.env') });
  execFileSync(join(overlay('try'), 'make-secret.sh'));
  await cp(join(overlay('try'), 'secret.env'), join(overlay('production'), 'secret.env'));
}, INSTALL_MS);

afterAll(async () => {
  for (const each of [cluster, folder]) await each?.[Symbol.asyncDispose]();
});

const labelsOf = ({ spec }) => spec.template.metadata.labels;
const matches = (labels, { matchLabels = {}, matchExpressions = [] }) =>
  Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
  matchExpressions.every(({ key, values }) => values.includes(labels[key]));

describe.each(['try', 'production'])('the overlay %s', (name) => {
  let objects, workloads;
  const kubectl = (words, input = undefined) => cluster.kubectl([`--namespace=${name}`, ...words], input);
  const ofKind = (kind) => objects.filter((object) => object.kind === kind);

  beforeAll(async () => {
    objects = await kustomize(overlay(name));
    workloads = objects.filter(({ spec }) => spec?.template);
  });

  test('is accepted, and so is a pod of each workload under the restricted Pod Security Standard', async () => {
    const items = [
      {
        kind: 'Namespace',
        metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
      },
      { kind: 'ServiceAccount', metadata: { name: 'default' } },
    ];
    const create = (items) =>
      kubectl(['create', '--filename=-'], {
        apiVersion: 'v1',
        kind: 'List',
        items: items.map((item) => ({ apiVersion: 'v1', ...item })),
      });
    await create(items);
    const applied = await kubectl(['apply', '--warnings-as-errors', '--kustomize', overlay(name)]);
    expect(applied.match(/ created$/gm)).toHaveLength(objects.length);

    const pods = workloads.map(({ metadata, spec: { template, volumeClaimTemplates = [] } }) => {
      const claims = volumeClaimTemplates.map(({ metadata: { name } }) => ({ name, emptyDir: {} }));
      const volumes = [...(template.spec.volumes ?? []), ...claims];
      return { kind: 'Pod', metadata: { name: metadata.name }, spec: { ...template.spec, volumes } };
    });
    expect((await create(pods)).match(/ created$/gm)).toHaveLength(workloads.length);
  });

  test('has resources and a read-only root for each container, and the keys that it takes from the Secret', () => {
    const [secret] = ofKind('Secret');
    for (const { resources, securityContext, env } of workloads.flatMap(
      ({ spec }) => spec.template.spec.containers,
    )) {
      expect(resources).toMatchObject({
        requests: { cpu: expect.anything() },
        limits: { memory: expect.anything() },
      });
      expect(securityContext.readOnlyRootFilesystem).toBe(true);
      for (const { name, key } of env.flatMap(({ valueFrom }) => valueFrom?.secretKeyRef ?? []))
        expect([name, key in secret.data]).toEqual([secret.metadata.name, true]);
    }
  });

  test('lets the gateway alone call the subgraphs, and a stranger only the gateway', () => {
    const mayCall = (caller, callee) =>
      ofKind('NetworkPolicy')
        .filter(({ spec }) => matches(labelsOf(callee), spec.podSelector))
        .map(({ spec }) => spec.ingress)
        .reduce(
          (isAllowed, rules) =>
            !!isAllowed ||
            rules.some(
              ({ from }) =>
                !from || from.some((peer) => peer.podSelector && matches(caller, peer.podSelector)),
            ),
          undefined,
        ) ?? true;
    const reachedBy = (labels) =>
      workloads
        .filter((each) => mayCall(labels, each))
        .map(({ metadata }) => metadata.name)
        .sort();
    const from = (id) => reachedBy(labelsOf(workloads.find(({ metadata }) => metadata.name === id)));

    expect(reachedBy({})).toEqual(['tahini']);
    expect(from('tahini-worker')).toEqual([
      'tahini',
      ...(name === 'try' ? ['tahini-postgres', 'tahini-redis'] : []),
    ]);
    expect(from('tahini')).toEqual(
      ofKind('Service')
        .map(({ metadata }) => metadata.name)
        .sort(),
    );
  });
});

test('in production each service has two replicas and a disruption budget, and the Ingress leads to the gateway', async () => {
  const objects = await kustomize(overlay('production'));
  const ofKind = (kind) => objects.filter((object) => object.kind === kind);
  const [{ spec: autoscaler }] = ofKind('HorizontalPodAutoscaler');
  for (const deployment of ofKind('Deployment')) {
    const isScaled = autoscaler.scaleTargetRef.name === deployment.metadata.name;
    expect([deployment.spec.replicas, isScaled && autoscaler.minReplicas]).toEqual(
      isScaled ? [undefined, 2] : [2, false],
    );
    const budgets = ofKind('PodDisruptionBudget').filter(({ spec }) =>
      matches(labelsOf(deployment), spec.selector),
    );
    expect(budgets).toHaveLength(1);
  }
  expect(ofKind('Ingress')[0].spec.rules[0].http.paths[0].backend.service).toEqual({
    name: 'tahini',
    port: { name: 'http' },
  });
  // It cannot change in a cluster that has this Deployment.
  expect(ofKind('Deployment').find(({ metadata }) => metadata.name === 'tahini').spec.selector).toEqual({
    matchLabels: { 'app.kubernetes.io/name': 'tahini' },
  });
});

test('the compose file has the same services as the base, with the same variables', async () => {
  const { services } = parse(await readFile('compose.yaml', 'utf8'), { merge: true });
  const composed = Object.values(services)
    .filter(({ image }) => image === 'tahini')
    .map(({ command, environment }) => [command.slice(0, 2).join(' '), Object.keys(environment).sort()]);
  const deployed = (await kustomize('k8s/base'))
    .flatMap(({ spec }) => spec.template?.spec.containers ?? [])
    .map(({ args, env }) => [args.slice(0, 2).join(' '), env.map(({ name }) => name).sort()]);
  expect(Object.fromEntries(composed)).toEqual(Object.fromEntries(deployed));
});

describe('microservices', () => microservicesSuite(() => cluster));
