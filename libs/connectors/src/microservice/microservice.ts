import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem, type SystemContext } from '@tahini/sdk';
import { chosenRuntime } from './chosen-runtime';
import type { Endpoint, Instance, LogRange, Runtime, Workload } from './runtime';

const POLL_MS = 250;
const [GLANCES, GLANCE_MS] = [6, 25];
/** Docker gives a container another port each time that it starts. */
const ENDPOINT_LASTS_MS = 5000;

/** By container, the start since which it has been found listening. Finding out delays a request. */
const heardFrom = new Map<string, number>();

/** Docker's forwarder takes a connection before the container listens, and then drops it at once. */
async function isListening({ hostname, port }: Endpoint): Promise<boolean> {
  const socket = connect(port, hostname).resume();
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(2000) });
    socket.on('error', () => undefined);
    // After a busy spell, a single timer would fire before the news that the connection was dropped.
    for (let glance = 0; glance < GLANCES && !socket.destroyed; glance++) await sleep(GLANCE_MS);
    return !socket.destroyed;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** Runtimes take whole seconds, and write fractions of any length. */
const comparable = (time: string): string =>
  new Date(time).toISOString().slice(0, 19) + (/\.(\d+)/.exec(time)?.[1] ?? '').padEnd(9, '0');

const newKey = (): string => randomBytes(32).toString('hex');

const starting = (problem: string, remedy?: string): Problem =>
  new Problem('microservice-starting', { kind: 'unavailable', problem, remedy });

const crashed = ({ reason = '' }: Instance): Problem =>
  new Problem('microservice-failed', {
    kind: 'unavailable',
    problem: `The microservice does not run: ${reason.replace(/\.$/, '')}.`,
    remedy: reason.includes('out of memory') ? 'Raise "memory" under "docker".' : 'See its log.',
  });

/** The container of one system, wherever the operator has chosen to run it. */
export class Microservice {
  private started?: Promise<void>;
  private located?: { endpoint: Endpoint; at: number };

  constructor(
    private readonly wanted: Omit<Workload, 'fingerprint'>,
    private readonly patienceMs: number,
    private readonly context: SystemContext,
    private readonly signal: AbortSignal,
  ) {}

  inspect(): Promise<Instance | undefined> {
    return this.runtime().inspect(this.context.id);
  }

  /** Only once, so that a long run does not put back the config that it began with. */
  start(): Promise<void> {
    const start = async (): Promise<void> => this.runtime().start(this.context.id, await this.workload());
    return (this.started ??= start().catch((error: unknown) => {
      // A registry is not asked again for each retry of a run, since it may have refused the login.
      if (!(error instanceof Problem && error.code === 'image-not-pulled')) this.started = undefined;
      throw error;
    }));
  }

  async reload(dueAt?: Date): Promise<void> {
    await this.runtime().reload(this.context.id, await this.workload(), dueAt);
  }

  /** Each line starts with its time. */
  async *log({ since }: LogRange = {}): AsyncGenerator<string> {
    const input = Readable.from(this.runtime().log(this.context.id, { since }));
    let isAfter = !since;
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      const [time = ''] = line.split(' ', 1);
      isAfter ||= !Number.isNaN(Date.parse(time)) && comparable(time) > comparable(since!);
      if (isAfter) yield line;
    }
  }

  /** Starts it if need be, and waits until it listens. */
  async locate(): Promise<Endpoint> {
    if (this.located && Date.now() < this.located.at + ENDPOINT_LASTS_MS) return this.located.endpoint;
    await this.start();
    const deadline = Date.now() + this.patienceMs;
    for (;;) {
      const instance = await this.inspect();
      if (instance?.state === 'failed') throw crashed(instance);
      if (instance && (await this.isReady(instance))) {
        this.located = { endpoint: instance.endpoint!, at: Date.now() };
        return this.located.endpoint;
      }
      if (Date.now() > deadline) throw this.silence(instance);
      await sleep(POLL_MS, undefined, { signal: this.signal });
    }
  }

  /** Says how it runs, or throws. It starts nothing. */
  async test(): Promise<string> {
    const runtime = this.runtime();
    const instance = await runtime.inspect(this.context.id);
    if (!instance || instance.fingerprint !== (await this.workload()).fingerprint) {
      throw new Problem('microservice-not-started', {
        kind: 'unavailable',
        problem: `${runtime.title} answers, and does not run the microservice with this config yet.`,
        remedy: 'It starts when the system is saved, or with "eager_load" off when a pipe needs it.',
      });
    }
    if (instance.state === 'failed') throw crashed(instance);
    if (instance.state === 'running' && instance.endpoint && (await isListening(instance.endpoint)))
      return `${runtime.title} runs ${instance.image}, which listens on port ${this.wanted.port}.`;
    if (this.hasHadTime(instance)) throw this.silence(instance);
    throw starting(`The microservice is starting${instance.reason ? `: ${instance.reason}` : ''}.`);
  }

  private async isReady(instance: Instance): Promise<boolean> {
    if (instance.state !== 'running' || !instance.endpoint) return false;
    const { name, startedAt, endpoint } = instance;
    const startTime = startedAt?.getTime() ?? NaN;
    if (heardFrom.get(name) === startTime) return true;
    if (!(await isListening(endpoint))) return false;
    heardFrom.set(name, startTime);
    return true;
  }

  private hasHadTime({ startedAt }: Instance): boolean {
    return startedAt !== undefined && Date.now() > startedAt.getTime() + this.patienceMs;
  }

  private silence(instance: Instance | undefined): Problem {
    if (!instance?.startedAt)
      return starting('The microservice did not start within "connect_timeout".', instance?.reason);
    return new Problem('microservice-silent', {
      kind: 'unavailable',
      problem: `The microservice does not listen on port ${this.wanted.port}.`,
      remedy:
        'Check "port" under "docker", and that it listens on 0.0.0.0. If it is slow to start, raise "connect_timeout".',
    });
  }

  private runtime(): Runtime {
    const { hubId, log, memory } = this.context;
    const inTurn = async (work: () => Promise<void>): Promise<void> =>
      void (await memory.update((key) => work().then(() => key ?? newKey())));
    return chosenRuntime({ hubId, log, inTurn, signal: this.signal });
  }

  /** More people can read a label than a secret, so the hash of the secrets has a key. */
  private async workload(): Promise<Workload> {
    const { memory } = this.context;
    const key =
      (await memory.read()) ?? (await memory.update((stored) => Promise.resolve(stored ?? newKey())));
    const fingerprint = createHmac('sha256', key).update(JSON.stringify(this.wanted)).digest('hex');
    return { ...this.wanted, fingerprint };
  }
}
