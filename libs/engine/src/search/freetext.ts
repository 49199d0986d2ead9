import { FREETEXT_SYSTEM, FreetextIndex } from '@tahini/connectors';
import { messageOf } from '@tahini/problem';
import { type Dataset, readVersions, unstoredId, type Version, type VersionFilter } from '@tahini/store';
import { openSystem, type OpenSystem } from '../flow/credentials';
import type { Hub } from '../hub';
import { parseSearch } from './query';
import { search } from './search';

/** The search of one dataset: by Elasticsearch as far as that has indexed it, and otherwise the built-in one. */
export class DatasetSearch {
  isByElasticsearch = false;
  /** Why Elasticsearch was set up for it, and still not used. */
  failure?: string;

  constructor(
    private readonly hub: Hub,
    private readonly dataset: Dataset,
    private readonly text: string,
  ) {}

  /** Elasticsearch only names offsets. What is shown comes from the dataset, which the caller may read. */
  async *matches(filter: VersionFilter): AsyncGenerator<Version, void> {
    // The limits of a search hold for both kinds.
    parseSearch(this.text);
    const config = (await this.hub.catalog()).systems.get(FREETEXT_SYSTEM);
    if (!config) return yield* this.builtIn(filter);
    const rest = { ...filter };
    let system: OpenSystem | undefined;
    try {
      system = await openSystem(this.hub, config);
      for await (const version of this.combined(
        new FreetextIndex(system.connection, this.dataset.id),
        filter,
      )) {
        rest[filter.newestFirst ? 'before' : 'after'] = version.offset;
        yield version;
      }
    } catch (error) {
      [this.isByElasticsearch, this.failure] = [false, messageOf(system?.explain(error) ?? error)];
      yield* this.builtIn(rest);
    } finally {
      await system?.connection.close();
    }
  }

  private async *combined(index: FreetextIndex, filter: VersionFilter): AsyncGenerator<Version, void> {
    const last = await index.last();
    if (last === undefined) return yield* this.builtIn(filter);
    this.isByElasticsearch = true;
    const parts = [
      this.indexed(index, { ...filter, before: Math.min(filter.before ?? Infinity, last + 1) }),
      this.builtIn({ ...filter, after: Math.max(filter.after ?? -1, last) }),
    ];
    for (const part of filter.newestFirst ? parts.reverse() : parts) yield* part;
  }

  private async *indexed(index: FreetextIndex, filter: VersionFilter): AsyncGenerator<Version, void> {
    const range = { ...filter };
    for (let hits; (hits = await index.find(this.text, range)).length > 0;) {
      const ids = new Map(hits.map(({ offset, entityId }) => [offset, entityId]));
      for await (const page of readVersions(this.hub.store, this.dataset, {
        ...filter,
        offsets: [...ids.keys()],
      })) {
        // A dataset that was made anew has other entities at the same offsets.
        yield* page.filter((version) => unstoredId(version.id) === ids.get(version.offset));
      }
      range[filter.newestFirst ? 'before' : 'after'] = hits.at(-1)!.offset;
    }
  }

  private async *builtIn(filter: VersionFilter): AsyncGenerator<Version, void> {
    for await (const { version } of search(this.hub.store, [this.dataset], this.text, filter)) yield version;
  }
}
