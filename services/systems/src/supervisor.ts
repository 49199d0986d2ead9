import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { type Catalog, nextCronTime } from '@tahini/config';
import { chosenRuntime, hasRuntime } from '@tahini/connectors';
import { Hub } from '@tahini/engine';
import { journal } from '@tahini/journal';
import { messageOf } from '@tahini/problem';
import { Events, Loop, SWEEP_MS } from '@tahini/queue';
import { hasContainer, hostingFor, isKeptRunning } from './hosting';
import { StatusRepository } from './status.repository';
import { StatusService } from './status.service';

const LISTING_MS = 60_000;

/** Keeps the containers as the configs say. Renewing a microservice's status is what starts or replaces it. */
@Injectable()
export class Supervisor implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop(() => this.step());
  private lastRound = new Date();
  private swept = { changes: -1, at: 0 };
  private complaint?: string;

  constructor(
    private readonly hub: Hub,
    private readonly statuses: StatusService,
    private readonly stored: StatusRepository,
    private readonly events: Events,
  ) {}

  onApplicationBootstrap(): void {
    if (!hasRuntime()) return;
    this.events.on('config', () => this.loop.wake());
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.close();
  }

  private async step(): Promise<number> {
    await this.round().catch((error: unknown) => this.complain(messageOf(error)));
    return Date.now() + SWEEP_MS;
  }

  private async round(): Promise<void> {
    const { catalog, version, hubId } = await this.hub.configs();
    const ids = [...catalog.systems.values()].filter(hasContainer).map(({ id }) => id);
    // They may have been removed when the hub last stopped.
    if (this.swept.at === 0) await this.stored.expirePassed(ids);
    if (ids.length > 0) await this.statuses.of(ids);
    await this.pullWhatIsDue(catalog);
    const changes = version + this.statuses.lateStarts;
    if (changes === this.swept.changes && Date.now() < this.swept.at + LISTING_MS) return;
    this.swept = { changes, at: Date.now() };
    await this.sweep(hubId);
    this.complaint = undefined;
  }

  private async pullWhatIsDue(catalog: Catalog): Promise<void> {
    const [since, now] = [this.lastRound, new Date()];
    this.lastRound = now;
    for (const system of catalog.systems.values()) {
      const schedule = hostingFor(system)?.pullSchedule;
      const dueAt = schedule && isKeptRunning(catalog, system) && nextCronTime(schedule, since);
      if (dueAt && dueAt <= now) await this.statuses.reloadOnSchedule(system.id, dueAt);
    }
  }

  private async sweep(hubId: string): Promise<void> {
    const signal = AbortSignal.any([this.loop.signal, AbortSignal.timeout(LISTING_MS)]);
    const runtime = chosenRuntime({ hubId, signal, log: () => undefined });
    for (const id of await runtime.list()) {
      // Read after the list, which may hold the container of a system that was saved a moment ago.
      const system = (await this.hub.catalog()).systems.get(id);
      // One whose config lacks a variable for now keeps its container.
      if (system && (hasContainer(system) || !system.component)) continue;
      await runtime.remove(id);
      await this.hub.log({
        kind: 'info',
        path: `systems/${id}`,
        message: `Removed the container of "${id}".`,
      });
    }
  }

  private complain(reason: string): void {
    if (reason !== this.complaint && !this.loop.signal.aborted)
      journal('error', `Microservices cannot be looked after for now. ${reason}`);
    this.complaint = reason;
  }
}
