import { createHash } from 'node:crypto';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import pLimit from 'p-limit';
import type { System } from '@tahini/config';
import type { Microservice } from '@tahini/connectors';
import { Hub, type StoredDocument, WHOLE_HUB } from '@tahini/engine';
import { Problem } from '@tahini/problem';
import { type Caller, journalUnexpected } from '@tahini/subgraph';
import { ConnectionsService } from './connections.service';
import { hasContainer, isKeptRunning } from './hosting';
import { SecretsService } from './secrets.service';
import { StatusRepository } from './status.repository';
import type { SystemStatus } from './status.types';

const AT_ONCE = 8;

interface Subject {
  system: System;
  /** Changes with each save, and with each variable and secret that the system names. */
  stamp: string;
  /** Undefined unless the hub runs a container for it. */
  prepare?: (microservice: Microservice) => Promise<void>;
}

const pending = ({ prepare }: Subject): SystemStatus =>
  prepare
    ? { state: 'starting', message: 'The microservice is starting.', testedAt: null }
    : { state: 'testing', message: 'The connection is being tested.', testedAt: null };

/** A status is stored, and renewed when someone asks for one that is out of date. An unwatched hub contacts nothing. */
@Injectable()
export class StatusService implements OnModuleDestroy {
  /** Counts the starts that ended after their system was deleted. Each may have left a container. */
  lateStarts = 0;
  // Apart, since a pull can take minutes.
  private readonly queues = { tests: pLimit(AT_ONCE), starts: pLimit(AT_ONCE) };
  private readonly underWay = new Map<string, Promise<void>>();
  private isStopped = false;

  constructor(
    private readonly hub: Hub,
    private readonly connections: ConnectionsService,
    private readonly secrets: SecretsService,
    private readonly repository: StatusRepository,
  ) {}

  async onModuleDestroy(): Promise<void> {
    this.isStopped = true;
    this.connections.stop();
    await Promise.all(this.underWay.values());
  }

  /** Answers at once, and starts the tests that are due. */
  async of(ids: readonly string[]): Promise<Map<string, SystemStatus>> {
    const [subjects, stored] = await Promise.all([this.subjects(ids), this.repository.find(ids)]);
    return new Map(
      subjects.map((subject) => {
        const found = stored.get(subject.system.id);
        const status = found?.stamp === subject.stamp ? found : undefined;
        if (!status || status.isDue) this.renewSoon(subject);
        return [subject.system.id, status ?? pending(subject)];
      }),
    );
  }

  /** Waits for a test that is due, though not for a microservice to start. */
  async current(id: string): Promise<SystemStatus> {
    const subject = await this.subject(id);
    await this.of([id]);
    if (!subject.prepare) await this.underWay.get(subject.stamp);
    return this.latest(subject);
  }

  async test(id: string): Promise<SystemStatus> {
    const subject = await this.subject(id);
    await this.repository.claim(id, subject.stamp, pending(subject), true);
    await this.renew(subject);
    return this.latest(subject);
  }

  /** Returns once it has begun. The status tells how it goes. */
  async reload(caller: Caller, id: string): Promise<SystemStatus> {
    const subject = await this.subject(id);
    if (!subject.prepare)
      throw new Problem('no-container', { problem: `The hub runs no container for the system "${id}".` });
    await this.connections.audit(caller, id, `Restarted the microservice "${id}".`);
    await this.beginReload(subject);
    return pending(subject);
  }

  async reloadOnSchedule(id: string, dueAt: Date): Promise<void> {
    await this.beginReload(await this.subject(id), dueAt);
  }

  private async beginReload(subject: Subject, dueAt?: Date): Promise<void> {
    const { system, stamp } = subject;
    // A test that ended after this began would report on the old container.
    const earlier = this.underWay.get(stamp);
    await this.repository.claim(system.id, stamp, pending(subject), true);
    this.track(stamp, async () => {
      await earlier;
      if (earlier) await this.repository.claim(system.id, stamp, pending(subject), true);
      await this.renew({ ...subject, prepare: (microservice) => microservice.reload(dueAt) });
    });
  }

  private renewSoon(subject: Subject): void {
    const { system, stamp, prepare } = subject;
    if (this.underWay.has(stamp)) return;
    this.track(stamp, () =>
      this.queues[prepare ? 'starts' : 'tests'](async () => {
        const isWanted = !this.isStopped && (await this.subjects([system.id]))[0]?.stamp === stamp;
        if (isWanted && (await this.repository.claim(system.id, stamp, pending(subject), false)))
          await this.renew(subject);
      }),
    );
  }

  private track(stamp: string, work: () => Promise<void>): void {
    const done: Promise<void> = work()
      .catch(journalUnexpected)
      .finally(() => this.underWay.get(stamp) === done && this.underWay.delete(stamp));
    this.underWay.set(stamp, done);
  }

  private async renew(subject: Subject): Promise<void> {
    const { system, stamp, prepare } = subject;
    // A test that the hub's stop cuts short is due again at once.
    const verdict = await this.connections.test(system, prepare).catch((error: unknown) => {
      if (this.isStopped) return { ...pending(subject), lastsSeconds: 0 };
      throw error;
    });
    if (prepare && !(await this.hub.catalog()).systems.has(system.id)) this.lateStarts++;
    await this.repository.save(system.id, stamp, verdict, verdict.lastsSeconds);
  }

  private async latest(subject: Subject): Promise<SystemStatus> {
    const { id } = subject.system;
    const stored = (await this.repository.find([id])).get(id);
    return stored?.stamp === subject.stamp ? stored : pending(subject);
  }

  private async subject(id: string): Promise<Subject> {
    const [subject] = await this.subjects([id]);
    return subject ?? { system: (await this.hub.catalog()).system(id), stamp: '' };
  }

  private async subjects(ids: readonly string[]): Promise<Subject[]> {
    const [catalog, secrets] = await Promise.all([
      this.hub.catalog(),
      this.secrets.byScopes([...ids, WHOLE_HUB]),
    ]);
    return ids
      .flatMap((id) => catalog.systems.get(id) ?? [])
      .map((system) => {
        const { id, effective, document, secretNames } = system;
        const named = [...secrets.get(id)!, ...secrets.get(WHOLE_HUB)!].filter(({ name }) =>
          secretNames.includes(name),
        );
        const isKept = hasContainer(system) && isKeptRunning(catalog, system);
        const facts = [id, effective, (document as StoredDocument).updatedAt, named, isKept];
        const stamp = createHash('sha256').update(JSON.stringify(facts)).digest('base64url');
        const prepare = async (microservice: Microservice): Promise<void> => {
          if (isKept || (await microservice.inspect())) await microservice.start();
        };
        return { system, stamp, prepare: hasContainer(system) ? prepare : undefined };
      });
  }
}
