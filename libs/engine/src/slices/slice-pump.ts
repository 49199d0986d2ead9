import { Problem } from '@tahini/problem';
import type { Slice } from '@tahini/sdk';
import { isPostgresAway, LeaseLost, saveFailedSlices, type SliceRequest } from '@tahini/store';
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
const NAMED_FAILURES = 3;

export const SLICES_FAILED = 'slices-failed';

/** What a source calls for a slice that it cannot read. */
export const skipperOf =
  ({ flow, failedSlices }: PumpRun, during?: SliceRequest) =>
  (slice: Slice, cause: unknown): void => {
    if (failedSlices.length >= MAX_FAILED_SLICES) throw cause;
    const { code, message } = flow.explain(cause);
    failedSlices.push({ slice, during, code, error: message });
  };

/** Does each request in turn. One that fails does not stop the others, which may be other people's. */
async function forEachRequest(run: PumpRun, work: (request: SliceRequest) => Promise<void>): Promise<void> {
  const requests = new Map<string, SliceRequest>();
  // Of equal requests the last is enough.
  for (const request of run.request.slices) {
    requests.delete(identityOf(request));
    requests.set(identityOf(request), request);
  }
  for (const request of requests.values()) {
    try {
      checkSlice(run.pipe, request);
      const doing = `${request.removes ? 'Removing' : 'Reading'} the slice with ${describeSlice(request.slice)}.`;
      await run.hub.log(entryOf(run.request, 'info', doing));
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
  try {
    for await (const entities of run.flow.read({ slice: request.slice, skipSlice: skipperOf(run, request) }))
      await delivery.deliver(entities);
  } finally {
    await delivery.commit();
  }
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

/** Reads or removes each slice that the run was asked for. The pump's `since` stays where it is. */
export function pumpSlicesToDataset(run: DatasetRun, delivery: DatasetDelivery): Promise<void> {
  const { hub, catalog, pipe, sink, failedSlices } = run;
  const { members } = delivery;
  return forEachRequest(run, async (request) => {
    const { slice, removes } = request;
    const deletes = removes || tracksDeletions(catalog, pipe.target!);
    if (deletes && !members?.state.isComplete) throw slicesUnknown(sink.id);
    members?.beginPass();
    if (removes) return deleteLeft(run, delivery, slice);

    delivery.hasUnknownOutput = false;
    await read(run, delivery, request);
    if (!deletes) return;
    if (delivery.hasUnknownOutput) {
      const message = `Deleted nothing of ${describeSlice(slice)}, since entities have failed. Mend or dismiss them.`;
      return hub.log(entryOf(run.request, 'error', message));
    }
    for (const failed of failedSlices) if (failed.during === request) await members!.keepSlice(failed.slice);
    const count = await members!.countLeft(slice);
    if (!run.request.confirmsDeletes) refuseMassDeletes(pipe.target!, count, sink.liveCount);
    await deleteLeft(run, delivery, slice);
  });
}

/** The sink is sent the slices, and hears of no full run. */
export async function pumpSlicesOutside(run: PumpRun, stored: Position): Promise<void> {
  const { hub, pipe, flow, request, counts } = run;
  if (request.slices.length === 0) return;
  const sink = new OutsideSink(flow, { ...sinkContextOf(run), isFull: false, isFirst: false }, counts);
  const delivery = new OutsideDelivery(run, await Failures.open(hub, pipe, request.id), stored, sink);
  await forEachRequest(run, (each) => read(run, delivery, each));
  await delivery.finish(false);
  await flow.close();
}

/** Fails the run, once all else is done, if a slice has failed. */
export async function reportFailedSlices({ hub, request, failedSlices }: PumpRun): Promise<void> {
  if (failedSlices.length === 0) return;
  await saveFailedSlices(hub.store, request.id, failedSlices);
  const named = failedSlices
    .slice(0, NAMED_FAILURES)
    .map(({ slice, error }) => `The slice with ${describeSlice(slice)} failed. ${error}`);
  const others = failedSlices.length - named.length;
  throw new Problem(SLICES_FAILED, {
    problem: [...named, ...(others > 0 ? [`So did ${others} more.`] : [])].join(' '),
    remedy: 'Nothing of a slice that failed was deleted.',
  });
}
