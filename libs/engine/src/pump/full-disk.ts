import { setTimeout as sleep } from 'node:timers/promises';
import { journal } from '@tahini/journal';
import { DiskFull, hasRoom } from '@tahini/store';
import type { Hub } from '../hub';

const PAUSE_MS = 1000;

/** For each hub whose run has met a full disk: the look for room that is going on, if one is. */
const suspected = new WeakMap<Hub, Promise<boolean> | undefined>();

export function noteFullDisk(hub: Hub): void {
  if (suspected.has(hub)) return;
  suspected.set(hub, undefined);
  journal('error', new DiskFull().message, { code: new DiskFull().code });
}

async function lookForRoom(hub: Hub): Promise<boolean> {
  const isRoomy = await hasRoom(hub.store).catch(() => false);
  if (isRoomy) return suspected.delete(hub);
  await sleep(PAUSE_MS);
  suspected.set(hub, undefined);
  return false;
}

/** Runs stay queued meanwhile. Started at once, each would use up its recoveries before anyone could make room. */
export async function waitForRoom(hub: Hub, signal: AbortSignal): Promise<void> {
  while (suspected.has(hub)) {
    signal.throwIfAborted();
    const looking = suspected.get(hub) ?? lookForRoom(hub);
    suspected.set(hub, looking);
    await looking;
  }
}
