import { type NodeType, z } from '@tahini/sdk';
import type { ConfigDocument } from './config-document';
import type { Finding } from './findings';
import { type FilledNode, fillNode, type NodeStep, readNodeStep } from './node-step';
import { Section } from './section';
import { labels } from './system';
import type { Variables } from './variables';
import { readValues, variableValues } from './working-set';

export const STAGES = ['pickers', 'pipelines', 'pushers'] as const;
export type Stage = (typeof STAGES)[number];

const MAX_STEPS = 500;

const steps = z
  .array(z.union([z.string(), z.looseObject({ type: z.string() })]))
  .max(MAX_STEPS)
  .default([])
  .describe(`List up to ${MAX_STEPS} ids of pipes, and nodes of plugins.`);

export const runsetOptions = labels.extend({
  working_set: z.string().optional(),
  parameters: variableValues.optional(),
  pickers: steps,
  pipelines: steps,
  pushers: steps,
});

export type RunsetStep = {
  stage: Stage;
  /** Within the stage. */
  index: number;
} & ({ pipeId: string; node?: undefined } | { pipeId?: undefined; node: NodeStep });

export interface Runset extends z.output<typeof labels> {
  id: string;
  document: ConfigDocument;
  findings: readonly Finding[];
  /** The one that it runs with, unless a schedule or a call names another. */
  workingSetId?: string;
  parameters: Variables;
  /** In the order in which they run. */
  steps: readonly RunsetStep[];
  pipeIds: readonly string[];
  nodes: readonly NodeStep[];
  /** Its nodes, with these values on top of the hub's variables. */
  nodesWith(values: Variables): FilledNode[];
}

/** A runset with faults still owns the pipes that it names, so that none of them starts by itself. */
function stepsOf(section: Section, stage: Stage, nodeTypes: readonly NodeType[]): RunsetStep[] {
  return (section.at(stage).items ?? []).flatMap((item, index): RunsetStep | [] => {
    if (typeof item.plain === 'string') return { stage, index, pipeId: item.plain };
    const node = readNodeStep(item, { stage, index }, nodeTypes);
    return node ? { stage, index, node } : [];
  });
}

export function readRunset(
  document: ConfigDocument,
  variables: Variables,
  nodeTypes: readonly NodeType[] = [],
): Runset {
  const section = Section.of(document, variables);
  section.reportOtherKeys(['_id', ...Object.keys(runsetOptions.shape)]);
  const options = section.read(runsetOptions);
  const steps = STAGES.flatMap((stage) => stepsOf(section, stage, nodeTypes));
  const nodes = steps.flatMap(({ node }) => node ?? []);

  function nodesWith(values: Variables): FilledNode[] {
    if (nodes.length === 0) return [];
    const filled = Section.of(document, new Map([...variables, ...values]));
    const items = new Map(STAGES.map((stage) => [stage, filled.at(stage).items]));
    // Where a whole stage is a variable, a run's values may leave no node in its place.
    const sectionOf = ({ stage, index }: NodeStep): Section =>
      items.get(stage)?.[index] ?? section.at(stage).items![index]!;
    return nodes.map((node) => fillNode(node, sectionOf(node).at('config')));
  }
  return {
    id: document.id,
    document,
    name: options?.name,
    description: options?.description,
    workingSetId: options?.working_set,
    parameters: readValues(section.at('parameters')),
    steps,
    pipeIds: steps.flatMap(({ pipeId }) => pipeId ?? []),
    nodes,
    nodesWith,
    findings: section.report.findings,
  };
}
