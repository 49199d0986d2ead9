import { Injectable } from '@nestjs/common';
import { parseSubset } from '@tahini/config';
import { compactNow, DatasetSearch, DatasetWriter, Hub, resetBreaker } from '@tahini/engine';
import { readEntities } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import {
  appendLogEntry,
  contentOf,
  type Dataset,
  dropDataset,
  dropIndex,
  endAt,
  entityOf,
  findDataset,
  findDatasets,
  findLatest,
  findSizes,
  heldId,
  offsetAfter,
  PAGE_BYTES,
  listIndexes,
  getDataset,
  readHistory,
  readSparsePage,
  readVersions,
  type Version,
  type VersionFilter,
} from '@tahini/store';
import type { Caller } from '@tahini/subgraph';

type Filter = VersionFilter & { at?: Date };
type Fits = (version: Version) => boolean;

async function* where(
  pages: AsyncIterable<Version[]>,
  fits: Fits,
  limit = Infinity,
): AsyncGenerator<Version[]> {
  let left = limit;
  for await (const page of pages) {
    const fitting = page.filter(fits).slice(0, left);
    yield fitting;
    if ((left -= fitting.length) === 0) return;
  }
}

interface Page {
  versions: Version[];
  next?: number;
  isByElasticsearch?: boolean;
  elasticsearchFailure?: string;
}

@Injectable()
export class DatasetsService {
  constructor(private readonly hub: Hub) {}

  byIds(ids?: readonly string[]): Promise<Map<string, Dataset>> {
    return findDatasets(this.hub.store, ids);
  }

  get(id: string): Promise<Dataset> {
    return getDataset(this.hub.store, id);
  }

  /** Refuses a time that is too early before it gives anything. */
  async read(dataset: Dataset, { at, ...filter }: Filter, fits?: Fits): Promise<AsyncIterable<Version[]>> {
    const { store } = this.hub;
    const end = at && (await endAt(store, dataset, at));
    return (async function* (): AsyncGenerator<Version[]> {
      const pages = readVersions(store, dataset, { ...filter, end, limit: fits ? undefined : filter.limit });
      yield* fits ? where(pages, fits, filter.limit) : pages;
      // Compaction may have overtaken a slow reader, whose reply must then break off rather than look whole.
      if (at) await endAt(store, dataset, at);
    })();
  }

  /** Newest first, or with `after` oldest first. `next` is set only if there is more. */
  async page(
    dataset: Dataset,
    { at, ...given }: Filter & { limit: number },
    { entityId, search: text }: { entityId?: string; search?: string },
  ): Promise<Page> {
    if (entityId !== undefined && (text !== undefined || given.after !== undefined)) {
      throw new Problem('invalid-argument', { problem: '"entityId" does not go with "search" or "after".' });
    }
    const { store } = this.hub;
    const filter = { ...given, newestFirst: given.after === undefined };
    if (text !== undefined) {
      const page = await this.matches(dataset, text, {
        ...filter,
        end: at && (await endAt(store, dataset, at)),
      });
      // A search may be too long for a snapshot, so compaction may have overtaken it.
      if (at) await endAt(store, dataset, at);
      return page;
    }
    return store.snapshot(async (tx) => {
      const end = at && (await endAt(tx, dataset, at));
      const read = (part: Filter & { limit: number }): Promise<Version[]> =>
        entityId === undefined
          ? readSparsePage(tx, dataset, { ...part, end })
          : readHistory(tx, dataset, entityId, { ...part, end });
      const versions = await read(filter);
      const last = versions.at(-1)?.offset;
      const rest = { ...filter, [filter.newestFirst ? 'before' : 'after']: last, limit: 1 };
      return { versions, next: last !== undefined && (await read(rest)).length > 0 ? last : undefined };
    });
  }

  private async matches(
    dataset: Dataset,
    text: string,
    { limit, ...filter }: VersionFilter & { limit: number },
  ): Promise<Page> {
    const versions: Version[] = [];
    const search = new DatasetSearch(this.hub, dataset, text);
    let [length, next] = [0, undefined as number | undefined];
    for await (const version of search.matches(filter)) {
      if (versions.length === limit || length >= PAGE_BYTES) {
        next = versions.at(-1)?.offset;
        break;
      }
      versions.push(version);
      length += version.body.length;
    }
    return {
      versions,
      next,
      isByElasticsearch: search.isByElasticsearch,
      elasticsearchFailure: search.failure,
    };
  }

