import type { CatalogContents } from '@tahini/config';
import { messageOf, Problem } from '@tahini/problem';
import {
  appendLogEntry,
  DiskFull,
  endRuns,
  ensureDataset,
  LeaseLost,
  markWaiting,
  noCounts,
  outageOf,
  queueRun,
  releaseLease,
  type RunCounts,
  type RunEnding,
  type RunRequest,
  saveRunCounts,
} from '@tahini/store';
import { Flow } from '../flow/flow';
import { awaitedInput, datasetsOf, inputAwaited } from '../flow/inputs';
import type { Configs, Hub } from '../hub';
import { reportFailedSlices } from '../slices/slice-pump';
import { recordCompleteness } from '../sources/completeness';
import { openSourceLog } from '../sources/source-log';
import { announceRun, type Claim, claimRun, queueRecovery, RECOVERABLE, type StepClaim } from './claim';
import { pumpToDataset } from './dataset-pump';
import { pumpDry, type Unsent } from './dry-pump';
import { noteFullDisk, waitForRoom } from './full-disk';
import { startHeartbeat } from './heartbeat';
import { pumpOutside } from './outside-pump';
import { SOURCE_REPLACED } from './pump';
import { refuseOwned, refuseUnpumped } from './pump-operations';
import { endEntry, entryOf } from './run-log';
import { enterScope } from './scope';

/** Abort a run with this, and it is queued again for whichever worker is there next. */
export const SHUTDOWN = new Problem('shutdown', {
  problem: 'The hub is shutting down. The run goes on when it is back.',
});

type Ending = RunEnding & { isCaughtUp?: boolean };

/** Makes a pipe's run a step of a runset. */
export interface RunsetPart extends StepClaim, NonNullable<CatalogContents['run']> {
  /** Given it, the run sends and stores nothing. */
  onUnsent?: (unsent: Unsent) => Promise<void>;
}

export interface RunOptions {
  signal: AbortSignal;
  /** Starts this run at once, instead of the queued one. */
  request?: RunRequest;
  part?: RunsetPart;
  /** Runs it even if its pump's `mode` is `off` or a runset owns it, as a test does. */
  ignoresMode?: boolean;
  onProgress?: (counts: RunCounts) => void;
}

export type RunOutcome =
  | (RunEnding & { counts: RunCounts; ms: number })
  | { status: 'waiting'; error: string }
  /** Another run holds the pipe, or none was queued. */
  | { status: 'not-started' };

async function configsFor(hub: Hub, run: RunsetPart | undefined): Promise<Configs> {
  const configs = await hub.configs();
  return run ? { ...configs, catalog: configs.catalog.during(run) } : configs;
}

/** Gives whether nothing is left to retry. */
async function pumpClaimed(
  hub: Hub,
  claim: Claim,
  counts: RunCounts,
  options: RunOptions,
  startsOver = false,
): Promise<boolean> {
  const { signal, ignoresMode, part } = options;
  const { run, lease } = claim;
  // Read after the claim, so that the run covers every change that it was queued for.
  const configs = await configsFor(hub, part);
  const { catalog } = configs;
  const pipe = catalog.pipe(run.pipeId);
  catalog.planOf(pipe);
  if (!ignoresMode || pipe.role !== 'pump') refuseUnpumped(pipe);
  if (!ignoresMode && !part) refuseOwned(catalog, pipe);
  const datasets = new Map(await datasetsOf(hub.store, catalog, pipe));
  const sinkId = pipe.target?.id;
  if (sinkId !== undefined && !datasets.has(sinkId))
    datasets.set(sinkId, await ensureDataset(hub.store, sinkId));
  const awaited = awaitedInput(catalog, pipe, datasets);
  if (awaited !== undefined) throw inputAwaited(catalog, awaited);

  const { position: stored, sharing } = await enterScope(hub, claim, pipe, !!part);
  const position = startsOver ? { ...stored, since: undefined } : stored;
  const onUnsent = part?.onUnsent;
  const source = await openSourceLog({ hub, catalog, pipe, datasets, lease, signal });
  const flow = new Flow(hub, configs, pipe, {
    datasets,
    source,
    signal,
    runId: run.id,
    skipsSideEffects: !!onUnsent,
  });
  const sink = sinkId === undefined ? undefined : datasets.get(sinkId);
  const pumpRun = {
    hub,
    catalog,
    pipe,
    flow,
    request: run,
    lease,
    datasets,
    source,
    sharing,
    counts,
    failedSlices: [],
    signal,
  };
  const outcome = await (
    onUnsent
      ? pumpDry({ ...pumpRun, sink }, position)
          .then(onUnsent)
          .then(() => false)
      : sink
        ? pumpToDataset({ ...pumpRun, sink }, position)
        : pumpOutside(pumpRun, position)
  )
    .catch((error: unknown) => {
      throw outageOf(error) ?? flow.explain(error);
    })
    .finally(() => flow.close());
  if (typeof outcome !== 'boolean') return pumpClaimed(hub, { ...claim, position: outcome }, counts, options);
  await reportFailedSlices(pumpRun);
  if (sink && !onUnsent && !run.isSliced)
    await recordCompleteness(hub, { catalog, pipe, datasets, sink, upTo: source?.heldBack?.upTo });
  return outcome;
}

