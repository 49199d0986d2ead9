import { Problem } from '@tahini/problem';
import type { LongExecution, NodeDefinition, TaskStatus } from '@tahini/sdk';
import {
  changeRunsetRuns,
  dropUnfinishedResults,
  endStep,
  findHubUrl,
  findMirrorChanges,
  findResults,
  findRunsetRun,
  findSteps,
  isPostgresAway,
  LeaseLost,
  releaseTask,
  stopTask,
  type Task,
  updateTask,
} from '@tahini/store';
import type { Hub } from '../hub';
import { MAX_RECOVERIES } from '../pump/claim';
import { describeDuration } from '../pump/run-log';
import { announceRunset, failStep } from '../runsets/progress';
import { describeChange, findRemote, retryDelay } from './mirror-delivery';
import { projectIdOf } from './mirror-plan';
import { keptText, PluginCalls } from './plugin-calls';
import { TaskResults } from './result-writers';
import { type TaskContext, type TaskSpec, TaskSurroundings } from './task-context';

const [LEAST_POLL_MS, MOST_POLL_MS] = [1000, 30_000];
/** The status is asked for once more at the time limit, since the hub may have been away while the task ended. */
const LAST_LOOK_MS = 30_000;
/** About a day of tries. */
const MAX_CANCEL_FAILURES = 300;
/** Node's timers hold no more. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const STATES = ['accepted', 'running', 'succeeded', 'failed', 'cancelled'];

type Long = LongExecution<unknown, unknown, unknown>;

export interface VisitSignals {
  /** The worker may not go on: its lease is lost, or it is closing and has waited long enough. */
  lost: AbortSignal;
  /** The run is cancelled. */
  stopped: AbortSignal;
  /** The worker is closing. */
  closing: AbortSignal;
}

const inDoubt = (problem: string): Problem =>
  new Problem('step-in-doubt', {
    kind: 'conflict',
    problem,
    remedy: 'Look in the other system. Resuming the run does the step again.',
  });

/** Takes a task as far as it goes without waiting. Each thing that it learns is stored before it acts on it. */
export class TaskVisit {
  private readonly calls: PluginCalls;
  private readonly results: TaskResults;
  private readonly overdue = new AbortController();
  private readonly deadline: number;
  private surroundings!: TaskSurroundings;
  private savedProgress?: number;

  constructor(
    private readonly hub: Hub,
    private readonly task: Task<TaskSpec>,
    private readonly signals: VisitSignals,
    private readonly isServed: boolean,
  ) {
    const { runset, node, limitSeconds, datasets } = task.spec;
    this.calls = new PluginCalls(hub, {
      ...task.spec,
      path: `runsets/${runset.id}/${node.id}`,
      quotes: task.quotes,
    });
    this.results = new TaskResults(hub, this.calls, task, datasets, new Set());
    this.deadline = Date.now() + 1000 * limitSeconds - task.ageMs;
  }

  async run(): Promise<void> {
    const { hub, task, signals } = this;
    const left = this.deadline - Date.now();
    const limitMs =
      task.phase === 'submitted' && left < LEAST_POLL_MS ? LAST_LOOK_MS : Math.min(left, LONGEST_TIMER_MS);
    const timer = setTimeout(() => this.overdue.abort(this.pastLimit()), Math.max(0, limitMs));
    try {
      const hubUrl = this.isServed ? await findHubUrl(hub.store) : undefined;
      this.surroundings = new TaskSurroundings(hub, this.calls, task, this.results, hubUrl);
      await dropUnfinishedResults(hub.store, task.key);
      for (const { name } of await findResults(hub.store, [task.key])) this.results.names.add(name);
      await (task.isStopped ? this.cancel() : this.advance());
    } catch (error) {
      if (isPostgresAway(error)) throw error;
      const isInterrupted =
        error instanceof LeaseLost ||
        [signals.lost, signals.stopped, signals.closing].some(
          ({ aborted, reason }) => aborted && reason === error,
        );
      await (isInterrupted
        ? releaseTask(hub.store, task, 0)
        : this.takeFailure(this.calls.credentials.explain(error)));
    } finally {
      clearTimeout(timer);
      await this.calls.close();
    }
  }

  /** The worker calls this as it renews the lease. */
  async saveProgress(): Promise<void> {
    const progress = this.surroundings?.progress;
    if (progress === this.savedProgress) return;
    this.savedProgress = progress;
    await updateTask(this.hub.store, this.task, { progress });
  }

  private get definition(): NodeDefinition<unknown, unknown, unknown> {
    const { type } = this.task.spec.node;
    const node = this.calls.plugin.nodes.find(({ manifest }) => manifest.type === type);
    if (node) return node.definition;
    throw new Problem('plugin-missing', { problem: `Its plugin no longer has the type "${type}".` });
  }

  private get handle(): unknown {
    return JSON.parse(this.task.handle!) as unknown;
  }

  private pastLimit(): Problem {
    const { limitSeconds } = this.task.spec;
    return new Problem('time-limit', {
      problem: `It did not end within its time limit of ${limitSeconds} s.${this.task.trouble ? ` ${this.task.trouble}` : ''}`,
      remedy: 'If it needs longer, raise the step\'s "time_limit".',
    });
  }

