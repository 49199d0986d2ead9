import { type KeyTable, placeOfVersion, type Queryable, versionNumber } from '@tahini/store';
import type { Input } from '../stager';

/** They then take 32 MB, and twice that while they are read. */
const MAX_VERSIONS = 8_000_000;
/** Reading all keys in order costs about as much as looking up those of this share of the versions. */
const WORTHWHILE_SHARE = 1 / 5;

/** Which versions the hashes of their keys link, directly or through others. It spares a large merge its lookups. */
export class Links {
  /** Where each input's offsets start among the places. */
  private readonly starts: number[] = [];
  /** By place, the next in a ring of linked versions. */
  private readonly rings: Int32Array;

  private constructor(private readonly inputs: readonly Input[]) {
    let size = 0;
    for (const { input, indexedOffset } of inputs) [this.starts[input], size] = [size, size + indexedOffset];
    this.rings = new Int32Array(size);
    for (let place = 0; place < size; place++) this.rings[place] = place;
  }

  /** Undefined if too few versions wait to be grouped, or there are too many in all. */
  static async read(
    db: Queryable,
    keys: KeyTable,
    inputs: readonly Input[],
    signal: AbortSignal,
  ): Promise<Links | undefined> {
    const all = inputs.reduce((sum, { indexedOffset }) => sum + indexedOffset, 0);
    const grouped = inputs.reduce((sum, { nextOffset }) => sum + nextOffset, 0);
    if (all > MAX_VERSIONS || all - grouped < WORTHWHILE_SHARE * all) return undefined;

    const links = new Links(inputs);
    const { rings } = links;
    const parents = rings.slice();
    let [lastKey, first] = [-1, 0];
    for await (const page of keys.scan(db)) {
      signal.throwIfAborted();
      page.keys.forEach((key, at) => {
        const root = rootOf(parents, links.placeOf(page.offsets[at]!));
        if (key !== lastKey) [lastKey, first] = [key, root];
        if (root === first) return;
        parents[root] = first;
        // Two rings become one when each takes the other's next.
        [rings[root], rings[first]] = [rings[first]!, rings[root]!];
      });
    }
    return links;
  }

  /** False once the keys have moved on. */
  holdFor(inputs: readonly Input[]): boolean {
    return (
      inputs.length === this.inputs.length &&
      inputs.every(({ indexedOffset }, at) => indexedOffset === this.inputs[at]!.indexedOffset)
    );
  }

  /** The rings that these versions are in, as numbers. Undefined if they have over `limit` in all. */
  around(versions: Iterable<number>, limit: number): number[][] | undefined {
    const [places, rings] = [new Set<number>(), [] as number[][]];
    for (const version of versions) {
      const ring: number[] = [];
      for (let place = this.placeOf(version); !places.has(place); place = this.rings[place]!) {
        if (places.add(place).size > limit) return undefined;
        const { input } = this.inputs.findLast((each) => this.starts[each.input]! <= place)!;
        ring.push(versionNumber(input, place - this.starts[input]!));
      }
      if (ring.length > 0) rings.push(ring);
    }
    return rings;
  }

  private placeOf(version: number): number {
    const { input, offset } = placeOfVersion(version);
    return this.starts[input]! + offset;
  }
}

/** In a forest where each place names its parent, and a root itself. It shortens the way for next time. */
export function rootOf(parents: Int32Array | number[], place: number): number {
  for (; parents[place] !== place; place = parents[place]!) parents[place] = parents[parents[place]!]!;
  return place;
}
