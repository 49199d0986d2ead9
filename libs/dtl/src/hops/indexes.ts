import { encodeSorted, type Entity, equalityKey, type Value } from '@tahini/entity';
import { versionedName } from '../definition';
import { BY_ID, type JoinIndex, SCAN } from '../environment';
import { generateLambda } from '../generator';
import { onOwnBudget } from '../limits';
import { childrenOf, type Lambda, type Node, nodesIn } from '../syntax';
import { toList } from '../values';

/** The keys under which a value joins: one for each item that is not null. */
export function joinKeys(value: Value): string[] {
  if (!Array.isArray(value)) return value === null ? [] : [equalityKey(value)];
  return [...new Set(toList(value).flatMap((item) => (item === null ? [] : equalityKey(item))))];
}

/** Whether a key expression gives the same keys for an entity whenever and wherever it is run. */
export const isIndexable = (key: Node): boolean =>
  nodesIn(key).every(
    (node) =>
      node.kind !== 'frame' &&
      node.kind !== 'hops' &&
      !(node.kind === 'call' && node.definition.impurity?.(node.count)),
  );

/** Hands out one object for each distinct index. */
export class Indexes {
  private readonly known = new Map<string, JoinIndex>();

  byId(dataset: string, tracked: boolean): JoinIndex {
    return this.intern(dataset, BY_ID, tracked, ({ _id }) => (typeof _id === 'string' ? [_id] : []));
  }

  scan(dataset: string, tracked: boolean): JoinIndex {
    return this.intern(dataset, SCAN, tracked, () => ['']);
  }

  /** `key` takes a row of the hop, and reads only its `column`. */
  byKey(dataset: string, tracked: boolean, key: Lambda, column: number): JoinIndex {
    const { body } = key;
    if (body.kind === 'path' && body.steps.length === 1 && body.steps[0]!.key === '_id') {
      return this.byId(dataset, tracked);
    }
    let evaluate: ((row: Entity[]) => Value) | undefined;
    return this.intern(dataset, encodeSorted(canonical(body)), tracked, (entity, onFailure) => {
      const row: Entity[] = [];
      row[column] = entity;
      try {
        return onOwnBudget(() => joinKeys((evaluate ??= generateLambda(key))(row)));
      } catch (error) {
        // Or one bad entity would fail every lookup in the dataset.
        onFailure?.(error);
        return [];
      }
    });
  }

  private intern(
    dataset: string,
    expression: string,
    tracked: boolean,
    keysOf: JoinIndex['keysOf'],
  ): JoinIndex {
    const identity = JSON.stringify([dataset, expression, tracked]);
    if (!this.known.has(identity)) this.known.set(identity, { dataset, expression, tracked, keysOf });
    return this.known.get(identity)!;
  }
}

/** All that decides an expression's value, and nothing else. Indexes are stored under this, so it must not change. */
function canonical(node: Node): Value {
  switch (node.kind) {
    case 'path':
      return [
        node.variable.name === '_' ? '_.' : '.',
        ...node.steps.map(({ key, inAnyNamespace, identity }): Value => {
          if (inAnyNamespace) return { any: key };
          return identity === undefined ? key : { ids: identity };
        }),
      ];
    case 'constant':
      return node.value === undefined ? [] : ['literal', node.value as Value];
    case 'naming':
      return node.naming.fingerprint;
    case 'call':
      return [versionedName(node.definition), ...node.args.map(canonical)];
    default:
      return canonical(childrenOf(node)[0]!);
  }
}