  /** `execute` and `submit` are not cut short without need, since nobody could then tell what they did. */
  private signalFor(method: string): AbortSignal {
    const { lost, stopped, closing } = this.signals;
    if (this.task.isStopped) return AbortSignal.any([lost, closing]);
    const others = method === 'submit' ? [] : method === 'execute' ? [stopped] : [stopped, closing];
    return AbortSignal.any([lost, this.overdue.signal, ...others]);
  }

  private call<Result>(
    method: string,
    work: (context: TaskContext) => Promise<Result> | Result,
  ): Promise<Result> {
    return this.calls.call(
      `"${this.task.spec.node.type}".${method}`,
      this.signalFor(method),
      async (base) => {
        const result = await work(this.surroundings.contextOf(base));
        await this.results.settle();
        return result;
      },
      method === 'execute',
    );
  }

  private async save(change: Parameters<typeof updateTask>[2]): Promise<void> {
    const isStopped = await updateTask(this.hub.store, this.task, change);
    Object.assign(this.task, change);
    if (isStopped && !this.task.isStopped) throw new LeaseLost();
  }

  private async advance(): Promise<void> {
    const { definition, task } = this;
    const isFirst = task.phase === 'ready';
    if (isFirst && !(await this.begin()))
      return releaseTask(this.hub.store, task, Math.min(MOST_POLL_MS, this.deadline - Date.now()));
    if (!('submit' in definition)) {
      if (!isFirst) await this.admitRepeat(definition.isRepeatable);
      await this.call('execute', (context) => definition.execute(context));
      return this.end();
    }
    if (task.phase === 'called') {
      const found = isFirst ? undefined : await this.find(definition);
      const handle = found === undefined ? await this.submit(definition) : found;
      await this.save({ phase: 'submitted', handle: keptText(handle), failures: 0, trouble: null });
      this.calls.log.write(
        found === undefined ? 'Submitted.' : 'Found the task that was submitted before the hub stopped.',
      );
    }
    while (await this.poll(definition));
  }

  /** False while the runset's changes are on their way to the system. */
  private async begin(): Promise<boolean> {
    const { hub, task, definition } = this;
    const { runset, node, pluginId, systemId = '' } = task.spec;
    if (Date.now() >= this.deadline) throw this.pastLimit();
    const waiting = (await findMirrorChanges(hub.store, runset.id)).find(
      (each) => each.systemId === systemId,
    );
    if (waiting?.failedAt && waiting.failedAt >= task.startedAt) {
      const problem = `The hub could not ${waiting.action} ${describeChange(waiting)}. ${waiting.error}`;
      throw new Problem('not-in-step', { problem });
    }
    if (waiting) return false;
    const [project, remote] = await Promise.all(
      [projectIdOf(pluginId), node.id].map((id) => findRemote(hub, runset.id, systemId, id)),
    );
    if (
      (definition.create && remote === undefined) ||
      (systemId && this.calls.plugin.module.projects && project === undefined)
    )
      throw new Problem('not-in-step', {
        problem: 'Its task has not been created in the other system.',
        remedy: "That takes a config that is whole with the runset's own values.",
      });
    Object.assign(task.spec, { project, remote });
    // It logs in too, so that a login that fails leaves no doubt about the call.
    const reason = await this.call('validate', (context) => definition.validate?.(context));
    if (reason) throw new Problem('step-refused', { problem: String(reason) });
    this.signals.closing.throwIfAborted();
    await this.save({ phase: 'called', spec: task.spec });
    this.calls.log.write(`Began in run ${task.runId}, as ${task.spec.user.name}.`);
    return true;
  }

  private async admitRepeat(isRepeatable = false): Promise<void> {
    if (!isRepeatable)
      throw inDoubt('The hub stopped during the step, which may or may not have had its effect.');
    const failures = this.task.failures + Number(this.task.wasCutOff);
    if (failures > MAX_RECOVERIES)
      throw new Problem('worker-lost', { problem: `Its worker was lost ${failures} times.` });
    await this.save({ failures });
  }

  private find(definition: Long): Promise<unknown> {
    if (!definition.find)
      throw inDoubt('The hub stopped while it submitted the task, which may or may not be running.');
    return this.call('find', async (context) => (await definition.find!(context)) ?? undefined);
  }

  /** Unlike the calls after it, it is not tried again. */
  private submit(definition: Long): Promise<unknown> {
    return this.call('submit', (context) => definition.submit(context)).catch((error: unknown) => {
      const isPassing = error instanceof Problem && error.kind === 'unavailable';
      throw isPassing ? new Problem(error.code, { problem: error.message }) : error;
    });
  }

