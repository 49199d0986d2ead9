import { messageOf } from '@tahini/problem';
import {
  claimMirrorChanges,
  claimTasks,
  isPostgresAway,
  type Leased,
  LeaseLost,
  renewNodeLeases,
} from '@tahini/store';
import type { Hub } from '../hub';
import { SHUTDOWN } from '../pump/run-pipe';
import { deliverChange } from './mirror-delivery';
import type { TaskSpec } from './task-context';
import { TaskVisit, type VisitSignals } from './task-visit';

const MAX_AT_ONCE = 100;
const BEAT_MS = 1000;
/** A little less than the lease. */
const UNRENEWED_MS = 9000;
/** When it closes, a call that may change another system gets this long to end. */
const GRACE_MS = 3000;

interface Held extends Leased {
  lost: AbortController;
  stopped: AbortController;
  renewedAt: number;
  visit?: TaskVisit;
}

export interface NodeWorkerOptions {
  /** A hub answers on a port, so nodes get its URL. */
  isServed: boolean;
}

function complain(error: unknown): void {
  if (!(error instanceof LeaseLost) && !isPostgresAway(error))
    console.error(`The work of a plugin's node failed, and is tried again: ${messageOf(error)}`);
}

/** Does the tasks and sends the changes that are due, when it is woken. Between those it holds nothing, and asks nothing. */
export class NodeWorker {
  private readonly held = new Map<Held, Promise<void>>();
  private readonly closing = new AbortController();
  private claiming?: Promise<void>;
  private isWoken = false;
  private beat?: NodeJS.Timeout;

  constructor(
    private readonly hub: Hub,
    private readonly options: NodeWorkerOptions,
  ) {}

  get isBusy(): boolean {
    return this.held.size > 0 || !!this.claiming;
  }

  wake(): void {
    this.isWoken = true;
    this.claiming ??= this.claim()
      .catch(complain)
      .finally(() => (this.claiming = undefined));
  }

  /** Returns when it has nothing in hand. */
  async settle(): Promise<void> {
    while (this.isBusy) await Promise.all([this.claiming, ...this.held.values()]);
  }

  async close(): Promise<void> {
    this.closing.abort(SHUTDOWN);
    const timer = setTimeout(() => this.held.forEach((_, { lost }) => lost.abort(SHUTDOWN)), GRACE_MS);
    await this.settle();
    clearTimeout(timer);
  }

  private async claim(): Promise<void> {
    const {
      hub,
      options: { isServed },
    } = this;
    while (this.isWoken && !this.closing.signal.aborted) {
      this.isWoken = false;
      await this.renew();
      for (const change of await claimMirrorChanges(hub.store, MAX_AT_ONCE - this.held.size))
        this.hold(change, ({ lost }) => deliverChange(hub, change, lost));
      for (const task of await claimTasks<TaskSpec>(hub.store, MAX_AT_ONCE - this.held.size))
        this.hold(task, (signals, held) => (held.visit = new TaskVisit(hub, task, signals, isServed)).run());
    }
  }

  private hold({ key, lease }: Leased, work: (signals: VisitSignals, held: Held) => Promise<void>): void {
    const held = {
      key,
      lease,
      lost: new AbortController(),
      stopped: new AbortController(),
      renewedAt: Date.now(),
    };
    const signals = { lost: held.lost.signal, stopped: held.stopped.signal, closing: this.closing.signal };
    const working = work(signals, held)
      .catch(complain)
      .finally(() => {
        this.held.delete(held);
        if (this.held.size === 0) this.beat = void clearInterval(this.beat);
        this.hub.events.announce('runset');
        this.wake();
      });
    this.held.set(held, working);
    this.beat ??= setInterval(() => {
      for (const { renewedAt, lost } of this.held.keys())
        if (Date.now() - renewedAt > UNRENEWED_MS) lost.abort(new LeaseLost());
      this.renew().catch(complain);
    }, BEAT_MS);
  }

  private async renew(): Promise<void> {
    const [all, askedAt] = [[...this.held.keys()].filter(({ lost }) => !lost.signal.aborted), Date.now()];
    if (all.length === 0) return;
    const renewed = await renewNodeLeases(this.hub.store, all);
    for (const held of all) {
      const isStopped = renewed.get(held.lease);
      held.renewedAt = askedAt;
      if (isStopped === undefined) held.lost.abort(new LeaseLost());
      else if (isStopped) held.stopped.abort(new LeaseLost());
      else await held.visit?.saveProgress().catch(complain);
    }
  }
}
