// The entry point of the thread in probe.ts.
import { register } from 'node:module';
import { pathToFileURL } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';

const exit = process.exit.bind(process);
register('./sdk-hooks.js', import.meta.url);
// A module that awaits for ever would otherwise let the thread end, as if it had loaded.
setInterval(() => undefined, 60_000);
parentPort!.postMessage('loading');
await import(pathToFileURL(workerData as string).href);
exit();