/** A dataset that was made anew counts from 0 again, so reading on would skip its entities unnoticed. */
async function pumpOrStartOver(
  hub: Hub,
  claim: Claim,
  counts: RunCounts,
  options: RunOptions,
): Promise<boolean> {
  try {
    return await pumpClaimed(hub, claim, counts, options);
  } catch (error) {
    if (!(error instanceof Problem) || error.code !== SOURCE_REPLACED) throw error;
    await hub.log(entryOf(claim.run, 'info', `${error.problem} It is read from its start.`));
    counts.read = 0;
    return pumpClaimed(hub, claim, counts, options, true);
  }
}

function endingOf(error: unknown, signal: AbortSignal): RunEnding {
  const cause: unknown = signal.aborted ? signal.reason : (outageOf(error) ?? error);
  const errorCode = cause instanceof Problem ? cause.code : 'unexpected';
  const isStopped = signal.aborted || errorCode === new LeaseLost().code;
  return { status: isStopped ? 'stopped' : 'failed', error: messageOf(cause), errorCode };
}

async function finish(
  hub: Hub,
  { run, lease }: Claim,
  ending: Ending,
  counts: RunCounts,
  ms: number,
): Promise<void> {
  const record = (isLogged: boolean): Promise<void> =>
    hub.store.transaction(async (tx) => {
      await releaseLease(tx, lease, ending.isCaughtUp ?? false);
      await endRuns(tx, run.pipeId, ['running'], ending, counts);
      if (ending.errorCode === SHUTDOWN.code && run.trigger !== 'runset')
        await queueRun(tx, { ...run, trigger: 'recovery' });
      if (RECOVERABLE.includes(ending.errorCode!)) await queueRecovery(tx, run);
      if (isLogged) await appendLogEntry(tx, endEntry(run, ending, counts, ms));
    });
  try {
    await record(true).catch((error: unknown) => {
      if (!(outageOf(error) instanceof DiskFull)) throw error;
      // The run's own row may fit where the log has no room, and it would otherwise seem to go on.
      return record(false);
    });
  } catch (error) {
    if (!(error instanceof LeaseLost)) throw error;
    // Whoever took the lease has ended the run.
    await saveRunCounts(hub.store, run.id, counts);
  }
  announceRun(hub, run.pipeId);
}

async function waitForInput(hub: Hub, pipeId: string, part?: RunsetPart): Promise<string | undefined> {
  const { catalog } = await configsFor(hub, part);
  const pipe = catalog.pipes.get(pipeId);
  if (!pipe || catalog.graph.inputsOf(pipe).length === 0) return undefined;
  const awaited = awaitedInput(catalog, pipe, await datasetsOf(hub.store, catalog, pipe));
  if (awaited === undefined) return undefined;
  const { message } = inputAwaited(catalog, awaited);
  const id = await markWaiting(hub.store, pipeId, awaited);
  if (id !== undefined) {
    await appendLogEntry(hub.store, entryOf({ id, pipeId }, 'info', message));
    announceRun(hub, pipeId);
  }
  return message;
}

/** Runs a pipe once, under a lease, and records how it went. It throws only if Postgres cannot record that. */
export async function runPipe(hub: Hub, pipeId: string, options: RunOptions): Promise<RunOutcome> {
  if (options.request?.trigger !== 'manual') await waitForRoom(hub, options.signal);
  const waiting = await waitForInput(hub, pipeId, options.part);
  if (waiting !== undefined) return { status: 'waiting', error: waiting };
  const claim = await claimRun(hub, pipeId, options.request, options.part);
  if (!claim) return { status: 'not-started' };

  const counts = noCounts();
  const startedAt = performance.now();
  const heartbeat = startHeartbeat(hub, claim, counts, options);
  const ending = await pumpOrStartOver(hub, claim, counts, { ...options, signal: heartbeat.signal }).then(
    (isCaughtUp): Ending => ({ status: 'succeeded', isCaughtUp }),
    (error: unknown) => endingOf(error, heartbeat.signal),
  );
  if (ending.errorCode === new DiskFull().code) noteFullDisk(hub);
  await heartbeat.stop();
  const ms = performance.now() - startedAt;
  await finish(hub, claim, ending, counts, ms);
  return { ...ending, counts, ms };
}
