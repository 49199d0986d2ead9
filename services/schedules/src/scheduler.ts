import { isDeepStrictEqual } from 'node:util';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import type { Catalog, Pipe } from '@tahini/config';
import { awaitedInput, Hub, inputStamp, recoverRuns } from '@tahini/engine';
import { Events, Loop, PumpQueue, SWEEP_MS } from '@tahini/queue';
import { type Dataset, findDatasets } from '@tahini/store';
import { journalUnexpected } from '@tahini/subgraph';
import { decide } from './decide';
import { ruleOf } from './rule';
import { type PumpSchedule, ScheduleRepository } from './schedule.repository';

/**
 * Queues runs. It looks at a pipe when its time comes or an input changes, and at every pipe each few seconds.
 * All that it needs is in Postgres, so a lost event or an emptied Redis only delays a run.
 */
@Injectable()
export class Scheduler implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly changedDatasets = new Set<string>();
  private readonly changedPumps = new Set<string>();
  private readonly dueTimes = new Map<string, number>();
  private sweepAt = 0;
  private swept: string | null = null;
  private isStarting = true;
  private readonly loop = new Loop(() => this.step());

  constructor(
    private readonly hub: Hub,
    private readonly schedules: ScheduleRepository,
    private readonly events: Events,
    private readonly queue: PumpQueue,
  ) {}

  onApplicationBootstrap(): void {
    this.events.on('config', () => {
      this.sweepAt = 0;
      this.loop.wake();
    });
    for (const [topic, changed] of [
      ['dataset', this.changedDatasets],
      ['pump', this.changedPumps],
    ] as const) {
      this.events.on(topic, (id) => {
        changed.add(id);
        this.loop.wake();
      });
    }
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.close();
  }

  private async step(): Promise<number> {
    // The next sweep makes up for it.
    await this.tick().catch((error: unknown) => {
      journalUnexpected(error);
      this.dueTimes.clear();
      this.swept = null;
    });
    let next = this.sweepAt;
    for (const time of this.dueTimes.values()) next = Math.min(next, time);
    return next;
  }

  private async tick(): Promise<void> {
    const now = Date.now();
    const [changed, due] = [[...this.changedDatasets], [...this.changedPumps]];
    this.changedDatasets.clear();
    this.changedPumps.clear();
    if (now >= this.sweepAt && (await this.sweep())) return;
    for (const [id, time] of this.dueTimes) if (time <= now) due.push(id);
    if (due.length + changed.length === 0) return;
    const catalog = await this.hub.catalog();
    const readers = changed.flatMap((id) => catalog.graph.readersOf(id).map((pipe) => pipe.id));
    if (due.length + readers.length > 0) await this.review(catalog, [...due, ...readers]);
  }

  /** Gives false if nothing has changed since the last sweep, which keeps an idle hub idle. */
  private async sweep(): Promise<boolean> {
    this.sweepAt = Date.now() + SWEEP_MS;
    await recoverRuns(this.hub);
    const digest = await this.schedules.digest();
    if (digest !== null && digest === this.swept) return false;
    await this.review(await this.hub.catalog());
    [this.swept, this.isStarting] = [digest, false];
    return true;
  }

  private async review(catalog: Catalog, pipeIds?: string[]): Promise<void> {
    for (const id of pipeIds ?? [...this.dueTimes.keys()]) this.dueTimes.delete(id);
    const datasetIds = pipeIds
      ?.flatMap((id) => catalog.pipes.get(id) ?? [])
      .flatMap((pipe) => catalog.graph.datasetsOf(pipe));
    const [pumps, datasets] = await Promise.all([
      this.schedules.find(pipeIds),
      findDatasets(this.hub.store, datasetIds),
    ]);
    for (const pump of pumps) {
      const pipe = catalog.pipes.get(pump.pipeId);
      if (pipe && !this.loop.signal.aborted) await this.reviewPump(catalog, pipe, pump, datasets);
    }
  }

  private async reviewPump(
    catalog: Catalog,
    pipe: Pipe,
    pump: PumpSchedule,
    datasets: ReadonlyMap<string, Dataset>,
  ): Promise<void> {
    const sink = datasets.get(pipe.target?.id ?? '');
    if (sink?.isTripped) return;
    const { run_at_startup: always, run_at_startup_if_not_populated: ifUnpopulated } = pipe.pump;
    const decision = decide(pump.entry, {
      rule: ruleOf(catalog, pipe, pump.isDisabled),
      inputs: pipe.startsOnChange ? inputStamp(catalog, pipe, datasets) : null,
      isBehind: !(pump.isCaughtUp && (sink || !pipe.target)) && !pump.isQueued && !pump.isRunning,
      runsAtStartup:
        this.isStarting &&
        (always || (ifUnpopulated && !(pipe.target ? sink?.isPopulated : pump.isCaughtUp))),
      now: new Date(),
    });
    const { entry, trigger } = decision;
    const isNew =
      (!!trigger || !isDeepStrictEqual(entry, pump.entry)) && (await this.schedules.advance(pump, decision));
    const times = [entry.nextRunAt, entry.rescanAt].flatMap((time) => time?.getTime() ?? []);
    if (times.length > 0) this.dueTimes.set(pipe.id, Math.min(...times));
    if (isNew) this.events.announce('run', pipe.id);

    const isWaiting = pump.waitingFor !== null && pump.waitingFor === awaitedInput(catalog, pipe, datasets);
    if ((isNew || (pump.isQueued && !pump.isRunning)) && !isWaiting) this.queue.wake(pipe.id);
  }
}