  /** True to be asked again at once. */
  private async poll(definition: Long): Promise<boolean> {
    const { hub, task, calls } = this;
    const status = Object(
      await this.call('status', (context) => definition.status(context, this.handle)),
    ) as TaskStatus;
    const { state, log = [], warning, error, askAgainInMs } = status;
    if (!STATES.includes(state))
      throw new Problem('invalid-status', {
        problem: `The plugin gave a state that is not one of ${STATES.join(', ')}.`,
      });
    if (status.handle !== undefined) task.handle = keptText(status.handle);
    this.surroundings.noteProgress(status.progress);
    const entries = [
      ...[log].flat().flatMap((line) => calls.log.entriesOf(line)),
      ...(warning ? calls.log.entriesOf(warning, 'warning') : []),
    ];
    const isOver = state !== 'accepted' && state !== 'running';
    if (task.trouble !== null && !isOver) calls.log.write('It answers again.');
    await calls.log.flush();
    await hub.store.transaction(async (tx) => {
      const recovery = !isOver && { failures: 0, trouble: null };
      await updateTask(tx, task, { handle: task.handle, progress: this.surroundings.progress, ...recovery });
      Object.assign(task, recovery);
      for (const entry of entries) await hub.log(entry, tx);
    });
    if (entries.length > 0) hub.events.announce('log');

    if (isOver) {
      if (state !== 'cancelled')
        await this.call('result', (context) => definition.result?.(context, this.handle));
      const problem =
        error || (state === 'failed' ? 'The task failed.' : 'The task was cancelled in the other system.');
      await this.end(
        state === 'succeeded'
          ? undefined
          : calls.credentials.explain(new Problem(`task-${state}`, { problem })),
      );
      return false;
    }
    const left = this.deadline - Date.now();
    if (left <= 0) throw this.pastLimit();
    const ageMs = 1000 * task.spec.limitSeconds - left;
    const waitMs = Number.isFinite(askAgainInMs)
      ? askAgainInMs!
      : Math.min(Math.max(ageMs / 10, LEAST_POLL_MS), MOST_POLL_MS);
    if (waitMs <= 0) return true;
    await releaseTask(hub.store, task, Math.min(waitMs, left));
    return false;
  }

  private async cancel(): Promise<void> {
    const { task } = this;
    const definition = task.phase === 'ready' ? undefined : this.definition;
    if (definition && 'submit' in definition) {
      const handle = task.handle === null ? definition.find && (await this.find(definition)) : this.handle;
      if (handle !== undefined && definition.cancel) {
        await this.call('cancel', (context) => definition.cancel!(context, handle));
        this.calls.log.write('Cancelled the task.');
      } else if (handle !== undefined && task.spec.systemId !== undefined) {
        this.calls.log.write('The plugin cannot cancel the task, so it goes on.', 'warning');
      }
    }
    await releaseTask(this.hub.store, task);
  }

  /** A task that is out there is not given up because its system does not answer just now. */
  private async takeFailure(problem: Problem): Promise<void> {
    const { hub, task, calls } = this;
    const left = task.isStopped ? Infinity : this.deadline - Date.now();
    const isLong = 'submit' in (hub.plugins.node(task.spec.node.type)?.definition ?? { submit: true });
    const isPassing = problem.kind === 'unavailable' && isLong && task.phase !== 'ready';
    if (isPassing && left > 0 && (!task.isStopped || task.failures < MAX_CANCEL_FAILURES)) {
      const [failures, trouble] = [task.failures + 1, problem.message];
      if (trouble !== task.trouble) calls.log.write(`${trouble} The hub goes on trying.`, 'warning');
      await updateTask(hub.store, task, { failures, trouble });
      return releaseTask(
        hub.store,
        task,
        Math.min(retryDelay(failures), task.isStopped ? Infinity : MOST_POLL_MS, left),
      );
    }
    if (!task.isStopped)
      return this.end(isPassing ? ((task.trouble = problem.message), this.pastLimit()) : problem, isLong);
    calls.log.write(`Could not cancel the task. ${problem.message}`, 'error');
    await releaseTask(hub.store, task);
  }

  /** Ends the step, unless its run has been cancelled meanwhile. */
  private async end(failure?: Problem, mayBeRunning = false): Promise<void> {
    const { hub, task, calls, results } = this;
    for (const table of failure
      ? []
      : Object.keys(task.spec.datasets).filter((name) => !results.names.has(name)))
      calls.log.write(
        `It wrote no table "${table}", so the dataset "${task.spec.datasets[table]}" is as it was.`,
        'warning',
      );
    const took = describeDuration(1000 * task.spec.limitSeconds - (this.deadline - Date.now()));
    const entries = calls.log.entriesOf(
      failure ? `Failed: ${failure.message}` : `Succeeded in ${took}.`,
      failure && 'error',
    );
    await calls.log.flush();
    await changeRunsetRuns(hub.store, async (tx) => {
      const isStopped = await updateTask(tx, task, { progress: this.surroundings?.progress });
      if (mayBeRunning) await stopTask(tx, task.key);
      await releaseTask(tx, task, mayBeRunning ? 0 : undefined);
      if (isStopped) return;
      const step = (await findSteps(tx, [task.runId])).find(({ position }) => position === task.position)!;
      for (const entry of entries) await hub.log(entry, tx);
      if (!failure) return endStep(tx, step, { status: 'succeeded' });
      await failStep(tx, (await findRunsetRun(tx, task.runId))!, step, failure.message, failure.code);
    });
    announceRunset(hub);
  }
}