  sizes(datasets: readonly Dataset[]): Promise<Map<Dataset, number>> {
    return findSizes(this.hub.store, datasets);
  }

  offsetAfter(dataset: Dataset, time: Date): Promise<number> {
    return offsetAfter(this.hub.store, dataset, time);
  }

  /** The latest version, or the one at `offset`. With `isHeldToo`, one that its circuit breaker holds comes first. */
  async version(
    id: string,
    entityId: string,
    { offset, subset, isHeldToo }: { offset?: number; subset?: string; isHeldToo?: boolean },
  ): Promise<Version> {
    const filter = { before: offset === undefined ? undefined : offset + 1, limit: 1 };
    const held = isHeldToo && offset === undefined && (await this.heldVersion(id, entityId));
    const [version] = held ? [held] : await readHistory(this.hub.store, await this.get(id), entityId, filter);
    const fits = (await this.subset(id, subset)) ?? (() => true);
    if (version && (offset ?? version.offset) === version.offset && fits(version)) return version;
    throw new Problem('unknown-entity', {
      kind: 'missing',
      problem: `The dataset "${id}" has no such entity.`,
    });
  }

  async post(caller: Caller, id: string, body: AsyncIterable<Uint8Array>, isForced: boolean): Promise<void> {
    const counts = { read: 0, written: 0, deleted: 0 };
    const writer = new DatasetWriter(this.hub, await this.get(id), counts);
    try {
      for await (const entities of readEntities(body)) {
        for (const entity of entities) {
          if (isForced) writer.addChange({ ...contentOf(entity), place: {} });
          else writer.add(entity);
        }
        if (writer.isFull) await writer.flush();
      }
      await writer.commit();
    } finally {
      await writer.abandon();
      const message = `Posted ${counts.written} new versions to the dataset "${id}".`;
      if (counts.written > 0)
        await this.hub.log({ kind: 'audit', path: `datasets/${id}`, message, accountId: caller.id });
    }
  }

  /** Gives how many versions it removed. */
  compact(caller: Caller, id: string): Promise<number> {
    return compactNow(this.hub, caller.id, id);
  }

  /** The versions that its circuit breaker holds. */
  async held(id: string): Promise<Dataset> {
    const held = await findDataset(this.hub.store, heldId(await this.get(id)));
    if (held) return held;
    throw new Problem('nothing-held', {
      kind: 'missing',
      problem: `The dataset "${id}" has no uncommitted versions.`,
    });
  }

  private async heldVersion(id: string, entityId: string): Promise<Version | undefined> {
    const held = await findDataset(this.hub.store, heldId(await this.get(id)));
    return held && (await findLatest(this.hub.store, held, [entityId]))[0];
  }

  /** A pipe that still needs it builds it again. */
  async deleteIndex(caller: Caller, id: string, indexId: string): Promise<void> {
    const index = (await listIndexes(this.hub.store, await this.get(id))).find(
      ({ key }) => String(key) === indexId,
    );
    if (!index)
      throw new Problem('unknown-index', {
        kind: 'missing',
        problem: `The dataset "${id}" has no such index.`,
      });
    await this.hub.store.transaction((tx) => dropIndex(tx, index));
    const message = `Deleted the index on ${index.expression}.`;
    await this.hub.log({ kind: 'audit', path: `datasets/${id}`, message, accountId: caller.id });
  }

  async resetBreaker(caller: Caller, id: string, commits: boolean): Promise<Dataset> {
    await resetBreaker(this.hub, caller.id, id, commits);
    return this.get(id);
  }

  async delete(caller: Caller, id: string): Promise<void> {
    const dataset = await this.get(id);
    await this.hub.store.transaction(async (tx) => {
      await dropDataset(tx, dataset);
      const message = `Deleted the dataset "${id}".`;
      await appendLogEntry(tx, {
        kind: 'audit',
        change: 'delete',
        path: `datasets/${id}`,
        message,
        accountId: caller.id,
      });
    });
    this.hub.events.announce('dataset', id);
    this.hub.events.announce('log');
  }

  async subset(id: string, text: string | undefined): Promise<Fits | undefined> {
    if (text === undefined) return undefined;
    const isInSubset = parseSubset(text, id, (await this.hub.catalog()).defaults);
    return (version) => isInSubset(entityOf(version));
  }
}
