import type { Post } from '@tahini/sdk';
import {
  appendLogEntry,
  ensureDataset,
  markPopulated,
  noCounts,
  outageOf,
  OffsetSet,
  recordPush,
  type RunCounts,
  type RunEnding,
} from '@tahini/store';
import { retryUnavailable } from '../back-off';
import { breakerTripped } from '../sink/breaker';
import { DatasetWriter } from '../sink/dataset-writer';
import { deleteUnseen, refuseEmptySource, tracksDeletions } from '../sink/deletion-tracking';
import { OutsideSink } from '../sink/outside-sink';
import { sinkContextOf } from '../sink/sink-index';
import { Flow } from '../flow/flow';
import type { Hub } from '../hub';
import { announceRun } from '../pump/claim';
import { endEntry } from '../pump/run-log';
import { recordCompleteness } from '../sources/completeness';
import { type Endpoint, openEndpoint } from './endpoint';
import { checkPush, endSequence, extendSequence, type Push } from './push-sequence';

export interface PushRequest extends Push {
  /** Undefined for the public. */
  accountId?: string;
  body: AsyncIterable<Uint8Array>;
  post?: Post;
  confirmsDeletes: boolean;
  /** In microseconds since 1970. By default, now. */
  completeness?: number;
  signal: AbortSignal;
}

async function store(
  hub: Hub,
  endpoint: Endpoint,
  flow: Flow,
  request: PushRequest,
  counts: RunCounts,
): Promise<void> {
  const { configs, pipe, datasets } = endpoint;
  const target = pipe.target!;
  const dataset = datasets.get(target.id) ?? (await ensureDataset(hub.store, target.id));
  if (dataset.isTripped) throw breakerTripped(dataset);
  await checkPush(hub.store, pipe.id, request, dataset);

  const seen = new OffsetSet();
  const writer = new DatasetWriter(hub, dataset, counts, {
    seen: request.isFull ? seen : undefined,
    tracksChildren: flow.plan.tracksChildren,
  });
  try {
    for await (const entities of flow.read({ body: request.body, post: request.post })) {
      for (const entity of (await flow.transform(entities)).entities) writer.add(entity);
      counts.read += entities.length;
      if (writer.isFull) await writer.flush();
    }
    await writer.commit();
    const sequence =
      request.isFull &&
      (await extendSequence(hub.store, pipe.id, request, { dataset, seen, read: counts.read }));
    if (sequence && request.isLast) {
      const { ifEmpty } = flow.plan.source;
      refuseEmptySource(sequence.read, ifEmpty);
      const isConfirmed = request.confirmsDeletes || (sequence.read === 0 && ifEmpty === 'accept');
      if (tracksDeletions(configs.catalog, target))
        await deleteUnseen(hub.store, writer, { ...sequence, target, isConfirmed });
      await writer.commit((tx) => endSequence(tx, pipe.id, request));
    }
    const { definition, options } = flow.plan.source;
    const isFilled = !definition.awaitsFullPush?.(options) || (request.isFull && request.isLast);
    if (isFilled && !dataset.isPopulated && target.populated !== 'never')
      await markPopulated(hub.store, dataset);
    const completed = { catalog: configs.catalog, pipe, datasets, sink: dataset, upTo: request.completeness };
    if (!request.isFull || request.isLast) await recordCompleteness(hub, completed);
  } finally {
    await writer.abandon();
  }
}

/** A push that is part of a sequence is not all there is, so the sink is never told that a run is full. */
async function forward(
  hub: Hub,
  { configs, pipe }: Endpoint,
  flow: Flow,
  { body, post, signal }: PushRequest,
  counts: RunCounts,
): Promise<void> {
  const context = sinkContextOf({ hub, catalog: configs.catalog, pipe });
  const sink = new OutsideSink(flow, { ...context, isFull: false, isFirst: false }, counts);
  for await (const entities of flow.read({ body, post })) {
    const output = await flow.transform(entities);
    const refused = await sink.send(output.entities, (send) => retryUnavailable(send, pipe.pump, signal));
    for (const problem of refused.values()) throw problem;
    counts.read += entities.length;
  }
  await sink.finish(false);
}

/** Returns only when all that was pushed is stored, or sent on. */
export async function receive(hub: Hub, pipeId: string, request: PushRequest): Promise<void> {
  const endpoint = await openEndpoint(hub, pipeId, 'receiver');
  const flow = new Flow(hub, endpoint.configs, endpoint.pipe, {
    datasets: endpoint.datasets,
    signal: request.signal,
  });
  const counts = noCounts();
  const run = { pipeId, trigger: 'push' as const, startedBy: request.accountId, startedAt: new Date() };
  const { pipe } = endpoint;
  const problem = await (
    pipe.target ? store(hub, endpoint, flow, request, counts) : forward(hub, endpoint, flow, request, counts)
  )
    .finally(() => flow.close())
    .then(
      () => undefined,
      (error: unknown) => outageOf(error) ?? flow.explain(error),
    );

  const ending: RunEnding = problem
    ? { status: 'failed', error: problem.message, errorCode: problem.code }
    : { status: 'succeeded' };
  await hub.store.transaction(async (tx) => {
    const id = await recordPush(tx, run, ending, counts);
    await appendLogEntry(tx, endEntry({ ...run, id }, ending, counts, Date.now() - run.startedAt.getTime()));
  });
  announceRun(hub, pipeId);
  if (problem) throw problem;
}
