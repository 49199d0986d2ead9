import { Problem } from '@tahini/problem';
import type { Slice } from '@tahini/sdk';
import {
  type FailedSlice,
  isPostgresAway,
  LeaseLost,
  saveFailedSlices,
  type SliceRequest,
} from '@tahini/store';
import type { DatasetDelivery } from '../pump/dataset-delivery';
import type { Delivery } from '../pump/delivery';
import { Failures } from '../pump/failures';
import { OutsideDelivery } from '../pump/outside-delivery';
import type { Position } from '../pump/position';
import type { DatasetRun, PumpRun } from '../pump/pump-run';
import { entryOf } from '../pump/run-log';
import { markerOf, refuseMassDeletes, tracksDeletions } from '../sink/deletion-tracking';
import { OutsideSink } from '../sink/outside-sink';
import { sinkContextOf } from '../sink/sink-index';
import { slicesUnknown } from './members';
import { checkSlice, describeSlice, identityOf } from './slice';

/** Past this many in one read, the source as a whole is taken to be at fault. */
const MAX_FAILED_SLICES = 1000;
const NAMED_SLICES = 3;

export const SLICES_FAILED = 'slices-failed';

/** What a source calls for a slice that it cannot read. */
export const skipperOf =
  ({ flow, failedSlices }: PumpRun, during?: SliceRequest) =>
  (slice: Slice, cause: unknown): void => {
    if (failedSlices.length >= MAX_FAILED_SLICES) throw cause;
    const { code, message } = flow.explain(cause);
    failedSlices.push({ slice, during, code, error: message });
  };

/** The run's requests in their order, cut where reads give way to removals or back. Of equal ones the last is enough. */
function stretchesOf({ request: { slices } }: PumpRun): SliceRequest[][] {
  const lasts = new Map(slices.map((request) => [identityOf(request), request]));
  const stretches: SliceRequest[][] = [];
  for (const request of slices.filter((each) => lasts.get(identityOf(each)) === each)) {
    const last = stretches.at(-1);
    if (last && !last[0]!.removes === !request.removes) last.push(request);
    else stretches.push([request]);
  }
  return stretches;
}

function announce({ hub, request }: PumpRun, stretch: SliceRequest[]): Promise<void> {
  const named = stretch.slice(0, NAMED_SLICES).map(({ slice }) => `the slice with ${describeSlice(slice)}`);
  const others = stretch.length > named.length ? [`and ${stretch.length - named.length} more`] : [];
  const verb = stretch[0]!.removes ? 'Removing' : 'Reading';
  return hub.log(entryOf(request, 'info', `${verb} ${[...named, ...others].join('; ')}.`));
}

/** A request that fails does not stop the others, which may be other people's. */
async function forEach(
  run: PumpRun,
  requests: SliceRequest[],
  work: (request: SliceRequest) => Promise<void>,
): Promise<void> {
  for (const request of requests) {
    try {
      checkSlice(run.pipe, request);
      await work(request);
    } catch (error) {
      const isOwn = error instanceof Problem && !(error instanceof LeaseLost) && error.code !== 'dtl-trip';
      if (!isOwn || isPostgresAway(error) || run.signal.aborted) throw error;
      const { code, message } = run.flow.explain(error);
      run.failedSlices.push({ slice: request.slice, during: request, code, error: message });
    }
  }
}

async function read(run: PumpRun, delivery: Delivery, request: SliceRequest): Promise<void> {
  for await (const entities of run.flow.read({ slice: request.slice, skipSlice: skipperOf(run, request) }))
    await delivery.deliver(entities);
}

async function deleteLeft(run: DatasetRun, delivery: DatasetDelivery, slice: Slice): Promise<void> {
  const rewrite = markerOf(run.pipe.target!);
  for (let hasMore = true; hasMore;) {
    run.signal.throwIfAborted();
    await delivery.writer.commit(delivery.checkpoint()[0], async (tx) => {
      const ids = await delivery.members!.takeLeft(tx, slice);
      hasMore = ids !== undefined;
      return (ids ?? []).map((id) => ({ id, rewrite }));
    });
  }
}

