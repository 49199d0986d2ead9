// Preloaded with --expose-gc. What survives a full collection shows a leak long before resident memory does.
const { appendFileSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const EVERY_MS = 10_000;

function sample() {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  const line = { age: process.uptime(), retained: heapUsed + external, resident: rss };
  appendFileSync(process.env.MEMORY_SAMPLES, `${JSON.stringify(line)}\n`);
}

if (isMainThread) setInterval(sample, EVERY_MS).unref();
