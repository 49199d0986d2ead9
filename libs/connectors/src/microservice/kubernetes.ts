import { readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { messageOf } from '@tahini/sdk';
import {
  CONTAINER,
  deploymentFor,
  type Metadata,
  metadataFor,
  secretFor,
  serviceFor,
} from './kubernetes-objects';
import { type Deployment, healthOf, type Pod } from './kubernetes-pod';
import {
  hostNameOf,
  type Instance,
  LABELS,
  LAST_LINES,
  type LogRange,
  type Runtime,
  type RuntimeContext,
  runtimeProblem,
  type Workload,
} from './runtime';
import { type ApiSettings, RuntimeApi } from './runtime-api';

interface Service {
  metadata: Partial<Metadata>;
  spec: { clusterIP: string; ports: { port: number }[] };
}

type Resource = 'services' | 'secrets' | 'deployments' | 'pods';

const RELOADED = 'tahini/reloaded-at';
const remedy = 'Deploy the hub with k8s/microservices, which gives it a service account and a role.';

function cluster(env: NodeJS.ProcessEnv): ApiSettings {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) throw runtimeProblem('The hub does not run on Kubernetes.', remedy);
  const folder = env.TAHINI_KUBERNETES_CREDENTIALS || '/var/run/secrets/kubernetes.io/serviceaccount';
  try {
    const [token, ca] = ['token', 'ca.crt'].map((name) => readFileSync(join(folder, name), 'utf8').trim());
    const origin = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
    const headers = { authorization: `Bearer ${token}` };
    return { title: 'Kubernetes', origin, prefix: '', connect: { ca }, headers, remedy };
  } catch (error) {
    throw runtimeProblem(`The hub has no credentials for Kubernetes: ${messageOf(error)}.`, remedy);
  }
}

/**
 * A Service, a Secret and a Deployment of one name. The Service is made first and deleted last, so it alone tells
 * what the hub has.
 */
export class KubernetesRuntime implements Runtime {
  readonly title = 'Kubernetes';
  private readonly api: RuntimeApi;
  private readonly namespace: string;

  constructor(
    private readonly context: RuntimeContext,
    env: NodeJS.ProcessEnv,
  ) {
    this.api = new RuntimeApi(cluster(env), context.signal);
    this.namespace = env.TAHINI_KUBERNETES_NAMESPACE || 'tahini-microservices';
  }

  async inspect(id: string): Promise<Instance | undefined> {
    const service = await this.ownService(id);
    const deployment = service && (await this.get<Deployment>('deployments', id));
    if (!deployment) return undefined;
    const { metadata, spec } = deployment.spec.template;
    const isCurrent = ({ metadata: { annotations, deletionTimestamp } }: Pod): boolean =>
      !deletionTimestamp &&
      [LABELS.fingerprint, RELOADED].every((key) => annotations?.[key] === metadata.annotations?.[key]);
    return {
      ...healthOf(deployment, (await this.podsOf(id)).find(isCurrent)),
      name: `${this.namespace}/${hostNameOf(id)}`,
      fingerprint: metadata.annotations?.[LABELS.fingerprint],
      image: spec.containers[0]!.image,
      endpoint: { hostname: service.spec.clusterIP, port: service.spec.ports[0]!.port },
    };
  }

  async start(id: string, workload: Workload): Promise<void> {
    const deployment = (await this.ownService(id)) && (await this.get<Deployment>('deployments', id));
    const fingerprint = deployment?.spec.template.metadata.annotations?.[LABELS.fingerprint];
    if (fingerprint !== workload.fingerprint || deployment?.spec.replicas !== 1)
      await this.apply(id, workload);
  }

  /** Only a node knows whether a tag has moved, so a scheduled pull always restarts it. */
  async reload(id: string, workload: Workload, dueAt = new Date()): Promise<void> {
    await this.ownService(id);
    await this.apply(id, workload);
    await this.api.json('PATCH', this.pathOf('deployments', hostNameOf(id)), {
      headers: { 'content-type': 'application/merge-patch+json' },
      body: { spec: { template: { metadata: { annotations: { [RELOADED]: dueAt.toISOString() } } } } },
    });
  }

