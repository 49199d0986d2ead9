import { isDeepStrictEqual } from 'node:util';
import { type Catalog, isObstacle, type NodeStep, occasionOf, type Runset } from '@tahini/config';
import type { JsonObject, NodeFacts, RunsetFacts } from '@tahini/sdk';
import {
  findMirrorChanges,
  findMirrors,
  hastenMirrorChanges,
  lockMirrors,
  type Mirror,
  type MirrorPlace,
  type NewMirrorChange,
  queueMirrorChange,
  type Transaction,
} from '@tahini/store';
import type { Hub } from '../hub';
import { userOf } from './acting';

/** What a project or a task is to be like. It is stored, so it outlasts the config that it came from. */
export interface MirrorSpec {
  pluginId: string;
  runset: RunsetFacts;
  /** The rest is of a task. */
  node?: NodeFacts;
  config?: JsonObject;
  isReadOnly?: boolean;
  copyOf?: string;
}

/** Without a spec it is still in the runset, but has a fault or lacks its plugin, and is left as it is. */
type Wanted = MirrorPlace & { spec?: MirrorSpec };
type Step = MirrorPlace & { action: NewMirrorChange['action']; spec: MirrorSpec };

export const projectIdOf = (pluginId: string): string => `/${pluginId}`;
export const isProject = ({ nodeId }: MirrorPlace): boolean => nodeId.startsWith('/');
export const pluginIdOf = ({ type }: Pick<NodeStep, 'type'>): string => type.split('.')[0]!;
export const runsetFacts = ({ id, name = id, description }: Runset): RunsetFacts => ({
  id,
  name,
  description,
});
export const nodeFacts = ({ id, type, name }: NodeStep): NodeFacts => ({ id, type, name });

const keyOf = ({ runsetId, systemId, nodeId }: MirrorPlace): string =>
  JSON.stringify([runsetId, systemId, nodeId]);
const specOf = ({ wanted }: Mirror): MirrorSpec => JSON.parse(wanted!) as MirrorSpec;
const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

function* wantedBy(hub: Hub, catalog: Catalog, runset: Runset): Generator<Wanted> {
  for (const node of runset.nodesWith(occasionOf(catalog.all('working-set'), runset).values)) {
    const { config, isReadOnly, copyOf, systemId = '' } = node;
    const [pluginId, known] = [pluginIdOf(node), hub.plugins.node(node.type)];
    const at = { runsetId: runset.id, systemId };
    const project = { pluginId, runset: runsetFacts(runset) };
    const type = catalog.systems.get(systemId)?.component?.definition.type;
    const isUsable = known && (known.systems.length === 0 || known.systems.includes(type ?? ''));
    if (systemId)
      yield {
        ...at,
        nodeId: projectIdOf(pluginId),
        spec: isUsable && known.plugin.module.projects ? project : undefined,
      };
    const task = { ...project, node: nodeFacts(node), config, isReadOnly, copyOf };
    yield { ...at, nodeId: node.id, spec: isUsable && known.definition.create && config ? task : undefined };
  }
}

/** Such a config can be saved by force, and what it seems to lack may only be unreadable. */
const isUnreadable = (catalog: Catalog, { findings, nodes }: Runset): boolean =>
  findings.some((each) => isObstacle(each) && each.severity !== 'unsupported') ||
  nodes.some(({ systemId }) => systemId !== undefined && !catalog.systems.has(systemId));

function actionsFor(old: MirrorSpec | undefined, spec: MirrorSpec): Step['action'][] {
  const differs = (...keys: (keyof MirrorSpec)[]): boolean =>
    !isDeepStrictEqual(
      ...([old!, spec].map((each) => asJson(keys.map((key) => each[key]))) as [unknown, unknown]),
    );
  if (!old) return spec.isReadOnly ? ['create', 'protect'] : ['create'];
  const update: Step['action'][] = (spec.node ? differs('node', 'config') : differs('runset'))
    ? ['update']
    : [];
  if (!differs('isReadOnly')) return update;
  return spec.isReadOnly ? [...update, 'protect'] : ['protect', ...update];
}

/** A project comes before its tasks and goes after them, and an original comes before its copy and goes after it. */
function rankOf({ action, spec, ...place }: Step, isReplaced: boolean): number {
  if (isReplaced) return 1;
  if (isProject(place)) return action === 'delete' ? 5 : 0;
  return action === 'delete' ? 4 : spec.copyOf === undefined ? 2 : 3;
}

/**
 * Queues what makes the other systems agree with the catalog, by comparing that with what was queued before. Call it
 * in a transaction in which no other config change can commit. Gives the runsets that got a change.
 */
export async function queueMirroring(
  tx: Transaction,
  hub: Hub,
  catalog: Catalog,
  authorId: string | undefined,
  runsetId?: string,
): Promise<string[]> {
  await lockMirrors(tx);
  const runsets = [...catalog.all('runset').values()].filter(({ id }) => (runsetId ?? id) === id);
  const unreadable = new Set(runsets.filter((each) => isUnreadable(catalog, each)).map(({ id }) => id));
  const wanted = new Map<string, Wanted>();
  for (const each of runsets.flatMap((runset) =>
    unreadable.has(runset.id) ? [] : [...wantedBy(hub, catalog, runset)],
  ))
    if (!wanted.get(keyOf(each))?.spec) wanted.set(keyOf(each), each);
  const creating = new Set(
    (await findMirrorChanges(tx, runsetId)).filter(({ action }) => action === 'create').map(keyOf),
  );

  const steps: [rank: number, Step][] = [];
  const add = (step: Step, isReplaced = false): number => steps.push([rankOf(step, isReplaced), step]);
  const existing = new Map<string, MirrorSpec>();
  for (const mirror of await findMirrors(tx, runsetId)) {
    if (mirror.wanted === null || unreadable.has(mirror.runsetId)) continue;
    const [key, old] = [keyOf(mirror), specOf(mirror)];
    const now = wanted.get(key);
    const isReplaced = !!now?.spec && now.spec.node?.type !== old.node?.type;
    // One that was given up is tried again when its node changes, or on request, and not after any other save.
    const isLeftAlone = runsetId === undefined && !!now?.spec && actionsFor(old, now.spec).length === 0;
    if (!now || isReplaced) add({ ...mirror, action: 'delete', spec: old }, isReplaced);
    else if (mirror.remote !== null || creating.has(key) || isLeftAlone) existing.set(key, old);
  }
  for (const [key, { spec, ...place }] of wanted)
    if (spec) for (const action of actionsFor(existing.get(key), spec)) add({ ...place, action, spec });
  if (steps.length === 0) return [];

  const author = await userOf(tx, authorId);
  for (const [, { spec, ...step }] of steps.sort(([a], [b]) => a - b))
    await queueMirrorChange(tx, { ...step, pluginId: spec.pluginId, spec: JSON.stringify(spec), author });
  const changed = [...new Set(steps.map(([, step]) => step.runsetId))];
  await hastenMirrorChanges(tx, changed);
  return changed;
}
