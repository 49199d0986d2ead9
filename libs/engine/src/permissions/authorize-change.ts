import { isDeepStrictEqual } from 'node:util';
import { type Catalog, keyOf, type Variables } from '@tahini/config';
import { type Actor, HUB, onDataset, onPipe, onSystem, type Resource, type Rights } from '@tahini/policy';
import type { ConfigWrites } from '@tahini/store';
import type { Hub } from '../hub';
import { requireRunning } from '../nodes/acting';
import { type Binding, bindingsOf, catalogUnder } from './bindings';
import { ConfigReview, isSame } from './config-review';

/** Pipes and systems have lists of their own. Variables and other configs go by the hub's. */
export const resourceOfConfig = ({ kind, id }: { kind: string; id: string }): Resource =>
  kind === 'pipe' || kind === 'system' ? { kind, id } : HUB;

/** Reviews each pipe and system of `after` that is not as it was in the first of `earlier` that has it. */
function reviewResults(review: ConfigReview, earlier: readonly Catalog[], after: Catalog): void {
  for (const kind of ['system', 'pipe'] as const) {
    for (const config of after.all(kind).values()) {
      const before = earlier.map((catalog) => catalog.all(kind).get(config.id)).find(Boolean);
      if (!isSame(before, config)) review.change(after, before, config);
    }
  }
}

/** All of a runset's count, also those that stay as they are: a node can send on what an earlier one has written. */
export function reviewNodes(rights: Rights, nodes: Required<Binding>['nodes']): void {
  for (const node of nodes) {
    const { id, systemId, datasets } = node;
    requireRunning(rights, node, 'Deciding on');
    const written = [
      ...(systemId === undefined ? [] : [onSystem(systemId)]),
      ...Object.values(datasets).map(onDataset),
    ];
    for (const resource of written)
      for (const permission of ['read_data', 'write_data'] as const)
        rights.require(permission, resource, `The step "${id}"`);
  }
}

/** A runset runs pipes with other variables, so a change is also reviewed as each runset would see it. */
function reviewBindings(review: ConfigReview, rights: Rights, before: Catalog, after: Catalog): void {
  const [known, bindings] = [bindingsOf(before), bindingsOf(after)];
  for (const [key, binding] of bindings) {
    const old = known.get(key);
    if (binding.variables.size > 0)
      reviewResults(
        review,
        old ? [catalogUnder(before, old), before] : [before],
        catalogUnder(after, binding),
      );
  }
  const textsOf = ({ contents }: Catalog): Map<string, string> =>
    new Map(contents.documents.map((each) => [keyOf(each), each.text]));
  const [oldTexts, texts] = [textsOf(before), textsOf(after)];
  for (const [key, { pipeIds, nodes = [] }] of [...known, ...bindings]) {
    if (oldTexts.get(key) === texts.get(key) && isDeepStrictEqual(known.get(key), bindings.get(key)))
      continue;
    for (const id of pipeIds) rights.require('run_pump_operation', onPipe(id), 'Deciding when a pipe runs');
    reviewNodes(rights, nodes);
  }
}

/** Every change of a config or a variable passes here, and is judged by all that it changes. */
export async function authorizeChange(
  hub: Hub,
  rights: Rights,
  { saved, moved, removed, variables }: ConfigWrites,
  before: Catalog,
  after: Catalog,
): Promise<void> {
  for (const key of [...saved, ...moved, ...removed]) rights.require('write_config', resourceOfConfig(key));
  if (variables.size > 0) rights.require('write_config');
  if (before.loadsMicroservicesEagerly !== after.loadsMicroservicesEagerly)
    rights.requireAdministrator('Deciding when containers start');
  const review = await ConfigReview.open(hub, rights);
  reviewResults(review, [before], after);
  for (const { kind, id } of removed)
    if (kind === 'pipe' || kind === 'system') review.change(after, before.get(kind, id), undefined);
  reviewBindings(review, rights, before, after);
}

/** For running pipes with other variables than they are saved with. Without `pipeIds`, all pipes count. */
export async function authorizeVariables(
  hub: Hub,
  actor: Actor,
  variables: Variables,
  pipeIds?: readonly string[],
): Promise<void> {
  const rights = await hub.rightsOf(actor);
  if (rights.isAdministrator || variables.size === 0) return;
  const catalog = await hub.catalog();
  const after = catalogUnder(catalog, { pipeIds: pipeIds ?? [...catalog.pipes.keys()], variables });
  reviewResults(await ConfigReview.open(hub, rights), [catalog], after);
}
