import {
  addPostings,
  type Dataset,
  findDataset,
  findDueForIndexing,
  findSegments,
  findWornSegment,
  type Posting,
  type Queryable,
  readPage,
  replaceSegments,
  type Segment,
  type Store,
  takeIndexingTurn,
} from '@tahini/store';
import { packPlaces } from './marks';
import { indexedField, indexedWord, POSITIONS, visitValues, wordsOf } from './words';

/** A segment is built in memory, so both are bounded. */
const SEGMENT_OFFSETS = 32_768;
const SEGMENT_WEIGHT = 96_000_000;
const WEIGHT_OF_CHARACTER = 3;
const WEIGHT_OF_POSTING = 300;
/** Pipes run on the same thread, and wait for one page at most. */
const PAGE_ROWS = 500;

/** The places of the versions that have each word: by field, the word's position, and the word. */
type Places = Map<string, Map<string, number[]>[]>;

/** Gives the weight that it adds. */
function addVersion(places: Places, fields: Map<string, string>, place: number, body: string): number {
  let weight = WEIGHT_OF_CHARACTER * body.length;
  visitValues(body, (keys, text) => {
    const key = keys.at(-1)!;
    const field = fields.get(key) ?? fields.set(key, indexedField(key)).get(key)!;
    const byPosition = places.get(field) ?? places.set(field, []).get(field)!;
    wordsOf(text).forEach((whole, position) => {
      const word = indexedWord(whole);
      const byWord = (byPosition[position % POSITIONS] ??= new Map<string, number[]>());
      const known = byWord.get(word);
      if (!known) {
        byWord.set(word, [place]);
        weight += WEIGHT_OF_POSTING;
      } else if (known[known.length - 1] !== place) known.push(place);
    });
  });
  return weight;
}

const inOrder = (a: Posting, b: Posting): number =>
  a[0] !== b[0] ? (a[0] < b[0] ? -1 : 1) : a[1] !== b[1] ? (a[1] < b[1] ? -1 : 1) : a[2] - b[2];

function postingsOf(places: Places, size: number): Posting[] {
  const postings: Posting[] = [];
  for (const [field, byPosition] of places) {
    for (const [position, byWord] of byPosition.entries())
      for (const [word, list] of byWord) postings.push([word, field, position, packPlaces(list, size)]);
  }
  return postings.sort(inOrder);
}

/** New versions take in the newest segments that are no larger, so a trickle of changes leaves few segments. */
function nextRange({ nextOffset }: Dataset, segments: Segment[]): Pick<Segment, 'start' | 'end'> | undefined {
  let start = segments.at(-1)?.end ?? 0;
  if (start >= nextOffset) return undefined;
  let weight = 0;
  for (const older of segments.toReversed()) {
    weight += older.weight;
    const fits = nextOffset - older.start <= SEGMENT_OFFSETS && weight <= SEGMENT_WEIGHT / 2;
    if (!fits || older.end - older.start > nextOffset - start) break;
    start = older.start;
  }
  return { start, end: Math.min(nextOffset, start + SEGMENT_OFFSETS) };
}

async function build(
  db: Queryable,
  dataset: Dataset,
  { start, end }: Pick<Segment, 'start' | 'end'>,
  indexedEnd: number,
  pace: () => Promise<void>,
): Promise<[Omit<Segment, 'key'>, Posting[]]> {
  const segment = { datasetKey: dataset.key, start, end, versionCount: 0, weight: 0 };
  const places: Places = new Map();
  const fields = new Map<string, string>();
  for (let after = start - 1; ;) {
    await pace();
    const page = await readPage(db, dataset, { after, before: end, limit: PAGE_ROWS });
    if (page.length === 0) break;
    // To stop short of the segments that it replaces would leave a gap.
    if (segment.weight >= SEGMENT_WEIGHT && after >= indexedEnd) {
      segment.end = after + 1;
      break;
    }
    for (const { offset, body } of page) {
      segment.weight += addVersion(places, fields, offset - start, body.toString());
      segment.versionCount++;
      after = offset;
    }
  }
  return [segment, postingsOf(places, segment.end - start)];
}

/** Makes one segment, and gives whether there was one to make. */
async function indexSome(store: Store, dataset: Dataset, pace: () => Promise<void>): Promise<boolean> {
  const segments = (await findSegments(store, [dataset])).get(dataset.key)!;
  const range = nextRange(dataset, segments) ?? (await findWornSegment(store, dataset));
  if (!range) return false;
  const [segment, postings] = await build(store, dataset, range, segments.at(-1)?.end ?? 0, pace);
  await store.transaction(async (tx) => addPostings(tx, await replaceSegments(tx, segment), postings));
  return true;
}

/**
 * Gives each dataset that is behind one more segment, unless another process is at it. Gives whether to call it again.
 * `pace` is awaited before each small piece of work, and may throw to stop.
 */
export async function indexForSearch(store: Store, pace: () => Promise<void>): Promise<boolean> {
  let isMore = false;
  for (const id of await findDueForIndexing(store)) {
    const dataset = await findDataset(store, id);
    if (!dataset) continue;
    try {
      const isDone = await store.transaction(
        async (tx) => (await takeIndexingTurn(tx)) && indexSome(store, dataset, pace),
      );
      isMore ||= isDone;
    } catch (error) {
      if ((await findDataset(store, id))?.key === dataset.key) throw error;
    }
  }
  return isMore;
}
