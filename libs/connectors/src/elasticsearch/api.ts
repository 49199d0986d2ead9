import { Problem, z } from '@tahini/sdk';
import type { Query } from '../url/address';
import type { Answer } from '../url/answer';
import type { Request } from '../url/connection';
import { jsonOf } from '../url/service';

const IDS_AT_A_TIME = 5000;

/** A search still succeeds when some of its shards have failed. */
const whole = z.object({ _shards: z.object({ failed: z.literal(0) }) });
const acknowledged = z.object({ acknowledged: z.literal(true) });
const hit = z.object({ _id: z.string(), _source: z.unknown().optional() });
const found = whole.extend({
  _scroll_id: z.string().optional(),
  timed_out: z.literal(false),
  hits: z.object({ hits: z.array(hit) }),
});
const stored = hit.extend({ found: z.boolean(), _version: z.number().optional() });

export const statusOf = (error: unknown): unknown =>
  error instanceof Problem ? error.extra?.status : undefined;

/** The calls besides `_bulk`, all of which Elasticsearch 7 and 8 and OpenSearch have in common. */
export class Api {
  constructor(
    private readonly server: { request(path: string, request: Request): Promise<Answer> },
    private readonly signal: AbortSignal,
  ) {}

  async call<Shape extends z.ZodType>(
    method: string,
    path: string[],
    shape: Shape,
    { body, query }: { body?: object; query?: Query } = {},
  ): Promise<z.output<Shape>> {
    const answer = await this.server.request(path.map(encodeURIComponent).join('/'), {
      method,
      accept: 'application/json',
      headers: body && { 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      query,
      signal: this.signal,
    });
    return jsonOf(answer, shape);
  }

  /** For what changes the cluster's state. */
  async change(method: string, path: string[], body?: object): Promise<void> {
    await this.call(method, path, acknowledged, { body });
  }

  async refresh(index: string): Promise<void> {
    await this.call('POST', [index, '_refresh'], whole);
  }

  async count(index: string): Promise<number> {
    return (await this.call('GET', [index, '_count'], whole.extend({ count: z.number() }))).count;
  }

  async search(index: string, body: object): Promise<z.output<typeof hit>[]> {
    return (await this.call('POST', [index, '_search'], found, { body })).hits.hits;
  }

  /** Unlike a search, it sees what has not been refreshed. */
  async get(index: string, ids: string[], { withSource = false } = {}): Promise<z.output<typeof stored>[]> {
    const body = { docs: ids.map((_id) => ({ _id, _source: withSource })) };
    return (await this.call('POST', [index, '_mget'], z.object({ docs: z.array(stored) }), { body })).docs;
  }

  async *ids(index: string): AsyncGenerator<string[]> {
    const [scroll, body] = ['2m', { size: IDS_AT_A_TIME, _source: false, sort: ['_doc'] }];
    let page = await this.call('POST', [index, '_search'], found, { body, query: { scroll } });
    try {
      while (page.hits.hits.length > 0) {
        yield page.hits.hits.map(({ _id }) => _id);
        page = await this.call('POST', ['_search', 'scroll'], found, {
          body: { scroll, scroll_id: page._scroll_id },
        });
      }
    } finally {
      // It would also run out by itself.
      const body = { scroll_id: page._scroll_id };
      await this.call('DELETE', ['_search', 'scroll'], z.unknown(), { body }).catch(() => undefined);
    }
  }

  async deleteMatching(index: string, query: object): Promise<number> {
    await this.refresh(index);
    const done = z.object({ deleted: z.number(), timed_out: z.literal(false), failures: z.tuple([]) });
    const call = { body: { query }, query: { conflicts: 'proceed' } };
    return (await this.call('POST', [index, '_delete_by_query'], done, call)).deleted;
  }
}
