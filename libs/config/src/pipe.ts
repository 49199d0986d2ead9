import { createHash } from 'node:crypto';
import { addedFunctionsIn } from '@tahini/dtl';
import { type Dict, encode, encodeSorted } from '@tahini/entity';
import { type Entry } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { type Connectors, type DatasetTarget, type SinkDefinition, z } from '@tahini/sdk';
import { type Compaction, readCompaction } from './compaction';
import { type Component, readComponent } from './component';
import { COMPLETENESS_KEYS, type CompletenessPlan, readCompleteness } from './completeness';
import { chosenIn } from './conditional';
import { type ConfigDocument, ID_RULE, isValidId } from './config-document';
import type { Finding } from './findings';
import { type MappingConfig, readMapping } from './mapping';
import { type Defaults, uriPrefixesOf, watchDefaults } from './metadata';
import { NAMESPACE_KEYS, type Namespaces, readNamespaces } from './namespaces';
import { readPermissions } from './permissions';
import type { Variant } from './pipe-variants';
import { type PumpOptions, readPump } from './pump';
import { secretsNamedIn } from './secrets';
import { Section } from './section';
import { readSource, type SourcePlan } from './source';
import { labels } from './system';
import { type ConnectorStep, type DtlStep, isDtl, readTransforms, type Step } from './transforms';
import { blamingUnloadedPlugins } from './unloaded-plugins';
import { type Variables, variablesNamedIn } from './variables';
import { variableValues } from './working-set';

export const pipeOptions = labels.extend({
  batch_size: z
    .int()
    .min(1)
    .max(100_000)
    .optional()
    .describe('Give the number of entities to write at a time.'),
  reprocessing_policy: z.enum(['automatic', 'continue']).optional(),
  rescan_when_config_changes: z.boolean().optional(),
  parameters: variableValues.optional(),
  disable_set_last_seen: z.boolean().default(false),
});
const PARTS = ['source', 'transform', 'sink'];
/** With a guess in place of one of these, the output could be wrong. */
const DECISIVE = [
  ...PARTS,
  ...NAMESPACE_KEYS,
  ...COMPLETENESS_KEYS,
  'reprocessing_policy',
  'rescan_when_config_changes',
];
const KEYS = [
  '_id',
  'pump',
  'compaction',
  'permissions',
  ...PARTS,
  ...NAMESPACE_KEYS,
  ...COMPLETENESS_KEYS,
  ...Object.keys(pipeOptions.shape),
];

/** All that the engine needs to run a pipe. */
export interface PipePlan {
  source: SourcePlan;
  steps: readonly Step[];
  /** Those of the steps that are DTL. */
  dtlSteps: readonly DtlStep[];
  sink: Component<SinkDefinition>;
  namespaces: Required<Namespaces>;
  batchSize?: number;
  /** Changes when the same input may give another output. */
  fingerprint: string;
  /** The names of those that it calls. */
  pluginFunctions: readonly string[];
  /** It starts over when its fingerprint changes. */
  reprocesses: boolean;
  tracksChildren: boolean;
}

/** The parts that connectors do. */
export const componentsOf = ({ source, steps, sink }: PipePlan): Component[] => [
  source,
  ...steps.filter((step): step is ConnectorStep => !isDtl(step)),
  sink,
];

export interface Pipe extends FilledPipe, Variant {}

export interface FilledPipe extends z.output<typeof labels> {
  id: string;
  document: ConfigDocument;
  /** JSON text of the config, with its variables and its default sink filled in. Secrets are only named. */
  effective: string;
  secretNames: readonly string[];
  permissions: readonly Entry[];
  findings: readonly Finding[];
  role: 'pump' | 'receiver' | 'publisher';
  /** The path of a receiver or a publisher. */
  endpoint?: string;
  sourceType?: string;
  sinkType?: string;
  /** The source's. */
  systemId?: string;
  sinkSystemId?: string;
  /** Those of the source, the transforms and the sink. */
  systemIds: readonly string[];
  /** Empty when the source is outside the hub. */
  sourceDatasets: readonly string[];
  joinedDatasets: readonly string[];
  /** Those that its transforms name. */
  mappingIds: readonly string[];
  /** Those that it, or a mapping of it, names. */
  variableNames: readonly string[];
  target?: DatasetTarget;
  pump: PumpOptions;
  compaction?: Compaction;
  completeness: CompletenessPlan;
  startsOnChange: boolean;
  allowsReset: boolean;
  /** Its sink is outside the hub, or a transform has side effects. */
  actsOutside: boolean;
  /** Its dataset is a global one, by its `metadata` or by its name. */
  isGlobal: boolean;
  /** Undefined when a finding keeps it from running. */
  plan?: PipePlan;
}

