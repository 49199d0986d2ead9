import pLimit from 'p-limit';
import type { Stage } from '@tahini/config';
import { Hub, NodeWorker, runPipe, runStage, SHUTDOWN } from '@tahini/engine';
import { type Place, Plugins } from '@tahini/plugins';
import { consumePumpJobs, consumeStageJobs, Events, type RedisAddress } from '@tahini/queue';
import { LeaseLost, Store } from '@tahini/store';
import { startIndexTopics } from './index-topics';
import { startMonitor } from './monitor';
import { startSearchIndexer } from './search-indexer';
import { startUpkeepTimer } from './upkeep-timer';

const CONCURRENT_RUNS = 8;
/** A run reads, writes and renews its lease at the same time. Upkeep, the indexer, the monitor and Kafka's topics take two each. */
const CONNECTIONS = 3 * CONCURRENT_RUNS + 8;

export interface WorkerSettings {
  databaseUrl: string;
  redis: RedisAddress;
  key: Uint8Array;
  dataDir?: string;
  plugins?: readonly Place[];
}

/** Takes queued runs until it is closed. Runs that are going on then are queued again. */
export async function startWorker({
  databaseUrl,
  redis,
  key,
  dataDir,
  plugins: places = [],
}: WorkerSettings): Promise<{ close(): Promise<void> }> {
  const store = await Store.open(databaseUrl, { connections: CONNECTIONS });
  const events = await Events.open(redis);
  const plugins = await Plugins.load(places);
  const hub = new Hub({ store, events, key: Buffer.from(key), dataDir, plugins });
  const running = new Map<AbortController, { pipeId: string; outcome: Promise<unknown> }>();

  events.on('stop', (id) => {
    for (const [controller, { pipeId }] of running) if (pipeId === id) controller.abort(new LeaseLost());
  });

  const closing = new AbortController();
  const limit = pLimit(CONCURRENT_RUNS);
  function pump<Outcome>(pipeId: string, run: (signal: AbortSignal) => Promise<Outcome>): Promise<Outcome> {
    return limit(() => {
      closing.signal.throwIfAborted();
      const controller = new AbortController();
      const outcome = run(controller.signal);
      running.set(controller, { pipeId, outcome });
      return outcome.finally(() => running.delete(controller));
    });
  }

  const consumers = [
    consumePumpJobs(redis, CONCURRENT_RUNS, async (pipeId) => {
      await pump(pipeId, (signal) => runPipe(hub, pipeId, { signal }));
    }),
    consumeStageJobs<Stage>(redis, CONCURRENT_RUNS, ({ runId, stage }) =>
      runStage(hub, runId, stage, { signal: closing.signal, around: ({ pipeId }, run) => pump(pipeId, run) }),
    ),
  ];

  const nodes = new NodeWorker(hub, { isServed: true });
  events.on('node', () => nodes.wake());

  const upkeep = startUpkeepTimer(hub);
  const indexer = startSearchIndexer(store, events);
  const topics = startIndexTopics(hub, events, redis);
  const monitor = startMonitor(hub, CONCURRENT_RUNS, () =>
    Array.from(running.values(), ({ pipeId }) => pipeId),
  );

  return {
    async close() {
      const upkeepEnded = Promise.all([nodes, upkeep, indexer, topics, monitor].map((each) => each.close()));
      const jobsReturned = Promise.all(consumers.map((consumer) => consumer.close()));
      closing.abort(SHUTDOWN);
      for (const controller of running.keys()) controller.abort(SHUTDOWN);
      await Promise.allSettled(Array.from(running.values(), ({ outcome }) => outcome));
      await Promise.all([jobsReturned, upkeepEnded]);
      events.close();
      await store.close();
    },
  };
}
