import type { MergePlan } from '@tahini/config';
import {
  findKeyHolders,
  hashKey,
  inLists,
  placeOfVersion,
  readOffsets,
  type Version,
  versionNumber,
} from '@tahini/store';
import type { Stage } from '../stager';
import type { Links } from './links';
import { type Part, partOf } from './part';

/** Past this many parts, or bytes in those that keys led to, a batch is halved. */
const BATCH_PARTS = 50_000;
const BATCH_BYTES = 32 * 2 ** 20;

/** A version of one of the merge's datasets, with its number. */
export type Seed = [number, Version];

/** Gives parts that share no key with any other part. Until then they need not be parsed, and so take little memory. */
export type Cluster = () => Part[];

/** Finds a batch of seeds and all that keys link them to. Each way gives undefined if that is too much. */
export class Linked {
  private readonly limit: number;
  private readonly versions: Map<number, Version>;
  private room: number;

  constructor(
    private readonly stage: Stage,
    private readonly plan: MergePlan,
    seeds: readonly Seed[],
  ) {
    this.limit = Math.max(BATCH_PARTS, plan.maxMerged);
    this.versions = new Map(seeds);
    this.room = seeds.length > 1 ? BATCH_BYTES : Infinity;
  }

  async byLinks(links: Links): Promise<Cluster[] | undefined> {
    const rings = links.around(this.versions.keys(), this.limit);
    if (!rings || !(await this.read(rings.flat()))) return undefined;
    return rings.map((ring) => () => this.partsOf(ring));
  }

  /** A round of lookups for each step of a chain. */
  async byLookups(): Promise<Cluster[] | undefined> {
    const { tx, staging } = this.stage;
    const [parts, asked] = [[] as Part[], new Set<string>()];
    for (let frontier: number[] | undefined = [...this.versions.keys()]; frontier;) {
      const hashes: number[] = [];
      for (const part of this.partsOf(frontier)) {
        parts.push(part);
        for (const key of part.keys) if (asked.size < asked.add(key).size) hashes.push(hashKey(key));
      }
      if (hashes.length === 0) return [() => parts];
      frontier = await this.read(await findKeyHolders(tx, staging, hashes, this.limit + 1));
    }
    return undefined;
  }

  has(number: number): boolean {
    return this.versions.has(number);
  }

  private partsOf(numbers: readonly number[]): Part[] {
    const parts: Part[] = [];
    for (const number of numbers) {
      const version = this.versions.get(number);
      if (version) parts.push(partOf(this.plan, placeOfVersion(number).input, version));
    }
    return parts;
  }

  /** Gives those of the numbers that are new. */
  private async read(numbers: readonly number[]): Promise<number[] | undefined> {
    const { stage, versions } = this;
    const wanted = numbers.filter((number) => !versions.has(number));
    if (versions.size + wanted.length > this.limit) return undefined;
    const places = wanted.map(placeOfVersion);
    for (const { input, dataset } of stage.inputs) {
      const offsets = places.filter((place) => place.input === input).map(({ offset }) => offset);
      for await (const page of readOffsets(stage.tx, dataset, inLists(offsets))) {
        for (const version of page) {
          versions.set(versionNumber(input, version.offset), version);
          this.room -= version.body.length;
        }
        if (this.room < 0) return undefined;
      }
    }
    return wanted;
  }
}
