import {
  asProblem,
  type Catalog,
  type FilledNode,
  isObstacle,
  type Occasion,
  occasionOf,
  type Pipe,
  type Stage,
} from '@tahini/config';
import { COMMAND_CALLER_ID } from '@tahini/keys';
import { Problem } from '@tahini/problem';
import type { ActsAs, PlannedStep, RunsetRequest } from '@tahini/store';
import type { StoredDocument } from '../hub';
import { refuseUnpumped } from '../pump/pump-operations';
import { datasetSink, sinkOf, writeValues } from '../pump/scope';

export interface RunsetOrder {
  runsetId: string;
  /** It runs with that schedule's working set and parameters. */
  scheduleId?: string | null;
  workingSetId?: string | null;
  /** The pushers only tell what they would send. */
  isDry?: boolean;
  confirmsDeletes?: boolean;
  trigger: RunsetRequest['trigger'];
  startedBy?: string | null;
  /** The roles of whoever starts it. Without them, all that the account has. */
  roles?: readonly string[];
}

export interface RunsetPlan {
  request: RunsetRequest;
  steps: PlannedStep[];
  nodes: FilledNode[];
  /** Why it cannot run. */
  obstacle?: Problem;
}

function refuseFaults(catalog: Catalog, { runset, schedule, workingSetId }: Occasion): void {
  const workingSet = workingSetId === undefined ? undefined : catalog.get('working-set', workingSetId);
  const configs = [runset, schedule, workingSet].filter((each) => each !== undefined);
  const fault = configs.flatMap(({ document }) => catalog.findingsOf(document)).find(isObstacle);
  if (fault) throw asProblem(fault);
}

const sideEffects = (id: string, remedy: string): Problem =>
  new Problem('side-effects', {
    kind: 'conflict',
    problem: `A dry run runs the pickers and the pipelines, and "${id}" may change another system.`,
    remedy,
  });

function refuseStep(catalog: Catalog, pipe: Pipe, mayAct: boolean): void {
  catalog.planOf(pipe);
  refuseUnpumped(pipe);
  if (!mayAct && pipe.actsOutside)
    throw sideEffects(
      pipe.id,
      'Make it a pusher, or set "side_effects" to false on a transform that only reads.',
    );
}

export function refuseNode(catalog: Catalog, node: FilledNode, isDry: boolean): void {
  const system = node.systemId === undefined ? undefined : catalog.system(node.systemId);
  const fault = [...node.findings, ...(system?.findings ?? [])].find(isObstacle);
  if (fault) throw asProblem(fault);
  if (isDry && node.stage !== 'pushers' && node.nodeType?.manifest.sideEffects)
    throw sideEffects(node.id, 'Make it a pusher.');
}

/** A schedule's runs act as whoever last changed it. */
function actsAsOf({ schedule }: Occasion, { startedBy, roles }: RunsetOrder): ActsAs {
  const owner = (schedule?.document as StoredDocument | undefined)?.updatedBy;
  return { id: startedBy ?? owner ?? COMMAND_CALLER_ID, ...(roles && { roles }) };
}

const stepOf = (stage: Stage, { id, type, name, systemId }: FilledNode): PlannedStep => ({
  stage,
  pipeId: null,
  scope: '',
  node: { id, type, name, systemId: systemId ?? null },
});

/** What a run would do, by the configs as they are now. */
export function planRunset(catalog: Catalog, order: RunsetOrder): RunsetPlan {
  const {
    runsetId,
    scheduleId = null,
    isDry = false,
    confirmsDeletes = false,
    trigger,
    startedBy = null,
  } = order;
  const occasion = occasionOf(catalog.all('working-set'), catalog.get('runset', runsetId), {
    schedule: scheduleId === null ? undefined : catalog.get('schedule', scheduleId),
    workingSetId: order.workingSetId ?? undefined,
  });
  const nodes = occasion.runset.nodesWith(occasion.values);
  const steps = occasion.runset.steps.flatMap(({ stage, pipeId, node }) => {
    const pipe = node ? undefined : catalog.pipes.get(pipeId)?.withValues(occasion.values);
    return pipe || node ? { stage, pipe, node: node && nodes[occasion.runset.nodes.indexOf(node)] } : [];
  });
  const pipes = steps.flatMap(({ pipe }) => pipe ?? []);
  const written = [
    ...pipes.flatMap((pipe) => [`pipe/${pipe.id}`, ...(pipe.target ? [sinkOf(pipe)] : [])]),
    ...nodes.flatMap(({ datasets }) => Object.values(datasets).map(datasetSink)),
  ];
  const read = [
    ...pipes.flatMap((pipe) => catalog.graph.inputsOf(pipe)),
    ...nodes.flatMap(({ reads }) => reads.map(({ datasetId }) => datasetId)),
  ];
  const plan = {
    request: {
      ...{ runsetId, scheduleId, isDry, confirmsDeletes, trigger, startedBy },
      actsAs: nodes.length > 0 ? actsAsOf(occasion, order) : null,
      workingSetId: occasion.workingSetId ?? null,
      variables: writeValues(occasion.values),
      writes: [...new Set([`runset/${runsetId}`, ...written])],
      reads: [...new Set(read)].map(datasetSink),
    },
    steps: steps.map(({ stage, pipe, node }) =>
      pipe ? { stage, pipeId: pipe.id, scope: pipe.scope, node: null } : stepOf(stage, node!),
    ),
    nodes,
  };
  try {
    refuseFaults(catalog, occasion);
    for (const { stage, pipe } of steps) if (pipe) refuseStep(catalog, pipe, !isDry || stage === 'pushers');
    for (const node of nodes) refuseNode(catalog, node, isDry);
    return plan;
  } catch (error) {
    if (error instanceof Problem) return { ...plan, obstacle: error };
    throw error;
  }
}
