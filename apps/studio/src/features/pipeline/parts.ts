import type { JSONPath, Node } from 'jsonc-parser';
import {
  descend,
  insertItem,
  jsonOf,
  keysOf,
  removeValue,
  setValue,
  stringOf,
  treeOf,
} from '../editor/json-edits';

/** A node of the graph, and where it is in the pipe's text. */
export interface Part {
  role: 'source' | 'transform' | 'sink';
  path: JSONPath;
  /** Undefined for a source or a sink that is not written. */
  node?: Node;
}

/** Lists and `chained` transforms only group their steps. A conditional one is a step of its own. */
function stepsIn(node: Node | undefined, path: JSONPath): Part[] {
  if (!node || node.type === 'null') return [];
  if (node.type === 'array') return node.children!.flatMap((item, at) => stepsIn(item, [...path, at]));
  if (stringOf(descend(node, 'type')) !== 'chained') return [{ role: 'transform', path, node }];
  return stepsIn(descend(node, 'transforms'), [...path, 'transforms']);
}

/** The source, each transform and the sink. None while the text is no JSON object. */
export function partsOf(text: string): Part[] {
  const tree = treeOf(text);
  if (tree?.type !== 'object') return [];
  const end = (role: Part['role']): Part => ({ role, path: [role], node: descend(tree, role) });
  return [end('source'), ...stepsIn(descend(tree, 'transform'), ['transform']), end('sink')];
}

export function typeOf({ role, node }: Part): string | undefined {
  const type = stringOf(descend(node, 'type')) ?? stringOf(node);
  return type ?? (role === 'sink' ? 'dataset' : undefined);
}

/** Puts a transform right after part number `after`. */
export function addStep(text: string, after: number, json: string): string {
  const parts = partsOf(text);
  if (parts.length === 2) {
    const tree = treeOf(text);
    const keys = keysOf(tree);
    const empty = descend(tree, 'transform');
    if (!empty || empty.type === 'null')
      return setValue(text, ['transform'], json, keys[keys.indexOf('source') + 1 || -1]);
    if (empty.type === 'array') return insertItem(text, ['transform'], empty.children!.length, json);
    return setValue(text, ['transform'], `[${jsonOf(text, empty)}, ${json}]`);
  }
  const { path, node } = parts[Math.max(after, 1)]!;
  const [at, side] = [path.at(-1), Math.min(after, 1)];
  if (typeof at === 'number') return insertItem(text, path.slice(0, -1), at + side, json);
  return insertItem(setValue(text, path, `[${jsonOf(text, node!)}]`), path, side, json);
}

export function removeStep(text: string, index: number): string {
  const { path } = partsOf(text)[index]!;
  const removed = path.at(-1) === 'transforms' ? setValue(text, path, '[]') : removeValue(text, path);
  const left = descend(treeOf(removed), 'transform');
  return left?.type === 'array' && left.children!.length === 0
    ? removeValue(removed, ['transform'])
    : removed;
}

/** The steps change places, and the lists around them stay as they are. */
export function moveStep(text: string, from: number, to: number): string {
  const parts = partsOf(text);
  const moved = parts.toSpliced(from, 1).toSpliced(to, 0, parts[from]!);
  return parts.reduce(
    (edited, part, at) =>
      moved[at] === part ? edited : setValue(edited, part.path, jsonOf(text, moved[at]!.node!)),
    text,
  );
}

/** Undefined when the sink writes no dataset, or only a variable or a condition can tell. */
export function datasetWrittenBy(id: string, sink: Part): string | undefined {
  return typeOf(sink) === 'dataset' ? (stringOf(descend(sink.node, 'dataset')) ?? id) : undefined;
}

/** A merge follows each id with an alias. */
export function datasetsReadBy({ node }: Part): string[] {
  const named = descend(node, 'datasets')?.children ?? [descend(node, 'dataset')];
  const hasAliases = stringOf(descend(node, 'type')) === 'merge';
  return named
    .flatMap((each) => stringOf(each) ?? [])
    .map((name) => (hasAliases ? name.replace(/ \S+$/, '') : name));
}

/** A source over several datasets gets one more. Any other then reads this one alone. */
export function withInput(text: string, dataset: string): string {
  const source = partsOf(text)[0]!;
  if (datasetsReadBy(source).includes(dataset)) return text;
  if (typeOf(source) === 'dataset') return setValue(text, ['source', 'dataset'], JSON.stringify(dataset));
  const list = descend(source.node, 'datasets');
  if (list?.type !== 'array')
    return setValue(text, ['source'], JSON.stringify({ type: 'dataset', dataset }, null, 2));
  let number = list.children!.length + 1;
  while (list.children!.some((each) => stringOf(each)?.endsWith(` d${number}`))) number++;
  const name = typeOf(source) === 'merge' ? `${dataset} d${number}` : dataset;
  return insertItem(text, ['source', 'datasets'], list.children!.length, JSON.stringify(name));
}
