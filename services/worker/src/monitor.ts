import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { threadId } from 'node:worker_threads';
import { type Hub, raiseAlerts, sendAlerts } from '@tahini/engine';
import { journal } from '@tahini/journal';
import { messageOf } from '@tahini/problem';
import { Loop } from '@tahini/queue';
import { removeWorker, reportWorker, sampleWorkload } from '@tahini/store';

const PAUSE_MS = 5000;

/** Tells the hub that this worker lives, and raises and sends alerts. */
export function startMonitor(
  hub: Hub,
  slots: number,
  runningPipes: () => string[],
): { close(): Promise<void> } {
  const worker = { id: randomUUID(), name: `${hostname()} ${process.pid}.${threadId}`, slots };
  let sending: Promise<void> | undefined;
  let isFailing = false;

  function complain(error: unknown): void {
    if (!isFailing) journal('error', `Monitoring failed, and is tried again: ${messageOf(error)}`);
    isFailing = true;
  }

  async function look(): Promise<void> {
    const memoryBytes = process.memoryUsage.rss();
    await reportWorker(hub.store, { ...worker, pipeIds: runningPipes(), memoryBytes });
    await sampleWorkload(hub.store);
    await raiseAlerts(hub);
    isFailing = false;
    // Not awaited, so that a slow recipient holds up only the sending.
    sending ??= sendAlerts(hub, loop.signal)
      .catch(complain)
      .finally(() => (sending = undefined));
  }

  const loop: Loop = new Loop(async () => {
    await look().catch(complain);
    return Date.now() + PAUSE_MS;
  });
  loop.start();
  return {
    async close() {
      await loop.close();
      await sending;
      await removeWorker(hub.store, worker.id).catch(() => undefined);
    },
  };
}
