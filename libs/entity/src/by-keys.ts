const PLANS_PER_BUCKET = 16;

/** Entities mostly share a few shapes, so what follows from a list of keys is worked out once. */
export class ByKeys<Plan> {
  /** By the last key and the number of keys. */
  private readonly buckets = new Map<string | undefined, { keys: string[]; plan: Plan }[][]>();
  private cachedKeys = 0;

  constructor(
    private readonly planFor: (keys: string[]) => Plan,
    private readonly maxCachedKeys: number,
  ) {}

  of(keys: string[]): Plan {
    const last = keys[keys.length - 1];
    const byLength = this.buckets.get(last) ?? [];
    const known = byLength[keys.length & 7] ?? [];
    for (const each of known) if (areSame(each.keys, keys)) return each.plan;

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
