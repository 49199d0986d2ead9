import {
  appendLogEntry,
  countLatestEndings,
  DiskFull,
  endRuns,
  findExpiredLeases,
  type Lease,
  LeaseLost,
  PostgresAway,
  queueRun,
  revokeLease,
  type RunRequest,
  type StartedRun,
  startQueuedRun,
  takeLease,
  type Transaction,
} from '@tahini/store';
import type { Hub } from '../hub';
import { type Position, readPosition } from './position';
import { entryOf, startEntry } from './run-log';

const INTERRUPTED = 'interrupted';
/** A run that brings its worker or Postgres down would otherwise do so for ever. */
export const MAX_RECOVERIES = 3;
/** The codes of failures that are no fault of the pipe. */
export const RECOVERABLE = [INTERRUPTED, new PostgresAway().code, new DiskFull().code];

export interface Claim {
  run: StartedRun;
  lease: Lease;
  position: Position;
  /** The one that the position belongs to. */
  scope: string;
}

/** Lets a runset start a step in the same transaction as its pipe's run. */
export interface StepClaim {
  lock(tx: Transaction): Promise<unknown>;
  /** False if the step is not to run any more. */
  take(tx: Transaction, runId: number): Promise<boolean>;
}

async function endInterrupted(tx: Transaction, pipeId: string): Promise<StartedRun[]> {
  const error = 'Its worker stopped answering. The next run goes on from the last checkpoint.';
  const runs = await endRuns(tx, pipeId, ['running'], { status: 'failed', error, errorCode: INTERRUPTED });
  for (const run of runs) await appendLogEntry(tx, entryOf(run, 'error', `Failed: ${error}`));
  return runs;
}

/** Queues again a run that has just failed through no fault of its pipe. */
export async function queueRecovery(tx: Transaction, run: StartedRun): Promise<void> {
  // A runset takes its steps again by itself.
  if (run.trigger === 'runset') return;
  const inARow = await countLatestEndings(tx, run.pipeId, MAX_RECOVERIES + 1, RECOVERABLE);
  if (inARow <= MAX_RECOVERIES) await queueRun(tx, { ...run, trigger: 'recovery' });
}

export function announceRun(hub: Hub, pipeId: string): void {
  hub.events.announce('run', pipeId);
  hub.events.announce('log');
}

/** Starts the pipe's queued run, or the one requested. Gives nothing if there is none, or another is going on. */
export async function claimRun(
  hub: Hub,
  pipeId: string,
  request?: RunRequest,
  step?: StepClaim,
): Promise<Claim | undefined> {
  try {
    const claim = await hub.store.transaction(async (tx) => {
      await step?.lock(tx);
      const lease = await takeLease(tx, pipeId);
      if (!lease) throw new LeaseLost();
      await endInterrupted(tx, pipeId);
      if (request) await queueRun(tx, request);
      const run = await startQueuedRun(tx, pipeId);
      if (!run || (step && !(await step.take(tx, run.id)))) throw new LeaseLost();
      await appendLogEntry(tx, startEntry(run));
      return { run, lease, position: readPosition(lease.position), scope: lease.scope };
    });
    announceRun(hub, pipeId);
    return claim;
  } catch (error) {
    if (error instanceof LeaseLost) return undefined;
    throw error;
  }
}

/** Queues again the runs whose workers have died. */
export async function recoverRuns(hub: Hub): Promise<void> {
  await hub.store.endFrozenWrites();
  for (const pipeId of await findExpiredLeases(hub.store)) {
    await hub.store.transaction(async (tx) => {
      if (!(await revokeLease(tx, pipeId, { ifExpired: true }))) return;
      const [run] = await endInterrupted(tx, pipeId);
      if (run) await queueRecovery(tx, run);
    });
    announceRun(hub, pipeId);
  }
}
