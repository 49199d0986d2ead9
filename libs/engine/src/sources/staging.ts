import type { InputPlan } from '@tahini/config';
import { Problem } from '@tahini/problem';
import {
  beginStaging,
  createMergeParts,
  type Dataset,
  dropDataset,
  ensureDataset,
  findDatasets,
  findStaging,
  lockDataset,
  mergeKeyTable,
  oneAtATime,
  renewLease,
  saveStagingCursor,
  type StagingCursor,
  stagingId,
  type Transaction,
} from '@tahini/store';
import { type Datasets, inputAwaited, isFilling } from '../flow/inputs';
import { stageById, stageUnion } from './combine';
import { stageMerge } from './merge/stage-merge';
import type { SourceContext } from './source-log';
import type { Input, Stager } from './stager';

function stagerOf({ ids, hasHistory = false, ...plan }: InputPlan): Stager {
  const combination = plan.combination!;
  if (combination.kind === 'merge') return stageMerge(combination, ids);
  if (combination.kind === 'by-id') return stageById(combination.strategy);
  return combination.prefixesIds || hasHistory
    ? stageUnion(combination.prefixesIds, hasHistory)
    : stageById('last-live');
}

/** Brings the dataset that stands in for a source's several up to date, one transaction for each batch. */
class Staging {
  private readonly stager: Stager;
  private hasStartedOver = false;

  constructor(
    private readonly context: SourceContext,
    private readonly plan: InputPlan,
  ) {
    this.stager = stagerOf(plan);
  }

  async catchUp(): Promise<Dataset> {
    const { hub, pipe, lease, signal } = this.context;
    for (;;) {
      signal.throwIfAborted();
      const staging = await ensureDataset(hub.store, stagingId(pipe.id));
      const done = await hub.store.transaction(async (tx) => {
        const result = await this.step(oneAtATime(tx), staging);
        // Last, since it locks the row that the heartbeat writes.
        if (lease) await renewLease(tx, lease);
        return result;
      });
      if (done) return done;
    }
  }

  /** Requests to a publisher have no lease. They take turns at the lock, so each step reads where the last ended. */
  private async step(tx: Transaction, found: Dataset): Promise<Dataset | undefined> {
    const staging = await lockDataset(tx, found).catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
    });
    if (!staging) return undefined;
    const { basis, cursors } = (await findStaging(tx, staging)) ?? (await this.begin(tx, staging));
    const datasets = await findDatasets(tx, this.plan.ids);
    const lost = cursors.filter(
      ({ input, datasetKey }) => datasets.get(this.plan.ids[input]!)?.key !== datasetKey,
    );
    if (basis !== this.plan.fingerprint || lost.length > 0) {
      if (basis === this.plan.fingerprint) this.awaitRefill(lost, datasets);
      await this.startOver(tx, staging);
      return undefined;
    }

    const inputs: Input[] = [];
    let isNew = false;
    for (const [input, id] of this.plan.ids.entries()) {
      const [dataset, atStart] = [datasets.get(id), this.context.datasets.get(id)];
      if (!dataset) continue;
      let cursor = cursors.find((each) => each.input === input);
      if (!cursor) {
        cursor = { input, datasetKey: dataset.key, nextOffset: 0, indexedOffset: 0 };
        await saveStagingCursor(tx, staging, cursor);
        isNew = true;
      }
      inputs.push({ ...cursor, dataset, end: (atStart?.key === dataset.key ? atStart : dataset).nextOffset });
    }
    // Compaction must see a new cursor before anything is read by it.
    const hasMore = isNew || (await this.stager({ tx, staging, inputs, signal: this.context.signal }));
    return hasMore ? undefined : staging;
  }

  private async begin(
    tx: Transaction,
    staging: Dataset,
  ): Promise<{ basis: string; cursors: StagingCursor[] }> {
    await beginStaging(tx, staging, this.plan.fingerprint);
    if (this.plan.combination?.kind === 'merge') {
      await mergeKeyTable(staging).create(tx);
      await createMergeParts(tx, staging);
    }
    return { basis: this.plan.fingerprint, cursors: [] };
  }

  /** Starting over without an input that a pipe is about to fill again would delete what came from it. */
  private awaitRefill(lost: readonly StagingCursor[], datasets: Datasets): void {
    const { catalog, pipe } = this.context;
    for (const id of lost.map(({ input }) => this.plan.ids[input]!)) {
      if (this.plan.initialIds.includes(id) && isFilling(catalog, pipe, id, datasets))
        throw inputAwaited(catalog, id);
    }
  }

  /** Only once, or two requests that know different configs would undo each other's work for ever. */
  private async startOver(tx: Transaction, staging: Dataset): Promise<void> {
    if (this.hasStartedOver) {
      throw new Problem('source-changed', {
        kind: 'unavailable',
        problem: 'The source or its datasets changed twice while they were read.',
        remedy: 'Try again.',
      });
    }
    this.hasStartedOver = true;
    await dropDataset(tx, staging);
  }
}

export const catchUpStaging = (context: SourceContext, plan: InputPlan): Promise<Dataset> =>
  new Staging(context, plan).catchUp();
