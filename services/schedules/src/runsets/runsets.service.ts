import { Injectable } from '@nestjs/common';
import {
  type Catalog,
  type ConfigDocument,
  identify,
  isObstacle,
  summarise,
  type Variables,
} from '@tahini/config';
import {
  authorizeVariables,
  cancelRunsetRun,
  createConfigs,
  getRunsetRun,
  Hub,
  planRunset,
  readValues,
  requireRunning,
  resumeRunsetRun,
  reviewNodes,
  type RunsetOrder,
  startRunset,
  type StoredDocument,
  updateConfig,
} from '@tahini/engine';
import { HUB, onPipe, onSystem, type Resource, type Rights } from '@tahini/policy';
import { findSteps, type PlannedStep, type RunsetRun } from '@tahini/store';
import type { Caller } from '@tahini/subgraph';
import type { NamedValue, SavedConfig } from './types';

export const listed = (values: Variables): NamedValue[] =>
  Array.from(values, ([name, json]) => ({ name, json }));

export function savedConfigOf(
  catalog: Catalog,
  {
    id,
    name,
    description,
    document,
  }: Pick<SavedConfig, 'id' | 'name' | 'description'> & { document: ConfigDocument },
): SavedConfig {
  const { text: config, revision } = document as StoredDocument;
  const remarks = catalog
    .findingsOf(document)
    .map((finding) => ({ ...summarise(finding), isObstacle: isObstacle(finding) }));
  return { id, name, description, config, revision, remarks };
}

interface Step {
  pipeId?: string | null;
  node?: { systemId?: string | null } | null;
}

/** What it takes `run_pump_operation` on to start or cancel these steps. */
export function operatedBy(steps: readonly Step[]): Resource[] {
  if (steps.length === 0) return [HUB];
  return steps.map(({ pipeId, node }) =>
    node ? (node.systemId ? onSystem(node.systemId) : HUB) : onPipe(pipeId!),
  );
}

@Injectable()
export class RunsetsService {
  constructor(private readonly hub: Hub) {}

  /** Without a revision it creates one. Gives the id. */
  async save(
    caller: Caller,
    kind: 'runset' | 'schedule' | 'working-set',
    text: string,
    revision?: number,
  ): Promise<string> {
    const { id } = identify({ text });
    await (revision === undefined
      ? createConfigs(this.hub, caller, kind, text)
      : updateConfig(this.hub, caller, kind, id, text, { revision }));
    return id;
  }

  async start(caller: Caller, asked: Omit<RunsetOrder, 'trigger'>): Promise<RunsetRun> {
    const order = { ...asked, trigger: 'manual' as const, startedBy: caller.id, roles: caller.roles };
    await this.authorizeRun(caller, order);
    return startRunset(this.hub, order);
  }

  async resume(caller: Caller, id: number, confirmsDeletes: boolean): Promise<RunsetRun> {
    await this.authorizeRun(caller, await getRunsetRun(this.hub.store, id));
    await resumeRunsetRun(this.hub, caller.id, id, confirmsDeletes, caller.roles);
    return getRunsetRun(this.hub.store, id);
  }

  async cancel(caller: Caller, id: number): Promise<RunsetRun> {
    await this.authorizePumps(caller, await findSteps(this.hub.store, [id]));
    await cancelRunsetRun(this.hub, caller.id, id);
    return getRunsetRun(this.hub.store, id);
  }

  /** Values that a saved runset or schedule gives were reviewed when it was saved. Any others are like an edit. */
  private async authorizeRun(caller: Caller, order: RunsetOrder): Promise<void> {
    const catalog = await this.hub.catalog();
    const { request, steps, nodes } = planRunset(catalog, order);
    const rights = await this.authorizePumps(caller, steps);
    for (const node of nodes) requireRunning(rights, node);
    if (request.variables === planRunset(catalog, { ...order, workingSetId: null }).request.variables) return;
    reviewNodes(rights, nodes);
    await authorizeVariables(
      this.hub,
      caller,
      readValues(request.variables),
      steps.flatMap(({ pipeId }) => pipeId ?? []),
    );
  }

  private async authorizePumps(caller: Caller, steps: readonly PlannedStep[]): Promise<Rights> {
    const rights = await this.hub.rightsOf(caller);
    for (const resource of operatedBy(steps)) rights.require('run_pump_operation', resource);
    return rights;
  }
}
