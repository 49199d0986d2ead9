import { setTimeout as sleep } from 'node:timers/promises';
import { type Catalog, type Stage, STAGES } from '@tahini/config';
import { Problem } from '@tahini/problem';
import {
  changeRunsetRuns,
  endStep,
  findRunsetRun,
  findScopes,
  findSteps,
  isPumpDisabled,
  lockRunsetRuns,
  type NodeStepRun,
  type PipeStepRun,
  type RunCounts,
  saveRehearsal,
  takeStep,
  type Transaction,
} from '@tahini/store';
import type { Hub } from '../hub';
import { prepareTask } from '../nodes/begin-task';
import { recoverRuns } from '../pump/claim';
import { type RunsetPart, runPipe } from '../pump/run-pipe';
import { datasetSink, describeValues, readValues } from '../pump/scope';
import { refuseNode } from './plan';
import { advanceRun, announceRunset, failStep, type Turn } from './progress';

const POLL_MS = 250;

export interface StepOptions {
  signal: AbortSignal;
  /** Wraps the run of each pipe, and may give it a signal of its own. */
  around?: <Result>(step: PipeStepRun, run: (signal: AbortSignal) => Promise<Result>) => Promise<Result>;
  onProgress?: (step: PipeStepRun, counts: RunCounts) => void;
}

/** A run with other values, or of another runset, may have broken off in a dataset that this pusher depends on. */
async function findUnfinished(
  hub: Hub,
  catalog: Catalog,
  reads: readonly string[],
): Promise<Problem | undefined> {
  const { graph } = catalog;
  const upstream = [...graph.upstreamOf(reads.flatMap((id) => graph.writersOf(id)))];
  const inputs = new Set([...reads, ...upstream.flatMap((pipe) => graph.inputsOf(pipe))].map(datasetSink));
  const owned = upstream.map(({ id }) => id).filter((id) => catalog.ownersOf(id).length > 0);
  const scope = (await findScopes(hub.store, owned)).find(
    ({ unfinishedRunId, sink }) => unfinishedRunId !== null && inputs.has(sink ?? ''),
  );
  if (!scope) return undefined;
  return new Problem('half-finished', {
    kind: 'conflict',
    problem: `Nothing was sent, since "${scope.pipeId}" broke off halfway in run ${scope.unfinishedRunId}, with ${describeValues(readValues(scope.variables))}.`,
    remedy:
      "Resume or repeat that run first. If those values are not used any more, forget their cursor on the runset's page.",
  });
}

const changedMeanwhile = (what: string): Problem =>
  new Problem('runset-changed', {
    problem: `${what} or its place in the runset was changed during the run.`,
    remedy: 'Start a new run.',
  });

async function obstacleOf(
  hub: Hub,
  { run, step }: Turn<PipeStepRun>,
  part: RunsetPart,
): Promise<Problem | undefined> {
  const catalog = (await hub.catalog()).during(part);
  const pipe = catalog.pipes.get(step.pipeId);
  const isAsPlanned =
    pipe?.scope === step.scope && catalog.ownersOf(pipe.id).some(({ id }) => id === run.runsetId);
  if (!isAsPlanned || (run.isDry && step.stage !== 'pushers' && pipe.actsOutside))
    return changedMeanwhile(`The pipe "${step.pipeId}"`);
  if (await isPumpDisabled(hub.store, pipe.id))
    return new Problem('pump-disabled', {
      problem: `The pump of "${pipe.id}" is disabled.`,
      remedy: 'Enable it, and resume.',
    });
  return step.stage === 'pushers' ? findUnfinished(hub, catalog, catalog.graph.inputsOf(pipe)) : undefined;
}

/** Does nothing if someone else has taken the step meanwhile. */
async function ifWaiting(
  hub: Hub,
  { run, step }: Turn,
  change: (tx: Transaction) => Promise<void>,
): Promise<void> {
  await changeRunsetRuns(hub.store, async (tx) => {
    const now = (await findSteps(tx, [run.id])).find(({ position }) => position === step.position);
    if (now?.status === 'waiting' && (await findRunsetRun(tx, run.id))?.status === 'running')
      await change(tx);
  });
  announceRunset(hub);
}

