import { type Definition, type Example, signatureOf } from './definition';
import { logicFunctions, nullFunctions } from './functions/conditionals';
import { datetimeFunctions } from './functions/datetimes';
import { dictFunctions } from './functions/dicts';
import { encryptionFunctions } from './functions/encryption';
import { identifierFunctions } from './functions/identifiers';
import { jsonFunctions } from './functions/json';
import { listFunctions, setFunctions } from './functions/lists';
import { mathFunctions } from './functions/math';
import { phoneNumberFunctions } from './functions/phone-numbers';
import { regexFormat } from './functions/regex';
import { ruleFunctions } from './functions/rules';
import { stringFunctions } from './functions/strings';
import { typeFunctions } from './functions/types';
import { controlTransforms } from './transforms/control';
import { entityTransforms } from './transforms/entities';
import { propertyTransforms } from './transforms/properties';

const transforms = [...propertyTransforms, ...entityTransforms, ...controlTransforms];

const functionsByTopic = {
  'Rules and joins': ruleFunctions,
  'Logic and comparison': logicFunctions,
  Nulls: nullFunctions,
  Types: typeFunctions,
  Numbers: mathFunctions,
  Strings: [...stringFunctions, regexFormat],
  'Text and JSON': jsonFunctions,
  Lists: listFunctions,
  Sets: setFunctions,
  Dicts: dictFunctions,
  'Dates and times': datetimeFunctions,
  'Identifiers and bytes': identifierFunctions,
  'Phone numbers': phoneNumberFunctions,
  Encryption: encryptionFunctions,
};

const byName = (definitions: Definition[]): ReadonlyMap<string, Definition> =>
  new Map(definitions.map((definition) => [definition.name, definition]));

export const builtInTransforms = byName(transforms);
export const builtInFunctions = byName(Object.values(functionsByTopic).flat());

/** Those of plugins. Like their modules, they belong to the thread, so every rule that it compiles has them. */
const addedFunctions = new Map<string, Definition>();

export function addFunctions(definitions: readonly Definition[]): void {
  for (const definition of definitions) addedFunctions.set(definition.name, definition);
}

export const findFunction = (name: string): Definition | undefined =>
  builtInFunctions.get(name) ?? addedFunctions.get(name);

export const functionNames = (): string[] => [...builtInFunctions.keys(), ...addedFunctions.keys()];

/** The added functions that may be called in a config, given as JSON with no spaces. */
export const addedFunctionsIn = (json: string): Definition[] =>
  [...addedFunctions.values()].filter(({ name }) => json.includes(`["${name}"`));

export interface CatalogueEntry {
  name: string;
  /** `if`, `case`, `case-eq` and `filter` are there once as each. */
  kind: 'transform' | 'function';
  topic: string;
  /** Such as `["strip", characters?, strings]`. */
  signature: string;
  /** Markdown. */
  summary: string;
  examples: readonly Example[];
}

const entriesOf = (
  kind: CatalogueEntry['kind'],
  topic: string,
  definitions: Definition[],
): CatalogueEntry[] =>
  definitions.map((definition) => {
    const { name, summary, examples } = definition;
    return { name, kind, topic, signature: signatureOf(definition), summary, examples };
  });

/** Every transform and function, for an editor's completion and help. */
export const catalogue: readonly CatalogueEntry[] = [
  ...entriesOf('transform', 'Transforms', transforms),
  ...Object.entries(functionsByTopic).flatMap(([topic, definitions]) =>
    entriesOf('function', topic, definitions),
  ),
];

export const addedCatalogue = (): CatalogueEntry[] =>
  [...addedFunctions.values()].flatMap((each) =>
    entriesOf('function', each.origin?.title ?? 'Added', [each]),
  );
