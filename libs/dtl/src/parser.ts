import { type Dict, isDict, type Value } from '@tahini/entity';
import { type ConfigPath, didYouMean, Problem } from '@tahini/problem';
import { builtInTransforms, findFunction, functionNames } from './catalogue';
import { Name } from './code';
import { type Definition, isWritten, type Param, signatureOf } from './definition';
import { Indexes } from './hops/indexes';
import { parseHops } from './hops/spec';
import { MAX_EXPRESSION_DEPTH, MAX_FOLDING_STEPS, onOwnBudget } from './limits';
import { Naming, type NamingOptions } from './naming';
import { splitSteps } from './paths';
import { contextVariable, extended, ruleScope, type Scope } from './scope';
import { mentionsSecret } from './secrets';
import { type Block, type Call, constantOf, isCallOf, type Node, nodesIn } from './syntax';

export interface CompileOptions extends NamingOptions {
  /** Whether every output entity must have a string `_id`. True by default. */
  idRequired?: boolean;
}

const NULL: Node = { kind: 'constant', value: null };

/** Turns JSON into a checked tree. It goes on after an error, so that all of them are found at once. */
export class Parser {
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly indexes = new Indexes();
  readonly naming: Naming;
  readonly idRequired: boolean;
  private ruleNames: string[] = [];

  constructor(options: CompileOptions) {
    this.naming = new Naming(options);
    this.idRequired = options.idRequired ?? true;
  }

  error(code: string, path: ConfigPath, problem: string, remedy?: string): Node {
    this.errors.push(new Problem(code, { at: { path }, problem, remedy }));
    return NULL;
  }

  warn(code: string, path: ConfigPath, problem: string, remedy?: string): void {
    this.warnings.push(new Problem(code, { at: { path }, problem, remedy }));
  }

  rules(json: Value): Map<string, Block> {
    const rules: Dict = isDict(json) ? json : {};
    this.ruleNames = Object.keys(rules);
    if (!this.ruleNames.includes('default')) {
      const remedy = 'Write the rules as {"default": [["copy", "*"]]}.';
      this.error(
        'dtl-missing-rule',
        [],
        'There is no rule named "default", where a transform starts.',
        remedy,
      );
    }
    const blocks = new Map(
      this.ruleNames.map((name) => [name, this.block(rules[name]!, [name], ruleScope(name === 'default'))]),
    );
    this.refuseApplyOfHops(blocks);
    return blocks;
  }

  expression(json: Value, at: ConfigPath, scope: Scope): Node {
    if (typeof json === 'string') return this.text(json, at, scope);
    if (!Array.isArray(json) || json.length === 0) return { kind: 'constant', value: json };
    const [name] = json;
    if (typeof name !== 'string') {
      const remedy = 'To make a list, write ["list", ...].';
      return this.error(
        'dtl-not-a-call',
        at,
        'An expression must start with the name of a function.',
        remedy,
      );
    }
    const definition = findFunction(name);
    if (definition) return this.fold(this.call(definition, json, at, scope));
    const remedy = builtInTransforms.has(name)
      ? 'That is a transform: it belongs directly in a rule, and has no value.'
      : (didYouMean(name, functionNames()) ?? 'To make a list, write ["list", ...].');
    return this.error('dtl-unknown-function', at, `There is no function ${JSON.stringify(name)}.`, remedy);
  }

  private block(json: Value, at: ConfigPath, scope: Scope): Block {
    return { kind: 'block', steps: this.steps(json, at, scope) };
  }

  private steps(json: Value, at: ConfigPath, scope: Scope): Call[] {
    if (!Array.isArray(json)) {
      const remedy = 'Write a transform such as ["copy", "*"], or a list of them.';
      this.error('dtl-not-a-transform', at, 'This is not a transform.', remedy);
      return [];
    }
    const [name] = json;
    if (typeof name !== 'string')
      return json.flatMap((step, index) => this.steps(step, [...at, index], scope));
    const definition = builtInTransforms.get(name);
    if (!definition) {
      const remedy = findFunction(name)
        ? 'That is a function: use its value in a transform, such as "add".'
        : didYouMean(name, builtInTransforms.keys());
      this.error('dtl-unknown-transform', at, `There is no transform ${JSON.stringify(name)}.`, remedy);
    }
    const step = definition && this.call(definition, json, at, scope);
    return step?.kind === 'call' ? [step] : [];
  }

