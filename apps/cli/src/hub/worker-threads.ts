import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { journal } from '@tahini/journal';
import { messageOf, Problem } from '@tahini/problem';
import type { WorkerSettings } from '@tahini/worker';

const RESTART_MS = 1000;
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

async function keepRunning(settings: WorkerSettings, closing: AbortSignal): Promise<void> {
  while (!closing.aborted) {
    const thread = new Worker(new URL('worker-thread.js', import.meta.url), { workerData: settings });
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
