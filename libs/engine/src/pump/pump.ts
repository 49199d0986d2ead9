import { decode, type Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import type { Cursor, RemoteDataset } from '@tahini/sdk';
import { dependencyTable, dropDependencies, dropLineage } from '@tahini/store';
import { backOff } from '../back-off';
import { skipperOf } from '../slices/slice-pump';
import { readSourceLog } from '../sources/source-log';
import { Continuation } from './continuation';
import type { Delivery } from './delivery';
import { Dependents, narrowingToCompare } from './dependents';
import type { Failures } from './failures';
import type { Position } from './position';
import { joinedEnds, type PumpRun, trackedIndexes } from './pump-run';
import { entryOf } from './run-log';
import type { Sieve } from './sieve';
import type { StartingPoint } from './starting-point';

export const RECOMPUTED_AT_A_TIME = 1500;

export const SOURCE_REPLACED = 'source-replaced';

/** The steps of one run that are the same for every sink. */
export class Pump<Run extends PumpRun = PumpRun, ToSink extends Delivery = Delivery> {
  /** The source's server has said that its dataset is not whole yet. */
  isRemoteFilling = false;

  constructor(
    protected readonly run: Run,
    protected readonly delivery: ToSink,
    protected readonly failures: Failures,
  ) {}

  /** Does what is owed from earlier runs, before anything new is read. */
  async catchUp(stored: Position, start: StartingPoint): Promise<void> {
    await this.prepare(stored, start);
    if (!start.isFresh) await this.retryFailures();
    await this.followJoins();
  }

  /** Gives where the next run goes on. */
  async followSource(
    since: Cursor | undefined,
    isResumable: boolean,
    sieve?: Sieve,
  ): Promise<Cursor | undefined> {
    const { hub, pipe, flow, request, signal } = this.run;
    const continuation = new Continuation(flow.plan.source, this.delivery.position.since);
    const onPassed = (entities: readonly Entity[]): void => {
      continuation.follow(entities);
      if (isResumable) this.move({ since: continuation.midway });
    };
    const resumeFrom = (place: Cursor | undefined): void => continuation.resumeFrom(place);
    const noteRemote = (dataset: RemoteDataset): void => this.noteRemote(dataset);
    for (let retries = 0, from = since; ; retries++) {
      let isReading = true;
      try {
        const batches = this.delivery.read({
          since: from,
          sieve: sieve?.begin(),
          resumeFrom,
          noteRemote,
          skipSlice: skipperOf(this.run),
        });
        for await (const entities of batches) {
          isReading = false;
          sieve?.noteRead(entities);
          await this.delivery.deliver(entities, onPassed);
          isReading = true;
        }
        return continuation.atEnd;
      } catch (error) {
        if (error instanceof Problem && error.code === SOURCE_REPLACED) throw error;
        if (!isReading || signal.aborted || retries >= pipe.pump.max_read_retries) throw error;
        const attempt = `Retry ${retries + 1} of ${pipe.pump.max_read_retries} follows.`;
        await hub.log(entryOf(request, 'error', `${flow.explain(error).message} ${attempt}`));
        await backOff(pipe.pump.read_retry_delay, retries, signal);
        if (continuation.hasMoved) from = continuation.midway;
      }
    }
  }

  /** Stores the last batch and where the next run goes on. */
  async finish(place: Position, isFull: boolean): Promise<void> {
    const { hub, flow, request, lease } = this.run;
    this.move({ ...place, runs: (this.delivery.position.runs ?? 0) + 1 });
    await this.delivery.commit(async (tx) => {
      if (this.delivery.fillsDependencies) await dependencyTable(lease.pumpKey).ensureIndex(tx);
      await this.failures.finish(tx, isFull);
    });
    for (const [name, rows] of flow.widestHops)
      await hub.log(entryOf(request, 'info', `The hops "${name}" found at most ${rows} rows.`));
  }

  /** After a failure, keeps what has already had its effect outside from being done again. */
  async saveProgress(): Promise<void> {
    await this.delivery.commit().catch(() => undefined);
  }

  /** Takes a list of offsets in the source for each batch. */
  protected async recompute(offsets: Iterable<number[]>): Promise<void> {
    const { hub, source, signal } = this.run;
    for await (const entities of readSourceLog(hub.store, source, { offsets }, this.delivery.reading)) {
      signal.throwIfAborted();
      await this.delivery.deliver(entities);
    }
  }

  private async prepare(stored: Position, { isFresh }: StartingPoint): Promise<void> {
    const { hub, lease, source } = this.run;
    const table = dependencyTable(lease.pumpKey);
    const isTracked = trackedIndexes(this.run).length > 0;
    const hasOldTables = isFresh && (stored.hasLineage === true || (stored.joined?.length ?? 0) > 0);
    // A first run that broke off has left it without its index.
    const needsTable = isTracked && (isFresh || !(await table.isIndexed(hub.store)));
    // A rescan that breaks off must be owed still, which it is once its position is stored.
    if (!hasOldTables && !needsTable && !(isFresh && source && stored.since !== undefined)) return;
    await this.delivery.commit(async (tx) => {
      if (isFresh) await dropLineage(tx, lease);
      if (isFresh) await dropDependencies(tx, lease);
      if (isTracked) await table.create(tx);
      if (isTracked && !isFresh) await table.ensureIndex(tx);
    });
    this.delivery.fillsDependencies = isTracked && isFresh;
  }

  /** Before anything newer is read, so that an old version never overwrites a new one. */
  private async retryFailures(): Promise<void> {
    for await (const page of this.failures.retries()) {
      const entities = page.map(({ body }) => decode(body) as Entity);
      if (this.run.source) await this.recompute([entities.map(({ _updated }) => _updated as number)]);
      else await this.delivery.deliver(entities);
    }
  }

  /** Computes again the source entities whose joins have changed. */
  private async followJoins(): Promise<void> {
    const { hub, datasets, source, lease } = this.run;
    const dependents = new Dependents(hub.store, lease);
    for (const [id, start] of this.delivery.position.joined ?? []) {
      const dataset = datasets.get(id);
      const indexes = trackedIndexes(this.run).filter((index) => index.dataset === id);
      if (!dataset || start >= dataset.nextOffset) continue;
      const narrow = narrowingToCompare(this.run, this.delivery.position, id);
      await dependents.follow({ dataset, indexes, start, narrow });
    }
    const size = this.run.flow.plan.batchSize ?? RECOMPUTED_AT_A_TIME;
    this.delivery.knownLookups = dependents.knownLookups;
    await this.run.flow.prefetch(dependents.firstLookups);
    await this.recompute(dependents.offsets.pages(source?.dataset?.nextOffset ?? 0, size));
    this.move({ joined: joinedEnds(this.run) });
  }

  private noteRemote({ generation, isFilling }: RemoteDataset): void {
    this.isRemoteFilling ||= isFilling;
    if (generation === undefined) return;
    if ((this.delivery.position.generation ?? generation) === generation) return this.move({ generation });
    throw new Problem(SOURCE_REPLACED, {
      kind: 'unavailable',
      problem: "The server's dataset has been replaced or restored.",
    });
  }

  private move(change: Position): void {
    this.delivery.position = { ...this.delivery.position, ...change };
  }
}
