import { setFlagsFromString } from 'node:v8';
import { Hub, type HubOptions } from '@tahini/engine';
import { Events, PumpQueue, type RedisAddress } from '@tahini/queue';
import { HubRow, Store } from '@tahini/store';
import type { Resources } from '@tahini/subgraph';
import type { Parts } from './parts';

export async function openHub(
  parts: Parts,
  { databaseUrl, redisUrl, connections }: { databaseUrl: string; redisUrl: string; connections?: number },
  options: Omit<HubOptions, 'store' | 'events'>,
): Promise<{ hub: Hub; redis: RedisAddress; resources: Resources }> {
  // V8 otherwise lets a heap grow fourfold between collections, which a long load turns into resident memory.
  setFlagsFromString('--heap-growing-percent=50');
  const store = parts.add(await Store.open(databaseUrl, { connections }));
  const redis = { url: redisUrl, hubId: (await store.orm.manager.find(HubRow))[0]!.id };
  const events = parts.add(await Events.open(redis));
  const queue = parts.add(new PumpQueue(redis));
  const hub = new Hub({ store, events, ...options });
  await hub.vault.refuseRetiredKey();
  const providers = [{ provide: Hub, useValue: hub }];
  return { hub, redis, resources: { store, events, queue, key: options.key, providers } };
}
