import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entity } from '@tahini/entity';
import { messageOf, Problem } from '@tahini/problem';
import type {
  Connection,
  Content,
  DatasetReader,
  EarlierStep,
  ImageType,
  JsonObject,
  LongExecution,
  NodeContext,
  NodeServices,
  ResultWriters,
  Row,
} from '@tahini/sdk';
import type { PluginNode } from './plugin';

const POLL_MS = 20;

export interface NodeTrial {
  /** The entities of each dataset that the node may read. */
  datasets?: Record<string, Entity[]>;
  variables?: JsonObject;
  earlierSteps?: EarlierStep[];
  /** Cancels a long task once its status has been asked so many times. */
  cancelAfterPolls?: number;
  /** For the whole step. By default 30 s. */
  timeoutMs?: number;
}

export type WrittenResult =
  | { kind: 'table'; rows: Row[]; columns?: readonly string[] }
  | { kind: 'text' | 'html'; text: string }
  | { kind: 'image'; type: ImageType; bytes: Uint8Array };

export interface NodeOutcome {
  state: 'succeeded' | 'failed' | 'cancelled';
  error?: string;
  log: string[];
  /** The last that it told of. */
  progress?: number;
  /** By their names. */
  results: Record<string, WrittenResult>;
}

interface Setting {
  config: JsonObject;
  system: JsonObject;
  connection: Connection | undefined;
  /** The kit's log. */
  lines: string[];
}

type Context = NodeContext<unknown, unknown>;

/** What the hub keeps for a plugin comes back as JSON does. */
const kept = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));

const bytesOf = (content: Content): Promise<Buffer> =>
  buffer(Readable.from(content instanceof Uint8Array ? [content] : content));

const writersTo = (results: NodeOutcome['results']): ResultWriters => ({
  table: async (name, rows, columns) =>
    void (results[name] = {
      kind: 'table',
      rows: (await Readable.from(rows).toArray()) as Row[],
      ...(columns && { columns }),
    }),
  text: async (name, content) =>
    void (results[name] = { kind: 'text', text: String(await bytesOf(content)) }),
  html: async (name, content) =>
    void (results[name] = { kind: 'html', text: String(await bytesOf(content)) }),
  image: async (name, type, content) =>
    void (results[name] = { kind: 'image', type, bytes: await bytesOf(content) }),
});

function readerOf(datasets: Record<string, Entity[]>): DatasetReader {
  function entitiesOf(id: string): Entity[] {
    if (Object.hasOwn(datasets, id)) return datasets[id]!;
    throw new Problem('unknown-dataset', { kind: 'missing', problem: `There is no dataset "${id}".` });
  }
  return {
    describe: (id) =>
      Promise.resolve(id)
        .then(entitiesOf)
        .then(({ length }) => ({ end: length - 1, count: length })),
    read(id, { after = -1, upTo = Infinity } = {}) {
      const entities = entitiesOf(id).slice(after + 1, upTo + 1);
      return Readable.from(entities.length > 0 ? [{ entities, offset: after + entities.length }] : []);
    },
  };
}

/** One step, from the login to its results. */
class Step {
  readonly outcome: NodeOutcome = { state: 'succeeded', log: [], results: {} };
  private readonly context: Context;

  constructor(
    private readonly node: PluginNode,
    { config, system, connection, lines }: Setting,
    private readonly trial: NodeTrial,
  ) {
    const { type } = node.manifest;
    const { outcome } = this;
    this.context = {
      systemId: connection && 'test',
      system,
      connection,
      user: { id: 'test', name: 'Test', email: 'test@example.com' },
      signal: AbortSignal.timeout(trial.timeoutMs ?? 30_000),
      log: (line) => [lines, outcome.log].forEach((log) => log.push(line)),
      hide: () => undefined,
      session: undefined,
      runset: { id: 'test', name: 'test' },
      key: randomUUID(),
      node: { id: type, type, name: type },
      config,
      project: undefined,
      runId: 1,
      remote: undefined,
      variables: trial.variables ?? {},
      progress: (share) => void (outcome.progress = share),
      results: writersTo(outcome.results),
      earlierSteps: () => Promise.resolve(trial.earlierSteps ?? []),
      datasets: readerOf(trial.datasets ?? {}),
      hubUrl: undefined,
      hubToken: () =>
        Promise.reject(new Problem('only-in-hub', { problem: 'A node gets a token only in a hub.' })),
      callbackUrl: undefined,
    };
  }

  async run(): Promise<void> {
    const { context } = this;
    const { definition, plugin } = this.node;
    const { security, projects }: NodeServices = context.connection ? plugin.module : {};
    if (security)
      context.session = kept((await this.call('login', (given) => security.login(given))).session);
    if (projects) context.project = kept(await this.call('create', (given) => projects.create(given)));
    if (definition.create)
      context.remote = kept(await this.call('create', (given) => definition.create!(given)));
    const reason = await this.call('validate', (given) => definition.validate?.(given));
    if (reason) throw new Error(reason);
    await ('submit' in definition
      ? this.follow(definition)
      : this.call('execute', (given) => definition.execute(given)));
  }

  private async follow(task: LongExecution<unknown>): Promise<void> {
    const { context, outcome } = this;
    let handle = kept(await this.call('submit', (given) => task.submit(given)));
    for (let polls = 0; polls !== this.trial.cancelAfterPolls; polls++) {
      if (polls > 0) await sleep(POLL_MS);
      const status = await this.call('status', (given) => task.status(given, handle));
      for (const line of [...(status.log ?? []), ...(status.warning ? [status.warning] : [])])
        context.log(line);
      outcome.progress = status.progress ?? outcome.progress;
      if (status.handle !== undefined) handle = kept(status.handle);
      if (status.state === 'accepted' || status.state === 'running') continue;
      Object.assign(outcome, { state: status.state }, status.error && { error: status.error });
      if (status.state !== 'cancelled') await this.call('result', (given) => task.result?.(given, handle));
      return;
    }
    await this.call('cancel', (given) => task.cancel?.(given, handle));
    outcome.state = 'cancelled';
  }

  private call<Result>(
    method: string,
    work: (context: Context) => Promise<Result> | Result,
  ): Promise<Result> {
    const { context, node } = this;
    return node.plugin.call(
      `"${node.manifest.type}".${method}`,
      (signal) => work({ ...context, signal }),
      context,
    );
  }
}

export async function tryNode(node: PluginNode, setting: Setting, trial: NodeTrial): Promise<NodeOutcome> {
  const step = new Step(node, setting, trial);
  try {
    await step.run();
    return step.outcome;
  } catch (error) {
    return { ...step.outcome, state: 'failed', error: messageOf(error) };
  }
}
