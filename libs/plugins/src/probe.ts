import { Worker } from 'node:worker_threads';
import { cannotLoad } from './package';

/**
 * Loads a module on a thread that can be ended, since one that loops for ever would stop the hub's own. Any other
 * fault shows when the hub loads it.
 */
export async function probe(script: URL, main: string, timeoutMs: number): Promise<void> {
  const thread = new Worker(script, { workerData: main, stdout: true, stderr: true });
  let timer: NodeJS.Timeout | undefined;
  const isInTime = await new Promise((resolve) => {
    thread.once('message', () => (timer = setTimeout(resolve, timeoutMs, false)));
    thread.on('error', () => undefined).once('exit', () => resolve(true));
  });
  clearTimeout(timer);
  if (isInTime) return;
  void thread.terminate();
  throw cannotLoad(`Its module did not finish loading within ${timeoutMs / 1000} s.`);
}
