import type { Hub } from '@tahini/engine';
import { onDataset, onSystem, quoteOf, type Rights } from '@tahini/policy';
import { findDatasets } from '@tahini/store';

/** The entries that a caller may read. A line may quote an entity, so it takes the right to read what it is about. */
export interface LogSight {
  pipeIds: string[];
  systemIds: string[];
  /** What a line may quote, as in `dataset/orders`. */
  quotable: string[];
  /** With the lines about alerts, which name their recipients. */
  seesAudit: boolean;
  /** The lines about no pipe and no system. */
  seesOthers: boolean;
}

/** Undefined for an administrator, who alone sees the lines of deleted pipes: nothing tells what those read. */
export async function sightOf(hub: Hub, rights: Rights): Promise<LogSight | undefined> {
  if (rights.isAdministrator) return undefined;
  const { pipes, systems } = await hub.catalog();
  const systemIds = rights.among('read_data', 'system', systems.values()).map(({ id }) => id);
  const datasets = rights.among('read_data', 'dataset', (await findDatasets(hub.store)).values());
  return {
    pipeIds: rights.among('read_data', 'pipe', pipes.values()).map(({ id }) => id),
    systemIds,
    quotable: [...systemIds.map(onSystem), ...datasets.map(({ id }) => onDataset(id))].map(quoteOf),
    seesAudit: rights.may('read_audit_log'),
    seesOthers: rights.may('read_data'),
  };
}
