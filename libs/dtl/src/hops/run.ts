import { compareStrings, type Entity, isDict, type Value } from '@tahini/entity';
import { BY_ID, type JoinIndex } from '../environment';
import type { Frame } from '../frame';
import { Cost, spend } from '../limits';
import { isString, isTrue, toList } from '../values';
import { joinKeys } from './indexes';

/** `_S` first, then an entity for each alias in the order of `datasets`. */
type Row = Value[];
type RowExpression = (row: Row) => Value;

/** How the entities of one alias are found. Numbers other than columns are places in the spec's expressions. */
export interface Stage {
  column: number;
  /** A probe with no key is a scan. */
  probes: { index: JoinIndex; key?: number }[];
  conditions: number[];
}

export interface HopPlan {
  /** The conditions that read no alias. */
  conditions: number[];
  stages: Stage[];
  returns: { columns: number[] } | { expression: number; readsSource: boolean };
  recursion?: { maxDepth: number; excludesRoot: boolean };
  trace?: string;
}

const idOf = (entity: Value): string => (isDict(entity) && typeof entity._id === 'string' ? entity._id : '');

/** Each entity once, by ascending `_id`. */
function inIdOrder(entities: readonly Value[]): readonly Value[] {
  if (entities.length < 2) return entities;
  return entities
    .toSorted((left, right) => compareStrings(idOf(left), idOf(right)))
    .filter((entity, at, sorted) => at === 0 || idOf(entity) !== idOf(sorted[at - 1]!));
}

function compareRows(left: Row, right: Row): number {
  for (let column = 1; column < left.length; column++) {
    const order = compareStrings(idOf(left[column]!), idOf(right[column]!));
    if (order !== 0) return order;
  }
  return 0;
}

class Hop {
  constructor(
    private readonly frame: Frame,
    private readonly plan: HopPlan,
    private readonly expressions: RowExpression[],
  ) {}

  results(sources: Value[]): Value[] {
    const { recursion } = this.plan;
    if (!recursion) return this.step(sources);
    const seen = new Set<string>();
    const found: Value[][] = [];
    let frontier = sources;
    for (let depth = 0; depth < recursion.maxDepth && frontier.length > 0; depth++) {
      frontier = this.step(frontier).filter((entity) => seen.size < seen.add(idOf(entity)).size);
      found.push(frontier);
    }
    const roots = new Set(sources.map(idOf));
    const others = found.flat().filter((entity) => !roots.has(idOf(entity)));
    return [...inIdOrder(recursion.excludesRoot ? others : [...sources, ...others])];
  }

  private step(sources: Value[]): Value[] {
    const { returns, conditions, stages, trace } = this.plan;
    const rows: Row[] = [];
    for (const source of sources) {
      const row = new Array<Value>(stages.length + 1);
      row[0] = source;
      if (this.holds(conditions, row)) this.join(0, row, rows);
    }
    if (trace !== undefined) this.frame.environment.traceHops?.(trace, rows.length);
    const results: Value[] = [];
    if ('columns' in returns) {
      for (const column of returns.columns)
        for (const entity of inIdOrder(rows.map((row) => row[column]!))) results.push(entity);
      return results;
    }
    if (rows.length > 1) rows.sort(compareRows);
    for (let at = 0; at < rows.length; at++) {
      if (at === 0 || returns.readsSource || compareRows(rows[at]!, rows[at - 1]!) !== 0)
        results.push(this.expressions[returns.expression]!(rows[at]!));
    }
    return results;
  }

  private join(at: number, row: Row, rows: Row[]): void {
    const stage = this.plan.stages[at];
    if (!stage) {
      spend(Cost.item);
      rows.push(row.slice());
      return;
    }
    for (const entity of this.candidates(stage, row)) {
      row[stage.column] = entity;
      if (this.holds(stage.conditions, row)) this.join(at + 1, row, rows);
    }
  }

  private candidates({ probes }: Stage, row: Row): readonly Value[] {
    let first: readonly Entity[] | undefined;
    let all: (readonly Entity[])[] | undefined;
    for (const { index, key } of probes) {
      for (const each of key === undefined ? [''] : lookupKeys(index, this.expressions[key]!(row))) {
        const entities = this.frame.environment.datasets?.find(index, each) ?? [];
        spend((entities.length + 1) * Cost.item);
        if (first) (all ??= [first]).push(entities);
        else first = entities;
      }
    }
    return all ? inIdOrder(all.flat()) : (first ?? []);
  }

  private holds(conditions: number[], row: Row): boolean {
    for (const condition of conditions) if (!isTrue(this.expressions[condition]!(row))) return false;
    return true;
  }
}

function lookupKeys(index: JoinIndex, value: Value): string[] {
  if (index.expression !== BY_ID) return joinKeys(value);
  return typeof value === 'string' ? [value] : toList(value).filter(isString);
}

/** The results of each spec are the sources of the next. */
export function runHops(
  frame: Frame,
  source: Value,
  plans: HopPlan[],
  expressions: RowExpression[][],
): Value[] {
  let found = [source];
  for (let at = 0; at < plans.length; at++)
    found = new Hop(frame, plans[at]!, expressions[at]!).results(found);
  return found;
}
