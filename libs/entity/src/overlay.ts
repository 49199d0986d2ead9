import { ByKeys } from './by-keys';
import { DictMaker } from './dict-maker';
import { type Dict, setField, type Value } from './value';

const MAX_CACHED_KEYS = 5000;

interface Plan {
  taken: number[];
  maker: DictMaker;
}

/**
 * Makes a new dict of one dict's fields with some of another's laid over them. Assigning or deleting keys one by one
 * would turn it into a hash table, which is several times slower to fill, read and write out.
 */
export class Overlay {
  private readonly plans: ByKeys<Plan>;

  constructor(private readonly takes: (key: string) => boolean) {
    this.plans = new ByKeys(([count, ...keys]) => {
      const top = keys.splice(Number(count));
      const taken = top.flatMap((key, at) => (takes(key) ? at : []));
      return { taken, maker: new DictMaker([...keys, ...taken.map((at) => top[at]!)]) };
    }, MAX_CACHED_KEYS);
  }

  /** It may change `base`. */
  over(base: Dict, top: Dict): Dict {
    const [baseKeys, topKeys] = [Object.keys(base), Object.keys(top)];
    const plan = this.plans.find([String(baseKeys.length), ...baseKeys, ...topKeys]);
    if (plan) return made(plan, Object.values(base), top);
    for (const key of topKeys) if (this.takes(key)) setField(base, key, top[key]!);
    return base;
  }

  /** Only the fields that it takes. It may change `dict`. */
  narrow(dict: Dict): Dict {
    const keys = Object.keys(dict);
    const plan = this.plans.find(['0', ...keys]);
    if (plan) return made(plan, [], dict);
    for (const key of keys) if (!this.takes(key)) delete dict[key];
    return dict;
  }
}

function made({ taken, maker }: Plan, values: Value[], top: Dict): Dict {
  const topValues = Object.values(top);
  for (const at of taken) values.push(topValues[at]!);
  return maker.make(values);
}
