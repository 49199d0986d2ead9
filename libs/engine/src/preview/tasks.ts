import type { Mapping } from '@tahini/mapping';
import { type Place, Plugins } from '@tahini/plugins';
import { Problem, type ProblemDetails } from '@tahini/problem';
import { Store } from '@tahini/store';
import { Hub } from '../hub';
import { compareDraft } from './compare';
import { Draft } from './draft';
import type { Calls } from './rehearsal';
import { readSample } from './sample';
import { tryMapping } from './try-mapping';
import { outputOf, schemaAt, traceEntity, traceSteps } from './trace';

interface Task {
  hub: Hub;
  draft: Draft;
  signal: AbortSignal;
}

/** What a preview thread can do. All that goes in or out is plain data. */
const tasks = {
  sample: ({ hub, draft, signal }: Task, size: number) => readSample(hub, draft, size, signal),
  trace: async ({ hub, draft, signal }: Task, json: string, calls: Required<Calls>, bySteps: boolean) => {
    const options = { ...calls, signal, time: Date.now() };
    const traced = await traceEntity(hub, draft, json, options);
    // The systems have answered by now, and one that failed is not called again for each step.
    const steps = bySteps ? await traceSteps(hub, draft, json, { ...options, mayCall: false }) : undefined;
    return { ...traced, steps, answers: calls.answers };
  },
  compare: async ({ hub, draft, signal }: Task, sample: string[], calls: Required<Calls>) => ({
    ...(await compareDraft(hub, draft, sample, { ...calls, signal })),
    answers: calls.answers,
  }),
  schemaAt: ({ hub, draft, signal }: Task, sample: string[], offset: number) =>
    schemaAt(hub, draft, sample, offset, signal),
  mapping: ({ draft: { plan } }: Task, mapping: Mapping, sample: string[], chosen: number) =>
    tryMapping(mapping, sample, chosen, { namespaces: plan.namespaces.isOn ? plan.namespaces : undefined }),
  output: ({ hub, draft, signal }: Task, sample: string[]) => outputOf(hub, draft, sample, signal),
};

export type TaskName = keyof typeof tasks;
export type ArgumentsOf<Name extends TaskName> =
  Parameters<(typeof tasks)[Name]> extends [Task, ...infer Rest] ? Rest : never;
export type ResultOf<Name extends TaskName> = Awaited<ReturnType<(typeof tasks)[Name]>>;

export interface ThreadSettings {
  databaseUrl: string;
  key: Uint8Array;
  dataDir?: string;
  plugins: readonly Place[];
}

export interface TaskRequest {
  name: TaskName;
  text: string;
  args: unknown[];
  timeoutMs: number;
}

export type TaskReply = { result: unknown } | { code: string; details: ProblemDetails };

/** Gives the function that a preview thread answers with. */
export async function servePreviews({
  databaseUrl,
  key,
  dataDir,
  plugins,
}: ThreadSettings): Promise<(request: TaskRequest) => Promise<TaskReply>> {
  const hub = new Hub({
    store: await Store.open(databaseUrl, { connections: 2 }),
    key: Buffer.from(key),
    dataDir,
    plugins: await Plugins.load(plugins),
  });
  return async ({ name, text, args, timeoutMs }) => {
    const ended = new AbortController();
    const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(timeoutMs)]);
    try {
      const task = tasks[name] as (task: Task, ...args: unknown[]) => Promise<unknown>;
      return { result: await task({ hub, draft: await Draft.of(hub, text), signal }, ...args) };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const { code, at, problem, remedy, kind } = error;
      return { code, details: { at, problem, remedy, kind } };
    } finally {
      ended.abort();
    }
  };
}