export interface PipeContext {
  variables: Variables;
  defaults: Defaults;
  connectors: Connectors;
  mappings: ReadonlyMap<string, MappingConfig>;
  /** Takes the place of the config's sink, which is then not looked at. */
  standIn?: SinkDefinition;
}

const textOf = (section?: Section): string | undefined =>
  typeof section?.plain === 'string' ? section.plain : undefined;

function roleOf(section: Section, source?: SourcePlan, sink?: Component<SinkDefinition>): Pipe['role'] {
  const [receives, publishes] = [source?.definition.isReceiver, sink?.definition.kind === 'publisher'];
  if (receives && publishes) {
    const problem = 'A pipe cannot both receive and publish.';
    section.report
      .at('sink')
      .add('error', 'two-endpoints', problem, 'Use two pipes, with a dataset between them.');
  }
  return receives ? 'receiver' : publishes ? 'publisher' : 'pump';
}

function targetOf(
  section: Section,
  sink: Component<SinkDefinition> | undefined,
  pipeId: string,
): DatasetTarget | undefined {
  try {
    return sink?.definition.kind === 'dataset' ? sink.definition.target(sink.options, pipeId) : undefined;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    section.report.addProblem('error', error);
    return undefined;
  }
}

function checkDatasetId(section: Section, id: string | undefined): void {
  if (id === undefined || isValidId(id)) return;
  section.report
    .at('dataset')
    .add('error', 'invalid-id', `${JSON.stringify(id)} cannot be a dataset's id.`, ID_RULE);
}

