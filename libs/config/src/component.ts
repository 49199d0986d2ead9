import { type ConfigPath, didYouMean, messageOf } from '@tahini/problem';
import { type Definition, z } from '@tahini/sdk';
import type { Section } from './section';

/** A system, source, transform or sink: its connector, and options that may still name secrets. */
export interface Component<Connector extends Definition<z.ZodObject> = Definition<z.ZodObject>> {
  definition: Connector;
  options: Record<string, unknown>;
  /** Where it is in its config. */
  path: ConfigPath;
  /** The system that it uses. */
  systemId?: string;
}

export type Role = 'system' | 'source' | 'transform' | 'sink';

/** Sesam's types. One that Tahini lacks is unsupported, while any other word is a mistake. */
const SESAM_TYPES: Record<Role, string> = {
  system: ``,
  source: `diff_datasets fake rdf sdshare sparql`,
  transform: `properties_to_curies undirected_graph uris_to_curies`,
  sink: `replicated_dataset sdshare sparql`,
};

export function reportUnknownType(section: Section, role: Role, known: readonly string[]): void {
  const { plain: type, report, lacksVariable } = section.at('type');
  const choices = `Use one of: ${known.join(', ')}.`;
  if (lacksVariable) return;
  if (typeof type !== 'string') {
    report.add('error', 'unknown-type', `The ${role} has no "type".`, choices);
  } else if (type && SESAM_TYPES[role].split(/\s+/).includes(type)) {
    report.add('unsupported', 'unsupported-type', `The ${role} type "${type}" is not supported.`, choices);
  } else {
    report.add(
      'error',
      'unknown-type',
      `There is no ${role} type "${type}".`,
      didYouMean(type, known) ?? choices,
    );
  }
}

const namedSystem = z.string().describe('Give the id of a system.');

/** An option with a fixed set of keys would drop any other silently. `unsupported` names those as "outer.inner". */
export function reportInnerKeys(
  section: Section,
  schema: unknown,
  unsupported: readonly string[] = [],
): void {
  if (section.isAbsent || typeof section.plain !== 'object' || !(schema instanceof z.ZodType)) return;
  for (const key of Object.keys(section.plain!)) {
    let inner: unknown =
      schema instanceof z.ZodRecord ? schema.valueType : (schema as Partial<z.ZodObject>).shape?.[key];
    while (inner instanceof z.ZodOptional || inner instanceof z.ZodNullable || inner instanceof z.ZodDefault)
      inner = inner.unwrap();
    const refused = unsupported
      .filter((each) => each.startsWith(`${key}.`))
      .map((each) => each.slice(key.length + 1));
    if (inner instanceof z.ZodObject && !inner.def.catchall)
      section.at(key).reportOtherKeys(Object.keys(inner.shape), refused);
    reportInnerKeys(section.at(key), inner, refused);
  }
}

/** A plugin's schema may throw, which must cost only this config. */
function readOptions(
  section: Section,
  definition: Definition<z.ZodObject>,
): Record<string, unknown> | undefined {
  try {
    const options = section.read(definition.config, definition.data);
    if (options) definition.check?.(options);
    return options;
  } catch (error) {
    section.report.add('error', 'invalid-option', messageOf(error));
    return undefined;
  }
}

export function readComponent<Connector extends Definition<z.ZodObject>>(
  section: Section,
  role: Role,
  definitions: readonly Connector[],
  {
    otherKeys = [],
    otherTypes = [],
    defaultType,
  }: { otherKeys?: readonly string[]; otherTypes?: readonly string[]; defaultType?: string },
): Component<Connector> | undefined {
  if (!section.expectObject()) return undefined;
  const type = section.at('type').plain ?? defaultType;
  const definition = definitions.find((each) => each.type === type || each.aliases?.includes(type as string));
  if (!definition) {
    reportUnknownType(section, role, [...otherTypes, ...definitions.map((each) => each.type)]);
    return undefined;
  }
  const { config, systems, needsSystem, unsupported } = definition;
  section.reportOtherKeys(
    [...Object.keys(config.shape), ...(systems && !definition.systemOf ? ['system'] : []), ...otherKeys],
    unsupported,
  );
  reportInnerKeys(section, config, unsupported);
  const login = section.at('authentication');
  if (role === 'system' && login.plain === 'ntlm') {
    login.report.add(
      'unsupported',
      'unsupported-option',
      'NTLM is not supported.',
      'Use another way to log in.',
    );
    return undefined;
  }
  const options = readOptions(section, definition);
  const use =
    systems && !definition.systemOf
      ? section.read(z.object({ system: needsSystem ? namedSystem : namedSystem.optional() }))
      : { system: options && definition.systemOf?.(options) };
  return options && use && { definition, options, path: section.report.path, systemId: use.system };
}
