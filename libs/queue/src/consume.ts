import { setTimeout as sleep } from 'node:timers/promises';
import { type Job as QueuedJob, WaitingError, Worker } from 'bullmq';
import { connect, prefixOf, type RedisAddress } from './redis';

/** Past this, a job is left to count as stalled. Redis may be away. */
const HAND_BACK_MS = 3000;

export interface Consumer {
  /** Takes no more jobs. Those that end from now on go back to the queue, since their work was cut short. */
  close(): Promise<void>;
}

export function consume<Job>(
  address: RedisAddress,
  queue: string,
  concurrency: number,
  handle: (job: Job) => Promise<void>,
): Consumer {
  const connection = connect(address);
  let isClosing = false;
  const handling = new Set<Promise<void>>();
  async function handleOrHandBack(job: QueuedJob<Job>, token?: string): Promise<void> {
    try {
      if (!isClosing) await handle(job.data);
    } catch (error) {
      if (!isClosing) throw error;
    }
    if (!isClosing) return;
    await job.moveToWait(token);
    throw new WaitingError();
  }
  function take(job: QueuedJob<Job>, token?: string): Promise<void> {
    const handled = handleOrHandBack(job, token).finally(() => handling.delete(handled));
    handling.add(handled);
    return handled;
  }
  const worker = new Worker<Job>(queue, take, {
    connection,
    prefix: prefixOf(address),
    concurrency,
    // A dead worker's job holds back its pipe's next one until it counts as stalled.
    lockDuration: 8000,
    stalledInterval: 3000,
    runRetryDelay: 1000,
  });
  worker.on('error', () => undefined);
  return {
    async close() {
      isClosing = true;
      // Not close(): that ends the connection when forced, and waits for ever for an absent Redis when not.
      await worker.pause(true);
      await Promise.race([Promise.allSettled(handling), sleep(HAND_BACK_MS, undefined, { ref: false })]);
      await worker.close(true);
      connection.disconnect();
    },
  };
}
