import type { Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import { createLineage, findDataset, findLatest, OffsetSet } from '@tahini/store';
import { backOff } from '../back-off';
import { mapInTurns } from '../flow/in-turns';
import type { Batch } from '../flow/transform-chain';
import { type Alongside, DatasetWriter, type Revise, type WriterOptions } from '../sink/dataset-writer';
import { tracksDeletions } from '../sink/deletion-tracking';
import type { SliceMembers } from '../slices/members';
import type { PageReading } from '../sources/source-log';
import { Delivery, type OnPassed } from './delivery';
import type { Failures, SetAside } from './failures';
import { changesIds, Lineage } from './lineage';
import { Originals } from './originals';
import type { Position } from './position';
import type { DatasetRun } from './pump-run';
import type { Sieve } from './sieve';

/** Each batch commits with the position after it, so the dataset gets each change exactly once. */
export class DatasetDelivery extends Delivery<DatasetRun> {
  /** The entities of the dataset that this run has given, changed or not. */
  readonly seen = new OffsetSet();
  readonly replaced = new OffsetSet();
  /** Set while a read goes through one. */
  sieve?: Sieve;
  readonly writer: DatasetWriter;
  /** An entity has failed, and its output may have any id, so what was not seen is not surely gone. */
  hasUnknownOutput = false;
  private readonly isFullRead: boolean;
  private readonly lineage: Lineage;
  private readonly originals?: Originals;

  constructor(
    run: DatasetRun,
    failures: Failures,
    position: Position,
    { held, claims }: Pick<WriterOptions, 'held' | 'claims'>,
    readonly members?: SliceMembers,
  ) {
    super(run, failures, position);
    const { hub, catalog, pipe, flow, lease, source, sink, counts, signal } = run;
    const retry = async (error: unknown, retries: number): Promise<void> => {
      if (retries >= pipe.pump.batch_retries) throw error;
      await backOff(pipe.pump.write_retry_delay, retries, signal);
    };
    const { tracksChildren } = flow.plan;
    this.writer = new DatasetWriter(hub, sink, counts, {
      seen: this.seen,
      replaced: this.replaced,
      held,
      claims,
      tracksChildren,
      retry,
    });
    this.originals = Originals.of(run);
    this.isFullRead = position.since === undefined;
    this.lineage = new Lineage(lease, tracksDeletions(catalog, pipe.target!) && !source?.hasHistory);
  }

  override get reading(): PageReading {
    return { onPage: (page) => this.originals?.turnTo(page) };
  }

  commit(more?: Alongside): Promise<void> {
    return this.writer.commit(...this.checkpoint(more));
  }

  checkpoint(more?: Alongside): [Alongside, Revise] {
    return [this.progress(this.members?.take(more) ?? more), this.lineage.take()];
  }

  protected async accept(
    entities: Entity[],
    output: Batch,
    onPassed?: OnPassed,
  ): Promise<Problem | undefined> {
    const changes = await this.blame(() =>
      mapInTurns(
        output.entities,
        (entity, at) =>
          this.originals?.contentOf(entity, entities[output.origins[at]!]!) ?? this.writer.changeOf(entity),
      ),
    );
    if (changes instanceof Problem) return changes;
    const { hub, pipe, flow, lease, source, sink } = this.run;
    if (source?.dataset && !this.position.hasLineage && changesIds(entities, output)) {
      this.position = { ...this.position, hasLineage: true };
      const unreadFrom = this.isFullRead ? (entities[0]!._updated as number) : undefined;
      await this.commit((tx) => createLineage(tx, lease, source.dataset!, sink, unreadFrom));
    }
    this.members?.note(entities, output, changes);
    this.sieve?.mark(entities, output, changes);
    for (const change of this.position.hasLineage ? this.lineage.note(entities, output, changes) : changes) {
      if (change) this.writer.addChange(change);
    }
    this.notePassed(entities, onPassed);

    const { batchSize } = flow.plan;
    if (batchSize !== undefined && pipe.joinedDatasets.includes(sink.id)) {
      await this.commit();
      flow.rejoin((await findDataset(hub.store, sink.id)) ?? sink);
    } else if (batchSize !== undefined || this.writer.isFull) {
      await this.writer.flush(...this.checkpoint());
    }
    return undefined;
  }

  protected async noteSetAside(setAside: readonly SetAside[]): Promise<void> {
    for (const { entity, failure } of setAside) {
      await this.members?.keepEntity(entity);
      this.hasUnknownOutput ||= failure.state !== 'dismissed' || failure.entityId === null;
    }
    const ids = setAside.map(({ entity }) => entity._id).filter((id) => typeof id === 'string');
    for (const { offset } of await findLatest(this.run.hub.store, this.run.sink, ids)) this.seen.add(offset);
  }
}
