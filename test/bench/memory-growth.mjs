import { median } from './measure.mjs';

/** Until then a process is still compiling its code and filling its caches. */
const WARM_SECONDS = 45;
const WINDOW = 3;

/** How far each may rise above its first warm level. */
export const GROWTH_LIMITS = { retained: 0.15, resident: 0.4 };

/**
 * The first and the highest level of one service, over all its lives, or nothing if it was never warm for long
 * enough. A leak shows as the peak of its longest life, and a need that grows with the data as that of a late one.
 */
export function levelsOf(samples, measure) {
  const warm = samples.filter(({ age }) => age >= WARM_SECONDS).map((sample) => sample[measure]);
  if (warm.length < 2 * WINDOW) return undefined;
  const levels = warm.slice(WINDOW - 1).map((_, at) => median(warm.slice(at, at + WINDOW)));
  const [first, highest] = [levels[0], Math.max(...levels)];
  return { first, highest, isFlat: highest <= first * (1 + GROWTH_LIMITS[measure]) };
}
