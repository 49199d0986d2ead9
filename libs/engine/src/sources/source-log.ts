import type { Catalog, Pipe } from '@tahini/config';
import type { Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import {
  type Dataset,
  entityOf,
  type Lease,
  offsetAfter,
  type Queryable,
  readOffsets,
  readVersions,
  unparsedEntityOf,
  type Version,
} from '@tahini/store';
import { mapInTurns } from '../flow/in-turns';
import { type Datasets, isSourceFilling } from '../flow/inputs';
import type { Hub } from '../hub';
import { leastCompleteness, newestComplete } from './completeness';
import { catchUpStaging } from './staging';

/** The one log behind a source over datasets. A pump's `since`, and what it tracks, are offsets in it. */
export interface SourceLog {
  /** Undefined while it does not exist. */
  dataset?: Dataset;
  /** More is to come before it holds a whole read. */
  isFilling: boolean;
  /** The pipe is given every version, not only the latest. */
  hasHistory: boolean;
  /** Versions from this offset on are not to be read yet. */
  end?: number;
  /** Versions newer than `upTo` wait for completeness. A full read without them `wouldDelete` from the sink. */
  heldBack?: { upTo: number; wouldDelete: boolean };
  isInSubset?: (entity: Entity) => boolean;
}

/** How a sink wants a log's pages read. */
export interface PageReading {
  /** Nothing before the sink looks at an entity's fields, and it takes them unparsed. */
  leavesUnparsed?: boolean;
  /** Hears of each page before its entities are given. */
  onPage?: (page: readonly Version[]) => void;
}

export interface SourceContext {
  hub: Hub;
  catalog: Catalog;
  pipe: Pipe;
  datasets: Datasets;
  lease?: Lease;
  signal: AbortSignal;
}

/** Gives nothing for a source outside the hub. */
export async function openSourceLog(context: SourceContext): Promise<SourceLog | undefined> {
  const { hub, catalog, pipe, datasets } = context;
  const input = pipe.plan?.source.input;
  if (!input) return undefined;
  const { hasHistory = false, isInSubset } = input;
  const isFilling = isSourceFilling(catalog, pipe, datasets);
  if (input.combination) {
    const dataset = {
      ...(await catchUpStaging(context, input)),
      isPopulated: !isFilling,
      completeness: leastCompleteness(catalog, pipe, datasets),
    };
    // Another request to a publisher may be halfway through staging more.
    return { dataset, isFilling, hasHistory, end: dataset.nextOffset };
  }

  const log = { dataset: datasets.get(input.ids[0]!), isFilling, hasHistory, isInSubset };
  const upTo = await newestComplete(hub.store, catalog, input, datasets);
  if (!log.dataset || upTo === Infinity) return log;
  const end = await offsetAfter(hub.store, log.dataset, new Date(upTo / 1000));
  if (end >= log.dataset.nextOffset) return { ...log, end };
  const wouldDelete = !!pipe.target?.tracksDeletions && !!datasets.get(pipe.target.id)?.liveCount;
  return { ...log, isFilling: isFilling || upTo === 0, end, heldBack: { upTo, wouldDelete } };
}

export async function* readSourceLog(
  db: Queryable,
  log: SourceLog | undefined,
  { after, offsets }: { after?: number; offsets?: Iterable<number[]> },
  { leavesUnparsed, onPage }: PageReading = {},
): AsyncGenerator<Entity[]> {
  if (!log?.dataset) return;
  const { dataset, end, hasHistory, isInSubset, heldBack } = log;
  const pages = offsets
    ? readOffsets(db, dataset, offsets, { before: end, latestOnly: true })
    : readVersions(db, dataset, { after, before: end, latestOnly: !hasHistory });
  for await (const page of pages) {
    const entities = await mapInTurns(page, leavesUnparsed && !isInSubset ? unparsedEntityOf : entityOf);
    // Filtered, not left out: an earlier version may have been in the subset, and the cursor must pass it.
    if (isInSubset) for (const entity of entities) if (!isInSubset(entity)) entity._filtered = true;
    onPage?.(page);
    yield entities;
  }
  if (after === undefined && !offsets && heldBack?.wouldDelete) {
    throw new Problem('awaits-completeness', {
      kind: 'unavailable',
      problem: `The pipe must read all of "${dataset.id}" to know what to delete, and some of it is not complete yet.`,
      remedy: 'Run the pipes that lead to it, and then this one again.',
    });
  }
}