  private text(text: string, at: ConfigPath, scope: Scope): Node {
    const dot = text.indexOf('.');
    const name = text.slice(0, Math.max(dot, 0));
    if (name === '_P' || name === '_R' || scope.has(name)) {
      const names = splitSteps(text.slice(dot + 1));
      const variable = name === '_P' || name === '_R' ? contextVariable(name, names) : scope.get(name)!;
      return { kind: 'path', at, text, variable, steps: names.map((step) => this.naming.selector(step)) };
    }
    if (name === '_') {
      const problem = '"_." has no value here, outside a function that loops, so it is always null.';
      this.warn('dtl-no-current-value', at, problem, 'For the source entity, write "_S.".');
      return NULL;
    }
    if (/^_[stprb]$/.test(name)) {
      const remedy = `Did you mean ${JSON.stringify(name.toUpperCase() + text.slice(dot))}?`;
      this.warn('dtl-not-a-path', at, 'This is plain text, not a path.', remedy);
    }
    if (mentionsSecret(text)) {
      const remedy = 'Secrets are filled in only as the keys of the encryption functions.';
      this.warn('dtl-secret-as-text', at, 'This $SECRET stays as it is written.', remedy);
    }
    return { kind: 'constant', value: text };
  }

  private call(definition: Definition, json: Value[], at: ConfigPath, scope: Scope): Node {
    if (at.length > MAX_EXPRESSION_DEPTH) {
      const problem = `Calls are nested more than ${MAX_EXPRESSION_DEPTH} levels deep.`;
      return this.error('dtl-limit', at, problem, 'Keep partial results on the target, or use "case".');
    }
    const count = json.length - 1;
    const params = paramsFor(definition, count);
    if (!params) {
      const problem = `"${definition.name}" cannot take ${count} argument${count === 1 ? '' : 's'}.`;
      return this.error('dtl-argument-count', at, problem, `Write it as ${signatureOf(definition)}.`);
    }
    let index = 0;
    const args = params.map((param): Node => {
      if (!param) return { kind: 'constant', value: undefined };
      if (param.kind === 'frame') return { kind: 'frame' };
      if (param.kind === 'naming') return { kind: 'naming', naming: this.naming };
      if (param.kind === 'id-required') return { kind: 'constant', value: this.idRequired };
      index++;
      if (param.kind === 'hops') return parseHops(this, json, index, at, scope);
      const place = [...at, index];
      const errorsBefore = this.errors.length;
      const argument = this.argument(param, json[index]!, place, scope);
      return this.errors.length === errorsBefore ? this.prepare(param, argument, place) : argument;
    });
    this.refuseEncryptedSecret(definition, args, at);
    return { kind: 'call', at, definition, args, count };
  }

  private argument({ kind }: Param, json: Value, at: ConfigPath, scope: Scope): Node {
    switch (kind) {
      case 'literal':
        return { kind: 'constant', value: json };
      case 'transforms':
        return this.block(json, at, scope);
      case 'function': {
        const current = { name: '_', code: new Name() };
        const body = this.expression(json, at, extended(scope, current));
        return { kind: 'lambda', parameter: current.code, binds: [current], body };
      }
      case 'patterns':
        return this.isBareList(json, at)
          ? { kind: 'constant', value: json }
          : this.expression(json, at, scope);
      case 'secret':
        return this.secret(json, at, scope);
      case 'rule':
      case 'dataset':
        return this.reference(kind, this.expression(json, at, scope), at);
      default:
        return this.expression(json, at, scope);
    }
  }

  private isBareList(json: Value, at: ConfigPath): boolean {
    if (!Array.isArray(json) || !json.every((item) => typeof item === 'string')) return false;
    const [first = 'list'] = json;
    if (findFunction(first)) return false;
    const remedy = didYouMean(first, ['list']);
    if (remedy)
      this.warn('dtl-bare-list', at, `${JSON.stringify(first)} is taken as a property name.`, remedy);
    return true;
  }

  private secret(json: Value, at: ConfigPath, scope: Scope): Node {
    if (mentionsSecret(json)) return { kind: 'secret', template: json };
    const node = this.expression(json, at, scope);
    if (!nodesIn(node).some((inner) => inner.kind === 'constant' && mentionsSecret(inner.value))) return node;
    const remedy = 'Write the argument as one string, such as "$SECRET(name)".';
    return this.error('dtl-misplaced-secret', at, 'A secret cannot be part of an expression.', remedy);
  }

