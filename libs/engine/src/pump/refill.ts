import { isDtl } from '@tahini/config';
import type { Entity } from '@tahini/entity';
import type { Refill } from '@tahini/sdk';
import type { OutsideSink } from '../sink/outside-sink';
import { Continuation } from './continuation';
import type { OutsideDelivery } from './outside-delivery';
import type { Position, RefillPosition } from './position';
import type { PumpRun } from './pump-run';
import { entryOf } from './run-log';
import type { StartingPoint } from './starting-point';

/** How long a refill from a dataset goes on before the changes get their turn. */
const TURN_MS = 1000;
/** A check may go through every document, so a held refill spends at most this share of its time on them. */
const CHECKING_SHARE = 0.1;

/** Reading the source again would repeat what a transform does outside, which is for the user to ask for. */
export const mayRefill = ({ flow }: PumpRun, start: StartingPoint): boolean =>
  start.isFresh || flow.plan.steps.every((step) => isDtl(step) || !step.hasSideEffects);

/** Where the run starts, with a place for what its sink wants refilled. */
export async function withRefill(
  run: PumpRun,
  stored: Position,
  start: StartingPoint,
  refill: Refill | undefined,
): Promise<Position> {
  if (!refill) return start.position;
  const { id, isLive } = refill;
  const { fingerprint } = run.flow.plan;
  const old = stored.refill;
  const covered = { ...start.position, refill: { id, isFilled: true } };
  // A full read is a refill. And whoever sets a new pump's position by hand wants nothing before it sent.
  if (start.isFresh || (isLive && !old && stored.basis === undefined)) return covered;
  const isKept = old?.id === id && (isLive || stored.fingerprint === fingerprint);
  if (mayRefill(run, start))
    return isKept ? start.position : { ...start.position, fingerprint, refill: { id } };
  if (old?.id === id && old.isFilled) return start.position;
  const message =
    'The index needs everything sent again, but a transform has side effects. Restart the pipe to do that.';
  await run.hub.log(entryOf(run.request, 'error', message));
  return covered;
}

/** Sends the source from the refill's own place. It follows the changes, so both have then reached the same end. */
export class Refiller {
  constructor(
    private readonly run: PumpRun,
    private readonly delivery: OutsideDelivery,
    private readonly sink: OutsideSink,
    private readonly refill: Refill,
  ) {}

  /** Gives false if its turn ended before the source did. */
  async fill(): Promise<boolean> {
    const { run, delivery } = this;
    if (this.place.isFilled) return true;
    const { source } = run.flow.plan;
    const continuation = new Continuation(source, this.place.since);
    const onPassed = (entities: readonly Entity[]): void => {
      continuation.follow(entities);
      this.move({ since: continuation.midway });
    };
    const until = run.source ? performance.now() + TURN_MS : Infinity;
    this.sink.turnTo(this.refill);
    const batches = delivery.read({
      since: this.place.since ?? source.initialSince,
      resumeFrom: (place) => continuation.resumeFrom(place),
    });
    for await (const entities of batches) {
      await delivery.deliver(entities, onPassed);
      if (performance.now() >= until && continuation.hasMoved) return false;
    }
    this.move({ since: undefined, isFilled: true });
    await delivery.commit();
    return true;
  }

  /** Gives false if that is put off to a later run. */
  async complete(): Promise<boolean> {
    const { hub, flow, request } = this.run;
    const { heldBecause: before, checksAt = 0 } = this.place;
    const startedAt = Date.now();
    if (!this.refill.isLive && startedAt < checksAt && request.trigger !== 'manual') return false;
    const heldBecause = await flow.parts.guard(() => this.refill.complete());
    if (heldBecause === undefined && before === undefined) return true;
    const next = startedAt + Math.ceil((Date.now() - startedAt) / CHECKING_SHARE);
    this.move({ heldBecause, checksAt: heldBecause === undefined ? undefined : next });
    await this.delivery.commit();
    if (before !== undefined) return true;
    const message = `The switch to the new index is held. ${heldBecause} Mend that, or switch on the pipe's Index tab.`;
    await hub.log(entryOf(request, 'error', message));
    return true;
  }

  private get place(): RefillPosition {
    return this.delivery.position.refill!;
  }

  private move(change: Partial<RefillPosition>): void {
    const entries = Object.entries({ ...this.place, ...change }).filter(([, value]) => value !== undefined);
    this.delivery.position = {
      ...this.delivery.position,
      refill: Object.fromEntries(entries) as RefillPosition,
    };
  }
}
