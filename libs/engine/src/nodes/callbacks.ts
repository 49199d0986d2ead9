import { timingSafeEqual } from 'node:crypto';
import { Problem } from '@tahini/problem';
import { nudgeTask } from '@tahini/store';
import type { Hub } from '../hub';

/** A hub token of a step names its task in place of a named token. */
export const TASK_TOKEN_PREFIX = 'task:';

export const callbackPath = (hub: Hub, key: string): string =>
  `/api/callbacks/${key}/${hub.signer.sign(key)}`;

/** Nothing that the caller sends is believed: the hub only asks the plugin for the task's status. */
export async function acceptCallback(hub: Hub, key: string, signature: string): Promise<void> {
  const [given, right] = [Buffer.from(signature), Buffer.from(hub.signer.sign(key))];
  if (given.length !== right.length || !timingSafeEqual(given, right) || !(await nudgeTask(hub.store, key)))
    throw new Problem('unknown-callback', { kind: 'missing', problem: 'No step waits for this call.' });
  hub.events.announce('node');
}
