import { afterAll, beforeAll } from '@jest/globals';

/** For a whole file, stops the clock by which slow work is cut into more transactions or pages. */
export function useStillClock() {
  beforeAll(() => void (performance.now = () => 0));
  afterAll(() => void delete performance.now);
}
