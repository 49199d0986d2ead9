import { Problem } from '@tahini/problem';
import type { DatasetTarget } from '@tahini/sdk';
import {
  appendLogEntry,
  type Dataset,
  endHold,
  ensureDataset,
  findDataset,
  getDataset,
  heldId,
  lockPumpState,
  savePumpState,
  setTripped,
  type Transaction,
} from '@tahini/store';
import type { Hub } from '../hub';
import { readPosition, writePosition } from '../pump/position';

const REMEDY = 'Commit it or roll it back, on the dataset.';

export const breakerTripped = ({ id }: Pick<Dataset, 'id'>, reason = ''): Problem =>
  new Problem('breaker-tripped', {
    kind: 'conflict',
    problem: `The circuit breaker of "${id}" has tripped.${reason && ` ${reason}`}`,
    remedy: REMEDY,
  });

/** Where a run's versions wait, if a breaker watches it or an interrupted run has left some. */
export function openHold(
  hub: Hub,
  { breaker }: DatasetTarget,
  sink: Dataset,
  wasHolding: boolean,
): Promise<Dataset> | undefined {
  return (breaker && sink.isPopulated) || wasHolding ? ensureDataset(hub.store, heldId(sink)) : undefined;
}

/** Lets the run's versions through if they are within the limit. Otherwise it trips, and says why. */
export async function judgeHold(
  tx: Transaction,
  { breaker }: DatasetTarget,
  sink: Dataset,
): Promise<Problem | undefined> {
  const held = (await findDataset(tx, heldId(sink)))?.nextOffset ?? 0;
  const limit = breaker
    ? Math.max(breaker.count, Math.floor(breaker.factor * (sink.liveCount + sink.deletedCount)))
    : Infinity;
  if (held <= limit) {
    await endHold(tx, sink, true);
    return undefined;
  }
  await setTripped(tx, sink, true);
  return breakerTripped(
    sink,
    `It holds ${held.toLocaleString('en')} versions, and its limit is ${limit.toLocaleString('en')}.`,
  );
}

/** Rolling back also takes the pump back to where it was, so that nothing that it read is skipped. */
export async function resetBreaker(
  hub: Hub,
  accountId: string,
  datasetId: string,
  commits: boolean,
): Promise<void> {
  const dataset = await getDataset(hub.store, datasetId);
  if (!dataset.isTripped) {
    throw new Problem('not-tripped', {
      kind: 'conflict',
      problem: `The circuit breaker of "${datasetId}" has not tripped.`,
    });
  }
  const writers = (await hub.catalog()).graph.writersOf(datasetId);
  await hub.store.transaction(async (tx) => {
    const { versions } = await endHold(tx, dataset, commits);
    for (const { id, sourceDatasets } of writers) {
      const { heldFrom, ...position } = readPosition((await lockPumpState(tx, id)).position);
      if (!heldFrom) continue;
      // Over datasets, what the pump has tracked since then is of no use, so it starts over.
      const since = commits ? position.since : sourceDatasets.length > 0 ? undefined : heldFrom.since;
      await savePumpState(tx, id, {
        position: writePosition({ ...position, since, slices: commits ? position.slices : undefined }),
        seen: null,
      });
    }
    const message = commits
      ? `Committed the ${versions} versions that its circuit breaker held.`
      : 'Rolled back its circuit breaker.';
    await appendLogEntry(tx, { kind: 'audit', path: `datasets/${datasetId}`, message, accountId });
  });
  hub.events.announce('dataset', datasetId);
  hub.events.announce('log');
}
