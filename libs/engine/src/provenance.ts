import type { Pipe } from '@tahini/config';
import type { Entity } from '@tahini/entity';
import { type Rights, UNLIMITED } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { entityOf, findLatest, findParents, PumpRow } from '@tahini/store';
import { Flow } from './flow/flow';
import { type Datasets, datasetsOf } from './flow/inputs';
import type { Hub } from './hub';
import { readPosition } from './pump/position';
import { prefixedId } from './sources/combine';
import { explainMerge, type MergedPart } from './sources/merge/explain-merge';
import { openSourceLog } from './sources/source-log';

const MAX_SOURCES = 100;

export interface EntityReference {
  datasetId: string;
  entity: Entity;
}

export interface Origin {
  pipeId: string;
  /** The entity as the pipe's source gives it. */
  source: Entity;
  /** The stored entities that the source entity is made of. */
  parts: MergedPart[];
  joined: EntityReference[];
}

async function partsOf(hub: Hub, pipe: Pipe, datasets: Datasets, sourceId: string): Promise<MergedPart[]> {
  const { ids, combination } = pipe.plan!.source.input!;
  if (combination?.kind === 'merge') {
    // A merged entity that is deleted has no parts left.
    return explainMerge(hub, pipe.id, sourceId).catch((error: unknown) => {
      if (error instanceof Problem && error.code === 'unknown-entity') return [];
      throw error;
    });
  }
  const parts: MergedPart[] = [];
  for (const dataset of ids.flatMap((id) => datasets.get(id) ?? [])) {
    const prefix = combination?.kind === 'union' && combination.prefixesIds ? prefixedId(dataset, '') : '';
    const entityId = sourceId.slice(prefix.length);
    const [version] = sourceId.startsWith(prefix) ? await findLatest(hub.store, dataset, [entityId]) : [];
    if (version) parts.push({ datasetId: dataset.id, entityId, offset: version.offset });
  }
  return parts;
}

/** The source entities that give an entity, each with what it joins now. A source outside the hub keeps none. */
export async function originsOf(
  hub: Hub,
  datasetId: string,
  entityId: string,
  rights: Rights = UNLIMITED,
): Promise<Origin[]> {
  const configs = await hub.configs();
  const { catalog } = configs;
  const { signal } = new AbortController();
  const origins: Origin[] = [];
  for (const pipe of rights
    .among('read_data', 'pipe', catalog.graph.writersOf(datasetId))
    .filter((each) => catalog.canRun(each))) {
    const datasets = await datasetsOf(hub.store, catalog, pipe);
    const flow = new Flow(hub, configs, pipe, {
      datasets,
      signal,
      skipsSideEffects: true,
      showsJoined: true,
    });
    const log = (await openSourceLog({ hub, catalog, pipe, datasets, signal }))?.dataset;
    const pump = await hub.store.orm.manager.findOneBy(PumpRow, { pipeId: pipe.id });
    if (!log || !pump) continue;
    const { hasLineage } = readPosition(pump.position);
    const ids = hasLineage ? await findParents(hub.store, pump.key, entityId, MAX_SOURCES) : [entityId];
    for (const source of (await findLatest(hub.store, log, ids)).map(entityOf)) {
      const found = await flow
        .joinedBy(source)
        .catch((error: unknown) => Promise.reject(flow.explain(error)))
        .finally(() => flow.close());
      const joined = new Map(
        Array.from(found, ([entity, id]) => [`${id}/${entity._id as string}`, { datasetId: id, entity }]),
      );
      const parts = await partsOf(hub, pipe, datasets, source._id as string);
      origins.push({ pipeId: pipe.id, source, parts, joined: [...joined.values()] });
    }
  }
  return origins;
}
