import { conditional, type Connectors, type Definition, z } from '@tahini/sdk';
import { compactionDefaults, compactionOptions } from './compaction';
import { completenessOptions } from './completeness';
import { indexTopicsOptions } from './index-topics';
import { globalDefaults, hubOptions, taskManager } from './metadata';
import { namespaceOptions } from './namespaces';
import { OPTION_HELP } from './option-help';
import { pipeOptions } from './pipe';
import { pumpOptions } from './pump';
import { runsetOptions } from './runset';
import { scheduleOptions } from './schedule';
import { commonOptions } from './source';
import { labels } from './system';
import { dtlOptions, mappingTransformOptions } from './transforms';
import { triggerOptions } from './trigger';
import { workingSetOptions } from './working-set';

type Schema = z.core.JSONSchema.JSONSchema;
type Properties = Record<string, Schema>;
type Connector = Pick<
  Definition<z.ZodObject>,
  'type' | 'aliases' | 'summary' | 'config' | 'systems' | 'needsSystem'
>;

const converted = (options: z.ZodObject): Schema =>
  z.toJSONSchema(options, { io: 'input', unrepresentable: 'any' });

const reference = (name: string): Schema => ({ $ref: `#/$defs/${name}` });

/** The hub's own options, each with its help. */
function described(...parts: (z.ZodObject | Properties)[]): Properties {
  const all = parts.flatMap((part) =>
    Object.entries((part instanceof z.ZodObject ? converted(part).properties : part) as Properties),
  );
  return Object.fromEntries(
    all.map(([key, schema]) => [key, { ...schema, description: OPTION_HELP[key] ?? schema.description }]),
  );
}

const object = (...parts: (z.ZodObject | Properties)[]): Schema => ({
  type: 'object',
  properties: described(...parts),
});

/** One of the connectors, told apart by `type`. */
function anyConnector(connectors: readonly Connector[], common: Properties): Schema {
  const branches = connectors.flatMap(({ type, aliases = [], summary, config, systems, needsSystem }) => {
    const { properties, required = [] } = converted(config);
    const system = systems && described({ system: { type: 'string', systemTypes: systems } });
    return [type, ...aliases].map((name): Schema => ({
      type: 'object',
      properties: {
        ...common,
        ...system,
        ...properties,
        type: { type: 'string', const: name, description: summary },
      },
      required: [...(needsSystem ? ['system'] : []), ...required],
    }));
  });
  return { oneOf: branches };
}

const like = (type: string, summary: string, shape: Record<string, z.ZodType>): Connector => ({
  type,
  summary,
  config: z.object(shape),
});

/** An option that holds other configs. */
const holding = (schema: Schema): z.ZodType => z.unknown().meta(schema);

const conditionalOf = (role: string): Connector => ({
  ...conditional,
  config: conditional.config.extend({
    alternatives: holding({ type: 'object', additionalProperties: reference(role) }),
  }),
});

const text = { type: 'string' } as const;
const flag = { type: 'boolean' } as const;
const permissions: Schema = { type: 'array', items: { type: 'array', minItems: 3, maxItems: 3 } };

const plain = (type: string, options: z.ZodObject, ...required: string[]): Schema => ({
  ...object({ _id: text, type: { ...text, const: type } }, options),
  required: ['_id', 'type', ...required],
});

/** A JSON Schema of each kind of config, for completion and help in an editor. It does not decide what is valid. */
export function configSchema({ systems, sources, transforms, sinks }: Connectors): Schema {
  const transformList: Schema = { type: 'array', items: reference('transform') };
  const builtIn = [
    like('dtl', 'Reshapes each entity with rules.', {
      rules: holding({ ...object({ default: { type: 'array' } }), description: OPTION_HELP.rules }),
      id_required: dtlOptions.shape.id_required.describe(OPTION_HELP.id_required!),
    }),
    like('mapping', 'Reshapes each entity as a mapping says.', mappingTransformOptions.shape),
    like('chained', 'Runs several transforms, one after the other.', { transforms: holding(transformList) }),
    like('emit_children', 'Gives the entities in `$children` in place of their parent.', {}),
  ];
  const { system: _, ...ofSources } = described(commonOptions);
  const sink = anyConnector([...sinks, conditionalOf('sink')], {});
  for (const { properties } of sink.oneOf!) {
    const type = properties!.type as Schema;
    if (type.const === 'dataset') type.default = 'dataset';
  }
  const pipe = object(
    { _id: text, type: { ...text, const: 'pipe' } },
    pipeOptions,
    namespaceOptions,
    completenessOptions,
    {
      source: { type: 'object', ...reference('source') },
      transform: { anyOf: [reference('transform'), transformList] },
      sink: { type: 'object', ...reference('sink') },
      pump: object(pumpOptions),
      compaction: object(compactionOptions),
      metadata: { type: 'object' },
      permissions,
    },
  );
  return {
    $defs: {
      pipe: { ...pipe, required: ['_id', 'type', 'source'] },
      system: anyConnector(systems, described({ _id: text, permissions }, labels)),
      metadata: object({ _id: text, type: { ...text, const: 'metadata' } }, hubOptions, {
        global_defaults: object(globalDefaults, compactionDefaults),
        task_manager: object(taskManager),
        index_requests: object(indexTopicsOptions),
      }),
      runset: plain('runset', runsetOptions),
      schedule: plain('schedule', scheduleOptions, 'runset', 'cron_expression'),
      'working-set': plain('working-set', workingSetOptions),
      source: anyConnector([...sources, conditionalOf('source')], ofSources),
      transform: anyConnector(
        [...builtIn, ...transforms, conditionalOf('transform')],
        described({ side_effects: flag, trigger_on: object(triggerOptions) }),
      ),
      sink,
      hops: object({
        datasets: { type: 'array' },
        where: { type: 'array' },
        return: {},
        recurse: flag,
        max_depth: { type: 'integer' },
        exclude_root: flag,
        'track-dependencies': flag,
        trace: text,
        subsets: { type: 'object' },
        prefilters: { type: 'object' },
      }),
    },
  };
}
