import { prepared } from '../prepared';
import type { Queryable } from '../store';
import type { Dataset } from './datasets';

export async function saveCompleteness(
  db: Queryable,
  { key }: Dataset,
  { completeness, upstream }: Pick<Dataset, 'completeness' | 'upstream'>,
): Promise<void> {
  await db.query(prepared('update dataset set completeness = $2, upstream = $3 where key = $1'), [
    key,
    completeness,
    JSON.stringify(upstream),
  ]);
}
