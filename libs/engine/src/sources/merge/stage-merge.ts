import type { MergePlan } from '@tahini/config';
import { Problem } from '@tahini/problem';
import {
  findClash,
  findLooseParts,
  findOffsets,
  inLists,
  mergeKeyTable,
  OffsetSet,
  type PartId,
  readOffsets,
  saveStagingCursor,
  unstoredId,
  versionNumber,
} from '@tahini/store';
import { followKeys, type KeyedLog } from '../../flow/follow-keys';
import type { Input, Stage, Stager } from '../stager';
import type { Seed } from './linked';
import { Links } from './links';
import { findAsOf, partOf } from './part';
import { Regrouping, replaceGroups } from './regroup';

const BATCH = 2000;
const VERSIONS_PER_STEP = 10_000;

async function indexKeys({ tx, staging, signal }: Stage, plan: MergePlan, cursor: Input): Promise<void> {
  const { input, dataset, indexedOffset: start } = cursor;
  const log: KeyedLog = {
    dataset,
    table: mergeKeyTable(staging),
    start,
    use: 'merge',
    keysOf: (version, onFailure) => partOf(plan, input, version, onFailure).keys,
    numberOf: (offset) => versionNumber(input, offset),
  };
  const end = plan.keys[input]!.length > 0 ? await followKeys(tx, log, signal) : 0;
  await saveStagingCursor(tx, staging, { ...cursor, indexedOffset: Math.max(cursor.end, end) });
}

async function refuseClash({ tx, staging }: Stage, datasetIds: readonly string[]): Promise<void> {
  const [one, other] = await findClash(tx, staging);
  if (!one || !other) return;
  throw new Problem('merge-id-clash', {
    problem: `The entities ${JSON.stringify(one.id)} of "${datasetIds[one.input]}" and ${JSON.stringify(other.id)} of "${datasetIds[other.input]}" are not merged, but would get the same id.`,
    remedy: 'Merge them with an equality on "_id", turn namespaces on, or set "identity" to "composite".',
  });
}

/** What one run has learnt about a staging dataset. */
class Merging {
  /** By input, the versions that it has grouped. Another run would group them again, to the same result. */
  private readonly grouped: OffsetSet[];
  private links?: Links;

  constructor(
    private readonly plan: MergePlan,
    readonly stagingKey: number,
  ) {
    this.grouped = plan.keys.map(() => new OffsetSet());
  }

  async regroupChanged(stage: Stage, cursor: Input): Promise<void> {
    const { tx, staging } = stage;
    const { input, dataset, nextOffset: start, indexedOffset: end } = cursor;
    const offsets = await findOffsets(tx, dataset, { start, end, limit: VERSIONS_PER_STEP });
    const isLeft = (offset: number): boolean => !this.grouped[input]!.has(offset);
    const lists = inLists(offsets.filter(isLeft), BATCH);
    await this.regroup(stage, async (regrouping) => {
      for await (const page of readOffsets(tx, dataset, lists, { end, latestOnly: true })) {
        const seeds = page.filter(({ offset }) => isLeft(offset));
        await regrouping.add(seeds.map((version) => [versionNumber(input, version.offset), version]));
      }
    });
    const nextOffset = offsets.length < VERSIONS_PER_STEP ? end : offsets.at(-1)! + 1;
    await saveStagingCursor(tx, staging, { ...cursor, nextOffset });
  }

  /** What is left of groups that have lost a part. */
  async regroupLoose(stage: Stage, loose: readonly PartId[]): Promise<void> {
    const [seeds, gone] = [[] as Seed[], [] as PartId[]];
    for (const { input, dataset, indexedOffset } of stage.inputs) {
      const ids = new Set(loose.filter((part) => part.input === input).map(({ id }) => id));
      for (const version of await findAsOf(stage.tx, dataset, [...ids], indexedOffset)) {
        seeds.push([versionNumber(input, version.offset), version]);
        ids.delete(unstoredId(version.id));
      }
      for (const id of ids) gone.push({ input, id });
    }
    if (gone.length > 0) await replaceGroups(stage, [], [], gone);
    await this.regroup(stage, (regrouping) => regrouping.add(seeds));
  }

  private async regroup(stage: Stage, work: (regrouping: Regrouping) => Promise<void>): Promise<void> {
    const { tx, staging, inputs, signal } = stage;
    if (!this.links?.holdFor(inputs)) {
      const keys = mergeKeyTable(staging);
      await keys.ensureIndex(tx);
      this.links = await Links.read(tx, keys, inputs, signal);
    }
    const regrouping = new Regrouping(stage, this.plan, this.grouped, this.links);
    await work(regrouping).finally(() => regrouping.finish());
  }
}

/**
 * First the keys of every input are indexed, and then the groups of the changed entities are made from that index.
 * So a group is staged once, whole, however many of its parts have changed.
 */
export function stageMerge(plan: MergePlan, datasetIds: readonly string[]): Stager {
  let merging: Merging | undefined;
  return async (stage) => {
    if (merging?.stagingKey !== stage.staging.key) merging = new Merging(plan, stage.staging.key);
    const unindexed = stage.inputs.find(({ indexedOffset, end }) => indexedOffset < end);
    const changed = stage.inputs.find(({ nextOffset, indexedOffset }) => nextOffset < indexedOffset);
    // Loose parts go last. Taken at once, each could loosen the next of a chain, at a transaction apiece.
    const loose = unindexed || changed ? [] : await findLooseParts(stage.tx, stage.staging, BATCH);
    if (unindexed) await indexKeys(stage, plan, unindexed);
    else if (changed) await merging.regroupChanged(stage, changed);
    else if (loose.length > 0) await merging.regroupLoose(stage, loose);
    else await refuseClash(stage, datasetIds);
    return !!(unindexed ?? loose[0] ?? changed);
  };
}
