import type { FilledNode } from '@tahini/config';
import { onSystem, quoteOf } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import type { JsonObject } from '@tahini/sdk';
import { addTask, type NodeStepRun, type RunsetRun, type Transaction } from '@tahini/store';
import type { Hub } from '../hub';
import { readValues } from '../pump/scope';
import { actorOf, requireRunning, userOf } from './acting';
import { remirror } from './mirror-operations';
import { nodeFacts, runsetFacts } from './mirror-plan';
import type { TaskSpec } from './task-context';

const SHORT_SECONDS = 600;
const LONG_SECONDS = 86_400;

/** Throws if the node may not run. Gives what starts its task, in the transaction that has the runs locked. */
export async function prepareTask(
  hub: Hub,
  run: RunsetRun,
  step: NodeStepRun,
  node: FilledNode,
): Promise<(tx: Transaction) => Promise<void>> {
  const known = hub.plugins.node(node.type);
  if (!known) throw new Problem('plugin-missing', { problem: `No plugin has the type "${node.type}".` });
  const [actsAs, { systemId, datasets }] = [run.actsAs!, node];
  const user = await userOf(hub.store, actsAs.id);
  requireRunning(await hub.rightsOf(await actorOf(hub.store, actsAs)), node, `As ${user.name}, running`);
  if (known.definition.create || (systemId && known.plugin.module.projects))
    await remirror(hub, run.runsetId, user.id);
  const spec: TaskSpec = {
    ...{ pluginId: known.plugin.id, systemId, datasets, user, actsAs },
    runset: runsetFacts((await hub.catalog()).get('runset', run.runsetId)),
    node: nodeFacts(node),
    config: node.config!,
    variables: Object.fromEntries(
      Array.from(readValues(run.variables), ([name, json]) => [name, JSON.parse(json) as JsonObject]),
    ),
    limitSeconds: node.timeLimit ?? ('submit' in known.definition ? LONG_SECONDS : SHORT_SECONDS),
  };
  const quotes = systemId === undefined ? [] : [quoteOf(onSystem(systemId))];
  return (tx) => addTask(tx, step, { pluginId: spec.pluginId, spec, quotes });
}
