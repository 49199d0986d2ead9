import { type Entity, equalityKey, type Value } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import { js, Name } from '../code';
import { BY_ID, type JoinIndex } from '../environment';
import { generateLambda } from '../generator';
import { onOwnBudget } from '../limits';
import { type CompileOptions, Parser } from '../parser';
import { freeVariables, type Lambda, type Variable } from '../syntax';
import { toList } from '../values';
import { isIndexable } from './indexes';

/** One side of an equality that joins, outside a transform: in a merge, or a subset. */
export interface EntityKey {
  /** Which of the aliases it reads. */
  alias: number;
  /** The same for two expressions that give the same keys, whatever their alias. */
  expression: string;
  /** As `joinKeys` gives them. */
  keysOf: JoinIndex['keysOf'];
  /** The value behind one of the entity's keys. */
  valueBehind(entity: Entity, key: string): Value;
}

/** Throws the first Problem, with `at.path` relative to `json`. */
export function compileKey(json: Value, aliases: readonly string[], options: CompileOptions): EntityKey {
  const [parser, row] = [new Parser(options), new Name()];
  const binds = aliases.map((name): Variable => ({ name, code: js`${row}[0]` }));
  const body = parser.expression(json, [], new Map(binds.map((variable) => [variable.name, variable])));
  if (parser.errors[0]) throw parser.errors[0];
  const read = new Set(freeVariables(body));
  const alias = binds.findIndex((variable) => read.has(variable));
  if (read.size !== 1 || alias < 0) {
    throw new Problem('dtl-bad-key', {
      problem: 'This must read exactly one entity.',
      remedy: `Use a path that starts with one of: ${aliases.map((name) => `"${name}."`).join(', ')}.`,
    });
  }
  if (!isIndexable(body)) {
    throw new Problem('dtl-bad-key', {
      problem: 'This depends on more than the entity, such as the time or another dataset.',
      remedy: 'Compute the value in an earlier pipe.',
    });
  }
  const lambda: Lambda = { kind: 'lambda', parameter: row, binds, body };
  const index = parser.indexes.byKey('', false, lambda, 0);
  let evaluate: ((row: Entity[]) => Value) | undefined;
  const isById = index.expression === BY_ID;
  return {
    alias,
    expression: index.expression,
    keysOf: (entity, onFailure) =>
      isById ? index.keysOf(entity).map(equalityKey) : index.keysOf(entity, onFailure),
    valueBehind: (entity, key) =>
      toList(onOwnBudget(() => (evaluate ??= generateLambda(lambda))([entity]))).find(
        (value) => equalityKey(value) === key,
      ) ?? null,
  };
}
