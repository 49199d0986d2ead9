import { setTimeout } from 'node:timers/promises';

/** Tries an assertion until it holds, and gives its result. */
export async function eventually(assertion, patienceMs = 60_000) {
  for (const start = Date.now(); ;) {
    try {
      return await assertion();
    } catch (error) {
      const waitedMs = Date.now() - start;
      if (waitedMs > patienceMs) throw error;
      // Each try takes CPU from what is awaited, so a long wait asks less often.
      await setTimeout(Math.min(25 + waitedMs / 8, 250));
    }
  }
}
