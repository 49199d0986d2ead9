import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

const taken = new Set();

/** Below the range that the system gives out, so that it is still free when a slow server has started, or has restarted. */
export async function freePort() {
  for (;;) {
    const port = randomInt(15_000, 32_000);
    if (taken.has(port)) continue;
    taken.add(port);
    const server = createServer().listen(port, '127.0.0.1');
    if (await once(server, 'listening').catch(() => false))
      return once(server.close(), 'close').then(() => port);
  }
}
