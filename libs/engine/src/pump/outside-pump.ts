import { retryUnavailable } from '../back-off';
import { refuseEmptySource } from '../sink/deletion-tracking';
import { OutsideSink } from '../sink/outside-sink';
import { sinkContextOf } from '../sink/sink-index';
import { pumpSlicesOutside } from '../slices/slice-pump';
import { Failures } from './failures';
import { OutsideDelivery } from './outside-delivery';
import type { Position } from './position';
import { Pump } from './pump';
import type { PumpRun } from './pump-run';
import { mayRefill, Refiller, withRefill } from './refill';
import { entryOf } from './run-log';
import { startingPoint } from './starting-point';

/**
 * Sends one run's entities to a system outside. Gives whether nothing is left to retry or, while a refill takes turns
 * with the changes, the position to go on from with a new look at the datasets.
 */
export async function pumpOutside(run: PumpRun, stored: Position): Promise<boolean | Position> {
  const { hub, pipe, flow, request, source, counts } = run;
  await pumpSlicesOutside(run, stored);
  if (request.isSliced) return stored.hasSent === true;
  const start = startingPoint(run, stored);
  const isFull = start.since === undefined;
  // A sink that hears of a full or a first run may drop all else, which here is what other values have sent.
  const isAll = isFull && !run.sharing;
  if (isFull && run.sharing && !stored.hasSent) {
    const message =
      'Runs with other values send to the same system, so its sink is not emptied, nor told of a full run.';
    await hub.log(entryOf(request, 'info', message));
  }
  const occasion = { isFull: isAll, isFirst: isAll && !stored.hasSent, mayRefill: mayRefill(run, start) };
  const sink = new OutsideSink(flow, { ...sinkContextOf(run), ...occasion }, counts);
  const refill = await retryUnavailable(() => sink.askForRefill(), pipe.pump, run.signal);
  const failures = await Failures.open(hub, pipe, request.id);
  const delivery = new OutsideDelivery(run, failures, await withRefill(run, stored, start, refill), sink);
  const steps = new Pump(run, delivery, failures);
  try {
    await steps.catchUp(stored, start);
    const since = await steps.followSource(start.since, true);
    if (isFull) refuseEmptySource(counts.read, flow.plan.source.ifEmpty);
    const isFilling = source?.isFilling || steps.isRemoteFilling || run.failedSlices.length > 0;
    // A table must not be emptied for a dataset that has nothing yet because its own source is down.
    if (sink.isFirst && isFilling && counts.read === 0) return !failures.hasRetries;
    await delivery.finish(isAll && !isFilling && !source?.heldBack);
    // Such a sink drops what is stale only at the end of a whole read, so it is still owed one.
    const isOwed = (isFull && isFilling && sink.isAllOrNothing) || run.failedSlices.length > 0;
    await steps.finish({ since: isOwed ? undefined : since, hasSent: true }, isFull);
    if (refill) {
      const refiller = new Refiller(run, delivery, sink, refill);
      if (!(await refiller.fill())) {
        delivery.position = { ...delivery.position, runs: stored.runs };
        await delivery.commit();
        return delivery.position;
      }
      if (!isFilling && !(await refiller.complete())) return false;
    }
  } catch (error) {
    await steps.saveProgress();
    throw error;
  }
  return !failures.hasRetries;
}
