import { setTimeout as sleep } from 'node:timers/promises';
import {
  cancelRunsetRun,
  describeCounts,
  describeDuration,
  getRunsetRun,
  type Hub,
  NodeWorker,
  resumeRunsetRun,
  runStages,
  startQueuedRunsets,
  startRunset,
  type Unsent,
} from '@tahini/engine';
import { COMMAND_CALLER_ID } from '@tahini/keys';
import { Problem } from '@tahini/problem';
import {
  findLastRunsetRuns,
  findRehearsal,
  findResults,
  findSteps,
  type NodeStepRun,
  noCounts,
  type PipeStepRun,
} from '@tahini/store';
import { say } from '../messages';
import { startProgress } from '../progress';
import type { RunOptions } from './run';
import { lineOf } from './run-line';

const POLL_MS = 250;

async function queue(hub: Hub, runsetId: string, options: RunOptions): Promise<number> {
  const { workingSet: workingSetId, dryRun: isDry, confirmDeletes: confirmsDeletes } = options;
  if (!options.resume) {
    const order = { runsetId, workingSetId, isDry, confirmsDeletes, startedBy: COMMAND_CALLER_ID };
    return (await startRunset(hub, { ...order, trigger: 'manual' })).id;
  }
  (await hub.catalog()).get('runset', runsetId);
  const [last] = await findLastRunsetRuns(hub.store, 'runset', [runsetId]);
  if (!last)
    throw new Problem('not-resumable', {
      problem: `"${runsetId}" has not run yet.`,
      remedy: 'Leave out --resume.',
    });
  if (last.finishedAt) await resumeRunsetRun(hub, COMMAND_CALLER_ID, last.id, confirmsDeletes);
  return last.id;
}

async function reportNode(
  hub: Hub,
  { node, task, status, error, startedAt, finishedAt }: NodeStepRun,
): Promise<void> {
  if (status === 'waiting') return console.log(`skip ${node.id}: the run ended before it`);
  if (status !== 'succeeded') return console.log(`FAIL ${node.id}: ${error ?? 'The run was cancelled.'}`);
  if (!task) return console.log(`dry  ${node.id}: left out`);
  const names = (await findResults(hub.store, [task.key])).map(({ name }) => JSON.stringify(name));
  const took = describeDuration(finishedAt!.getTime() - startedAt!.getTime());
  console.log(`ok   ${node.id}: ${names.length > 0 ? `wrote ${names.join(', ')}` : 'done'} in ${took}`);
}

async function report(hub: Hub, step: PipeStepRun): Promise<void> {
  const { pipeId, status, startedAt, finishedAt, errorCode } = step;
  const counts = step.counts ?? noCounts();
  const rehearsal = await findRehearsal(hub.store, step);
  const setAside =
    counts.failed > 0 ? `${describeCounts(counts)}. The pipe's log has the errors.` : undefined;
  const error = step.error ?? (status === 'cancelled' ? 'The run was cancelled.' : setAside);
  if (error !== undefined) process.exitCode = 1;
  if (status === 'waiting') return console.log(`skip ${pipeId}: the run ended before it`);
  if (error !== undefined || rehearsal === null) {
    const ms = finishedAt!.getTime() - (startedAt ?? finishedAt!).getTime();
    return console.log(lineOf(pipeId, { counts, ms, error, errorCode: errorCode ?? undefined }));
  }
  const { count, deleted, entities } = JSON.parse(rehearsal) as Unsent;
  const shown = entities.length < count ? `, of which the first ${entities.length} follow` : '';
  console.log(
    `dry  ${pipeId}: would send ${count.toLocaleString('en')} (${deleted.toLocaleString('en')} deleted)${shown}`,
  );
  for (const entity of entities) console.log(entity);
}

/** Without Redis: this process takes the steps itself, also those of a run that a crash has left in its way. */
export async function runRunset(
  hub: Hub,
  runsetId: string,
  options: RunOptions,
  signal: AbortSignal,
): Promise<void> {
  const id = await queue(hub, runsetId, options);
  const progress = startProgress();
  const onProgress = ({ pipeId }: PipeStepRun, counts: Parameters<typeof describeCounts>[0]): void =>
    progress.update(`${pipeId}: ${describeCounts(counts)}`);
  const nodes = new NodeWorker(hub, { isServed: false });
  let finishing: number | undefined;
  while (!(await getRunsetRun(hub.store, id)).finishedAt && !signal.aborted) {
    const running = await startQueuedRunsets(hub);
    const next = running.find((run) => run.id === id) ?? running[0];
    if (next && next.id !== id && next.id !== finishing)
      say(`Finishing run ${next.id} of "${next.runsetId}" first.`);
    finishing = next?.id;
    if (next) await runStages(hub, next.id, { signal, onProgress }).finally(() => progress.clear());
    if (next && (await getRunsetRun(hub.store, next.id)).finishedAt) continue;
    nodes.wake();
    await sleep(POLL_MS);
  }
  if (signal.aborted) await cancelRunsetRun(hub, COMMAND_CALLER_ID, id);
  // What is to be cancelled or changed in other systems gets one try now, and more when a hub next runs.
  nodes.wake();
  await nodes.settle();
  for (const step of await findSteps(hub.store, [id]))
    await (step.node ? reportNode(hub, step) : report(hub, step));
  if ((await getRunsetRun(hub.store, id)).status !== 'succeeded') process.exitCode = 1;
}
