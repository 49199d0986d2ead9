import { type JSONPath, type Node, type ParseError, parseTree } from 'jsonc-parser';

// Each edit changes only the characters of its own value. Nothing is parsed and written again.

/** Undefined unless the text is strict JSON. */
export function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: true });
  return errors.length === 0 ? tree : undefined;
}

const keyOf = (property: Node): string => property.children![0]!.value as string;

export const keysOf = (node: Node | undefined): string[] =>
  node?.type === 'object' ? [...new Set(node.children!.map(keyOf))] : [];

/** Of a repeated key the last counts, as in the hub. */
export function descend(node: Node | undefined, ...path: JSONPath): Node | undefined {
  return path.reduce((parent, step) => {
    if (typeof step === 'number') return parent?.type === 'array' ? parent.children![step] : undefined;
    return parent?.type === 'object'
      ? parent.children!.findLast((each) => keyOf(each) === step)?.children![1]
      : undefined;
  }, node);
}

export const stringOf = (node: Node | undefined): string | undefined =>
  node?.type === 'string' ? (node.value as string) : undefined;

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))![0];
const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, from: number, to: number, content: string): string =>
  text.slice(0, from) + content + text.slice(to);
const indented = (json: string, indent: string): string => json.replaceAll('\n', `\n${indent}`);

/** The value as it is written, without the indentation of the line that it starts on. */
export const jsonOf = (text: string, node: Node): string =>
  text.slice(node.offset, endOf(node)).replaceAll(`\n${indentAt(text, node.offset)}`, '\n');

/** Adds an item or a property as number `at`, laid out as its neighbours are. */
function withEntry(text: string, parent: Node, at: number, entry: string): string {
  const siblings = parent.children!;
  const outer = indentAt(text, parent.offset);
  const [first, neighbour] = [siblings[0], siblings[at - 1]];
  if (!first) {
    const content =
      parent.type === 'object' ? `${indented(`\n${entry}`, `${outer}  `)}\n${outer}` : indented(entry, outer);
    return splice(text, parent.offset + 1, endOf(parent) - 1, content);
  }
  const lead = /\r?\n[ \t]*$/.exec(text.slice(parent.offset, first.offset))?.[0];
  const content = indented(entry, indentAt(text, first.offset));
  return neighbour
    ? splice(text, endOf(neighbour), endOf(neighbour), `,${lead ?? ' '}${content}`)
    : splice(text, first.offset, first.offset, `${content},${lead ?? ' '}`);
}

export const insertItem = (text: string, list: JSONPath, at: number, json: string): string =>
  withEntry(text, descend(treeOf(text), ...list)!, at, json);

/**
 * Makes the objects on the way if they are missing. A new key comes last, or right `before` another. Text that is no
 * JSON stays as it is.
 */
export function setValue(text: string, path: JSONPath, json: string, before?: string): string {
  const tree = treeOf(text);
  if (!tree) return text;
  const node = descend(tree, ...path);
  if (node) return splice(text, node.offset, endOf(node), indented(json, indentAt(text, node.offset)));
  const parent = descend(tree, ...path.slice(0, -1));
  if (parent?.type !== 'object') return setValue(setValue(text, path.slice(0, -1), '{}'), path, json);
  const at = parent.children!.findIndex((each) => keyOf(each) === before);
  return withEntry(
    text,
    parent,
    at < 0 ? parent.children!.length : at,
    `${JSON.stringify(path.at(-1))}: ${json}`,
  );
}

export function removeValue(text: string, path: JSONPath): string {
  const node = descend(treeOf(text), ...path);
  if (!node?.parent) return text;
  const entry = node.parent.type === 'property' ? node.parent : node;
  const parent = entry.parent!;
  const at = parent.children!.indexOf(entry);
  const [before, next] = [parent.children![at - 1], parent.children![at + 1]];
  if (before) return splice(text, endOf(before), endOf(entry), '');
  return next
    ? splice(text, entry.offset, next.offset, '')
    : splice(text, parent.offset + 1, endOf(parent) - 1, '');
}
