import { createHash } from 'node:crypto';
import { Problem } from '@tahini/sdk';

/** All that a config can say about a container. It has no word for a volume or a privilege. */
export interface Workload {
  image: string;
  port: number;
  environment: Record<string, string>;
  hosts: Record<string, string>;
  megabytes: number;
  /** Milliseconds of CPU in each period. */
  cpuQuota: number;
  cpuPeriod: number;
  cores?: string;
  login?: { username: string; password: string };
  pulls: boolean;
  /** Differs when anything above does. */
  fingerprint: string;
}

export interface Endpoint {
  hostname: string;
  port: number;
}

export interface Instance {
  /** Where to find it with the runtime's own tools. */
  name: string;
  fingerprint?: string;
  image: string;
  state: 'starting' | 'running' | 'failed';
  /** Why it does not run. */
  reason?: string;
  startedAt?: Date;
  restarts: number;
  endpoint?: Endpoint;
}

export interface LogRange {
  /** RFC 3339. Without it, the last `LAST_LINES` lines. */
  since?: string;
}

/** Runs one hub's microservices, each known by its system's id. Any number of workers may call it at once. */
export interface Runtime {
  readonly title: string;
  inspect(id: string): Promise<Instance | undefined>;
  /** Starts it or replaces it, unless it is already as `workload` says. It does not wait for an answer from it. */
  start(id: string, workload: Workload): Promise<void>;
  /** Pulls the image and replaces it. With `dueAt` the pull is a scheduled one, which every process asks for. */
  reload(id: string, workload: Workload, dueAt?: Date): Promise<void>;
  /** Each line starts with its time. */
  log(id: string, range: LogRange): AsyncIterable<Uint8Array>;
  list(): Promise<string[]>;
  remove(id: string): Promise<void>;
}

export interface RuntimeContext {
  hubId: string;
  signal: AbortSignal;
  log: (message: string) => void;
  /** No other process does such work for the system meanwhile. */
  inTurn?: (work: () => Promise<void>) => Promise<void>;
}

export const LAST_LINES = 1000;

export const LABELS = { hub: 'tahini/hub', system: 'tahini/system', fingerprint: 'tahini/fingerprint' };

/** What an image that starts as root needs to own its files and become another user. */
export const CAPABILITIES = [
  'CHOWN',
  'DAC_OVERRIDE',
  'FOWNER',
  'KILL',
  'NET_BIND_SERVICE',
  'SETGID',
  'SETUID',
];

/** The id itself if it can be a host name, since microservices call each other by it. */
export function hostNameOf(id: string): string {
  if (/^[a-z]([a-z\d-]{0,61}[a-z\d])?$/.test(id)) return id;
  const letters = id.toLowerCase().replace(/[^a-z\d]+/g, '-');
  return `ms-${letters.slice(0, 48)}-${createHash('sha256').update(id).digest('hex').slice(0, 8)}`;
}

export const runtimeProblem = (problem: string, remedy?: string): Problem =>
  new Problem('microservice-runtime', { kind: 'unavailable', problem, remedy });