/** The slices share batches, so that a burst of small ones wakes the pipes downstream once. */
async function readToDataset(
  run: DatasetRun,
  delivery: DatasetDelivery,
  requests: SliceRequest[],
): Promise<void> {
  const { hub, catalog, pipe, sink, failedSlices } = run;
  const { members } = delivery;
  const deletes = tracksDeletions(catalog, pipe.target!);
  const whole: SliceRequest[] = [];
  await forEach(run, requests, async (request) => {
    if (deletes && !members?.state.isComplete) throw slicesUnknown(sink.id);
    delivery.hasUnknownOutput = false;
    await read(run, delivery, request);
    if (!deletes) return;
    if (!delivery.hasUnknownOutput) return void whole.push(request);
    const message = `Deleted nothing of ${describeSlice(request.slice)}, since entities have failed.`;
    await hub.log(entryOf(run.request, 'error', `${message} Mend or dismiss them.`));
  });
  await delivery.commit();

  const skippedBy = (request: SliceRequest): FailedSlice[] =>
    failedSlices.filter(({ during }) => during === request);
  // What is kept for one request would be kept from those after it too, so these come last.
  whole.sort((a, b) => skippedBy(a).length - skippedBy(b).length);
  await forEach(run, whole, async (request) => {
    for (const { slice } of skippedBy(request)) await members!.keepSlice(slice);
    const left = await members!.countLeft(request.slice);
    if (!run.request.confirmsDeletes) refuseMassDeletes(pipe.target!, left.entities, sink.liveCount);
    if (left.members > 0) await deleteLeft(run, delivery, request.slice);
  });
}

/** Reads or removes each slice that the run was asked for. The pump's `since` stays where it is. */
export async function pumpSlicesToDataset(run: DatasetRun, delivery: DatasetDelivery): Promise<void> {
  const { members } = delivery;
  async function remove({ slice }: SliceRequest): Promise<void> {
    if (!members?.state.isComplete) throw slicesUnknown(run.sink.id);
    await deleteLeft(run, delivery, slice);
  }
  for (const stretch of stretchesOf(run)) {
    await announce(run, stretch);
    members?.beginPass();
    await (stretch[0]!.removes ? forEach(run, stretch, remove) : readToDataset(run, delivery, stretch));
  }
}

/** The sink is sent the slices, and hears of no full run. */
export async function pumpSlicesOutside(run: PumpRun, stored: Position): Promise<void> {
  const { hub, pipe, flow, request, counts } = run;
  if (request.slices.length === 0) return;
  const sink = new OutsideSink(flow, { ...sinkContextOf(run), isFull: false, isFirst: false }, counts);
  const delivery = new OutsideDelivery(run, await Failures.open(hub, pipe, request.id), stored, sink);
  for (const stretch of stretchesOf(run)) {
    await announce(run, stretch);
    await forEach(run, stretch, (each) => read(run, delivery, each));
  }
  await delivery.finish(false);
  await flow.close();
}

/** Fails the run, once all else is done, if a slice has failed. */
export async function reportFailedSlices({ hub, request, failedSlices }: PumpRun): Promise<void> {
  if (failedSlices.length === 0) return;
  await saveFailedSlices(hub.store, request.id, failedSlices);
  const named = failedSlices
    .slice(0, NAMED_SLICES)
    .map(({ slice, error }) => `The slice with ${describeSlice(slice)} failed. ${error}`);
  const others = failedSlices.length - named.length;
  throw new Problem(SLICES_FAILED, {
    problem: [...named, ...(others > 0 ? [`So did ${others} more.`] : [])].join(' '),
    remedy: 'Nothing of a slice that failed was deleted.',
  });
}
