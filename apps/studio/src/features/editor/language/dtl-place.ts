import type { JSONPath, Node } from 'jsonc-parser';
import { keysOf } from '../json-edits';
import { childOf } from './grammar';

/** What DTL takes at a place. */
export type Expected =
  | 'transforms'
  | 'transform-name'
  | 'expression'
  | 'function-name'
  | 'rule'
  | 'dataset'
  | 'property'
  | 'hops'
  | 'aliased-dataset'
  | 'data';

export interface DtlPlace {
  expected: Expected;
  /** The innermost call around the place. */
  call?: { name: string; kind: 'transform' | 'function' };
  ruleNames: string[];
  /** The datasets of the hops or the merge around the place, by alias. */
  aliases: Map<string, string>;
}

function aliasesIn(holder: Node | undefined): [alias: string, dataset: string][] {
  return (childOf(holder, 'datasets')?.children ?? []).flatMap(({ value }): [string, string][] => {
    const [, dataset, alias] = /^(.+) (\S+)$/.exec(String(value)) ?? [];
    return dataset && alias ? [[alias, dataset]] : [];
  });
}

function argumentOfTransform(name: string, index: number, count: number): Expected {
  const isLast = index === count;
  if (name === 'comment') return 'data';
  if (name === 'if' && index > 1) return 'transforms';
  if (name === 'case' && (index % 2 === 0 || (isLast && index > 1))) return 'transforms';
  if (name === 'case-eq' && index > 2 && (index % 2 === 1 || isLast)) return 'transforms';
  return ['copy', 'remove'].includes(name) || (name === 'rename' && index === 1) ? 'property' : 'expression';
}

function argumentOfFunction(name: string, index: number): Expected {
  if (name === 'literal') return 'data';
  if (name === 'hops' || (name === 'apply-hops' && index > 1)) return 'hops';
  if (index > 1) return 'expression';
  return name.startsWith('apply') ? 'rule' : name === 'lookup-entity' ? 'dataset' : 'expression';
}

/** How many steps lead to where DTL begins: a rule, or an expression in a source. */
function startOf(path: JSONPath): { length: number; expected: Expected } | undefined {
  const rules = path.indexOf('rules');
  if (path[0] === 'transform' && rules > 0) return { length: rules + 2, expected: 'transforms' };
  const depths: Partial<Record<string, number>> = { subset: 2, equality: 3, equality_sets: 4 };
  const length = path[0] === 'source' ? depths[path[1] ?? ''] : undefined;
  return length ? { length, expected: 'expression' } : undefined;
}

/** Undefined outside DTL. It works on a config that is only half written. */
export function dtlPlaceAt(tree: Node | undefined, path: JSONPath): DtlPlace | undefined {
  const start = startOf(path);
  if (!start || path.length < start.length) return undefined;
  const holder = path.slice(0, start.length - 1).reduce(childOf, tree);
  const place: DtlPlace = {
    expected: start.expected,
    ruleNames: keysOf(holder),
    aliases: new Map(path[0] === 'source' ? aliasesIn(childOf(tree, 'source')) : []),
  };
  let node = childOf(holder, path[start.length - 1]!);
  for (const step of path.slice(start.length)) {
    const { expected } = place;
    const name: unknown = node?.children?.[0]?.value;
    const kind = expected === 'transforms' ? 'transform' : 'function';
    if (expected === 'hops') {
      for (const [alias, dataset] of aliasesIn(node)) place.aliases.set(alias, dataset);
      const takesExpression = ['where', 'return', 'subsets', 'prefilters'].includes(step as string);
      place.expected = step === 'datasets' ? 'aliased-dataset' : takesExpression ? 'expression' : 'data';
    } else if (typeof step === 'number' && ['transforms', 'expression', 'property'].includes(expected)) {
      const isList = childOf(node, 0)?.type === 'array';
      if (typeof name === 'string') place.call = { name, kind };
      if (step === 0 && !isList) place.expected = `${kind}-name`;
      else if (typeof name === 'string' && kind === 'transform')
        place.expected = argumentOfTransform(name, step, Math.max(step, node!.children!.length - 1));
      else if (typeof name === 'string' && expected !== 'property')
        place.expected = argumentOfFunction(name, step);
    }
    node = childOf(node, step);
  }
  return place;
}
