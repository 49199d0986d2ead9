import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { eventually, manual, pipe, serve } from '@tahini/testing';

const MEGABYTE = 2 ** 20;
const PADDING = 'x'.repeat(1000);
/** Two batches, and what the sockets on both sides can hold. */
const MOST_AHEAD = 48 * MEGABYTE;

export function slowSinkSuite(getCluster) {
  test('a fast source waits for a sink that is held up, and then loses nothing', async () => {
    await using api = await serve(() => []);
    const cluster = getCluster();
    const [hub] = cluster.hubs;
    await hub.request('POST', '/api/pipes', [pipe('docks', { type: 'json', url: api.url }, manual)]);
    await hub.run('docks');

    let [bytes, count, isFlowing] = [0, 0, true];
    api.answer = async ({ response }) => {
      while (isFlowing && bytes < 2 * MOST_AHEAD) {
        const lines = Array.from({ length: 100 }, () => `{"_id":"${count++}","padding":"${PADDING}"}\n`).join(
          '',
        );
        bytes += lines.length;
        if (!response.write(lines)) await once(response, 'drain');
      }
      response.end();
    };
    let run;
    {
      using hold = await cluster.hold('docks');
      run = hub.run('docks');
      await hold.reached();
      await eventually(async () => {
        const before = bytes;
        await sleep(1500);
        expect(bytes).toBe(before);
      });
      expect(bytes).toBeLessThan(MOST_AHEAD);
      isFlowing = false;
    }
    expect(await run).toMatchObject({ status: 'SUCCEEDED', entitiesWritten: count });
    // Or the hub would go on to index it all for search.
    await hub.request('DELETE', '/api/pipes/docks');
    await hub.request('DELETE', '/api/datasets/docks');
  });
}
