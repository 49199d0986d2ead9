import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { journal } from '@tahini/journal';
import { hasForeignCode } from '@tahini/plugins';
import { messageOf, Problem } from '@tahini/problem';
import type { WorkerSettings } from '@tahini/worker';

const RESTART_MS = 1000;
/** By then its runs have lost their leases, and it its locks. */
const FROZEN_SECONDS = 20;
const DRAIN_MS = 5000;

/** One core is left for Postgres and the API. Each thread takes about 80 MB. */
export function workerCount(): number {
  const { TAHINI_WORKERS: text } = process.env;
  if (text === undefined) return availableParallelism() > 2 ? 2 : 1;
  if (/^[1-9]\d?$/.test(text)) return Number(text);
  throw new Problem('invalid-setting', {
    problem: 'TAHINI_WORKERS is not valid.',
    remedy: 'Give a number from 1 to 99.',
  });
}

/** A plugin that loops for ever would otherwise stop every pipe. It counts ticks, which a suspended machine has none of. */
function endWhenFrozen(thread: Worker): void {
  let silence = 0;
  thread.on('message', () => (silence = 0));
  const ticks = setInterval(() => {
    if (++silence !== FROZEN_SECONDS) return;
    journal('error', `A worker has been busy for ${FROZEN_SECONDS} s without a pause, and starts again.`);
    void thread.terminate();
  }, 1000).unref();
  thread.once('exit', () => clearInterval(ticks));
}

async function keepRunning(settings: WorkerSettings, closing: AbortSignal): Promise<void> {
  while (!closing.aborted) {
    const thread = new Worker(new URL('worker-thread.js', import.meta.url), { workerData: settings });
    if (hasForeignCode(settings.plugins)) endWhenFrozen(thread);
    const stop = (): void => {
      thread.postMessage('close');
      setTimeout(() => void thread.terminate(), DRAIN_MS).unref();
    };
    closing.addEventListener('abort', stop);
    thread.on('error', (error) => journal('error', `A worker failed, and starts again: ${messageOf(error)}`));
    await new Promise((resolve) => thread.once('exit', resolve));
    closing.removeEventListener('abort', stop);
    if (!closing.aborted) await sleep(RESTART_MS);
  }
}

/** Runs pipes on threads of their own, so that the API answers during a big load. */
export function startWorkerThreads(settings: WorkerSettings, count: number): { close(): Promise<void> } {
  const closing = new AbortController();
  const threads = Array.from({ length: count }, () => keepRunning(settings, closing.signal));
  return {
    async close() {
      closing.abort();
      await Promise.all(threads);
    },
  };
}
