import type { JSONPath, Node } from 'jsonc-parser';
import { formatJson } from './format';
import { descend, removeValue, setValue, treeOf } from './json-edits';
import { preferences } from './preferences';

export const nodeAt = (text: string, path: JSONPath): Node | undefined => descend(treeOf(text), ...path);

/** CodeMirror counts a line break as one character, and the offsets of findings must agree with it. */
export const withPlainLines = (text: string): string => text.replace(/\r\n?/g, '\n');

/** As `setValue`, with the value formatted as the user prefers. */
export const withJson = (text: string, path: JSONPath, json: string): string =>
  setValue(text, path, formatJson(json, preferences())!.trimEnd());

/** As `withJson`. Undefined removes the value. */
export const withValue = (text: string, path: JSONPath, value: unknown): string =>
  value === undefined ? removeValue(text, path) : withJson(text, path, JSON.stringify(value));

export type Options = Partial<Record<string, unknown>>;

export const optionsOf = (value: unknown): Options | undefined =>
  typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;

/** Undefined while the text is no JSON object. Only for looking: numbers in it may be rounded. */
export function outline(text: string): Options | undefined {
  try {
    return optionsOf(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export const configText = (config: Options): string => formatJson(JSON.stringify(config), preferences())!;
