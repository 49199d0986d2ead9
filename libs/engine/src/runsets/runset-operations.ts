import { isDeepStrictEqual } from 'node:util';
import { Problem } from '@tahini/problem';
import {
  addRunsetRun,
  appendLogEntry,
  changeRunsetRuns,
  dropScopes,
  endStep,
  findOpenRunsetRuns,
  findRunsetRun,
  findScopes,
  findSteps,
  forgetFailures,
  lockPumpState,
  lockRunsetRuns,
  type PlannedStep,
  type Queryable,
  reopenRunsetRun,
  replacePumpState,
  type RunsetRequest,
  type RunsetRun,
  stopTask,
  type Transaction,
} from '@tahini/store';
import type { Hub } from '../hub';
import { announceRun } from '../pump/claim';
import { interrupt, resetDisabled } from '../pump/pump-operations';
import { entryOf } from '../pump/run-log';
import { describeValues, readValues } from '../pump/scope';
import { planRunset, type RunsetOrder, type RunsetPlan } from './plan';
import { advanceRun, announceRunset, endRun, noteBrokenOff } from './progress';

const ASKED: (keyof RunsetRequest)[] = [
  'runsetId',
  'scheduleId',
  'workingSetId',
  'variables',
  'isDry',
  'confirmsDeletes',
];

async function isAsPlanned(db: Queryable, run: RunsetRun, { request, steps }: RunsetPlan): Promise<boolean> {
  const essence = ({ stage, pipeId, scope, node }: PlannedStep): unknown => [
    stage,
    pipeId,
    scope,
    { ...node, name: undefined },
  ];
  const planned = await findSteps(db, [run.id]);
  return run.variables === request.variables && isDeepStrictEqual(planned.map(essence), steps.map(essence));
}

/** A run that is queued serves every like request. One that cannot start is recorded as failed. */
export async function queueRunset(tx: Transaction, plan: RunsetPlan): Promise<RunsetRun> {
  const { request, steps, obstacle } = plan;
  await lockRunsetRuns(tx);
  for (const run of obstacle ? [] : await findOpenRunsetRuns(tx)) {
    const isAlike =
      run.status === 'queued' && run.attempt === 1 && ASKED.every((key) => run[key] === request[key]);
    if (isAlike && isDeepStrictEqual(run.actsAs, request.actsAs) && (await isAsPlanned(tx, run, plan)))
      return run;
  }
  const run = await addRunsetRun(tx, request, steps);
  if (obstacle)
    await endRun(tx, run, { status: 'failed', error: obstacle.message, errorCode: obstacle.code });
  return run;
}

/** Queues a run. The scheduler starts it. */
export async function startRunset(hub: Hub, order: RunsetOrder): Promise<RunsetRun> {
  const plan = planRunset(await hub.catalog(), order);
  if (plan.obstacle) throw plan.obstacle;
  const run = await hub.store.transaction((tx) => queueRunset(tx, plan));
  announceRunset(hub);
  return run;
}

export async function getRunsetRun(db: Queryable, id: number): Promise<RunsetRun> {
  const run = await findRunsetRun(db, id);
  if (run) return run;
  throw new Problem('unknown-run', { kind: 'missing', problem: `There is no run ${id} of a runset.` });
}

/** The step that is going on can write nothing more, and no later one starts. */
export async function cancelRunsetRun(hub: Hub, accountId: string, id: number): Promise<void> {
  await advanceRun(hub, id);
  const stopped = await changeRunsetRuns(hub.store, async (tx) => {
    const run = await getRunsetRun(tx, id);
    if (run.finishedAt) return undefined;
    const step = (await findSteps(tx, [id])).find(({ status }) => status === 'running');
    const isPumping = step?.pipeRun?.status === 'running';
    if (step) {
      if (isPumping) await interrupt(tx, accountId, step.pipeId!, ['running'], 'Its runset was cancelled.');
      await (step.node ? stopTask(tx, step.task!.key) : noteBrokenOff(tx, step));
      await endStep(tx, step, { status: 'cancelled' });
    }
    await endRun(tx, run, { status: 'cancelled' }, accountId);
    return isPumping ? step.pipeId! : undefined;
  });
  if (stopped !== undefined) {
    hub.events.announce('stop', stopped);
    announceRun(hub, stopped);
  }
  hub.events.announce('node');
  announceRunset(hub);
}

/** Queues a failed or cancelled run again, from its first step that did not succeed. */
export async function resumeRunsetRun(
  hub: Hub,
  accountId: string,
  id: number,
  confirmsDeletes = false,
  roles?: readonly string[],
): Promise<void> {
  const catalog = await hub.catalog();
  await changeRunsetRuns(hub.store, async (tx) => {
    const run = await getRunsetRun(tx, id);
    if (run.status !== 'failed' && run.status !== 'cancelled') {
      throw new Problem('not-resumable', {
        kind: 'conflict',
        problem: `Run ${id} ${run.status === 'succeeded' ? 'has' : 'is'} ${run.status}, so there is nothing to resume.`,
      });
    }
    const plan = planRunset(catalog, { ...run, startedBy: accountId, confirmsDeletes, roles });
    if (plan.obstacle) throw plan.obstacle;
    if (!(await isAsPlanned(tx, run, plan))) {
      throw new Problem('runset-changed', {
        kind: 'conflict',
        problem: `The runset's steps or values have changed since run ${id}.`,
        remedy: 'Start a new run. Each pipe goes on from its cursor.',
      });
    }
    await reopenRunsetRun(tx, id, plan.request);
  });
  announceRunset(hub);
}

/** The entities that only this scope gave then belong to none, so the pipe's next full read deletes them. */
export async function forgetScope(hub: Hub, accountId: string, pipeId: string, name: string): Promise<void> {
  if (!(await hub.catalog()).pipe(pipeId).allowsReset) throw resetDisabled(pipeId);
  await hub.store.transaction(async (tx) => {
    await lockPumpState(tx, pipeId);
    const scope = (await findScopes(tx, [pipeId])).find((each) => each.scope === name);
    if (!scope) return;
    await dropScopes(tx, [scope]);
    if (!scope.isParked) {
      await replacePumpState(tx, pipeId, null);
      await forgetFailures(tx, pipeId);
    }
    await interrupt(tx, accountId, pipeId, ['running'], 'One of its cursors was forgotten.');
    const message = `Forgot the cursor for ${describeValues(readValues(scope.variables))}.`;
    await appendLogEntry(tx, { ...entryOf({ pipeId }, 'audit', message), accountId });
  });
  hub.events.announce('stop', pipeId);
  announceRun(hub, pipeId);
  announceRunset(hub);
}
