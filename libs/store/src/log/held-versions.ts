import type { Queryable, Transaction } from '../store';
import { type Dataset, dropDataset, findDataset, internalId, lockDataset } from './datasets';
import { readVersions } from './read-versions';
import { storedContentOf } from './version';
import { writeVersions, type Written } from './write-versions';

/** While a circuit breaker watches a run, the run's versions wait in this dataset. */
export const heldId = ({ id }: Pick<Dataset, 'id'>): string => internalId('held', id);

export async function setTripped(db: Queryable, { key }: Dataset, isTripped: boolean): Promise<void> {
  await db.query('update dataset set is_tripped = $2 where key = $1', [key, isTripped]);
}

/** Ends the wait, and resets the breaker. The versions all appear at once, or never. */
export async function endHold(
  tx: Transaction,
  dataset: Dataset,
  isReleased: boolean,
): Promise<Pick<Written, 'versions' | 'deletions'>> {
  const total = { versions: 0, deletions: 0 };
  await lockDataset(tx, dataset);
  await setTripped(tx, dataset, false);
  const held = await findDataset(tx, heldId(dataset));
  if (!held) return total;
  for await (const page of isReleased ? readVersions(tx, held, {}) : []) {
    const { versions, deletions } = await writeVersions(tx, dataset, page.map(storedContentOf));
    total.versions += versions;
    total.deletions += deletions;
  }
  await dropDataset(tx, held);
  return total;
}
