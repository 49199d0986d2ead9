import { type ConfigPath, didYouMean } from '@tahini/problem';
import { type JsonObject, type NodeType, secretsNamedIn, z } from '@tahini/sdk';
import { reportInnerKeys } from './component';
import { ID_RULE, isValidId } from './config-document';
import { type Finding, isObstacle } from './findings';
import type { Stage } from './runset';
import type { Section } from './section';
import { labels } from './system';

const LONGEST_SECONDS = 30 * 86_400;

const id = z.string().refine(isValidId, `This cannot be an id. ${ID_RULE}`);

const nodeOptions = labels.extend({
  type: z.string().describe("One of a plugin's types of node."),
  id: id.optional().describe('Unique in the runset. By default its type.'),
  system: z.string().optional().describe('Give the id of a system.'),
  config: z.looseObject({}).optional().describe('The options of its type.'),
  time_limit: z.number().positive().max(LONGEST_SECONDS).optional().describe('Seconds, up to 30 days.'),
  read_only: z.boolean().optional().describe('Locks its task against edits in the other system.'),
  copy_of: z.string().optional().describe('Its task starts as a copy of that of "NODE" or "RUNSET/NODE".'),
  datasets: z
    .record(z.string(), id)
    .optional()
    .describe('By the name of a table, the dataset to keep it as.'),
});

/** A step that a plugin runs. */
export interface NodeStep {
  stage: Stage;
  /** Within the stage. */
  index: number;
  id: string;
  type: string;
  name: string;
  /** Undefined if no plugin has the type. */
  nodeType?: NodeType;
  systemId?: string;
  timeLimit?: number;
  isReadOnly: boolean;
  copyOf?: string;
  datasets: Record<string, string>;
}

/** A node with the values of one run. */
export interface FilledNode extends NodeStep {
  /** Undefined when a finding keeps it from running. */
  config?: JsonObject;
  /** The datasets that its config names, each with where. */
  reads: { path: ConfigPath; datasetId: string }[];
  /** About its `config`. */
  findings: readonly Finding[];
}

function reportUnknownType({ report }: Section, type: string, known: readonly NodeType[]): void {
  const types = known.map(({ manifest }) => manifest.type);
  const [pluginId] = type.split('.');
  const isLoaded = known.some(({ plugin }) => plugin.id === pluginId);
  const remedy = isLoaded ? `Use one of: ${types.join(', ')}.` : `Install the plugin "${pluginId}".`;
  report.add(
    isLoaded ? 'error' : 'unsupported',
    'unsupported-step',
    `There is no step of the type "${type}".`,
    didYouMean(type, types) ?? remedy,
  );
}

export function readNodeStep(
  section: Section,
  place: Pick<NodeStep, 'stage' | 'index'>,
  known: readonly NodeType[],
): NodeStep | undefined {
  const type = section.at('type').plain;
  if (typeof type !== 'string') return undefined;
  // Only the config gets the values of a run, so it is read with those.
  section.at('config').report.withdraw();
  section.reportOtherKeys(Object.keys(nodeOptions.shape));
  const options = section.read(nodeOptions.omit({ config: true }));
  const nodeType = known.find(({ manifest }) => manifest.type === type);
  const system = section.at('system');
  if (!nodeType) reportUnknownType(section, type, known);
  else if (system.isAbsent && nodeType.systems.length > 0)
    system.report.add(
      'error',
      'invalid-option',
      '"system" is missing.',
      `Name a ${nodeType.systems.join(' or ')}.`,
    );
  else if (!system.isAbsent && nodeType.systems.length === 0)
    system.report.add('error', 'invalid-option', `The type "${type}" takes no system.`, 'Remove it.');
  if (options?.copy_of !== undefined && nodeType?.manifest.copy === false)
    section.report
      .at('copy_of')
      .add('error', 'invalid-option', `A "${type}" cannot be copied.`, 'Remove it.');
  // It keeps its identity through a fault, or its task in the other system would be deleted.
  const given = section.at('id').plain;
  const id = typeof given === 'string' ? given : type;
  return {
    ...{ ...place, id, type, nodeType },
    name: options?.name ?? id,
    systemId: typeof system.plain === 'string' && nodeType?.systems.length !== 0 ? system.plain : undefined,
    timeLimit: options?.time_limit,
    isReadOnly: section.at('read_only').plain === true,
    copyOf: options?.copy_of,
    datasets: options?.datasets ?? {},
  };
}

interface Described {
  format?: string;
  default?: unknown;
  items?: Described;
  properties?: Record<string, Described>;
}

/** The texts whose schema has the format `dataset`, at any depth of `properties` and `items`. */
function datasetsIn(given: unknown, schema: Described = {}, path: ConfigPath = []): FilledNode['reads'] {
  const value = given ?? schema.default;
  if (typeof value === 'string') return schema.format === 'dataset' ? [{ path, datasetId: value }] : [];
  if (Array.isArray(value)) return value.flatMap((item, at) => datasetsIn(item, schema.items, [...path, at]));
  return Object.entries(value ? (schema.properties ?? {}) : {}).flatMap(([key, inner]) =>
    datasetsIn((value as JsonObject)[key], inner, [...path, key]),
  );
}

export function fillNode(node: NodeStep, section: Section): FilledNode {
  const { nodeType } = node;
  if (!nodeType) return { ...node, reads: [], findings: [] };
  section.reportOtherKeys(Object.keys(nodeType.config.shape));
  reportInnerKeys(section, nodeType.config);
  const config = section.read(nodeType.config) as JsonObject | undefined;
  if (secretsNamedIn(section.plain ?? null).length > 0)
    section.report.add(
      'error',
      'secret-in-node',
      'A node cannot name a secret.',
      "Put it in the node's system.",
    );
  const findings = section.report.own;
  return {
    ...node,
    config: findings.some(isObstacle) ? undefined : config,
    reads: datasetsIn(section.plain ?? {}, nodeType.manifest.config),
    findings,
  };
}
