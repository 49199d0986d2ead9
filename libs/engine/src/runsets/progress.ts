import {
  appendLogEntry,
  changeRunsetRuns,
  endRunsetRun,
  endStep,
  findOpenRunsetRuns,
  findRunsetRun,
  findSteps,
  markUnfinished,
  type NewLogEntry,
  type PipeStepRun,
  releaseStep,
  type RunsetEnding,
  type RunsetRun,
  startRunsetRun,
  type StepRun,
  type Transaction,
} from '@tahini/store';
import type { Hub } from '../hub';
import { MAX_RECOVERIES, RECOVERABLE } from '../pump/claim';
import { SHUTDOWN } from '../pump/run-pipe';

const runsetEntry = (run: RunsetRun, kind: NewLogEntry['kind'], message: string): NewLogEntry => ({
  kind,
  path: `runsets/${run.runsetId}`,
  message: `${run.isDry ? 'Dry run' : 'Run'} ${run.id} ${message}`,
});

export function announceRunset(hub: Hub): void {
  hub.events.announce('runset');
  hub.events.announce('log');
}

export async function endRun(
  tx: Transaction,
  run: RunsetRun,
  ending: RunsetEnding,
  accountId?: string,
): Promise<void> {
  await endRunsetRun(tx, run.id, ending);
  const { status, error } = ending;
  const message = { succeeded: 'succeeded.', cancelled: 'was cancelled.', failed: `failed: ${error}` }[
    status
  ];
  await appendLogEntry(tx, {
    ...runsetEntry(run, status === 'failed' ? 'error' : 'info', message),
    accountId,
  });
}

/** Its dataset may now hold part of a read, which no pusher may send on. */
export async function noteBrokenOff(tx: Transaction, step: PipeStepRun): Promise<void> {
  // Only a run that has failed by itself has told all that it wrote.
  const isExact = step.pipeRun?.status === 'failed' && !RECOVERABLE.includes(step.pipeRun.errorCode!);
  if (step.status === 'running' && step.stage !== 'pushers' && !(isExact && step.counts?.written === 0))
    await markUnfinished(tx, step.pipeId, step.scope, step.runId);
}

/** The run ends with it, so no later step starts. */
export async function failStep(
  tx: Transaction,
  run: RunsetRun,
  step: StepRun,
  error: string,
  errorCode: string,
): Promise<void> {
  await endStep(tx, step, { status: 'failed', error, errorCode });
  await endRun(tx, run, {
    status: 'failed',
    error: `The step "${step.pipeId ?? step.node.id}" failed.`,
    errorCode,
  });
}

/** Takes over how the pipe's run ended. */
async function settleStep(tx: Transaction, run: RunsetRun, step: PipeStepRun): Promise<void> {
  const { status, error, errorCode } = step.pipeRun ?? {
    error: 'Its pipe was deleted.',
    errorCode: 'unknown-pipe',
  };
  if (status === 'succeeded') {
    await endStep(tx, step, { status });
    return markUnfinished(tx, step.pipeId, step.scope, null);
  }
  await noteBrokenOff(tx, step);
  if (errorCode === SHUTDOWN.code) return releaseStep(tx, step, step.interruptions);
  if (RECOVERABLE.includes(errorCode!) && step.interruptions < MAX_RECOVERIES)
    return releaseStep(tx, step, step.interruptions + 1);
  return failStep(tx, run, step, error!, errorCode!);
}

export interface Turn<Step = StepRun> {
  run: RunsetRun;
  /** It is waiting, or its pipe or its node is running. */
  step: Step;
}

/**
 * Brings a run up to date with its pipes' runs, and gives the step whose turn it is. All that it goes by is in
 * Postgres, so whoever calls it after a crash goes on where the run was.
 */
export async function advanceRun(hub: Hub, runId: number): Promise<Turn | undefined> {
  let hasChanged = false;
  const turn = await changeRunsetRuns(hub.store, async (tx) => {
    for (; ; hasChanged = true) {
      const run = await findRunsetRun(tx, runId);
      if (run?.status !== 'running') return undefined;
      const step = (await findSteps(tx, [runId])).find(({ status }) => status !== 'succeeded');
      if (!step) await endRun(tx, run, { status: 'succeeded' });
      else if (!step.node && step.status === 'running' && step.pipeRun?.status !== 'running')
        await settleStep(tx, run, step);
      else return { run, step };
    }
  });
  if (hasChanged) announceRunset(hub);
  return turn;
}

const disturbs = (a: RunsetRun, b: RunsetRun): boolean => {
  const used = new Set([...b.writes, ...b.reads]);
  return a.writes.some((each) => used.has(each));
};

/** Starts the queued runs that no running or earlier one is in the way of. Gives all that are running. */
export async function startQueuedRunsets(hub: Hub): Promise<RunsetRun[]> {
  const seen = await findOpenRunsetRuns(hub.store);
  if (seen.every(({ status }) => status === 'running')) return seen;
  const started: RunsetRun[] = [];
  const running = await changeRunsetRuns(hub.store, async (tx) => {
    const open = await findOpenRunsetRuns(tx);
    for (const run of open.filter(({ status }) => status === 'queued')) {
      const ahead = open.filter(({ id, status }) => status === 'running' || id < run.id);
      if (ahead.some((other) => disturbs(run, other) || disturbs(other, run))) continue;
      await startRunsetRun(tx, run.id);
      started.push(run);
    }
    for (const run of started) {
      const how =
        run.attempt > 1
          ? 'was resumed'
          : run.trigger === 'manual'
            ? 'was started by hand'
            : `was started by the schedule "${run.scheduleId}"`;
      await appendLogEntry(tx, {
        ...runsetEntry(run, 'info', `${how}.`),
        accountId: run.startedBy ?? undefined,
      });
    }
    return [...open.filter(({ status }) => status === 'running'), ...started];
  });
  if (started.length > 0) announceRunset(hub);
  return running;
}
