import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Problem, type SinkContext, z } from '@tahini/sdk';
import type { Answer } from '../url/answer';
import { backOffSeconds } from '../url/retries';
import { jsonOf } from '../url/service';
import { type BulkRequest, requestsOf, type Write } from './bulk-request';
import type { Cluster } from './system';

/** A shard works on a request with one thread, so a batch goes as several requests at once. */
const REQUESTS_AT_ONCE = 4;
const MAX_CONFLICTS = 5;

const failure = z.object({
  type: z.string(),
  reason: z.string().nullish(),
  caused_by: z.object({ reason: z.string().nullish() }).optional(),
});
const outcome = z.object({ status: z.number(), error: failure.optional() });
const items = z.array(z.object({ index: outcome.optional(), delete: outcome.optional() }));
const reply = z.union([z.object({ items }), z.object({ errors: z.boolean() })]);

interface Failed {
  write: Write;
  status: number;
  type: string;
  reason: string;
}

function failuresIn(answer: Answer, outcomes: z.output<typeof items>, writes: Write[]): Failed[] {
  return writes.flatMap((write, at) => {
    const { status, error } = (outcomes[at]!.index ?? outcomes[at]!.delete)!;
    if (!error || (!write.entity && status === 404)) return [];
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

/**
 * Writes documents under a version that is the time of sending, so that a request that arrives late changes nothing.
 * An entity's `_updated` would not do: a join changes the document under the same one, and a new dataset counts from 0.
 */
export class Bulk {
  /** Answering for each document costs the server much, so that is asked for only once something has failed. */
  private asksForItems = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly context: Pick<SinkContext, 'signal' | 'stamp' | 'log'>,
  ) {}

  /** Gives those that were refused. They go in no order, so no two may be for one document. */
  async write(writes: Write[]): Promise<Map<Write, Problem>> {
    const refused = new Map<Write, Problem>();
    const requests = requestsOf(writes, await this.context.stamp(), REQUESTS_AT_ONCE);
    const work = async (): Promise<void> => {
      for (const request of requests) await this.insist(request, refused);
    };
    const working: Promise<void>[] = [];
    while (working.length < REQUESTS_AT_ONCE) {
      working.push(work());
      working.at(-1)!.catch(() => undefined);
      // The server starts on this request while the next is written.
      await nextTurn();
    }
    // None may still be under way when the batch is tried again.
    for (const result of await Promise.allSettled(working))
      if (result.status === 'rejected') throw result.reason;
    return refused;
  }

  private async insist(request: BulkRequest, refused: Map<Write, Problem>): Promise<void> {
    const { signal, stamp, log } = this.context;
    const { rate_limiting_retries: mostWaits, rate_limiting_delay: delay } = this.cluster.config;
    let [{ version }, failures] = [request, await this.post(request)];
    for (let waits = 0, conflicts = 0; failures.length > 0;) {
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
      failures = await this.postAgain(
        Array.from(again, ({ write }) => write),
        version,
      );
    }
  }

  private async postAgain(writes: Write[], version: bigint): Promise<Failed[]> {
    const failures: Failed[][] = [];
    for (const request of requestsOf(writes, version)) failures.push(await this.post(request));
    return failures.flat();
  }

  private async post(request: BulkRequest): Promise<Failed[]> {
    const [{ writes, version, body }, { asksForItems }] = [request, this];
    const answer = await this.cluster.request('_bulk', {
      method: 'POST',
      headers: { 'content-type': 'application/x-ndjson', 'accept-encoding': 'identity' },
      query: { filter_path: asksForItems ? 'items.*.status,items.*.error' : 'errors' },
      body,
      signal: this.context.signal,
    });
    if (answer.status === 413) return this.postHalves(writes, version, answer);
    const whole = reply.refine((given) =>
      'items' in given ? given.items.length === writes.length : !asksForItems,
    );
    const given = await jsonOf(answer, whole);
    if ('items' in given) return failuresIn(answer, given.items, writes);
    if (!given.errors) return [];
    // Under the same version, sending a document again changes nothing.
    this.asksForItems = true;
    return this.post(request);
  }

  private async postHalves(writes: Write[], version: bigint, answer: Answer): Promise<Failed[]> {
    await answer.discard();
    if (writes.length === 1)
      return [{ write: writes[0]!, status: 413, type: 'too_large', reason: 'the request is too large' }];
    const middle = writes.length >> 1;
    const first = await this.postAgain(writes.slice(0, middle), version);
    return [...first, ...(await this.postAgain(writes.slice(middle), version))];
  }
}
