const PLANS_PER_BUCKET = 16;
/** Where keys seldom recur, planning costs more than it saves. So after the first few, only some get a plan. */
const FREE_PLANS = 200;
const LOOKS_PER_PLAN = 16;

/** Entities mostly share a few shapes, so what follows from a list of keys is worked out once. */
export class ByKeys<Plan> {
  /** By the last key and the number of keys. */
  private readonly buckets = new Map<string | undefined, { keys: string[]; plan: Plan }[][]>();
  private cachedKeys = 0;
  private credit = FREE_PLANS * LOOKS_PER_PLAN;

  constructor(
    private readonly planFor: (keys: string[]) => Plan,
    private readonly maxCachedKeys: number,
  ) {}

  of(keys: string[]): Plan {
    return this.find(keys) ?? this.planFor(keys);
  }

  /** Undefined if a plan is not likely to pay. */
  find(keys: string[]): Plan | undefined {
    if (this.credit < FREE_PLANS * LOOKS_PER_PLAN) this.credit++;
    const last = keys[keys.length - 1];
    const byLength = this.buckets.get(last) ?? [];
    const known = byLength[keys.length & 7] ?? [];
    for (const each of known) if (areSame(each.keys, keys)) return each.plan;
    if (this.credit < LOOKS_PER_PLAN) return undefined;

    this.credit -= LOOKS_PER_PLAN;
    const plan = this.planFor(keys);
    byLength[keys.length & 7] = [{ keys, plan }, ...known.slice(0, PLANS_PER_BUCKET - 1)];
    this.buckets.set(last, byLength);
    // Long keys weigh more, so that keys made of data cannot pin much memory.
    this.cachedKeys += keys.reduce((sum, key) => sum + 1 + (key.length >> 4), 0);
    if (this.cachedKeys > this.maxCachedKeys) {
      this.buckets.clear();
      this.cachedKeys = 0;
    }
    return plan;
  }
}

function areSame(left: string[], right: string[]): boolean {
  if (left.length !== right.length) return false;
  for (let at = 0; at < left.length; at++) if (left[at] !== right[at]) return false;
  return true;
}