const refuseStep = (hub: Hub, turn: Turn, error: string, errorCode: string): Promise<void> =>
  ifWaiting(hub, turn, (tx) => failStep(tx, turn.run, turn.step, error, errorCode));

/** It only gives the node a task, which a `NodeWorker` takes. */
async function beginNode(hub: Hub, turn: Turn<NodeStepRun>): Promise<void> {
  const { run, step } = turn;
  const isPusher = step.stage === 'pushers';
  if (run.isDry && isPusher) return ifWaiting(hub, turn, (tx) => endStep(tx, step, { status: 'succeeded' }));
  try {
    const catalog = await hub.catalog();
    const node = catalog
      .get('runset', run.runsetId)
      .nodesWith(readValues(run.variables))
      .find(({ id }) => id === step.node.id);
    if (
      node?.type !== step.node.type ||
      node.stage !== step.stage ||
      node.systemId !== (step.node.systemId ?? undefined)
    )
      throw changedMeanwhile(`The node "${step.node.id}"`);
    refuseNode(catalog, node, run.isDry);
    const unfinished =
      isPusher &&
      (await findUnfinished(
        hub,
        catalog,
        node.reads.map(({ datasetId }) => datasetId),
      ));
    if (unfinished) throw unfinished;
    await ifWaiting(hub, turn, await prepareTask(hub, run, step, node));
    hub.events.announce('node');
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    await refuseStep(hub, turn, error.message, error.code);
  }
}

/** False if another run holds the pipe, or someone else has the step. */
async function tryStep(
  hub: Hub,
  turn: Turn<PipeStepRun>,
  { signal, around, onProgress }: StepOptions,
): Promise<boolean> {
  const { run, step } = turn;
  const { pipeId } = step;
  const part: RunsetPart = {
    pipeIds: (await findSteps(hub.store, [run.id])).flatMap((each) => each.pipeId ?? []),
    values: readValues(run.variables),
    lock: lockRunsetRuns,
    take: (tx, pipeRunId) => takeStep(tx, step, pipeRunId),
    onUnsent:
      run.isDry && step.stage === 'pushers'
        ? (unsent) => saveRehearsal(hub.store, step, JSON.stringify(unsent))
        : undefined,
  };
  const obstacle = await obstacleOf(hub, turn, part);
  if (obstacle) return refuseStep(hub, turn, obstacle.message, obstacle.code).then(() => true);

  const request = {
    pipeId,
    trigger: 'runset' as const,
    startedBy: run.startedBy,
    confirmsDeletes: run.confirmsDeletes,
  };
  const pump = (signal: AbortSignal): ReturnType<typeof runPipe> =>
    runPipe(hub, pipeId, { signal, request, part, onProgress: (counts) => onProgress?.(step, counts) });
  const outcome = await (around ? around(step, pump) : pump(signal));
  if (outcome.status === 'waiting') await refuseStep(hub, turn, outcome.error, 'awaits-input');
  return outcome.status !== 'not-started';
}

/**
 * Runs the steps of a stage in order, if the stages before it have succeeded.
 * Several callers share the work. It returns at a node that is running, and is called again when that has ended.
 */
export async function runStage(hub: Hub, runId: number, stage: Stage, options: StepOptions): Promise<void> {
  for (let turn; (turn = await advanceRun(hub, runId)) && turn.step.stage === stage;) {
    if (options.signal.aborted) return;
    const { run, step } = turn;
    if (step.node) {
      if (step.status === 'running') return;
      await beginNode(hub, { run, step });
      continue;
    }
    if (step.status === 'waiting' && (await tryStep(hub, { run, step }, options))) continue;
    await sleep(POLL_MS);
    await recoverRuns(hub);
  }
}

export async function runStages(hub: Hub, runId: number, options: StepOptions): Promise<void> {
  for (const stage of STAGES) await runStage(hub, runId, stage, options);
}
