import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { type Catalog, type Schedule, STAGES } from '@tahini/config';
import { announceRunset, Hub, planRunset, queueRunset, startQueuedRunsets } from '@tahini/engine';
import { Events, Loop, PumpQueue, SWEEP_MS } from '@tahini/queue';
import { findNodeTurns, findNodeWork, type RunsetRun } from '@tahini/store';
import { journalUnexpected } from '@tahini/subgraph';
import { type Appointment, appointmentOf, RunsetScheduleRepository } from './schedule.repository';

/** Work that is due and that no worker has taken is announced again after so long. */
const NODE_WAKE_MS = 500;

/** Queues runsets when their times come, starts them in turn, and sees to it that each running one has its flow. */
@Injectable()
export class RunsetScheduler implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop(() => this.step());
  private configVersion?: number;
  private mayHaveNodeWork = true;

  constructor(
    private readonly hub: Hub,
    private readonly appointments: RunsetScheduleRepository,
    private readonly events: Events,
    private readonly queue: PumpQueue,
  ) {}

  onApplicationBootstrap(): void {
    for (const topic of ['config', 'runset'] as const) this.events.on(topic, () => this.wake());
    this.loop.start();
  }

  wake(): void {
    this.mayHaveNodeWork = true;
    this.loop.wake();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.close();
  }

  private async step(): Promise<number> {
    const sweepAt = Date.now() + SWEEP_MS;
    try {
      const dueAt = await this.keepAppointments();
      const running = await startQueuedRunsets(this.hub);
      await this.wakeFlows(running);
      return Math.min(dueAt, sweepAt, await this.wakeNodes(running.length > 0));
    } catch (error) {
      // The next sweep makes up for it.
      journalUnexpected(error);
      return sweepAt;
    }
  }

  /** A run that waits for a node has no flow, and gets a new one when that has ended. */
  private async wakeFlows(running: readonly RunsetRun[]): Promise<void> {
    const ids = running.filter(({ actsAs }) => actsAs).map(({ id }) => id);
    const turns = ids.length > 0 ? await findNodeTurns(this.hub.store, ids) : undefined;
    for (const { id, attempt } of running) {
      const { begun = 0, isAwaited = false } = turns?.get(id) ?? {};
      if (!isAwaited) this.queue.runsets.wake(id, `${attempt}-${begun}`, STAGES);
    }
  }

  /** Gives when to look again. It asks Postgres only while something may have made work for plugins. */
  private async wakeNodes(hasRuns: boolean): Promise<number> {
    if (!hasRuns && !this.mayHaveNodeWork) return Infinity;
    this.mayHaveNodeWork = hasRuns;
    const dueInMs = await findNodeWork(this.hub.store).catch((error: unknown) => {
      this.mayHaveNodeWork = true;
      throw error;
    });
    if (dueInMs === undefined) return Infinity;
    this.mayHaveNodeWork = true;
    if (dueInMs > 0) return Date.now() + dueInMs;
    this.events.announce('node');
    return Date.now() + NODE_WAKE_MS;
  }

  /** Gives when the next is due. */
  private async keepAppointments(): Promise<number> {
    // In this order, the configs are at least as new as those that any stored time was made from.
    const stored = await this.appointments.find();
    const { catalog, version } = await this.hub.configs();
    if (version !== this.configVersion) [this.configVersion, this.mayHaveNodeWork] = [version, true];
    let dueAt = Infinity;
    for (const schedule of catalog.all('schedule').values()) {
      const next = await this.keep(catalog, schedule, stored.get(schedule.id));
      if (next) stored.delete(schedule.id);
      dueAt = Math.min(dueAt, next?.nextRunAt?.getTime() ?? Infinity);
    }
    await this.appointments.drop([...stored.keys()]);
    return dueAt;
  }

  /** However many times it has missed, it fires once. */
  private async keep(
    catalog: Catalog,
    schedule: Schedule,
    old?: Appointment,
  ): Promise<Appointment | undefined> {
    const { id: scheduleId, runsetId = '' } = schedule;
    const now = new Date();
    const current = catalog.all('runset').has(runsetId)
      ? appointmentOf(catalog, schedule, old, now)
      : undefined;
    if (!current?.nextRunAt || current.nextRunAt > now) {
      if (current && current !== old) await this.appointments.move(scheduleId, old, current);
      return current;
    }
    const next = appointmentOf(catalog, schedule, undefined, now)!;
    const plan = planRunset(catalog, { runsetId, scheduleId, trigger: 'schedule' });
    await this.appointments.move(scheduleId, old, next, (tx) => queueRunset(tx, plan));
    announceRunset(this.hub);
    return next;
  }
}
