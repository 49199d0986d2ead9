import { type Actor, onSystem, type Rights } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import {
  endMirrorChange,
  findMirrorChanges,
  findMirrors,
  hastenMirrorChanges,
  holdConfigVersion,
  lockMirrors,
  queueMirrorChange,
  type Transaction,
} from '@tahini/store';
import type { Hub } from '../hub';
import { userOf } from './acting';
import { isProject, type MirrorSpec, queueMirroring } from './mirror-plan';

/** Queues what is lacking for a runset, as when its plugin was installed after it was saved, and ends any wait. */
export async function remirror(
  hub: Hub,
  runsetId: string,
  userId: string,
  alongside?: (tx: Transaction) => Promise<void>,
): Promise<void> {
  for (let isDone = false; !isDone;) {
    const { catalog, version } = await hub.configs();
    isDone = await hub.store.transaction(async (tx) => {
      if (!(await holdConfigVersion(tx, version))) return false;
      await queueMirroring(tx, hub, catalog, userId, runsetId);
      await alongside?.(tx);
      await hastenMirrorChanges(tx, [runsetId]);
      return true;
    });
  }
  hub.events.announce('runset');
}

function requireWriting(rights: Rights, { systemId }: { systemId: string }): void {
  rights.require('write_config');
  if (systemId) rights.require('write_data', onSystem(systemId));
}

/** Tries at once what is waiting. With nothing waiting, it asks whether each project and task is still there. */
export async function refreshMirrors(hub: Hub, actor: Actor, runsetId: string): Promise<void> {
  const rights = await hub.rightsOf(actor);
  const mirrors = await findMirrors(hub.store, runsetId);
  const nodes = (await hub.catalog()).all('runset').get(runsetId)?.nodes ?? [];
  for (const { systemId = '' } of [...mirrors, ...nodes]) requireWriting(rights, { systemId });
  await remirror(hub, runsetId, actor.id, async (tx) => {
    if ((await findMirrorChanges(tx, runsetId)).length > 0) return;
    const author = await userOf(tx, actor.id);
    const projectsFirst = (await findMirrors(tx, runsetId)).sort(
      (a, b) => Number(isProject(b)) - Number(isProject(a)),
    );
    for (const { wanted: spec, ...place } of projectsFirst) {
      if (spec === null) continue;
      const { pluginId } = JSON.parse(spec) as MirrorSpec;
      await queueMirrorChange(tx, { ...place, pluginId, action: 'refresh', spec, author });
    }
  });
}

/** For a change that the other system will never take. Those behind it then go. */
export async function discardMirrorChange(hub: Hub, actor: Actor, id: number): Promise<void> {
  const rights = await hub.rightsOf(actor);
  await hub.store.transaction(async (tx) => {
    await lockMirrors(tx);
    const change = (await findMirrorChanges(tx)).find((each) => each.id === id);
    if (!change) return;
    requireWriting(rights, change);
    if (change.lease !== null)
      throw new Problem('change-under-way', {
        kind: 'conflict',
        problem: 'The change is being sent just now.',
        remedy: 'Try again in a moment.',
      });
    await endMirrorChange(tx, change, change.action === 'delete' ? null : undefined);
  });
  hub.events.announce('runset');
}
