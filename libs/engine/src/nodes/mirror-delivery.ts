import { onSystem, quoteOf } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import type { Listed, NodeChange, ServiceContext } from '@tahini/sdk';
import {
  endMirrorChange,
  findMirrors,
  isPostgresAway,
  LeaseLost,
  type MirrorChange,
  nudgeReadyTasks,
  releaseMirrorChange,
} from '@tahini/store';
import type { Hub } from '../hub';
import { remirror } from './mirror-operations';
import { isProject, type MirrorSpec, projectIdOf } from './mirror-plan';
import { keptText, PluginCalls } from './plugin-calls';

const LONGEST_WAIT_MS = 300_000;

export const retryDelay = (failures: number): number => Math.min(1000 * 2 ** (failures - 1), LONGEST_WAIT_MS);

/** A plugin's project service and a node's service, under the same names. */
interface Service {
  create?(context: NodeChange<unknown>): unknown;
  copy?(context: NodeChange<unknown>, original: unknown): unknown;
  update?(context: NodeChange<unknown>, remote: unknown): unknown;
  delete?(context: NodeChange<unknown>, remote: unknown): unknown;
  get?(context: NodeChange<unknown>, remote: unknown): unknown;
  refresh?(context: NodeChange<unknown>, remote: unknown): unknown;
  list?(context: NodeChange<unknown>): Promise<Listed<unknown>[]> | Listed<unknown>[];
  setReadOnly?(context: NodeChange<unknown>, remote: unknown, isReadOnly: boolean): unknown;
}

export const describeChange = (
  change: Pick<MirrorChange, 'runsetId' | 'systemId' | 'nodeId' | 'pluginId'>,
): string =>
  `${isProject(change) ? 'the project' : `the task of "${change.nodeId}"`} in "${change.systemId || change.pluginId}"`;

/** As it is stored. Undefined if there is none. */
export async function findRemote(
  hub: Hub,
  runsetId: string,
  systemId: string,
  nodeId: string,
): Promise<unknown> {
  const mirrors = await findMirrors(hub.store, runsetId);
  const remote = mirrors.find((each) => each.systemId === systemId && each.nodeId === nodeId)?.remote ?? null;
  return remote === null ? undefined : JSON.parse(remote);
}

/** Gives the JSON text of the thing as it is now, null if it is gone, or undefined if that is as before. */
async function send(
  hub: Hub,
  calls: PluginCalls,
  change: MirrorChange,
  signal: AbortSignal,
): Promise<string | null | undefined> {
  const { runsetId, systemId, nodeId, pluginId, action, key } = change;
  const { runset, node, config, isReadOnly = false, copyOf } = JSON.parse(change.spec) as MirrorSpec;
  const { module } = calls.plugin;
  const service: Service = (node ? module.nodes?.[node.type] : module.projects) ?? {};
  const remote = await findRemote(hub, runsetId, systemId, nodeId);
  const project = node && (await findRemote(hub, runsetId, systemId, projectIdOf(pluginId)));
  const contextOf = (base: ServiceContext): NodeChange<unknown> => ({
    ...base,
    key,
    runset,
    node: node!,
    config,
    project,
  });
  const call = async <Name extends keyof Service>(name: Name, ...rest: unknown[]): Promise<unknown> =>
    service[name] &&
    calls.call(`${node ? `"${node.type}"` : 'projects'}.${name}`, signal, (base) =>
      (service[name] as (...given: unknown[]) => unknown)(contextOf(base), ...rest),
    );

  if (action === 'create') {
    // Its project was given up. The task is queued again with the next.
    if (node && systemId && module.projects && project === undefined) return null;
    const listed = change.tries > 1 ? ((await call('list')) as Listed<unknown>[] | undefined) : undefined;
    const found = listed?.find((each) => each.key === key);
    if (found) return keptText(found.remote);
    const [originalId, originalRunset = runsetId] = copyOf?.split('/').reverse() ?? [];
    const original =
      originalId && service.copy ? await findRemote(hub, originalRunset, systemId, originalId) : undefined;
    return keptText(await (original === undefined ? call('create') : call('copy', original)));
  }
  if (remote === undefined) return undefined;
  if (action === 'delete') return call('delete', remote).then(() => null);
  if (action === 'protect') return call('setReadOnly', remote, isReadOnly).then(() => undefined);
  const answer = await call(action === 'update' ? 'update' : node ? 'refresh' : 'get', remote);
  if (answer === null && action === 'refresh') return null;
  return answer === undefined || answer === null ? undefined : keptText(answer);
}

const DONE = {
  create: 'Created',
  update: 'Changed',
  protect: 'Changed',
  delete: 'Deleted',
  refresh: 'Found',
};

/** Sends one change. If that fails, it stays first in its queue, and is tried again later. */
export async function deliverChange(hub: Hub, change: MirrorChange, signal: AbortSignal): Promise<void> {
  const { runsetId, systemId, pluginId, author: user, action } = change;
  const quotes = systemId ? [quoteOf(onSystem(systemId))] : [];
  const calls = new PluginCalls(hub, {
    pluginId,
    systemId: systemId || undefined,
    user,
    path: `runsets/${runsetId}`,
    quotes,
  });
  const what = describeChange(change);
  try {
    const { systems, contents } = await hub.catalog();
    if (contents.isTrial)
      throw new Problem('trial', {
        problem: "This hub is a trial, and leaves its original's projects alone.",
      });
    const hasSystem = !systemId || systems.has(systemId);
    const remote = hasSystem ? await send(hub, calls, change, signal) : null;
    await hub.store.transaction((tx) => endMirrorChange(tx, change, remote));
    if (!hasSystem)
      calls.log.write(`Could not ${action} ${what}, since that system has been deleted.`, 'error');
    else if (remote !== null || action === 'delete') calls.log.write(`${DONE[action]} ${what}.`);
    else if (action === 'refresh') {
      calls.log.write(`Did not find ${what}, and creates it again.`, 'warning');
      await remirror(hub, runsetId, user.id);
    }
  } catch (error) {
    if (error instanceof LeaseLost || isPostgresAway(error)) throw error;
    if (signal.aborted) return await releaseMirrorChange(hub.store, change, 0);
    const { message } = calls.credentials.explain(error);
    if (message !== change.error)
      calls.log.write(`Could not ${action} ${what}, and goes on trying. ${message}`, 'error');
    await releaseMirrorChange(hub.store, change, retryDelay(change.tries), message);
  } finally {
    await calls.close();
  }
  await nudgeReadyTasks(hub.store, runsetId);
}
