import { onDataset, quoteOf, type Rights } from '@tahini/policy';
import type {
  DatasetReader,
  EarlierStep,
  JsonObject,
  NodeContext,
  NodeFacts,
  RunsetFacts,
  ServiceContext,
  User,
} from '@tahini/sdk';
import {
  type ActsAs,
  type Dataset,
  entityOf,
  findResults,
  findSteps,
  getDataset,
  readVersions,
  type Task,
  updateTask,
} from '@tahini/store';
import type { Hub } from '../hub';
import { actorOf, requireSight } from './acting';
import { callbackPath, TASK_TOKEN_PREFIX } from './callbacks';
import type { PluginCalls } from './plugin-calls';
import type { TaskResults } from './result-writers';
import { openResult } from './stored-results';

const TOKEN_MS = 15 * 60_000;

/** All that a task needs of the configs, as they were when it began. So it can be followed and cancelled whatever they become. */
export interface TaskSpec {
  pluginId: string;
  systemId?: string;
  runset: RunsetFacts;
  node: NodeFacts;
  config: JsonObject;
  variables: JsonObject;
  datasets: Record<string, string>;
  limitSeconds: number;
  user: User;
  actsAs: ActsAs;
  project?: unknown;
  remote?: unknown;
}

export type TaskContext = NodeContext<unknown, unknown>;

/** What the hub lends a node. Reading anything needs the user's rights as they are now. */
export class TaskSurroundings {
  /** The last that the plugin has told. */
  progress?: number;

  constructor(
    private readonly hub: Hub,
    private readonly calls: PluginCalls,
    private readonly task: Task<TaskSpec>,
    private readonly results: TaskResults,
    private readonly hubUrl: string | undefined,
  ) {
    calls.credentials.keepSecret(hub.signer.sign(task.key));
  }

  noteProgress(share: unknown): void {
    if (Number.isFinite(share)) this.progress = Math.min(1, Math.max(0, share as number));
  }

  contextOf(base: ServiceContext): TaskContext {
    const {
      hub,
      calls,
      hubUrl,
      task: { key, runId, spec },
    } = this;
    const { runset, node, config, variables, project, remote } = structuredClone(spec);
    return {
      ...base,
      ...{ key, runId, runset, node, config, variables, project, remote, hubUrl },
      progress: (share) => (calls.noteLife(), this.noteProgress(share)),
      results: this.results.writers(base.signal),
      earlierSteps: () => this.earlierSteps(),
      datasets: this.datasets(base.signal),
      callbackUrl: hubUrl && hubUrl + callbackPath(hub, key),
      async hubToken() {
        const token = await hub.signer.issueToken(new Date(Date.now() + TOKEN_MS), TASK_TOKEN_PREFIX + key);
        calls.credentials.keepSecret(token);
        return token;
      },
    };
  }

  /** It is stored before the plugin sees anything, so that no result can be shown without it. */
  private async admit(quotes: string[]): Promise<void> {
    const { hub, calls, task } = this;
    const rights: Rights = await hub.rightsOf(await actorOf(hub.store, task.spec.actsAs));
    requireSight(rights, quotes, `The step runs as ${task.spec.user.name}, and`);
    if (quotes.some((each) => !calls.quotes.has(each))) await updateTask(hub.store, task, { quotes });
    for (const each of quotes) calls.quotes.add(each);
  }

  private datasets(signal: AbortSignal): DatasetReader {
    const { hub, calls } = this;
    const open = async (id: string): Promise<Dataset> => {
      const dataset = await getDataset(hub.store, id);
      await this.admit([quoteOf(onDataset(id))]);
      return dataset;
    };
    return {
      describe: (id) =>
        open(id).then(({ nextOffset, liveCount }) => ({ end: nextOffset - 1, count: liveCount })),
      async *read(id, { after, upTo } = {}) {
        const dataset = await open(id);
        const end = Math.min(dataset.nextOffset, Math.floor(upTo ?? Infinity) + 1);
        for await (const page of readVersions(hub.store, dataset, {
          after,
          end,
          latestOnly: true,
          liveOnly: true,
        })) {
          signal.throwIfAborted();
          calls.noteLife();
          yield { entities: page.map(entityOf), offset: page.at(-1)!.offset };
        }
      },
    };
  }

  private async earlierSteps(): Promise<EarlierStep[]> {
    const { hub, calls, task } = this;
    const steps = (await findSteps(hub.store, [task.runId])).filter(
      ({ position }) => position < task.position,
    );
    const results = await findResults(
      hub.store,
      steps.flatMap((step) => step.task?.key ?? []),
    );
    await this.admit([...new Set(results.flatMap(({ quotes }) => quotes))]);
    return steps.map((step) => ({
      ...(step.node
        ? { id: step.node.id, type: step.node.type, name: step.node.name }
        : { id: step.pipeId, type: 'pipe', name: step.pipeId, counts: step.counts ?? undefined }),
      results: results
        .filter(({ taskKey }) => taskKey === step.task?.key)
        .map((result) => openResult(hub.store, result, () => calls.noteLife())),
    }));
  }
}
