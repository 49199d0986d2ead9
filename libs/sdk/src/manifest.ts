import { z } from 'zod';

/** Goes up when a plugin that was written for the one before would no longer work. */
export const SDK_VERSION = 1;

const objectSchema = z.looseObject({
  type: z.literal('object'),
  properties: z.record(z.string(), z.looseObject({})).optional(),
});

const icon = z.string().regex(/\.svg$/, "Name an SVG file in the plugin's folder.");
const names = z.array(z.string()).default([]);

const node = z.strictObject({
  type: z.string(),
  title: z.string().min(1),
  description: z.string().optional(),
  /** A file in the plugin's folder. By default the plugin's own. */
  icon: icon.optional(),
  /** The JSON Schema of a step's `config`. */
  config: objectSchema.default({ type: 'object', properties: {} }),
  /** The types that a step's `system` may have. By default the plugin's own, if it has one. */
  systems: z.array(z.string()).optional(),
  /** A step may be copied. */
  copy: z.boolean().default(true),
  /** A schedule may run it. */
  schedule: z.boolean().default(true),
  /** It may change something outside the hub, so a dry run does not run it. */
  sideEffects: z.boolean().default(true),
  /** The page of a step's task in the other system, such as `{url}/tasks/{remote.id}`. */
  edit: z.string().optional(),
});

/** What stands under `tahini` in a plugin's package.json. */
export const manifestSchema = z.strictObject({
  sdk: z.literal(SDK_VERSION),
  id: z
    .string()
    .regex(/^[a-z][a-z\d-]{0,39}$/, 'Use up to 40 small letters, digits and hyphens, with a letter first.'),
  title: z.string().min(1),
  icon: icon.optional(),
  /** Given to `init`. They may use `$ENV()` and `$SECRET()`. */
  properties: z.record(z.string(), z.json()).default({}),
  /** The seconds that the hub waits for one answer of a source, transform or sink. */
  timeout: z.number().positive().max(86_400).default(300),
  /** The JSON Schema of the options of `system:ID`. */
  system: objectSchema.optional(),
  links: z
    .strictObject({
      home: z.string().optional(),
      project: z.string().optional(),
      embed: z
        .literal(false, 'The studio lets no other site into a frame, so pages open in a new tab. Remove it.')
        .default(false),
    })
    .default({ embed: false }),
  nodes: z.array(node).default([]),
  sources: names,
  transforms: names,
  sinks: names,
  functions: names,
});

export type Manifest = z.output<typeof manifestSchema>;
export type NodeManifest = Manifest['nodes'][number];
