import type { Pipe } from '@tahini/config';
import { Problem } from '@tahini/problem';
import { findRunAndNext, isPumpDisabled, type RunProgress, type SliceRequest } from '@tahini/store';
import { awaitedInput, datasetsOf, inputAwaited } from '../flow/inputs';
import type { Hub } from '../hub';
import { RECOVERABLE } from '../pump/claim';
import { startPump } from '../pump/pump-operations';
import { SHUTDOWN } from '../pump/run-pipe';
import { identityOf } from '../slices/slice';

/** For events that are lost. */
const POLL_MS = 1000;

/** How a process that does not run pipes itself has the workers do it. */
export interface Dispatch {
  hub: Hub;
  queue: { wake(pipeId: string): void };
  events: { on(topic: 'run', listener: (pipeId: string) => void): () => void };
  signal: AbortSignal;
  accountId?: string;
}

export interface Job {
  pipe: Pipe;
  /** Without them, an ordinary run. */
  slices?: SliceRequest[];
}

/** Queues a run. Whoever has disabled a pump does not expect a message or a script to start it. */
export async function queueJob({ hub, queue, accountId }: Dispatch, { pipe, slices }: Job): Promise<number> {
  if (await isPumpDisabled(hub.store, pipe.id))
    throw new Problem('pump-disabled', {
      kind: 'conflict',
      problem: `The pump of "${pipe.id}" is disabled.`,
    });
  const runId = await startPump(hub, accountId, pipe.id, { slices });
  queue.wake(pipe.id);
  return runId;
}

function takesOver(next: RunProgress, { slices }: Job): boolean {
  const held = new Set(next.slices.map(identityOf));
  return slices ? slices.every((each) => held.has(identityOf(each))) : !next.isSliced;
}

async function refuseWaiting(hub: Hub, pipeId: string): Promise<void> {
  const catalog = await hub.catalog();
  const pipe = catalog.pipe(pipeId);
  const awaited = awaitedInput(catalog, pipe, await datasetsOf(hub.store, catalog, pipe));
  if (awaited !== undefined) throw inputAwaited(catalog, awaited);
}

/** Gives the run when it has ended. If its worker dies, that is the run which takes over. */
export async function awaitJob(
  { hub, events, signal }: Dispatch,
  job: Job,
  runId: number,
): Promise<RunProgress> {
  const pipeId = job.pipe.id;
  let wake = (): void => undefined;
  const onAbort = (): void => wake();
  const stopListening = events.on('run', (id) => id === pipeId && wake());
  signal.addEventListener('abort', onAbort);
  try {
    for (let id = runId; ;) {
      signal.throwIfAborted();
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const [run, next] = await findRunAndNext(hub.store, pipeId, id);
      if (run?.id !== id)
        throw new Problem('pipe-deleted', { kind: 'conflict', problem: `The pipe "${pipeId}" was deleted.` });
      if (run.status === 'queued' || run.status === 'running') {
        if (run.waitingFor !== null) await refuseWaiting(hub, pipeId);
        const timer = setTimeout(wake, POLL_MS);
        await woken;
        clearTimeout(timer);
        continue;
      }
      const wasCutOff = [...RECOVERABLE, SHUTDOWN.code].includes(run.errorCode ?? '');
      if (!wasCutOff || !next || !takesOver(next, job)) return run;
      id = next.id;
    }
  } finally {
    stopListening();
    signal.removeEventListener('abort', onAbort);
  }
}