  /** With a key that the config's author holds, encrypting a secret would be a way to read it. */
  private refuseEncryptedSecret({ name }: Definition, args: Node[], at: ConfigPath): void {
    const [key, plain] = args;
    if (name !== 'encrypt-pki' || plain?.kind !== 'secret') return;
    if (key?.kind === 'secret' && /^\$SECRET\([^()]*\)$/.test(key.template)) return;
    const problem = 'A secret can be encrypted only with a key that is a secret too.';
    this.error('dtl-misplaced-secret', [...at, 2], problem, 'Write the key as "$SECRET(name)".');
  }

  private reference(kind: 'rule' | 'dataset', argument: Node, at: ConfigPath): Node {
    const name = constantOf(argument)?.value;
    if (typeof name !== 'string') {
      const remedy = 'To choose between several, put a call for each inside "if" or "case".';
      return this.error('dtl-bad-argument', at, `The name of the ${kind} must be a constant string.`, remedy);
    }
    if (kind === 'dataset') return { kind: 'index', index: this.indexes.byId(name, true) };
    if (this.ruleNames.includes(name)) return { kind: 'rule', name, at };
    const remedy = didYouMean(name, this.ruleNames) ?? 'Add it beside "default".';
    return this.error('dtl-missing-rule', at, `There is no rule ${JSON.stringify(name)}.`, remedy);
  }

  private prepare(param: Param, argument: Node, at: ConfigPath): Node {
    const { prepare: prepareWith } = param;
    if (!prepareWith) return argument;
    const prepare = (value: Value): unknown => prepareWith(value, this.naming);
    const known = constantOf(argument);
    try {
      const folded = known && { value: onOwnBudget(() => prepare(known.value as Value)) };
      return { kind: 'prepared', argument, prepare, folded };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return this.error(error.code, at, error.problem, error.remedy);
    }
  }

  private fold(node: Node): Node {
    if (node.kind !== 'call' || !node.definition.evaluate || node.definition.impurity?.(node.count))
      return node;
    // Configs are compiled where the API answers, which a plugin's code must not hold up.
    if (node.definition.origin) return node;
    const known = node.args.map(constantOf);
    if (!known.every((argument) => argument !== undefined)) return node;
    try {
      const args = known.map((argument) => argument.value);
      const value = onOwnBudget(() => node.definition.evaluate!(...args), MAX_FOLDING_STEPS);
      return { ...node, folded: { value: value as Value } };
    } catch {
      // It may stand in a branch that is never taken. If it does run, it fails then.
      return node;
    }
  }

  private refuseApplyOfHops(rules: Map<string, Block>): void {
    const nodes = new Map(Array.from(rules, ([name, block]) => [name, nodesIn(block)]));
    const hopping = new Set(
      this.ruleNames.filter((name) => nodes.get(name)!.some(({ kind }) => kind === 'hops')),
    );
    for (const node of [...nodes.values()].flat()) {
      const rule = isCallOf(node, 'apply') ? node.args[1] : undefined;
      if (rule?.kind !== 'rule' || !hopping.has(rule.name)) continue;
      const problem = `The rule ${JSON.stringify(rule.name)} has hops, so "apply" cannot call it.`;
      this.error('dtl-apply-of-hops', rule.at, problem, 'Call it with "apply-hops".');
    }
  }
}

/** A parameter for each argument, with undefined for an optional one that is left out. */
function paramsFor(definition: Definition, count: number): (Param | undefined)[] | undefined {
  const params = definition.arrange ? definition.arrange(count) : definition.params;
  if (!params) return undefined;
  let spare = count - params.filter((param) => isWritten(param) && !param.isOptional).length;
  if (spare < 0) return undefined;
  const result = params.flatMap((param) => {
    const taken = param.isRest ? spare : Math.min(spare, param.isOptional ? 1 : 0);
    spare -= taken;
    if (param.isRest && param.kind !== 'hops')
      return Array<Param>(taken + (param.isOptional ? 0 : 1)).fill(param);
    return param.isOptional && taken === 0 ? [undefined] : [param];
  });
  return spare === 0 ? result : undefined;
}
