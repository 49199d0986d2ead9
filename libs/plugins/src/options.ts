import { messageOf, Problem } from '@tahini/problem';
import { z } from '@tahini/sdk';

type Schema = z.core.JSONSchema.JSONSchema;

/** The other keywords would have to see all options at once, which neither a form nor a secret allows. */
const AT_THE_TOP = [
  ...['$schema', '$defs', '$comment', 'title', 'description'],
  ...['type', 'properties', 'required', 'additionalProperties'],
];

const namedSecret = z.string().refine((text) => /\$SECRET\([^()]+\)/.test(text), {
  error:
    'This is a secret, and a config is not the place for one. Write "$SECRET(name)", and store its value under that name.',
});

/** A `writeOnly` option holds the name of a secret, so what the schema says of its value cannot be checked here. */
function optionOf(schema: Schema, $defs: Schema['$defs'], isRequired: boolean): z.ZodType {
  const { writeOnly, title, description } = schema;
  const option = writeOnly ? namedSecret : z.fromJSONSchema({ ...schema, $defs });
  const hasDefault = !writeOnly && schema.default !== undefined;
  return (isRequired || hasDefault ? option : option.optional()).meta({ writeOnly, title, description });
}

function hasSecretWithin(schema: unknown): boolean {
  return (
    typeof schema === 'object' &&
    schema !== null &&
    Object.values(schema).some(
      (inner) => (inner as Schema | null)?.writeOnly === true || hasSecretWithin(inner),
    )
  );
}

/** A JSON Schema from a manifest, in the form that built-in connectors describe their options in. */
export function optionsOf(json: object, owner: string): z.ZodObject {
  const { properties = {}, required = [], $defs } = json as Schema;
  try {
    const other = Object.keys(json).find((key) => !AT_THE_TOP.includes(key));
    if (other) throw new Error(`"${other}" cannot stand at its top.`);
    const absent = required.find((key) => !Object.hasOwn(properties, key));
    if (absent) throw new Error(`"${absent}" is required, but is not among its properties.`);
    if ([...Object.values(properties), $defs].some(hasSecretWithin))
      throw new Error('Only a property at its top can be "writeOnly".');
    const shape = Object.entries(properties).map(([key, schema]) => [
      key,
      optionOf(schema as Schema, $defs, required.includes(key)),
    ]);
    return z.object(Object.fromEntries(shape) as z.ZodRawShape);
  } catch (error) {
    throw new Problem('invalid-schema', {
      problem: `The schema of ${owner} cannot be used. ${messageOf(error)}`,
    });
  }
}

/** What the studio starts a new system from: each option that it needs. */
export function exampleOf(json: object): Record<string, unknown> {
  const { properties = {}, required = [] } = json as Schema;
  const options = Object.entries(properties as Record<string, Schema>);
  return Object.fromEntries(
    options.flatMap(([key, { writeOnly, examples, default: usual, enum: choices }]) => {
      if (writeOnly) return [[key, `$SECRET(${key})`]];
      return required.includes(key) ? [[key, examples?.[0] ?? usual ?? choices?.[0] ?? '']] : [];
    }),
  );
}
