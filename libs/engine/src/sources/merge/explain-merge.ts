import type { MergeKey, MergePlan } from '@tahini/config';
import { encode } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import {
  findDatasets,
  findGroup,
  findStaging,
  inLists,
  type Queryable,
  readOffsets,
  stagingId,
} from '@tahini/store';
import type { Hub } from '../../hub';
import { inMergeOrder, keyIn, type Part, partOf } from './part';

export interface MergedPart {
  datasetId: string;
  entityId: string;
  offset: number;
  /** Undefined for the first part. Every other is linked to one that is listed before it. */
  link?: {
    otherDatasetId: string;
    otherEntityId: string;
    expression: string;
    otherExpression: string;
    value: string;
  };
}

/** Walks the keys outwards from the first part, so each part gets a shortest chain to it. */
function chainOf(plan: MergePlan, datasetIds: readonly string[], parts: Part[]): MergedPart[] {
  type Holding = { part: Part; key: MergeKey; value: string };
  const holdingsOf = (part: Part): Holding[] =>
    plan.keys[part.input]!.flatMap((key) => key.keysOf(part.entity).map((value) => ({ part, key, value })));
  const nameOf = ({ key, value }: Holding): string => keyIn(key.set, value);
  const holders = new Map<string, Holding[]>();
  for (const holding of parts.flatMap(holdingsOf))
    if (!holders.get(nameOf(holding))?.push(holding)) holders.set(nameOf(holding), [holding]);

  const describe = ({ input, id, offset }: Part): MergedPart => ({
    datasetId: datasetIds[input]!,
    entityId: id,
    offset,
  });
  const reached = new Map(parts.slice(0, 1).map((first) => [first, describe(first)]));
  for (const [from, other] of reached) {
    for (const own of holdingsOf(from)) {
      for (const { part, key, value } of holders.get(nameOf(own)) ?? []) {
        if (reached.has(part)) continue;
        const link = {
          otherDatasetId: other.datasetId,
          otherEntityId: other.entityId,
          expression: key.text,
          otherExpression: own.key.text,
          value: encode(key.valueBehind(part.entity, value)),
        };
        reached.set(part, { ...describe(part), link });
      }
      holders.delete(nameOf(own));
    }
  }
  return [...reached.values()];
}

/** The parts of an entity that a pipe's merge source gave, and the keys between them, as of its last run. */
export async function explainMerge(hub: Hub, pipeId: string, entityId: string): Promise<MergedPart[]> {
  const catalog = await hub.catalog();
  const { input } = catalog.planOf(catalog.pipe(pipeId)).source;
  if (input?.combination?.kind !== 'merge')
    throw new Problem('not-a-merge', { problem: `The source of the pipe "${pipeId}" is not a merge.` });
  const { ids, fingerprint, combination: plan } = input;

  const findParts = async (db: Queryable): Promise<Part[]> => {
    const datasets = await findDatasets(db, [stagingId(pipeId), ...ids]);
    const staging = datasets.get(stagingId(pipeId));
    const state = staging && (await findStaging(db, staging));
    if (
      state?.basis !== fingerprint ||
      state.cursors.some((each) => datasets.get(ids[each.input]!)?.key !== each.datasetKey)
    ) {
      throw new Problem('merge-outdated', {
        kind: 'conflict',
        problem: `The pipe "${pipeId}" has not run with its present source and datasets.`,
        remedy: 'Run it.',
      });
    }
    const [group, parts] = [await findGroup(db, staging!, entityId), [] as Part[]];
    for (const { input: index } of state.cursors) {
      const offsets = group.filter((part) => part.input === index).map(({ offset }) => offset);
      for await (const page of readOffsets(db, datasets.get(ids[index]!)!, inLists(offsets)))
        parts.push(...page.map((version) => partOf(plan, index, version)));
    }
    return parts.sort(inMergeOrder);
  };
  const parts = await hub.store.snapshot(findParts);
  if (parts.length > 0) return chainOf(plan, ids, parts);
  throw new Problem('unknown-entity', {
    kind: 'missing',
    problem: `The merge of "${pipeId}" has no live entity ${JSON.stringify(entityId)}.`,
    remedy: 'Give the "_id" that the entity had before the pipe\'s transforms.',
  });
}
