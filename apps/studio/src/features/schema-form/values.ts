import type { JSONPath, Node } from 'jsonc-parser';
import { type Schema, schemasAt, typesOf } from '../editor/language/grammar';
import { descend, keysOf, removeValue, setValue, treeOf } from '../editor/json-edits';

/** A JSON text, and the name in `$defs` of the schema that it follows. */
export interface Described {
  schema: Schema;
  kind: string;
  text: string;
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** What is no number or flag stays a string, so `$ENV(port)` fits in any field. A number keeps its digits. */
export function jsonOfTyped(typed: string, schemas: Schema[], current?: Node): string {
  const known = typesOf(schemas);
  const staysText = current?.type === 'string' && (known.length === 0 || known.includes('string'));
  const may = (...types: string[]): boolean =>
    !staysText && (known.length === 0 || types.some((type) => known.includes(type)));
  const isLiteral = NUMBER.test(typed)
    ? may('number', 'integer')
    : /^(true|false)$/.test(typed) && may('boolean');
  return isLiteral ? typed : JSON.stringify(typed);
}

export const choicesOf = (schemas: Schema[]): string[] => [
  ...new Set(
    schemas
      .flatMap((each) => each.enum ?? (each.type === 'boolean' ? [true, false] : [each.const]))
      .filter((value) => ['string', 'number', 'boolean'].includes(typeof value))
      .map(String),
  ),
];

export const propertiesOf = (schemas: Schema[]): Record<string, Schema> =>
  Object.fromEntries(schemas.flatMap(({ properties = {} }) => Object.entries(properties)));

/** The types that a connector's schema lets one choose between. */
export const variantsOf = (schemas: Schema[]): Schema[] =>
  propertiesOf(schemas).type?.anyOf?.filter((each) => each.const) ?? [];

export function blankOf(schemas: Schema[]): string {
  const types = typesOf(schemas);
  if (types.includes('string')) return '""';
  return types.includes('object') || schemas.some(({ properties }) => properties)
    ? '{}'
    : types.includes('array')
      ? '[]'
      : '""';
}

/** Drops the options that only the old type has. Those of both stay, and so do keys that neither knows. */
export function withType({ schema, kind, text }: Described, path: JSONPath, type: string): string {
  const optionsIn = (config: string): string[] =>
    Object.keys(propertiesOf(schemasAt(schema, kind, treeOf(config), path)));
  const changed = setValue(text, [...path, 'type'], JSON.stringify(type));
  const [old, kept] = [optionsIn(text), optionsIn(changed)];
  return keysOf(descend(treeOf(changed), ...path))
    .filter((key) => old.includes(key) && !kept.includes(key))
    .reduce((config, key) => removeValue(config, [...path, key]), changed);
}
