import { findNodeAtLocation, type JSONPath, type Node } from 'jsonc-parser';

/** The part of JSON Schema that the hub's `configSchema` uses. */
export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  type?: string | string[];
  description?: string;
  format?: string;
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  /** Of a `system` option: the types that it may name. */
  systemTypes?: string[];
}

export const childOf = (node: Node | undefined, step: string | number): Node | undefined =>
  node && findNodeAtLocation(node, [step]);

/** The plain schemas that `schema` stands for. Of connectors, the node's `type` picks one. */
function alternativesOf(root: Schema, schema: Schema, node?: Node): Schema[] {
  if (schema.$ref) return alternativesOf(root, root.$defs?.[schema.$ref.split('/').at(-1)!] ?? {}, node);
  const choices = schema.oneOf ?? schema.anyOf;
  if (!choices) return [schema];
  const types = choices.flatMap(({ properties }) => (properties?.type?.const ? [properties.type] : []));
  if (types.length < choices.length)
    return [schema, ...choices.flatMap((each) => alternativesOf(root, each, node))];
  const type: unknown = childOf(node, 'type')?.value ?? types.find((each) => each.default)?.const;
  const chosen = choices.find(({ properties }) => properties!.type!.const === type);
  const anyType = { description: chosen?.properties!.type!.description, anyOf: types };
  return [{ required: ['type'], ...chosen, properties: { ...chosen?.properties, type: anyType } }];
}

function stepInto({ properties = {}, additionalProperties, items }: Schema, step: string | number): Schema[] {
  if (typeof step === 'number') return items ? [items] : [];
  if (Object.hasOwn(properties, step)) return [properties[step]!];
  return typeof additionalProperties === 'object' ? [additionalProperties] : [];
}

/** What may stand at a path of a config of this kind. */
export function schemasAt(root: Schema, kind: string, tree: Node | undefined, path: JSONPath): Schema[] {
  let node = tree;
  let schemas = alternativesOf(root, { $ref: kind }, node);
  for (const step of path) {
    const child = (node = childOf(node, step));
    schemas = schemas
      .flatMap((each) => stepInto(each, step))
      .flatMap((each) => alternativesOf(root, each, child));
  }
  return schemas;
}

const IN_WORDS: Record<string, string> = { array: 'list', string: 'text' };

export const typesOf = (schemas: Schema[]): string[] => [
  ...new Set(schemas.flatMap(({ type }) => type ?? []).filter((type) => type !== 'null')),
];

export const describeTypes = (schemas: Schema[]): string =>
  typesOf(schemas)
    .map((type) => IN_WORDS[type] ?? type)
    .join(' or ');
