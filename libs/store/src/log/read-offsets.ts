import type { Queryable } from '../store';
import type { Dataset } from './datasets';
import { readPage, type VersionFilter } from './read-versions';
import type { Version } from './version';

/** Streams the versions at some offsets, a list at a time. The next page is fetched while the caller works on this one. */
export async function* readOffsets(
  db: Queryable,
  dataset: Dataset,
  lists: Iterable<readonly number[]>,
  filter: Pick<VersionFilter, 'before' | 'end' | 'latestOnly'> = {},
): AsyncGenerator<Version[]> {
  const unread = lists[Symbol.iterator]();
  let offsets: readonly number[] = [];
  const readNext = (): Promise<Version[]> | undefined => {
    while (offsets.length === 0) {
      const list = unread.next();
      if (list.done) return undefined;
      offsets = list.value;
    }
    const reading = readPage(db, dataset, { ...filter, offsets });
    reading.catch(() => undefined);
    return reading;
  };
  let next = readNext();
  try {
    while (next) {
      const page = await next;
      // A page of large entities is cut short.
      const last = page.at(-1)?.offset ?? Infinity;
      offsets = offsets.filter((offset) => offset > last);
      next = readNext();
      if (page.length > 0) yield page;
    }
  } finally {
    await next?.catch(() => undefined);
  }
}

export function* inLists(offsets: readonly number[], size = 2000): Generator<number[]> {
  for (let start = 0; start < offsets.length; start += size) yield offsets.slice(start, start + size);
}