export function readFilledPipe(
  document: ConfigDocument,
  { variables, defaults: given, connectors, mappings, standIn }: PipeContext,
): FilledPipe {
  const { id } = document;
  const section = Section.of(document, variables);
  const { defaults, hasGuessed } = watchDefaults(given, section.report);
  section.reportOtherKeys(KEYS);
  const options = section.read(pipeOptions) ?? section.salvage(pipeOptions);
  const permissions = readPermissions(section, 'pipe');
  const pump = readPump(section.at('pump'), id);
  const compaction = readCompaction(section.at('compaction'), defaults.compaction);
  const names = readNamespaces(section, id, defaults);
  const naming = { pipeId: id, namespaces: names.isOn ? names : undefined, ...uriPrefixesOf(defaults) };
  const [sourceAt, sinkAt] = [
    chosenIn(section.at('source')),
    standIn ? undefined : chosenIn(section.at('sink')),
  ];
  const source = sourceAt && readSource(sourceAt, connectors, { defaults, naming });
  const used = new Map<string, MappingConfig | undefined>();
  function useMapping(mappingId: string): MappingConfig | undefined {
    const known = mappings.get(mappingId);
    // The pipe's parameters and working set hold for its mapping too.
    const filled = known?.document.text.includes('$ENV(') ? readMapping(known.document, variables) : known;
    used.set(mappingId, filled);
    return filled;
  }
  const steps = readTransforms(section.at('transform'), naming, {
    definitions: connectors.transforms,
    mappings: { ids: [...mappings.keys()], use: useMapping },
    writesDataset: !!sinkAt && (sinkAt.at('type').plain ?? 'dataset') === 'dataset',
  });
  const dtlSteps = steps.filter(isDtl);
  if (standIn) section.report.at('sink').withdraw();
  const sink = standIn
    ? { definition: standIn, options: {}, path: ['sink'] }
    : sinkAt && readComponent(sinkAt, 'sink', connectors.sinks, { defaultType: 'dataset' });

  const completeness = readCompleteness(section, source?.input);
  const role = roleOf(section, source, sink);
  const input = source?.input;
  const target = targetOf(section.at('sink'), sink, id);
  checkDatasetId(section.at('sink'), target?.id);
  if (role === 'receiver' && target?.breaker) {
    section.report
      .at('sink')
      .add(
        'unsupported',
        'unsupported-option',
        'A receiver cannot have a circuit breaker.',
        'Put it on the next pipe.',
      );
  }
  const namespaces = {
    ...names,
    adds: names.adds ?? (names.isOn && !input),
    removes: names.removes ?? (names.isOn && !target),
  };

  const policy = options.reprocessing_policy ?? defaults.reprocessing_policy;
  const rescans = options.rescan_when_config_changes ?? defaults.rescan_when_config_changes;
  const findings = blamingUnloadedPlugins(section, connectors);
  const canRun =
    findings.every(({ severity }) => severity === 'warning') &&
    !hasGuessed() &&
    !DECISIVE.some((key) => section.at(key).lacksVariable);
  const content = encodeSorted([
    { ...namespaces, ...uriPrefixesOf(defaults) },
    ...PARTS.map((key) => section.at(key).exact),
    ...Array.from(used.values(), (each) => each?.rules ?? null),
  ]);
  const functions = addedFunctionsIn(content);
  const revisions = [
    source?.definition.revision,
    ...steps.map((step) => (isDtl(step) ? undefined : step.definition.revision)),
    ...functions.map(({ origin }) => origin?.revision),
  ];
  const fingerprint = createHash('sha256').update(content).update(revisions.join('')).digest('base64url');
  const actsOutside =
    sink?.definition.kind === 'outside' || steps.some((step) => !isDtl(step) && step.hasSideEffects);
  // Sending again may do harm, and reading an outside source again may be costly. That needs both settings, as in Sesam.
  const reprocesses = input
    ? (actsOutside ? policy === 'automatic' : policy !== 'continue') && rescans !== false
    : policy === 'automatic' && rescans === true;
  const tracksChildren = target?.tracksChildren ?? content.includes('["create-child",');
  const [systemId, sinkSystemId] = [sourceAt, sinkAt].map((part) => textOf(part?.at('system')));
  const systemIds = [
    systemId,
    ...steps.map((step) => (isDtl(step) ? undefined : step.systemId)),
    sinkSystemId,
  ];
  const documents = [document, ...[...used.values()].flatMap((each) => each?.document ?? [])];
  const sinkDefaults = target && { type: 'dataset', dataset: target.id };
  const route = (sink?.definition.kind === 'publisher' && sink.definition.route) || 'entities';
  return {
    id,
    document,
    effective: encode({
      ...(section.exact as Dict),
      pump: section.at('pump').exact ?? {},
      sink: { ...sinkDefaults, ...(section.at('sink').exact as Dict) },
    }),
    secretNames: secretsNamedIn(section.plain),
    permissions,
    findings,
    name: options.name,
    description: options.description,
    role,
    endpoint: role === 'pump' ? undefined : `/api/${role}s/${encodeURIComponent(id)}/${route}`,
    sourceType: textOf(sourceAt?.at('type')),
    sinkType: sink?.definition.type ?? (sinkAt && (textOf(sinkAt.at('type')) ?? 'dataset')),
    systemId,
    sinkSystemId,
    systemIds: [...new Set(systemIds.filter((each) => each !== undefined))],
    sourceDatasets: input?.ids ?? [],
    joinedDatasets: [
      ...new Set(dtlSteps.flatMap(({ compiled }) => compiled.indexes.map((index) => index.dataset))),
    ],
    mappingIds: [...used.keys()],
    variableNames: [...new Set(documents.flatMap(variablesNamedIn))],
    target,
    pump,
    compaction,
    completeness,
    // A cron expression asks for certain times, so it turns signals off unless the source turns them on.
    startsOnChange:
      !!input && (input.signals ?? (defaults.use_signalling_internally && !pump.cron_expression)),
    allowsReset: !options.disable_set_last_seen,
    actsOutside,
    isGlobal:
      !!target && (section.at('metadata').at('global').plain === true || target.id.startsWith('global-')),
    plan:
      canRun && source && sink
        ? {
            source,
            steps,
            dtlSteps,
            sink,
            namespaces,
            batchSize: options.batch_size,
            fingerprint,
            pluginFunctions: functions.map(({ name }) => name),
            reprocesses,
            tracksChildren,
          }
        : undefined,
  };
}
