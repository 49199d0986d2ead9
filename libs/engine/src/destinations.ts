import type { Pipe } from '@tahini/config';
import {
  type Dataset,
  entityOf,
  findChildren,
  findDatasets,
  findLatest,
  findMergedId,
  findPumpPlaces,
  findSomeDependents,
  findStaging,
  type Queryable,
  stagingId,
  type Version,
  unstoredId,
} from '@tahini/store';
import { dependencyKey } from './flow/joins';
import type { Hub } from './hub';
import { type Position, readPosition } from './pump/position';
import { prefixedId } from './sources/combine';

const MAX_ENTITIES = 20;

/** What one pipe has done with an entity. */
export interface Destination {
  pipeId: string;
  /** The pipe looks it up from other entities, rather than reading it as its source. */
  isJoin: boolean;
  /** The pipe has yet to follow its latest version. */
  isPending: boolean;
  /** The sink's dataset, if it has one. */
  datasetId?: string;
  entities: { entityId: string; isDeleted: boolean }[];
  hasMore: boolean;
}

interface Reader {
  db: Queryable;
  pipe: Pipe;
  pumpKey: number;
  position: Position;
  /** The one log behind its source. */
  log?: Dataset;
  sink?: Dataset;
}

/** The ids in the reader's log that the entity has a part in. */
type Reach = { sourceIds: string[]; isPending: boolean };

async function asSource(
  { db, pipe, position, log }: Reader,
  dataset: Dataset,
  version: Version,
  entityId: string,
): Promise<Reach> {
  const { ids, combination, fingerprint } = pipe.plan!.source.input!;
  const isUnread = ({ offset }: Version): boolean =>
    pipe.role === 'pump' &&
    (typeof position.since !== 'number' ||
      position.since < offset ||
      (position.source ?? log?.key) !== log?.key);
  if (!combination) return { sourceIds: [entityId], isPending: isUnread(version) };

  const staging = log && (await findStaging(db, log));
  const cursor =
    staging?.basis === fingerprint && staging.cursors.find(({ datasetKey }) => datasetKey === dataset.key);
  if (!log || !cursor) return { sourceIds: [], isPending: true };
  const stagedId =
    combination.kind === 'merge'
      ? await findMergedId(db, log, { input: ids.indexOf(dataset.id), id: entityId })
      : combination.kind === 'union' && combination.prefixesIds
        ? prefixedId(dataset, entityId)
        : entityId;
  const sourceIds = stagedId === undefined ? [] : [stagedId];
  const staged = await findLatest(db, log, sourceIds);
  return { sourceIds, isPending: cursor.nextOffset <= version.offset || staged.some(isUnread) };
}

async function asJoin(
  { db, pipe, pumpKey, position, log }: Reader,
  dataset: Dataset,
  version: Version,
): Promise<Reach | undefined> {
  const followed = position.joined?.find(([id]) => id === dataset.id)?.[1];
  if (!log || followed === undefined) return undefined;
  const entity = entityOf(version);
  const keys = pipe
    .plan!.dtlSteps.flatMap(({ compiled }) => compiled.indexes)
    .filter((index) => index.tracked && index.dataset === dataset.id)
    .flatMap((index) => index.keysOf(entity).map((key) => dependencyKey(index, key)));
  const sourceIds = await findSomeDependents(db, pumpKey, log, keys, MAX_ENTITIES + 1);
  return sourceIds.length > 0 ? { sourceIds, isPending: followed <= version.offset } : undefined;
}

async function outputsOf(
  { db, pumpKey, position, sink }: Reader,
  sourceIds: string[],
): Promise<Destination['entities']> {
  if (!sink) return [];
  const ids = position.hasLineage ? await findChildren(db, pumpKey, sourceIds, MAX_ENTITIES + 1) : sourceIds;
  return (await findLatest(db, sink, ids)).map((version) => ({
    entityId: unstoredId(version.id),
    isDeleted: version.isDeleted,
  }));
}

/** The pipes that read an entity or have looked it up, each with the entities that it has made of it. */
export async function destinationsOf(hub: Hub, datasetId: string, entityId: string): Promise<Destination[]> {
  const catalog = await hub.catalog();
  const pipes = [...new Set(catalog.graph.readersOf(datasetId))].filter(({ plan }) => plan);
  const logIdOf = ({ id, plan, sourceDatasets }: Pipe): string | undefined =>
    plan!.source.input?.combination ? stagingId(id) : sourceDatasets[0];

  return hub.store.snapshot(async (db) => {
    const ids = pipes.flatMap((pipe) => [logIdOf(pipe) ?? [], pipe.target?.id ?? []].flat());
    const datasets = await findDatasets(db, [datasetId, ...ids]);
    const dataset = datasets.get(datasetId);
    const [version] = dataset ? await findLatest(db, dataset, [entityId]) : [];
    if (!dataset || !version) return [];

    const destinations: Destination[] = [];
    for (const pipe of pipes) {
      const [place] = await findPumpPlaces(db, pipe.id);
      if (!place) continue;
      const [log, sink] = [logIdOf(pipe), pipe.target?.id].map((id) => datasets.get(id ?? ''));
      const reader = { db, pipe, pumpKey: place.pumpKey, position: readPosition(place.position), log, sink };
      const read =
        pipe.sourceDatasets.includes(datasetId) && (await asSource(reader, dataset, version, entityId));
      for (const reach of [read, await asJoin(reader, dataset, version)]) {
        if (!reach) continue;
        const entities = await outputsOf(reader, reach.sourceIds);
        destinations.push({
          pipeId: pipe.id,
          isJoin: reach !== read,
          isPending: reach.isPending,
          datasetId: pipe.target?.id,
          entities: entities.slice(0, MAX_ENTITIES),
          hasMore: Math.max(entities.length, reach.sourceIds.length) > MAX_ENTITIES,
        });
      }
    }
    return destinations;
  });
}
