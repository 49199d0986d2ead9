import { didYouMean, Problem } from '@tahini/problem';
import { prepared } from '../prepared';
import type { Queryable, Store, Transaction } from '../store';
import type { DatasetRow } from '../tables/dataset-row';

export type Dataset = Readonly<DatasetRow>;

const COLUMNS = `key, id, generation, completeness, upstream, next_offset as "nextOffset", live_count as "liveCount",
  deleted_count as "deletedCount", removed_count as "removedCount", swept_count as "sweptCount",
  imported_offset as "importedOffset", whole_from as "wholeFrom", last_removed_delete as "lastRemovedDelete",
  is_populated as "isPopulated", is_tripped as "isTripped", updated_at as "updatedAt"`;

/** A table per dataset has its own statistics, smaller indexes, and is dropped at once. */
export const versionsOf = ({ key }: Pick<Dataset, 'key'>): string => `entity_version_${key}`;
export const keysOf = (indexKey: number): string => `join_key_${indexKey}`;
export const mergeKeysOf = ({ key }: Pick<Dataset, 'key'>): string => `merge_key_${key}`;
export const mergePartsOf = ({ key }: Pick<Dataset, 'key'>): string => `merge_part_${key}`;

/** No user can give a dataset such an id. */
export const internalId = (purpose: string, owner: string): string => `${purpose}/${owner}`;

/** What the owner in an internal id is, by purpose. Such a dataset is dropped with its owner. */
const OWNERS: Record<string, 'pipe' | 'dataset'> = { source: 'pipe', held: 'dataset' };

export const versionCountOf = ({ nextOffset, removedCount }: Dataset): number => nextOffset - removedCount;

/** The internal ones too. */
export async function findAllDatasets(db: Queryable): Promise<Dataset[]> {
  return (await db.query<Dataset>(`select ${COLUMNS} from dataset order by key`)).rows;
}

/** Those of `ids` that exist, or all but the internal ones. */
export async function findDatasets(db: Queryable, ids?: readonly string[]): Promise<Map<string, Dataset>> {
  const { rows } = await db.query<Dataset>(
    prepared(
      `select ${COLUMNS} from dataset where ${ids ? 'id = any($1)' : "id not like '%/%'"} order by id collate "C"`,
    ),
    ids && [ids.filter((id) => !id.includes('\0'))],
  );
  return new Map(rows.map((dataset) => [dataset.id, dataset]));
}

export const findDataset = async (db: Queryable, id: string): Promise<Dataset | undefined> =>
  (await findDatasets(db, [id])).get(id);

export async function getDataset(db: Queryable, id: string): Promise<Dataset> {
  const dataset = await findDataset(db, id);
  if (dataset && !id.includes('/')) return dataset;
  throw new Problem('unknown-dataset', {
    kind: 'missing',
    problem: `There is no dataset "${id}".`,
    remedy: didYouMean(id, (await findDatasets(db)).keys()) ?? 'A dataset appears when its pipe first runs.',
  });
}

export async function ensureDataset(store: Store, id: string): Promise<Dataset> {
  const create = async (tx: Transaction): Promise<Dataset | undefined> => {
    const { rows } = await tx.query<Dataset>(
      `insert into dataset (id) values ($1) on conflict do nothing returning ${COLUMNS}`,
      [id],
    );
    const table = rows[0] && versionsOf(rows[0]);
    if (table) {
      await tx.query(`create table ${table} (primary key ("offset")) inherits (entity_version);
        create unique index on ${table} (id) where latest;
        create index on ${table} (previous) where previous is not null`);
    }
    return rows[0];
  };
  return (await findDataset(store, id)) ?? (await store.transaction(create)) ?? ensureDataset(store, id);
}

/** Writers take turns. With a sequence, a later offset could commit first, and a reader would skip the earlier. */
export async function lockDataset(tx: Transaction, { key, id }: Dataset): Promise<Dataset> {
  const { rows } = await tx.query<Dataset>(
    prepared(`select ${COLUMNS} from dataset where key = $1 for no key update`),
    [key],
  );
  if (rows[0]) return rows[0];
  throw new Problem('dataset-deleted', {
    kind: 'conflict',
    problem: `The dataset "${id}" was deleted while it was written.`,
    remedy: 'The next run fills it again.',
  });
}

export async function markPopulated(db: Queryable, { key }: Dataset): Promise<void> {
  await db.query('update dataset set is_populated = true where key = $1', [key]);
}

export async function dropDataset(tx: Transaction, dataset: Dataset): Promise<void> {
  await tx.query('select from dataset where key = $1 for update', [dataset.key]);
  const indexes = await tx.query<{ key: number }>(
    'delete from join_index where dataset_key = $1 returning key',
    [dataset.key],
  );
  await tx.query('delete from dataset where key = $1', [dataset.key]);
  await tx.query('delete from claim where dataset_key = $1', [dataset.key]);
  const tables = [
    versionsOf(dataset),
    mergeKeysOf(dataset),
    mergePartsOf(dataset),
    ...indexes.rows.map(({ key }) => keysOf(key)),
  ];
  await tx.query(`drop table if exists ${tables.join()}`);
  await dropOwnedDatasets(tx, 'dataset', [dataset.id]);
}

export async function dropOwnedDatasets(
  tx: Transaction,
  kind: 'pipe' | 'dataset',
  owners: readonly string[],
): Promise<void> {
  const purposes = Object.keys(OWNERS).filter((purpose) => OWNERS[purpose] === kind);
  const ids = purposes.flatMap((purpose) => owners.map((owner) => internalId(purpose, owner)));
  if (ids.length > 0)
    for (const dataset of (await findDatasets(tx, ids)).values()) await dropDataset(tx, dataset);
}

/** Internal datasets whose owner is gone. A run can make one just as its owner is deleted. */
export async function findOrphans(db: Queryable): Promise<Dataset[]> {
  const { rows } = await db.query<Dataset>(
    `select ${COLUMNS} from dataset internal, substr(id, strpos(id, '/') + 1) owner
     where id like '%/%' and case $1::json ->> split_part(id, '/', 1)
       when 'pipe' then not exists (select from pump where pipe_id = owner)
       when 'dataset' then not exists (select from dataset where dataset.id = owner) end`,
    [OWNERS],
  );
  return rows;
}