  async *log(id: string, { since }: LogRange): AsyncGenerator<Uint8Array> {
    const [pod] = await this.podsOf(id);
    if (!pod) return;
    const range: Record<string, string> = since ? { sinceTime: since } : { tailLines: String(LAST_LINES) };
    const body = await this.api.send('GET', this.pathOf('pods', `${pod.metadata.name}/log`), {
      query: { container: CONTAINER, timestamps: 'true', ...range },
      // 400 is for a container that has not started yet.
      tolerates: [400, 404],
    });
    if (body) yield* body;
  }

  async list(): Promise<string[]> {
    const services = await this.select<Service>('services', { [LABELS.hub]: this.context.hubId });
    return services.flatMap(({ metadata }) => metadata.annotations?.[LABELS.system] ?? []);
  }

  async remove(id: string): Promise<void> {
    if (!(await this.ownService(id))) return;
    for (const resource of ['deployments', 'secrets', 'services'] as const)
      await this.api.json('DELETE', this.pathOf(resource, hostNameOf(id)), { tolerates: [404] });
  }

  /** Two configs that were applied at once could leave one's Secret under the other's Deployment. */
  private apply(id: string, workload: Workload): Promise<void> {
    const { inTurn = (work) => work() } = this.context;
    return inTurn(() => this.applyObjects(id, workload));
  }

  private async applyObjects(id: string, workload: Workload): Promise<void> {
    if (workload.cores) this.context.log('"cpuset_cpus" has no effect on Kubernetes.');
    const metadata = this.metadataOf(id);
    for (const [resource, describe] of [
      ['services', serviceFor],
      ['secrets', secretFor],
      ['deployments', deploymentFor],
    ] as const) {
      await this.api.json('PATCH', this.pathOf(resource, metadata.name), {
        query: { fieldManager: 'tahini', force: 'true', fieldValidation: 'Strict' },
        headers: { 'content-type': 'application/apply-patch+yaml' },
        body: describe(metadata, workload),
      });
    }
  }

  private async ownService(id: string): Promise<Service | undefined> {
    const service = await this.get<Service>('services', id);
    if (!service || service.metadata.labels?.[LABELS.hub] === this.context.hubId) return service;
    throw runtimeProblem(
      `The namespace ${this.namespace} has a Service "${hostNameOf(id)}" that is not this hub's.`,
      'Delete it, or give the hub a namespace of its own with TAHINI_KUBERNETES_NAMESPACE.',
    );
  }

  /** Newest first. An evicted pod stays listed beside its successor. */
  private async podsOf(id: string): Promise<Pod[]> {
    return (await this.select<Pod>('pods', this.metadataOf(id).labels))
      .filter(({ status }) => status.phase !== 'Failed')
      .sort((a, b) => b.metadata.creationTimestamp.localeCompare(a.metadata.creationTimestamp));
  }

  private async select<Item>(resource: Resource, labels: Record<string, string>): Promise<Item[]> {
    const labelSelector = Object.entries(labels)
      .map((pair) => pair.join('='))
      .join();
    return (await this.api.json<{ items: Item[] }>('GET', this.pathOf(resource), {
      query: { labelSelector },
    }))!.items;
  }

  private get<Item>(resource: Resource, id: string): Promise<Item | undefined> {
    return this.api.json('GET', this.pathOf(resource, hostNameOf(id)), { tolerates: [404] });
  }

  private metadataOf(id: string): Metadata {
    return metadataFor(hostNameOf(id), this.context.hubId, id);
  }

  private pathOf(resource: Resource, name?: string): string {
    const group = resource === 'deployments' ? '/apis/apps/v1' : '/api/v1';
    return `${group}/namespaces/${this.namespace}/${resource}${name ? `/${name}` : ''}`;
  }
}
