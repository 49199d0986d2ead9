import { setTimeout as sleep } from 'node:timers/promises';
import type { Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import { dependencyTable, KeyedOffsets, saveCheckpoint } from '@tahini/store';
import { retryUnavailable } from '../back-off';
import type { ReadRequest } from '../flow/flow';
import type { Batch } from '../flow/transform-chain';
import type { Alongside } from '../sink/dataset-writer';
import type { PageReading } from '../sources/source-log';
import type { Failures, SetAside } from './failures';
import { type Position, writePosition } from './position';
import { type PumpRun, trackedIndexes } from './pump-run';
import { entryOf } from './run-log';

/** The rest are only in the list of failed entities. */
const LOGGED_FAILURES = 20;

/** Is told of each stretch of source entities that has been dealt with, before that is stored. */
export type OnPassed = (entities: readonly Entity[]) => void;

/** Takes source entities through the transforms into the sink, and sets aside those that fail. */
export abstract class Delivery<Run extends PumpRun = PumpRun> {
  /** The table of dependencies is new, and gets its index at the run's end. */
  fillsDependencies = false;
  /** By the offset of a source entity, one of its lookups that is stored already. */
  knownLookups?: ReadonlyMap<number, number>;
  private readonly isTracked: boolean;
  private readonly largestBatch: number;
  private lookups = new KeyedOffsets();
  private batch: readonly Entity[] = [];
  /** Since the last `settle`. */
  private setAside: SetAside[] = [];

  constructor(
    protected readonly run: Run,
    protected readonly failures: Failures,
    public position: Position,
  ) {
    this.isTracked = trackedIndexes(run).length > 0;
    this.largestBatch = run.flow.largestBatch;
  }

  /** Returns once all that was delivered is stored, with the position and whatever `more` does. */
  abstract commit(more?: Alongside): Promise<void>;

  /** Gives a Problem, before anything has been written, if the output of some entity is unfit for the sink. */
  protected abstract accept(
    entities: Entity[],
    output: Batch,
    onPassed?: OnPassed,
  ): Promise<Problem | undefined>;

  /** Is called once they are stored. */
  protected abstract noteSetAside(setAside: readonly SetAside[]): Promise<void> | void;

  get reading(): PageReading {
    return {};
  }

  /** The source's batches, in the size and form that suit the sink. */
  read(from: ReadRequest): AsyncIterable<Entity[]> {
    return this.run.flow.read(from, this.reading);
  }

  /** When it returns, the failures among the entities are stored. */
  async deliver(entities: Entity[], onPassed?: OnPassed): Promise<void> {
    this.batch = entities;
    try {
      await this.deliverPart(entities, onPassed);
    } catch (error) {
      // The run may go on, with another slice.
      if (this.setAside.length > 0) await this.settle().catch(() => undefined);
      throw error;
    } finally {
      this.failures.endBatch();
    }
    if (this.setAside.length > 0) await this.settle();
  }

  /** Gives the Problem of `work` if entities are to blame for it. Any other failure ends the run. */
  protected async blame<Result>(work: () => Promise<Result> | Result): Promise<Result | Problem> {
    try {
      return await work();
    } catch (error) {
      this.run.signal.throwIfAborted();
      if (error instanceof Problem && error.code !== 'dtl-trip' && error.kind !== 'unavailable') return error;
      throw error;
    }
  }

  protected async narrow(
    entities: Entity[],
    problem: Problem,
    onPassed: OnPassed | undefined,
    tryPart: (start: number, end: number) => Promise<void>,
  ): Promise<void> {
    if (entities.length === 1) return this.reject(entities[0]!, problem, onPassed);
    if (!this.run.pipe.pump.fallback_to_single_entities_on_batch_fail) throw problem;
    const middle = entities.length >> 1;
    await tryPart(0, middle);
    await tryPart(middle, entities.length);
  }

  protected notePassed(entities: readonly Entity[], onPassed?: OnPassed): void {
    this.run.counts.read += entities.length;
    this.failures.notePassed(entities);
    onPassed?.(entities);
  }

  /** What goes in the transaction of the batch so far. Saving the position also checks the lease. */
  protected progress(more?: Alongside, unsettled?: Position): Alongside {
    const [{ lease }, position, lookups] = [
      this.run,
      writePosition(unsettled ?? this.position),
      this.lookups,
    ];
    const storeFailures = this.failures.take(unsettled !== undefined);
    const [table, { fillsDependencies }] = [dependencyTable(lease.pumpKey), this];
    this.lookups = new KeyedOffsets();
    return async (tx) => {
      await (fillsDependencies ? table.append(tx, lookups) : table.addMissing(tx, lookups));
      await storeFailures(tx);
      await more?.(tx);
      await saveCheckpoint(tx, lease, position);
    };
  }

  /** A batch that fails is halved until the entities that fail are alone. */
  private async deliverPart(entities: Entity[], onPassed?: OnPassed): Promise<void> {
    for (let start = 0; start < entities.length; start += this.largestBatch) {
      const batch = entities.slice(start, start + this.largestBatch);
      const output = await this.blame(() => this.transform(batch));
      const problem = output instanceof Problem ? output : await this.accept(batch, output, onPassed);
      if (problem)
        await this.narrow(batch, problem, onPassed, (from, to) =>
          this.deliverPart(batch.slice(from, to), onPassed),
        );
    }
  }

  private async settle(): Promise<void> {
    await this.commit();
    if (this.setAside.length > 0) await this.noteSetAside(this.setAside.splice(0));
  }

  private transform(entities: Entity[]): Promise<Batch> {
    const track = (dependency: number, origin: number): void => {
      const offset = entities[origin]!._updated as number;
      if (this.knownLookups?.get(offset) !== dependency) this.lookups.add(dependency, offset);
    };
    const { flow, pipe, signal } = this.run;
    return flow.transform(entities, {
      onLookup: this.isTracked ? track : undefined,
      retrying: (call) => retryUnavailable(call, pipe.pump, signal),
    });
  }

  /** Failures share a transaction with the entities around them, since two commits for each would take most of a run. */
  protected async reject(entity: Entity, problem: Problem, onPassed?: OnPassed): Promise<void> {
    const { hub, pipe, flow, request, counts, signal } = this.run;
    const { write_retry_delay: delay } = pipe.pump;
    if (!this.failures.canJudge) {
      await this.settle();
      await this.failures.lookUp(this.batch);
    }
    const { failure, isKnown, ending } = this.failures.judge(entity, flow.explain(problem));
    if (failure.state !== 'blocking') onPassed?.([entity]);
    if (!ending) this.setAside.push({ entity, failure });
    const pauses = !isKnown && delay > 0;
    if (ending || pauses) await this.settle();

    counts.read++;
    if (failure.state !== 'dismissed') counts.failed++;
    if (ending) throw ending;
    if (failure.state !== 'dismissed' && counts.failed <= LOGGED_FAILURES) {
      await hub.log(entryOf(request, 'error', `Set an entity aside (${failure.state}): ${failure.error}`));
    }
    if (pauses) await sleep(1000 * delay, undefined, { signal });
  }
}
