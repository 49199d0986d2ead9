import { setTimeout as sleep } from 'node:timers/promises';
import type { IndexTopics } from '@tahini/config';
import { consumeIndexTopics, type Hub } from '@tahini/engine';
import { journal } from '@tahini/journal';
import { messageOf } from '@tahini/problem';
import { type Events, Loop, PumpQueue, type RedisAddress } from '@tahini/queue';

/** For events that are lost. */
const POLL_MS = 60_000;
/** How soon a worker takes over from one that has gone. */
const STANDBY_MS = 2000;

/** Every worker has one, and a lock in Postgres lets one at a time through. Without `index_requests` it opens nothing. */
export function startIndexTopics(hub: Hub, events: Events, redis: RedisAddress): { close(): Promise<void> } {
  let serving: { setting: string; stopping: AbortController; ended: Promise<void> } | undefined;

  async function serve(topics: IndexTopics, signal: AbortSignal): Promise<void> {
    const queue = new PumpQueue(redis);
    while (!signal.aborted) {
      // It fails only while Postgres is away, which the worker reports elsewhere.
      await consumeIndexTopics({ hub, events, queue, signal }, topics).catch(() => undefined);
      await sleep(STANDBY_MS, undefined, { signal }).catch(() => undefined);
    }
    await queue.close();
  }

  async function stop(): Promise<void> {
    serving?.stopping.abort();
    await serving?.ended;
    serving = undefined;
  }

  async function review(): Promise<void> {
    const { indexTopics: topics, systems } = await hub.catalog();
    const setting = topics && JSON.stringify([topics, systems.get(topics.system)?.effective]);
    if (setting === serving?.setting) return;
    await stop();
    const stopping = new AbortController();
    if (topics && setting) serving = { setting, stopping, ended: serve(topics, stopping.signal) };
  }

  const loop = new Loop(async () => {
    await review().catch((error: unknown) =>
      journal(
        'error',
        `Could not look for topics of index requests, and tries again later: ${messageOf(error)}`,
      ),
    );
    return Date.now() + POLL_MS;
  }).start();
  const stopListening = events.on('config', () => loop.wake());
  return {
    async close() {
      stopListening();
      await loop.close();
      await stop();
    },
  };
}
