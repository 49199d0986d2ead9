import { ByKeys } from './by-keys';
import { DictMaker } from './dict-maker';
import type { Dict } from './value';

const MAX_CACHED_KEYS = 5000;

/**
 * Makes a new dict of one dict's fields with some of another's laid over them. Assigning or deleting keys one by one
 * would turn it into a hash table, which is several times slower to fill, read and write out.
 */
export class Overlay {
  private readonly plans: ByKeys<{ taken: number[]; maker: DictMaker }>;

  constructor(takes: (key: string) => boolean) {
    this.plans = new ByKeys(([count, ...keys]) => {
      const top = keys.splice(Number(count));
      const taken = top.flatMap((key, at) => (takes(key) ? at : []));
      return { taken, maker: new DictMaker([...keys, ...taken.map((at) => top[at]!)]) };
    }, MAX_CACHED_KEYS);
  }

  over(base: Dict, top: Dict): Dict {
    const values = Object.values(base);
    const { taken, maker } = this.plans.of([
      String(values.length),
      ...Object.keys(base),
      ...Object.keys(top),
    ]);
    const topValues = Object.values(top);
    for (const at of taken) values.push(topValues[at]!);
    return maker.make(values);
  }
}
