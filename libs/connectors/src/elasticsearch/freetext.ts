import { type Connection, z } from '@tahini/sdk';
import { UrlConnection } from '../url/connection';
import { Api, statusOf } from './api';
import { isIndexName } from './document';
import { Cluster } from './system';

export const FREETEXT_SYSTEM = 'elasticsearch-freetext';

const HITS_AT_A_TIME = 500;
const PATIENCE_MS = 5000;

const version = z.object({ __id: z.string(), __updated: z.int() });

export interface FreetextHit {
  entityId: string;
  offset: number;
}

/** Offsets are above `after` and below `before`. */
export interface OffsetRange {
  after?: number;
  before?: number;
  newestFirst?: boolean;
}

/** An index of a dataset's versions, whose top-level fields start with `__` where the entities' start with `_`. */
export class FreetextIndex {
  constructor(
    private readonly connection: Connection,
    private readonly name: string,
  ) {}

  /** The offset of the newest version in it. Undefined if there is no such index, or nothing in it. */
  async last(): Promise<number | undefined> {
    if (!isIndexName(this.name)) return undefined;
    const found = await this.ask({ match_all: {} }, { newestFirst: true }, 1).catch((error: unknown) => {
      if (statusOf(error) === 404) return [];
      throw error;
    });
    return found[0]?.offset;
  }

  /** The next matches in the range. None means that there are no more. */
  find(text: string, range: OffsetRange): Promise<FreetextHit[]> {
    const query = text.replace(
      /"[^"]*"|(?<=^|[\s(+!-])(?=_(?!_|exists_:)[\w.]+:)/g,
      (quoted) => quoted || '_',
    );
    return this.ask(
      { query_string: { query, default_operator: 'AND', lenient: true } },
      range,
      HITS_AT_A_TIME,
    );
  }

  private async ask(
    query: object,
    { after, before, newestFirst }: OffsetRange,
    size: number,
  ): Promise<FreetextHit[]> {
    const { connection, name } = this;
    if (!(connection instanceof Cluster || connection instanceof UrlConnection)) return [];
    const hits = await new Api(connection, AbortSignal.timeout(PATIENCE_MS)).search(name, {
      size,
      query: { bool: { filter: [query, { range: { __updated: { gt: after ?? -1, lt: before } } }] } },
      sort: [{ __updated: { order: newestFirst ? 'desc' : 'asc', unmapped_type: 'long' } }],
      _source: Object.keys(version.shape),
      track_total_hits: false,
    });
    return hits
      .map(({ _source }) => version.parse(_source))
      .map((each) => ({ entityId: each.__id, offset: each.__updated }));
  }
}
