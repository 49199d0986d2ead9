import {
  type Dataset,
  findDataset,
  type Queryable,
  readHistory,
  readPage,
  type Version,
  type VersionFilter,
} from '@tahini/store';
import { findCandidates, type Stretch } from './candidates';
import { isMarked } from './marks';
import { type Match, matchOf, neededWords, parseSearch, type Term } from './query';
import { fold, wordsOf } from './words';

const FIRST_READ = 128;
const LARGEST_READ = 2000;

export interface Hit extends Match {
  dataset: Dataset;
  version: Version;
}

/** A dataset that is deleted during a search has no matches. */
function unlessDeleted(db: Queryable, dataset: Dataset, reading: Promise<Version[]>): Promise<Version[]> {
  return reading.catch(async (error: unknown) => {
    if ((await findDataset(db, dataset.id))?.key === dataset.key) throw error;
    return [];
  });
}

async function* readStretch(
  db: Queryable,
  { dataset, start, end, marks }: Stretch,
  { after = -1, before = end, ...filter }: VersionFilter,
): AsyncGenerator<Version[]> {
  const range = { after: Math.max(after, start - 1), before: Math.min(before, end) };
  const [passed, step] = filter.newestFirst ? (['before', -1] as const) : (['after', 1] as const);
  for (let limit = FIRST_READ; ; limit = Math.min(4 * limit, LARGEST_READ)) {
    const offsets: number[] | undefined = marks && [];
    if (offsets) {
      for (let at = range[passed] + step; at > range.after && at < range.before; at += step)
        if (isMarked(marks!, at - start) && offsets.push(at) === limit) break;
      if (offsets.length === 0) return;
    }
    const page = await unlessDeleted(
      db,
      dataset,
      readPage(db, dataset, { ...filter, ...range, offsets, limit }),
    );
    const last = page.at(-1)?.offset ?? offsets?.at(-1);
    if (last === undefined) return;
    range[passed] = last;
    yield page;
  }
}

/**
 * The versions that match, dataset by dataset, until one `hasEnough`. What is not indexed yet is read through, so
 * none is missed.
 */
export async function* search(
  db: Queryable,
  datasets: readonly Dataset[],
  text: string,
  filter: VersionFilter,
  hasEnough: (dataset: Dataset) => boolean = () => false,
): AsyncGenerator<Hit> {
  const terms = parseSearch(text);
  if (terms.length === 0) return;
  const words = neededWords(terms);
  for await (const stretch of findCandidates(db, datasets, terms, filter, hasEnough)) {
    const mayContain = stretch.marks ? undefined : words;
    for await (const page of readStretch(db, stretch, { ...filter, mayContain })) {
      for (const version of page) {
        if (hasEnough(stretch.dataset)) break;
        const body = version.body.toString();
        const folded = fold(body);
        const match = words.every((word) => folded.includes(word)) && matchOf(terms, body);
        if (match) yield { ...match, dataset: stretch.dataset, version };
      }
      if (hasEnough(stretch.dataset)) break;
    }
  }
}

/** The entities with exactly this id. The index tells which datasets are worth asking. */
export async function* searchById(
  db: Queryable,
  datasets: readonly Dataset[],
  id: string,
  filter: VersionFilter,
): AsyncGenerator<Hit> {
  const term: Term = [{ field: '_id', words: wordsOf(id), isOpen: false }];
  const asked = new Set<Dataset>();
  for await (const { dataset } of findCandidates(db, datasets, [term], {}, (each) => asked.has(each))) {
    asked.add(dataset);
    const [version] = await unlessDeleted(db, dataset, readHistory(db, dataset, id, { ...filter, limit: 1 }));
    if (version) yield { dataset, version, field: '_id', value: id };
  }
}
