import { type Entity, Overlay, type Value } from '@tahini/entity';
import { type ConfigPath, Problem } from '@tahini/problem';
import { arePure, fieldsRead, indexesIn, joinedFieldsRead, reachableRules } from './analysis';
import type { Environment, JoinIndex } from './environment';
import { Frame, type Observer, Outcome } from './frame';
import { asProblem, generate } from './generator';
import { MAX_TRACE_ENTRIES, renewBudget } from './limits';
import { lint, type Samples } from './lint';
import { type CompileOptions, Parser } from './parser';
import { ruleScope } from './scope';
import { type Block, isCallOf, type Node, nodesIn } from './syntax';
import { requireId } from './transforms/entities';

export interface Trace {
  /** In the order of evaluation: each path and call with its value, and each transform with the target after it. */
  entries: { path: ConfigPath; value: Value }[];
  /** Whether entries past the limit were left out. */
  isCutShort: boolean;
  entities: Entity[];
  error?: Problem;
}

export interface CompiledTransform {
  /** Every index that `find` can be called with. */
  indexes: readonly JoinIndex[];
  /** Undefined when it may read every top-level field. A `_filtered` source is passed on with what it has. */
  readsField?: (name: string) => boolean;
  /** The same for the entities that it finds in a dataset. What their indexes read does not count. */
  readsJoinedField(dataset: string): ((name: string) => boolean) | undefined;
  /**
   * Whether the same source and the same joined entities always give the same output. It turns false once `ni` has
   * numbered a URI prefix from the data, since the number depends on the entities before.
   */
  isPure: boolean;
  /** Whether it calls `environment.previousVersion`. */
  readsPreviousVersion: boolean;
  /**
   * Pushes created entities, then the target, and gives false if the rule discarded that. Changes no entity that it
   * reads, and pushes nothing if it throws.
   */
  run(source: Entity, environment: Environment, output: Entity[]): boolean;
  trace(source: Entity, environment: Environment): Trace;
}

export interface CompiledExpression {
  indexes: readonly JoinIndex[];
  evaluate(source: Entity, environment?: Environment): Value;
}

/** Runs a program, and on an error runs its observed twin to learn the place. So places cost nothing until needed. */
class Program<Result> {
  private readonly fast: (frame: Frame) => Result;
  private observedTwin?: (frame: Frame) => Result;

  constructor(
    private readonly entry: Node,
    private readonly rules: ReadonlyMap<string, Block>,
    private readonly finish: (frame: Frame, result: Result) => void = () => {},
  ) {
    this.fast = generate(entry, rules, false);
  }

  run(source: Entity, environment: Environment, output: Entity[]): Result {
    const before = output.length;
    try {
      return this.execute(this.fast, new Frame(source, environment, output));
    } catch (thrown) {
      output.length = before;
      const error = asProblem(thrown);
      if (!(error instanceof Problem)) throw error;
      const replayed = this.observe(source, environment, []);
      throw replayed?.code === error.code ? replayed : forEntity(error, source);
    }
  }

  observe(
    source: Entity,
    environment: Environment,
    output: Entity[],
    observer?: Observer,
  ): Problem | undefined {
    this.observedTwin ??= generate(this.entry, this.rules, true);
    const quiet = { ...environment, sleep: () => {}, traceHops: undefined };
    try {
      this.execute(this.observedTwin, new Frame(source, quiet, output, observer));
      return undefined;
    } catch (thrown) {
      const error = asProblem(thrown);
      if (!(error instanceof Problem)) throw error;
      return forEntity(error, source);
    }
  }

  private execute(program: (frame: Frame) => Result, frame: Frame): Result {
    renewBudget();
    const result = program(frame);
    this.finish(frame, result);
    return result;
  }
}

function forEntity({ code, at, problem, remedy, kind }: Problem, { _id }: Entity): Problem {
  const entity = typeof _id === 'string' ? `Entity ${JSON.stringify(_id)}: ` : '';
  return new Problem(code, { at, problem: entity + problem, remedy, kind });
}

/** Throws the first Problem, with `at.path` relative to `rules`. */
export function compileTransform(rules: Value, options: CompileOptions = {}): CompiledTransform {
  const parser = new Parser(options);
  const blocks = parser.rules(rules);
  if (parser.errors[0]) throw parser.errors[0];
  const reached = reachableRules(blocks);
  const nodes = [...reached.values()].flat();
  const creates = nodes.some((node) => isCallOf(node, 'create'));
  const { idRequired, naming } = parser;
  const isPure = arePure(nodes);
  const prefixesInConfig = naming.undeclaredPrefixes;

  const program = new Program<Outcome>({ kind: 'rule', name: 'default', at: [] }, blocks, (frame, outcome) =>
    pushTarget(frame, outcome, idRequired, creates),
  );
  return {
    indexes: indexesIn(nodes),
    readsField: fieldsRead(reached),
    readsJoinedField: (dataset) => joinedFieldsRead(reached, dataset),
    get isPure() {
      return isPure && naming.undeclaredPrefixes === prefixesInConfig;
    },
    readsPreviousVersion: nodes.some((node) => isCallOf(node, 'is-changed')),
    run(source, environment, output) {
      if (source._filtered !== true) return program.run(source, environment, output) !== Outcome.discarded;
      output.push(source);
      return true;
    },
    trace(source, environment) {
      const trace: Trace = { entries: [], isCutShort: false, entities: [] };
      if (source._filtered === true) return { ...trace, entities: [source] };
      trace.error = program.observe(source, environment, trace.entities, (path, value) => {
        if (trace.entries.length < MAX_TRACE_ENTRIES) trace.entries.push({ path, value });
        else trace.isCutShort = true;
      });
      return trace;
    },
  };
}

const allFields = new Overlay(() => true);

function pushTarget(frame: Frame, outcome: Outcome, idRequired: boolean, creates: boolean): void {
  if (outcome === Outcome.discarded) return;
  const source = frame.source as Entity;
  let { target } = frame;
  if (target._id === undefined || target._id === null) {
    if (source._id !== undefined && source._id !== null) {
      target =
        target._id === null ? { ...target, _id: source._id } : allFields.over({ _id: source._id }, target);
    } else if (outcome === Outcome.filtered ? idRequired : creates && Object.keys(target).length === 0) {
      // With no id there is nothing to delete, and a source that only holds other entities needs no target.
      return;
    }
  }
  if (idRequired && typeof target._id !== 'string') requireId(target, 'The target', ['default']);
  if (source._deleted === true && target._deleted === undefined) target._deleted = true;
  if (outcome === Outcome.filtered) target._filtered = true;
  frame.output.push(target);
}

/** All the compile errors, and the linter's warnings. */
export function checkTransform(
  rules: Value,
  options: CompileOptions & { samples?: Samples } = {},
): { errors: Problem[]; warnings: Problem[] } {
  const parser = new Parser(options);
  lint(parser, parser.rules(rules), options.samples);
  return { errors: parser.errors, warnings: parser.warnings };
}

/** An expression on its own, such as a subset or one side of a merge's equality. `alias` is another name for `_S`. */
export function compileExpression(
  expression: Value,
  options: CompileOptions & { alias?: string } = {},
): CompiledExpression {
  const parser = new Parser(options);
  const scope = new Map(ruleScope(true));
  if (options.alias) scope.set(options.alias, scope.get('_S')!);
  const node = parser.expression(expression, [], scope);
  if (parser.errors[0]) throw parser.errors[0];
  const program = new Program<Value>(node, new Map());
  return {
    indexes: indexesIn(nodesIn(node)),
    evaluate: (source, environment = {}) => program.run(source, environment, []),
  };
}
