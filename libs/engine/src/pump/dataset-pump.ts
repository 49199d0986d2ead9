import { isDtl } from '@tahini/config';
import { Problem } from '@tahini/problem';
import { findStale, markPopulated, saveCheckpoint, setTripped } from '@tahini/store';
import { breakerTripped, judgeHold, openHold } from '../sink/breaker';
import { Claims } from '../sink/claims';
import { deleteUnseen, refuseEmptySource, tracksDeletions } from '../sink/deletion-tracking';
import { SliceMembers } from '../slices/members';
import { pumpSlicesToDataset } from '../slices/slice-pump';
import { DatasetDelivery } from './dataset-delivery';
import { Failures } from './failures';
import { type Position, writePosition } from './position';
import { Pump, RECOMPUTED_AT_A_TIME } from './pump';
import type { DatasetRun } from './pump-run';
import { entryOf } from './run-log';
import { Sieve } from './sieve';
import { startingPoint } from './starting-point';

class DatasetPump extends Pump<DatasetRun, DatasetDelivery> {
  /** A full read that passes over unchanged records. Gives false if it must be done the plain way. */
  async siftSource(): Promise<boolean> {
    const { delivery, failures, run } = this;
    const sieve =
      failures.isEmpty && !delivery.position.heldFrom && !delivery.members && (await Sieve.open(run));
    if (!sieve) return false;
    delivery.sieve = sieve;
    await this.followSource(undefined, false, sieve);
    await delivery.commit();
    delivery.sieve = undefined;
    delivery.seen.addAll(sieve.skipped);
    // Two records gave one id, and only their order can tell which counts.
    if (!sieve.skipped.overlaps(delivery.replaced)) return true;
    run.counts.read = run.counts.failed = 0;
    return false;
  }

  /** An output that has lost one of its sources takes its content from another. */
  async followLineage(): Promise<void> {
    for (let after = -1; this.delivery.position.hasLineage;) {
      await this.delivery.commit();
      const offsets = await findStale(this.run.hub.store, this.run.lease, after, RECOMPUTED_AT_A_TIME);
      if (offsets.length === 0) return;
      after = offsets.at(-1)!;
      await this.recompute([offsets]);
    }
  }

  /** Gives false if the deletions must wait for another full read. */
  async deleteUnseen(): Promise<boolean> {
    const { hub, pipe, flow, request, sink, counts } = this.run;
    const { writer, seen } = this.delivery;
    if (this.isRemoteFilling) {
      await hub.log(
        entryOf(request, 'info', "Deleted nothing, since the server's dataset is not populated yet."),
      );
      return false;
    }
    if (this.delivery.hasUnknownOutput) {
      const message =
        'Deleted nothing, since entities have failed and their output may be among what was not seen.';
      await hub.log(entryOf(request, 'error', `${message} Mend or dismiss them.`));
      return false;
    }
    await this.delivery.commit();
    if (!(await this.spareFailedSlices())) return false;
    const isConfirmed =
      !!request.confirmsDeletes || (counts.read === 0 && flow.plan.source.ifEmpty === 'accept');
    const [alongside] = this.delivery.checkpoint();
    await deleteUnseen(
      hub.store,
      writer,
      { target: pipe.target!, seen, before: sink, isConfirmed },
      alongside,
    );
    return true;
  }

  /** Gives false if it is not known which entities are theirs. */
  private async spareFailedSlices(): Promise<boolean> {
    const { members, seen } = this.delivery;
    for (const { slice } of this.run.failedSlices) {
      if (!members?.state.isComplete) return false;
      for (const offset of await members.keepSlice(slice)) seen.add(offset);
    }
    return true;
  }

  /** Lets the breaker judge the run. */
  async release(): Promise<void> {
    const { hub, pipe, sink, lease } = this.run;
    const { heldFrom } = this.delivery.position;
    if (!heldFrom) return;
    const tripped = await hub.store.transaction(async (tx) => {
      const problem = await judgeHold(tx, pipe.target!, sink);
      await saveCheckpoint(
        tx,
        lease,
        writePosition({ ...this.delivery.position, heldFrom: problem && heldFrom }),
      );
      return problem;
    });
    if (tripped) throw tripped;
    hub.events.announce('dataset', sink.id);
  }
}

async function populate({ hub, sink }: DatasetRun): Promise<void> {
  if (sink.isPopulated) return;
  await markPopulated(hub.store, sink);
  hub.events.announce('dataset', sink.id);
}

/** Moves one run's entities into the pipe's dataset. Gives whether nothing is left to retry. */
export async function pumpToDataset(run: DatasetRun, stored: Position): Promise<boolean> {
  const { hub, catalog, pipe, flow, request, source, sink, counts } = run;
  const target = pipe.target!;
  if (sink.isTripped) throw breakerTripped(sink);
  if (target.populated === 'initially' || target.populated === 'onload') await populate(run);

  const start = startingPoint(run, stored);
  const held = await openHold(hub, target, sink, stored.heldFrom !== undefined);
  const heldFrom = held && (stored.heldFrom ?? (stored.since === undefined ? {} : { since: stored.since }));
  const failures = await Failures.open(hub, pipe, request.id);
  const claims = run.sharing && (await Claims.open(hub.store, run.lease, run.sharing, sink));
  const members = await SliceMembers.open(run, stored);
  const position = { ...(request.isSliced ? stored : start.position), heldFrom, slices: members?.state };
  const delivery = new DatasetDelivery(run, failures, position, { held, claims }, members);
  const steps = new DatasetPump(run, delivery, failures);
  const isFull = start.since === undefined;
  const deletes = isFull && sink.liveCount > 0 && tracksDeletions(catalog, target);

  /** Gives whether it was whole. */
  async function readSource(): Promise<boolean> {
    await steps.catchUp(stored, start);
    // A read that has deletions to find cannot be resumed, since what it has seen is only in memory.
    const since = (await steps.siftSource()) ? undefined : await steps.followSource(start.since, !deletes);
    if (isFull) refuseEmptySource(counts.read, flow.plan.source.ifEmpty);
    await steps.followLineage();
    const isComplete = (!deletes || (await steps.deleteUnseen())) && run.failedSlices.length === 0;
    if (members && isFull && isComplete) {
      await delivery.commit();
      await delivery.commit(members.complete());
    }
    await steps.finish({ since: isComplete ? since : undefined }, isFull);
    return run.failedSlices.length === 0;
  }

  let isWhole: boolean;
  try {
    isWhole = !request.isSliced && (await readSource());
    await pumpSlicesToDataset(run, delivery);
    await steps.release();
  } catch (error) {
    if (flow.plan.steps.some((step) => !isDtl(step) && step.hasSideEffects)) await steps.saveProgress();
    if (!(error instanceof Problem) || error.code !== 'dtl-trip') throw error;
    await delivery.commit((tx) => setTripped(tx, sink, true));
    throw breakerTripped(sink, error.message);
  } finally {
    await delivery.writer.abandon();
  }

  const isFilling = source?.isFilling || steps.isRemoteFilling;
  if (isWhole && (target.populated === 'if-source-populated' ? !isFilling : target.populated !== 'never'))
    await populate(run);
  return !failures.hasRetries;
}
