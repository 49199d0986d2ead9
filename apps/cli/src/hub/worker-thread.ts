// The entry point of a worker thread.
import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { hasForeignCode } from '@tahini/plugins';
import { startWorker, type WorkerSettings } from '@tahini/worker';

const settings = workerData as WorkerSettings;
// See endWhenFrozen.
if (hasForeignCode(settings.plugins)) setInterval(() => parentPort!.postMessage('alive'), 1000);
const worker = await startWorker(settings);
await once(parentPort!, 'message');
await worker.close();
process.exit();
