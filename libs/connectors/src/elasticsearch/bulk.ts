import { setTimeout as sleep } from 'node:timers/promises';
import { Problem, type SinkContext, z } from '@tahini/sdk';
import type { Answer } from '../url/answer';
import { backOffSeconds } from '../url/retries';
import { jsonOf } from '../url/service';
import type { Change } from './document';
import type { Cluster } from './system';

/** A shard works on a request with one thread, so a batch goes as several requests at once. */
const REQUESTS_AT_ONCE = 4;
const LEAST_REQUEST = 100_000;
const MOST_REQUEST = 5_000_000;
const MAX_CONFLICTS = 5;

export interface Write extends Change {
  index: string;
}

const failure = z.object({
  type: z.string(),
  reason: z.string().nullish(),
  caused_by: z.object({ reason: z.string().nullish() }).optional(),
});
const outcome = z.object({ status: z.number(), error: failure.optional() });
const reply = z.object({
  items: z.array(z.object({ index: outcome.optional(), delete: outcome.optional() })),
});

interface Failed {
  write: Write;
  status: number;
  type: string;
  reason: string;
}

function failuresIn(answer: Answer, { items }: z.output<typeof reply>, writes: Write[]): Failed[] {
  return writes.flatMap((write, at) => {
    const { status, error } = (items[at]!.index ?? items[at]!.delete)!;
    if (!error || (write.source === undefined && status === 404)) return [];
    const reason = answer.quote([error.reason, error.caused_by?.reason].filter(Boolean).join(': '));
    return { write, status, type: error.type, reason };
  });
}

/** A closed index, or an alias that cannot be written to, gets a 400 too. */
const isDocumentAtFault = ({ status, type, reason }: Failed): boolean =>
  status === 413 ||
  (status === 400 && type !== 'index_closed_exception' && !reason.startsWith('no write index'));

const problemOf = (failed: Failed): Problem =>
  new Problem('elasticsearch-refused', {
    kind: isDocumentAtFault(failed) ? 'invalid' : 'unavailable',
    problem: `The index "${failed.write.index}" refused the document ${JSON.stringify(failed.write.id)} (${failed.status} ${failed.type}): “${failed.reason}”.`,
  });

function requestsOf(writes: Write[]): Write[][] {
  const sizeOf = ({ source = '' }: Write): number => source.length + 100;
  const total = writes.reduce((sum, write) => sum + sizeOf(write), 0);
  const share = Math.min(Math.max(total / REQUESTS_AT_ONCE, LEAST_REQUEST), MOST_REQUEST);
  const requests: Write[][] = [];
  let size = Infinity;
  for (const write of writes) {
    if (size >= share) {
      requests.push([]);
      size = 0;
    }
    requests.at(-1)!.push(write);
    size += sizeOf(write);
  }
  return requests;
}

function bodyOf(writes: Write[], version: bigint): string {
  const versioned = `"version":${version},"version_type":"external_gte"}}\n`;
  let body = '';
  for (const { index, id, source } of writes) {
    const place = `{"_index":${JSON.stringify(index)},"_id":${JSON.stringify(id)},${versioned}`;
    body += source === undefined ? `{"delete":${place}` : `{"index":${place}${source}\n`;
  }
  return body;
}

/**
 * Writes documents under a version that is the time of sending, so that a request that arrives late changes nothing.
 * An entity's `_updated` would not do: a join changes the document under the same one, and a new dataset counts from 0.
 */
export class Bulk {
  constructor(
    private readonly cluster: Cluster,
    private readonly context: Pick<SinkContext, 'signal' | 'stamp' | 'log'>,
  ) {}

  /** Gives those that were refused. They go in no order, so no two may be for one document. */
  async write(writes: Write[]): Promise<Map<Write, Problem>> {
    const refused = new Map<Write, Problem>();
    const [requests, version] = [requestsOf(writes), await this.context.stamp()];
    const work = async (): Promise<void> => {
      for (let next; (next = requests.shift());) await this.insist(next, version, refused);
    };
    // None may still be under way when the batch is tried again.
    for (const result of await Promise.allSettled(Array.from({ length: REQUESTS_AT_ONCE }, work)))
      if (result.status === 'rejected') throw result.reason;
    return refused;
  }

  private async insist(writes: Write[], version: bigint, refused: Map<Write, Problem>): Promise<void> {
    const { signal, stamp, log } = this.context;
    const { rate_limiting_retries: mostWaits, rate_limiting_delay: delay } = this.cluster.config;
    for (let waits = 0, conflicts = 0; writes.length > 0;) {
      const failures = await this.post(writes, version);
      const limited = failures.filter(({ status }) => status === 429 && waits < mostWaits);
      const outdone = failures.filter(({ status }) => status === 409 && conflicts < MAX_CONFLICTS);
      const again = new Set([...limited, ...outdone]);
      for (const failed of failures.filter((each) => !again.has(each))) {
        if (!isDocumentAtFault(failed)) throw problemOf(failed);
        refused.set(failed.write, problemOf(failed));
      }
      if (limited.length > 0) {
        const seconds = delay ?? backOffSeconds(waits);
        log(
          `The cluster was too busy for ${limited.length} of the documents. Sending them again in ${seconds} s.`,
        );
        await sleep(1000 * seconds, undefined, { signal });
        waits++;
      }
      if (outdone.length > 0) {
        // A run that was taken over gets no stamp. Any other has the latest, even if a clock has been set back.
        const held = outdone.map(({ reason }) => BigInt(/current version \[(\d+)]/.exec(reason)?.[1] ?? 0));
        version = held.reduce((most, each) => (each > most ? each : most), await stamp());
        conflicts++;
      }
      writes = Array.from(again, ({ write }) => write);
    }
  }

  private async post(writes: Write[], version: bigint): Promise<Failed[]> {
    const answer = await this.cluster.request('_bulk', {
      method: 'POST',
      headers: { 'content-type': 'application/x-ndjson' },
      query: { filter_path: 'items.*.status,items.*.error' },
      body: bodyOf(writes, version),
      signal: this.context.signal,
    });
    if (answer.status === 413) return this.postHalves(writes, version, answer);
    const whole = reply.refine(({ items }) => items.length === writes.length);
    return failuresIn(answer, await jsonOf(answer, whole), writes);
  }

  private async postHalves(writes: Write[], version: bigint, answer: Answer): Promise<Failed[]> {
    await answer.discard();
    if (writes.length === 1)
      return [{ write: writes[0]!, status: 413, type: 'too_large', reason: 'the request is too large' }];
    const middle = writes.length >> 1;
    const first = await this.post(writes.slice(0, middle), version);
    return [...first, ...(await this.post(writes.slice(middle), version))];
  }
}
