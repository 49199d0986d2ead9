import type { Queryable } from '../store';
import { type Dataset, keysOf, versionCountOf, versionsOf } from './datasets';
import { selectVersions } from './select-versions';
import { storedId, type Version } from './version';

const PAGE_ROWS = 2000;
export const PAGE_BYTES = 4 * 2 ** 20;
const FEW_ENTITIES = 100_000;
/** Versions per entity. */
const LONG_HISTORY = 10;
/** The offset of a row that stands for more versions than were asked for. */
const TOO_MANY = -1;

export interface VersionFilter {
  /** Offsets are above `after` and below `before`. */
  after?: number;
  before?: number;
  offsets?: readonly number[];
  /** Reads the log as it was when it ended before this offset. */
  end?: number;
  latestOnly?: boolean;
  liveOnly?: boolean;
  /** Words in lower case. Leaves out a version in plain ASCII that lacks one: the caller must look at the rest. */
  mayContain?: readonly string[];
  newestFirst?: boolean;
  limit?: number;
}

export const numberList = (numbers: readonly number[]): string => `{${numbers.join()}}`;

/** One string is far quicker to send than an array. Each id ends with a line break, and what follows the last is dropped. */
export const idList = (storedIds: readonly string[]): string =>
  storedIds.length === 0 ? 'none' : `${storedIds.join('\n')}\n`;
export const listedIds = (parameter: string): string =>
  `trim_array(string_to_array(${parameter}, E'\\n'), 1)`;
export const ID_IN_LIST = `id = any(${listedIds('$1')})`;

/** Gives at most `limit` versions, and fewer when they are large. Only an empty page means the end. */
export function readPage(db: Queryable, dataset: Dataset, filter: VersionFilter): Promise<Version[]> {
  const { after = -1, before = Number.MAX_SAFE_INTEGER, offsets, limit = PAGE_ROWS } = filter;
  // The filter says "is not false" so that the planner cannot choose the index of latest ids, and sort.
  const order = filter.newestFirst ? '"offset" desc' : '"offset"';
  const table = versionsOf(dataset);
  const { end, mayContain = [] } = filter;
  const isLatest =
    end === undefined
      ? 'latest is not false'
      : `(latest or (select "offset" from ${table} where previous = version."offset") >= $4::bigint)`;
  const conditions = [
    '"offset" > $1::bigint and "offset" < $2::bigint',
    offsets && '"offset" = any($5::bigint[])',
    filter.latestOnly && isLatest,
    filter.liveOnly && 'not deleted',
    ...mayContain.map(
      (_, at) => `(octet_length(body) > length(body) or lower(body collate "C") like $${at + 6})`,
    ),
  ];
  return selectVersions(
    db,
    `from (
       select *, sum(octet_length(body)) over (order by ${order} rows unbounded preceding) - octet_length(body) as bytes
       from ${table} version where ${conditions.filter(Boolean).join(' and ')}
       order by ${order} limit $3::bigint
     ) page where bytes < ${PAGE_BYTES} order by ${order}`,
    [
      after,
      Math.min(before, end ?? before),
      Math.min(limit, PAGE_ROWS),
      end ?? '',
      numberList(offsets ?? []),
      ...mayContain.map((word) => `%${word}%`),
    ],
  );
}

