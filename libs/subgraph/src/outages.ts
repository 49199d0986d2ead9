import { statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Hub } from '@tahini/engine';
import { journal, tell } from '@tahini/journal';
import { Problem } from '@tahini/problem';
import { Events } from '@tahini/queue';
import { DiskFull, hasRoom } from '@tahini/store';

const PATIENCE_MS = 3000;
const WATCH_MS = 10_000;
/** Anyone may ask for the hub's health, so the disk is tried at most this often. */
const DISK_TRIAL_MS = 1000;
/** Postgres stops when it has no room for the next file of its write-ahead log. */
const WAL_FILE_BYTES = 16 << 20;

const answers = (answer: Promise<unknown>): Promise<boolean> =>
  Promise.race([
    answer.then(
      () => true,
      () => false,
    ),
    sleep(PATIENCE_MS, false, { ref: false }),
  ]);

const silent = (server: string, remedy: string): Problem =>
  new Problem(`${server.toLowerCase()}-unreachable`, {
    kind: 'unavailable',
    problem: `${server} does not answer.`,
    remedy,
  });

/** Finds out what keeps the hub from working, and tells when that begins and ends. */
@Injectable()
export class Outages implements OnApplicationShutdown {
  private current?: { code: string; problems: Set<string>; since: Date };
  private checking?: Promise<Problem | undefined>;
  private disk = { triedAt: -Infinity, hasRoom: true };
  private watching?: NodeJS.Timeout;

  constructor(
    private readonly hub: Hub,
    private readonly events: Events,
  ) {}

  check(): Promise<Problem | undefined> {
    return (this.checking ??= this.find()
      .then(async (outage) => (await this.note(outage), outage))
      .finally(() => (this.checking = undefined)));
  }

  /** Checks even when nobody asks, and puts each outage in the hub's log once it is over. */
  watch(): void {
    this.watching = setInterval(() => void this.check(), WATCH_MS).unref();
  }

  onApplicationShutdown(): void {
    clearInterval(this.watching);
  }

  private async find(): Promise<Problem | undefined> {
    const [hasPostgres, hasRedis] = await Promise.all([
      answers(this.tryPostgres()),
      answers(this.events.ping()),
    ]);
    if (hasPostgres ? !this.disk.hasRoom : await this.isOwnDiskFull()) return new DiskFull();
    if (!hasPostgres) return silent('Postgres', 'Nothing can be read or stored until it is back.');
    return hasRedis ? undefined : silent('Redis', 'Runs wait until it is back.');
  }

  private async tryPostgres(): Promise<void> {
    const { store } = this.hub;
    if (performance.now() - this.disk.triedAt < DISK_TRIAL_MS) await store.query('select');
    else this.disk = { triedAt: performance.now(), hasRoom: await hasRoom(store) };
  }

  private async isOwnDiskFull(): Promise<boolean> {
    const { dataDir } = this.hub;
    const disk = dataDir && !process.env.DATABASE_URL && (await statfs(dataDir).catch(() => undefined));
    return !!disk && disk.bavail * disk.bsize < WAL_FILE_BYTES;
  }

  private async note(outage: Problem | undefined): Promise<void> {
    const before = this.current;
    if (outage?.code === before?.code) return;
    this.current = outage && {
      code: outage.code,
      problems: new Set(before?.problems).add(outage.problem),
      since: before?.since ?? new Date(),
    };
    if (outage) return journal('error', outage.message, { code: outage.code });
    const message = `The hub works again, after an outage since ${before!.since.toISOString()}: ${[...before!.problems].join(' ')}`;
    tell('info', message, { code: 'outage-over' });
    if (this.watching) await answers(this.hub.log({ kind: 'error', path: 'hub', message }));
  }
}
