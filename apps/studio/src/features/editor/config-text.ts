import {
  applyEdits,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  parse,
  type ParseError,
  parseTree,
} from 'jsonc-parser';
import { formatJson } from './format';
import { preferences } from './preferences';

export function nodeAt(text: string, path: JSONPath): Node | undefined {
  const tree = parseTree(text);
  return tree && findNodeAtLocation(tree, path);
}

/** CodeMirror counts a line break as one character, and the offsets of findings must agree with it. */
export const withPlainLines = (text: string): string => text.replace(/\r\n?/g, '\n');

export const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))![0];

/** Adds the key with a null. The library would spread the neighbouring value over many lines while doing so. */
function withKey(text: string, path: JSONPath, tabSize: number): string {
  const last = nodeAt(text, path.slice(0, -1))?.children?.at(-1);
  if (last?.type !== 'property')
    return applyEdits(text, modify(text, path, null, { formattingOptions: { insertSpaces: true, tabSize } }));
  const content = `,\n${indentAt(text, last.offset)}${JSON.stringify(path.at(-1))}: null`;
  return applyEdits(text, [{ offset: last.offset + last.length, length: 0, content }]);
}

/** Sets one value from JSON text. The rest keeps its layout and its exact numbers. */
export function withJson(text: string, path: JSONPath, json: string): string {
  const style = preferences();
  const placed = nodeAt(text, path) ? text : withKey(text, path, style.indent);
  const { offset, length } = nodeAt(placed, path)!;
  const lines = formatJson(json, style)!.trimEnd().split('\n');
  return (
    placed.slice(0, offset) + lines.join(`\n${indentAt(placed, offset)}`) + placed.slice(offset + length)
  );
}

/** As `withJson`. Undefined removes the value. */
export const withValue = (text: string, path: JSONPath, value: unknown): string =>
  value === undefined
    ? applyEdits(text, modify(text, path, undefined, {}))
    : withJson(text, path, JSON.stringify(value));

export type Options = Partial<Record<string, unknown>>;

export const optionsOf = (value: unknown): Options | undefined =>
  typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;

/** Undefined while the text is no JSON object. Only for looking: numbers in it may be rounded. */
export function outline(text: string): Options | undefined {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors);
  return errors.length === 0 ? optionsOf(value) : undefined;
}

export const configText = (config: Options): string => formatJson(JSON.stringify(config), preferences())!;
