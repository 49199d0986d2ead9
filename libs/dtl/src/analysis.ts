import type { JoinIndex } from './environment';
import type { Matcher } from './glob';
import { selects } from './naming';
import {
  type Block,
  constantOf,
  type Hops,
  isCallOf,
  type Node,
  nodesIn,
  type Path,
  type Variable,
} from './syntax';

/** Inherited by the target, or needed to pass a filtered entity on. */
const ALWAYS_READ = ['_id', '_deleted', '_filtered'];

/** The nodes of each rule that `default` reaches. */
export function reachableRules(rules: ReadonlyMap<string, Block>): Map<string, Node[]> {
  const reached = new Map<string, Node[]>();
  const names = new Set(rules.has('default') ? ['default'] : []);
  for (const name of names) {
    const nodes = nodesIn(rules.get(name)!);
    reached.set(name, nodes);
    for (const node of nodes) if (node.kind === 'rule') names.add(node.name);
  }
  return reached;
}

export function indexesIn(nodes: Node[]): JoinIndex[] {
  const indexes = nodes.flatMap((node) => {
    if (node.kind === 'index') return [node.index];
    if (node.kind !== 'hops') return [];
    return node.specs.flatMap(({ plan }) =>
      plan.stages.flatMap(({ probes }) => probes.map(({ index }) => index)),
    );
  });
  return [...new Set(indexes)];
}

export const arePure = (nodes: Node[]): boolean =>
  !nodes.some(
    (node) =>
      node.kind === 'secret' ||
      (node.kind === 'path' && node.variable.name === '_B') ||
      (node.kind === 'call' && node.definition.impurity?.(node.count)),
  );

/** A matcher for each thing that is read. Undefined stands for the whole entity. */
type Reads = (Matcher | undefined)[];

function matcherOf(reads: Reads): Matcher | undefined {
  if (!reads.every((matcher) => matcher !== undefined)) return undefined;
  return (name) => ALWAYS_READ.includes(name) || reads.some((matches) => matches(name));
}

/** Tells the top-level fields of the source that may matter. Undefined if all may. */
export function fieldsRead(rules: Map<string, Node[]>): Matcher | undefined {
  return matcherOf(
    [...rules].flatMap(([name, nodes]) =>
      nodes.flatMap((node) => [
        ...readThrough(node, ({ source }) => source !== undefined),
        // "is-changed" reads the outermost source from any rule.
        ...(name === 'default' || isCallOf(node, 'is-changed') ? readByItself(node) : []),
      ]),
    ),
  );
}

/** The same for the entities that joins find in a dataset, but for the keys that they are found by. */
export function joinedFieldsRead(rules: Map<string, Node[]>, dataset: string): Matcher | undefined {
  const all = [...rules.values()].flat();
  const appliedTo = new Map<Node, string>();
  for (const node of all) {
    const [, rule, hops] = isCallOf(node, 'apply-hops') ? node.args : [];
    if (rule?.kind === 'rule') appliedTo.set(hops!, rule.name);
  }
  const readByRule = (name: string): Reads => [
    ...rules.get(name)!.flatMap((node) => [...readThrough(node, isNamed('_S')), ...readByItself(node)]),
    ...all.flatMap((node) => readThrough(node, ({ name, source }) => name === '_P' && source !== undefined)),
  ];
  const readOfResults = (hops: Hops): Reads =>
    hops.specs.flatMap(({ plan: { returns, stages, recursion } }, at) => {
      const columns = 'columns' in returns ? returns.columns : [];
      if (
        !stages.some(({ column, probes }) => columns.includes(column) && probes[0]!.index.dataset === dataset)
      )
        return [];
      const rule = at === hops.specs.length - 1 && !recursion ? appliedTo.get(hops) : undefined;
      return rule === undefined ? [undefined] : readByRule(rule);
    });
  return matcherOf(
    all.flatMap((node) => [
      ...readThrough(node, (variable) => variable.dataset === dataset),
      ...(node.kind === 'hops' ? readOfResults(node) : []),
      ...(node.kind === 'index' && node.index.dataset === dataset ? [undefined] : []),
    ]),
  );
}

const isNamed = (name: string) => (variable: Variable) => variable.name === name;

const readByPath = ({ variable, steps: [first] }: Path): Matcher | undefined =>
  first && variable.source !== 'holds' ? (name) => selects(first, name) : undefined;

/** What a node reads of the entities in some variables. */
function readThrough(node: Node, isChosen: (variable: Variable) => boolean): Reads {
  if (node.kind === 'path') return isChosen(node.variable) ? [readByPath(node)] : [];
  if (node.kind !== 'hops' || !isChosen(node.source)) return [];
  const { recursion, returns } = node.specs[0]!.plan;
  const returnsSource =
    recursion?.excludesRoot === false || ('columns' in returns && returns.columns.includes(0));
  return returnsSource ? [undefined] : [];
}

/** What a call such as `copy` reads of its rule's source. */
const readByItself = (node: Node): Reads =>
  node.kind === 'call' && node.definition.reads
    ? [node.definition.reads(...node.args.map((argument) => constantOf(argument)?.value))]
    : [];
