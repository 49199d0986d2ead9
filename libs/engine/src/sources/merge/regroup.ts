import type { MergePlan } from '@tahini/config';
import { decode, encodeContent, type Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import {
  type Change,
  type Content,
  contentOf,
  dissolveGroups,
  findClaimed,
  findKeyHolders,
  type Group,
  hashKey,
  inLists,
  loosenClaimants,
  type OffsetSet,
  type PartId,
  placeOfVersion,
  readOffsets,
  saveGroups,
  versionNumber,
  writeVersions,
} from '@tahini/store';
import { inTurns } from '../../flow/in-turns';
import type { Stage } from '../stager';
import type { Links } from './links';
import { mergedEntity } from './merged-entity';
import { groupParts, type Part, partOf } from './part';

/** Past this many parts, or characters in those that keys led to, a batch is halved. */
const BATCH_PARTS = 50_000;
const BATCH_CHARACTERS = 32 * 2 ** 20;

/** The write before goes on to its next statement only between turns. */
const TURN_MS = 1;

const numberOf = ({ input, offset }: Part): number => versionNumber(input, offset);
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

/** The versions that share a key's hash with any of the parts, unless that key has been asked for. */
async function findHolders(
  { tx, staging }: Stage,
  parts: readonly Part[],
  asked: Set<string>,
  limit: number,
): Promise<number[] | undefined> {
  const hashes: number[] = [];
  for (const { keys } of parts)
    for (const key of keys) if (asked.size < asked.add(key).size) hashes.push(hashKey(key));
  return hashes.length === 0 ? [] : findKeyHolders(tx, staging, hashes, limit);
}

/**
 * The seeds and all that keys link them to. Without `links`, that is a round of lookups for each step. Undefined if it
 * is too much.
 */
async function findLinked(
  stage: Stage,
  plan: MergePlan,
  seeds: readonly Part[],
  links: Links | undefined,
): Promise<Part[] | undefined> {
  const { tx, inputs } = stage;
  const limit = Math.max(BATCH_PARTS, plan.maxMerged);
  const parts = new Map(seeds.map((part) => [numberOf(part), part]));
  const asked = new Set<string>();
  let characters = 0;
  for (let frontier = seeds; frontier.length > 0;) {
    const holders = links
      ? links.around([...parts.keys()], limit)
      : await findHolders(stage, frontier, asked, limit + 1);
    const wanted = holders?.filter((number) => !parts.has(number));
    if (!wanted || parts.size + wanted.length > limit) return undefined;
    const [places, found] = [wanted.map(placeOfVersion), [] as Part[]];
    const isTooLarge = (): boolean => characters > BATCH_CHARACTERS && seeds.length > 1;
    // Asked for together, so that Postgres reads one input while another is parsed.
    const fetches = inputs.map(async ({ input, dataset }) => {
      const offsets = places.filter((place) => place.input === input).map(({ offset }) => offset);
      for await (const page of readOffsets(tx, dataset, inLists(offsets))) {
        for (const version of page) characters += version.body.length;
        if (isTooLarge()) return;
        for (const version of page) found.push(partOf(plan, input, version));
      }
    });
    for (const fetch of await Promise.allSettled(fetches))
      if (fetch.status === 'rejected') throw fetch.reason;
    if (isTooLarge()) return undefined;
    for (const part of found) parts.set(numberOf(part), part);
    frontier = links ? [] : found;
  }
  return [...parts.values()];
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
  async add(seeds: readonly Part[]): Promise<void> {
    const { stage, plan } = this;
    let [left, count] = [seeds, seeds.length];
    while (left.length > 0) {
      stage.signal.throwIfAborted();
      const parts = await findLinked(stage, plan, left.slice(0, count), this.links);
      if (parts) {
        await this.write(parts);
        const done = count < left.length && new Set(parts.map(numberOf));
        left = done ? left.filter((seed) => !done.has(numberOf(seed))) : [];
      } else {
        if (Math.min(count, left.length) === 1) throw tooMany(plan, left[0]!);
        count = Math.min(count, left.length) >> 1;
      }
    }
  }

  /** Must be waited for before the transaction ends, also after a failure. */
  finish(): Promise<void> {
    return this.writing;
  }

  private async write(parts: readonly Part[]): Promise<void> {
    const groups = groupParts(parts);
    const contents: Content[] = [];
    await inTurns(groups.length, (at) => contents.push(contentOfGroup(this.plan, groups[at]!)), TURN_MS);
    for (const { input, offset } of parts) this.grouped[input]!.add(offset);
    // Without their entities, which would otherwise be kept for as long as the write takes.
    const members = groups.map((group) => group.map(({ input, id, offset }) => ({ input, id, offset })));
    await this.writing;
    this.writing = replaceGroups(this.stage, members, contents);
    this.writing.catch(() => undefined);
  }
}
