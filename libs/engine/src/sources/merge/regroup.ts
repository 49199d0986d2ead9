import type { MergePlan } from '@tahini/config';
import { decode, encodeContent, type Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import {
  type Change,
  type Content,
  contentOf,
  dissolveGroups,
  findClaimed,
  type Group,
  loosenClaimants,
  type OffsetSet,
  type PartId,
  placeOfVersion,
  saveGroups,
  writeVersions,
} from '@tahini/store';
import { inTurns } from '../../flow/in-turns';
import type { Stage } from '../stager';
import { type Cluster, Linked, type Seed } from './linked';
import type { Links } from './links';
import { mergedEntity } from './merged-entity';
import { groupParts, type Part, partOf } from './part';

const replaced = (body: string): string => encodeContent({ ...(decode(body) as Entity), $replaced: true });

const tooMany = ({ maxMerged }: MergePlan, { id }: Part): Problem =>
  new Problem('too-many-merged', {
    problem: `More than ${maxMerged.toLocaleString('en')} entities would be merged with ${JSON.stringify(id)}.`,
    remedy: 'Look for a key that many share, such as an empty text, or raise "max_merged".',
  });

function contentOfGroup(plan: MergePlan, parts: readonly Part[]): Content {
  if (parts.length > plan.maxMerged) throw tooMany(plan, parts[0]!);
  try {
    return contentOf(mergedEntity(plan, parts));
  } catch (error) {
    if (!(error instanceof Problem) || error.code !== 'long-id') throw error;
    throw new Problem(error.code, {
      problem: error.problem,
      remedy: 'Set the merge\'s "identity" to "first".',
    });
  }
}

/** Puts these groups in the place of those that their parts, and the parts that are gone, were in. */
export async function replaceGroups(
  { tx, staging }: Stage,
  members: readonly Group['parts'][],
  contents: readonly Content[],
  gone: readonly PartId[] = [],
): Promise<void> {
  const released = await dissolveGroups(tx, staging, [...members.flat(), ...gone]);

  // With the identity "first", entities of different datasets can have the same id. A live one beats a deleted one.
  const rivals = await findClaimed(tx, staging, [...released, ...contents.map(({ id }) => id)]);
  const claimed = new Set(rivals);
  const groups = contents.map(({ id, isDeleted }, index): Group => {
    const isClashing = !isDeleted && claimed.size === claimed.add(id).size;
    return { parts: members[index]!, stagedId: isDeleted ? undefined : id, isClashing };
  });
  const live = contents.filter(({ isDeleted }) => !isDeleted);
  const deleted = contents.filter(({ id, isDeleted }) => isDeleted && !claimed.has(id));
  const written = new Set([...live, ...deleted].map(({ id }) => id));
  const vacant = released.filter((id) => !written.has(id));
  await loosenClaimants(
    tx,
    staging,
    vacant.filter((id) => rivals.has(id)),
  );
  await saveGroups(tx, staging, groups);

  // Deletions go first, in case a transform gives the old entity and the new one the same id.
  const removals = vacant.filter((id) => !rivals.has(id)).map((id): Change => ({ id, rewrite: replaced }));
  await writeVersions(tx, staging, [...removals, ...deleted, ...live]);
}

/** Makes groups in one transaction. Postgres stores a batch of them while the next is made. */
export class Regrouping {
  private writing = Promise.resolve();

  constructor(
    private readonly stage: Stage,
    private readonly plan: MergePlan,
    /** Gets the offset of each version that has been grouped, by input. */
    private readonly grouped: readonly OffsetSet[],
    private readonly links?: Links,
  ) {}

  /** Stages the groups that the seeds are in now. */
  async add(seeds: readonly Seed[]): Promise<void> {
    const { stage, plan, links } = this;
    let [left, count] = [seeds, seeds.length];
    while (left.length > 0) {
      stage.signal.throwIfAborted();
      const linked = new Linked(stage, plan, left.slice(0, count));
      const clusters = await (links ? linked.byLinks(links) : linked.byLookups());
      if (clusters) {
        await this.write(clusters);
        left = left.slice(count).filter(([number]) => !linked.has(number));
      } else {
        const [number, version] = left[0]!;
        if (Math.min(count, left.length) === 1)
          throw tooMany(plan, partOf(plan, placeOfVersion(number).input, version));
        count = Math.min(count, left.length) >> 1;
      }
    }
  }

  /** Must be waited for before the transaction ends, also after a failure. */
  finish(): Promise<void> {
    return this.writing;
  }

  private async write(clusters: readonly Cluster[]): Promise<void> {
    const [members, contents] = [[] as Group['parts'][], [] as Content[]];
    await inTurns(clusters.length, (at) => {
      for (const group of groupParts(clusters[at]!())) {
        contents.push(contentOfGroup(this.plan, group));
        // Without their entities, which would otherwise be kept for as long as the write takes.
        members.push(group.map(({ input, id, offset }) => ({ input, id, offset })));
        for (const { input, offset } of group) this.grouped[input]!.add(offset);
      }
    });
    await this.writing;
    this.writing = replaceGroups(this.stage, members, contents);
    this.writing.catch(() => undefined);
  }
}