/** As `readPage`, for any place in the log. Few entities with a long history are found without walking through it. */
export async function readSparsePage(
  db: Queryable,
  dataset: Dataset,
  filter: VersionFilter & { limit: number },
): Promise<Version[]> {
  const { after = -1, before = Number.MAX_SAFE_INTEGER, latestOnly, liveOnly, newestFirst, limit } = filter;
  if (!latestOnly || filter.end !== undefined) return readPage(db, dataset, filter);
  if (liveOnly && dataset.liveCount === 0) return [];
  const entities = dataset.liveCount + dataset.deletedCount;
  if (entities > FEW_ENTITIES || versionCountOf(dataset) < LONG_HISTORY * entities)
    return readPage(db, dataset, filter);
  // "offset 0" leaves the planner only the index of latest ids.
  const { rows } = await db.query<{ offset: number }>(
    `select "offset" from (select "offset", deleted from ${versionsOf(dataset)} where latest offset 0) latest
     where "offset" > $1 and "offset" < $2 and not (deleted and $3) order by 1 ${newestFirst ? 'desc' : ''} limit $4`,
    [after, before, !!liveOnly, limit],
  );
  return readPage(db, dataset, { ...filter, offsets: rows.map(({ offset }) => offset) });
}

const isFullPage = (page: Version[], limit: number): boolean =>
  page.length >= Math.min(limit, PAGE_ROWS) ||
  page.reduce((sum, { body }) => sum + body.length, 0) >= PAGE_BYTES;

/** Streams the log. The next page is fetched while the caller works on this one. */
export async function* readVersions(
  db: Queryable,
  dataset: Dataset,
  filter: VersionFilter,
): AsyncGenerator<Version[]> {
  let left = filter.limit ?? Infinity;
  let next: Promise<Version[]> | undefined = readPage(db, dataset, filter);
  try {
    while (next) {
      const page: Version[] = await next;
      const last = page.at(-1)?.offset;
      if (last === undefined) return;
      const isEnd = !isFullPage(page, left);
      left -= page.length;
      const rest = { ...filter, limit: left, [filter.newestFirst ? 'before' : 'after']: last };
      next = left > 0 && !isEnd ? readPage(db, dataset, rest) : undefined;
      next?.catch(() => undefined);
      yield page;
    }
  } finally {
    await next?.catch(() => undefined);
  }
}

export function findLatest(db: Queryable, dataset: Dataset, ids: readonly string[]): Promise<Version[]> {
  return selectVersions(db, `from ${versionsOf(dataset)} where latest and ${ID_IN_LIST}`, [
    idList(ids.map(storedId)),
  ]);
}

/** The versions of one entity, newest first, by following `previous`. */
export function readHistory(
  db: Queryable,
  dataset: Dataset,
  id: string,
  filter: VersionFilter & { limit: number },
): Promise<Version[]> {
  const { end = Number.MAX_SAFE_INTEGER, before = end, limit, latestOnly, liveOnly } = filter;
  const table = versionsOf(dataset);
  return selectVersions(
    db,
    `from (with recursive chain as (
       select * from ${table} where latest and id = $1
       union all select older.* from chain join ${table} older on older."offset" = chain.previous
       ${latestOnly ? 'where chain."offset" >= $4::bigint' : ''}
     ) table chain) chain where "offset" < $2::bigint ${liveOnly ? 'and not deleted' : ''} limit $3::bigint`,
    [storedId(id), Math.min(before, end), limit, end],
  );
}

/** The versions that an index holds under any of the keys. A key is a hash, so the caller checks each. */
export async function findByKeys(
  db: Queryable,
  dataset: Dataset,
  indexKey: number,
  keys: readonly number[],
  limit: number,
): Promise<Version[] | undefined> {
  // One statement: between two, the index could move on and compaction remove what it had pointed at.
  const versions = await selectVersions(
    db,
    `from (
       select array_agg("offset") as offsets, count(*) from (
         select "offset" from ${keysOf(indexKey)} where key = any($1::bigint[]) limit $2::bigint + 1
       ) entries
     ) found, lateral (
       (select "offset", previous, ts, deleted, latest, hash, id, body from ${versionsOf(dataset)}
        where count <= $2::bigint and "offset" = any(offsets) offset 0)
       union all select ${TOO_MANY}, null, 0, false, false, decode(md5(''), 'hex'), '', '' where count > $2::bigint
     ) version`,
    [numberList(keys), limit],
  );
  return versions[0]?.offset === TOO_MANY ? undefined : versions;
}
