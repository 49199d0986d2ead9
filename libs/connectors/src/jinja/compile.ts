import { decodeNumber, isDict, setField, type Value } from '@tahini/entity';
import { Problem, withSecrets } from '@tahini/sdk';
import type { Builtin, Call } from './builtin';
import { builtinNamed, filters, functions, htmlEscaped, namespaces } from './filters';
import { methods } from './methods';
import { arithmetic, comparisons, memberOf, sliceOf } from './operators';
import { predicates } from './predicates';
import { filterOf, invalidTemplate, type Node, pathOf } from './syntax';
import { type Budget, dictOf, isTruthy, itemsOf, type Maybe, templateFailed, textOf } from './values';

/** A part of a template's output. Whoever places it in a URL or a document escapes what is not `text`. */
export interface Piece {
  /** `text` is the template's own, or marked `safe`. An `escaped` value has been through a filter that escapes. */
  kind: 'text' | 'value' | 'escaped';
  text: string;
  value: Maybe;
  /** The names that a value was read by, if nothing else was done to it. */
  path?: string[];
}

export interface Scope {
  find: (name: string) => Maybe;
  assigned: Map<string, Maybe>;
  budget: Budget;
  secret: (name: string) => string;
}

type Expression = (scope: Scope) => Maybe;
export type Statement = (scope: Scope, output: Piece[]) => void;

const CONSTANTS = new Map<string, Value>([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);
const ESCAPING = new Set(['urlencode', 'tojson', 'escape', 'e', 'forceescape']);

const lookUp = (scope: Scope, name: string): Maybe =>
  scope.assigned.has(name) ? scope.assigned.get(name) : scope.find(name);

function isJoinedText(node: Node): boolean {
  if (node.type !== 'BinaryExpression') return node.type === 'StringLiteral';
  const { operator, left, right } = node;
  return operator.value === '~' || (operator.value === '+' && (isJoinedText(right) || isJoinedText(left)));
}

export const textOfPieces = (pieces: Piece[]): string => pieces.map(({ text }) => text).join('');

/** Escapes each value that is not marked `safe`. */
export const htmlOfPieces = (pieces: Piece[]): string =>
  pieces.map(({ kind, text }) => (kind === 'value' ? htmlEscaped(text) : text)).join('');

/** Turns the tree into closures. No JavaScript is generated. */
export class Compiler {
  /** The variables that the template reads. */
  readonly names = new Set<string>();
  /** The middle of `a < b < c` is asked for twice, which would double with each nesting. */
  private readonly compiled = new Map<Node, Expression>();

  block(nodes: Node[]): Statement {
    const statements = nodes.map((node) => this.statement(node));
    return (scope, output) => {
      scope.budget.spend(1 + statements.length);
      for (const statement of statements) statement(scope, output);
    };
  }

  private statement(node: Node): Statement {
    switch (node.type) {
      case 'Comment':
        return () => {};
      case 'If':
        return this.choice(node.test, node.body, node.alternate);
      case 'Ternary':
        return this.choice(node.condition, [node.trueExpr], [node.falseExpr]);
      case 'SelectExpression':
        return this.choice(node.test, [node.lhs], []);
      case 'For':
        return this.loop(node);
      case 'Set': {
        const assign = this.assignment(node.assignee);
        const value = node.value ? this.expression(node.value) : this.captured(node.body);
        return (scope) => assign(scope, value(scope));
      }
      case 'FilterStatement':
        return this.output(this.filter(this.captured(node.body), node.filter), 'value');
      case 'StringLiteral':
        return this.output(this.expression(node), 'text');
      case 'BinaryExpression':
        // The two sides are written apart, so that the template's own text stays known as such.
        if (isJoinedText(node)) return this.block([node.left, node.right]);
        break;
      case 'FilterExpression': {
        const [name, [, replacement]] = filterOf(node.filter);
        const encodesByHand =
          name === 'replace' &&
          replacement?.type === 'StringLiteral' &&
          /%[\dA-F]{2}/i.test(replacement.value);
        const kind = name === 'safe' ? 'text' : ESCAPING.has(name) || encodesByHand ? 'escaped' : 'value';
        return this.output(this.expression(node), kind);
      }
    }
    return this.output(this.expression(node), 'value', pathOf(node));
  }

  private output(expression: Expression, kind: Piece['kind'], path?: string[]): Statement {
    return (scope, output) => {
      const value = scope.budget.weigh(expression(scope));
      output.push({
        kind,
        value,
        text: textOf(value),
        path: path && !scope.assigned.has(path[0]!) ? path : undefined,
      });
    };
  }

  private choice(test: Node, ...branches: [Node[], Node[]]): Statement {
    const [holds, then, otherwise] = [
      this.expression(test),
      this.block(branches[0]),
      this.block(branches[1]),
    ];
    return (scope, output) => (isTruthy(holds(scope)) ? then : otherwise)(scope, output);
  }

  private captured(body: Node[]): Expression {
    const block = this.block(body);
    return (scope) => {
      const output: Piece[] = [];
      block(scope, output);
      return textOfPieces(output);
    };
  }

  private loop({ loopvar, iterable, body, defaultBlock }: Extract<Node, { type: 'For' }>): Statement {
    const isFiltered = iterable.type === 'SelectExpression';
    const all = this.expression(isFiltered ? iterable.lhs : iterable);
    const isKept = isFiltered ? this.expression(iterable.test) : () => true;
    const [assign, each, otherwise] = [this.assignment(loopvar), this.block(body), this.block(defaultBlock)];
    return (outer, output) => {
      const scopeOf = (item: Value): Scope => {
        outer.budget.spend(2 + outer.assigned.size);
        const scope = { ...outer, assigned: new Map(outer.assigned) };
        assign(scope, item);
        return scope;
      };
      const items = itemsOf(all(outer), outer.budget).filter((item) => isTruthy(isKept(scopeOf(item))));
      const { length } = items;
      if (length === 0) otherwise(outer, output);
      items.forEach((item, at) => {
        const scope = scopeOf(item);
        const left = length - at;
        const loop = {
          index: at + 1,
          index0: at,
          revindex: left,
          revindex0: left - 1,
          first: at === 0,
          last: left === 1,
          length,
        };
        scope.assigned.set('loop', loop);
        each(scope, output);
      });
    };
  }

  private assignment(target: Node): (scope: Scope, value: Maybe) => void {
    if (target.type === 'Identifier') return (scope, value) => void scope.assigned.set(target.value, value);
    if (target.type === 'TupleLiteral') {
      const parts = target.value.map((part) => this.assignment(part));
      return (scope, value) => parts.forEach((assign, at) => assign(scope, itemsOf(value, scope.budget)[at]));
    }
    const [name = '', key, ...more] = pathOf(target) ?? [];
    if (key === undefined || more.length > 0)
      throw invalidTemplate('"set" takes a name, or a name in a namespace.');
    return (scope, value) => {
      const owner = lookUp(scope, name);
      if (!isDict(owner) || !namespaces.has(owner)) throw templateFailed(`"${name}" is not a namespace.`);
      setField(owner, key, value ?? null);
    };
  }

  private expression(node: Node): Expression {
    const evaluate = this.compiled.get(node) ?? this.unpaid(node);
    this.compiled.set(node, evaluate);
    return (scope) => {
      scope.budget.spend(1);
      return evaluate(scope);
    };
  }

  private unpaid(node: Node): Expression {
    switch (node.type) {
      case 'StringLiteral':
        // A secret is filled in after parsing, so that nothing in it is taken for Jinja.
        return node.value.includes('$SECRET(')
          ? ({ secret }) => withSecrets(node.value, secret)
          : () => node.value;
      case 'IntegerLiteral':
        return () => node.value;
      case 'Identifier': {
        const { value: name } = node;
        const constant = CONSTANTS.has(name)
          ? CONSTANTS.get(name)
          : decodeNumber(name.replace(/^\+?(-?)0*(?=\d)/, '$1'));
        if (constant !== undefined) return () => constant;
        this.names.add(name);
        return (scope) => lookUp(scope, name);
      }
      case 'ArrayLiteral':
      case 'TupleLiteral': {
        const items = node.value.map((item) => this.expression(item));
        return (scope) => items.map((item) => item(scope) ?? null);
      }
      case 'ObjectLiteral': {
        const pairs = Array.from(node.value, (pair) => pair.map((part) => this.expression(part)));
        return (scope) =>
          dictOf(pairs.map(([key, value]) => [textOf(scope.budget.weigh(key!(scope))), value!(scope)]));
      }
      case 'MemberExpression':
        return this.member(node);
      case 'CallExpression':
        return this.call(node);
      case 'FilterExpression':
        return this.filter(this.expression(node.operand), node.filter);
      case 'TestExpression':
        return this.test(this.expression(node.operand), node.test.value, node.negate, []);
      case 'UnaryExpression': {
        const [operand, operator] = [this.expression(node.argument), node.operator.value];
        if (operator === 'not') return (scope) => !isTruthy(operand(scope));
        return (scope) => arithmetic(operator, 0, scope.budget.weigh(operand(scope)), scope.budget);
      }
      case 'BinaryExpression':
        return this.binary(node);
      case 'Ternary': {
        const [holds, then, otherwise] = [node.condition, node.trueExpr, node.falseExpr].map((part) =>
          this.expression(part),
        );
        return (scope) => (isTruthy(holds!(scope)) ? then! : otherwise!)(scope);
      }
      case 'SelectExpression': {
        const [holds, then] = [this.expression(node.test), this.expression(node.lhs)];
        return (scope) => (isTruthy(holds(scope)) ? then(scope) : undefined);
      }
      default:
        throw invalidTemplate(
          `Jinja's ${node.type.replace(/Statement|Expression/, '').toLowerCase()} is not supported.`,
        );
    }
  }

  private member({ object, property, computed }: Extract<Node, { type: 'MemberExpression' }>): Expression {
    const owner = this.expression(object);
    if (property.type === 'SliceExpression') {
      const bounds = [property.start, property.stop, property.step].map(
        (bound) => bound && this.expression(bound),
      );
      return (scope) =>
        sliceOf(
          owner(scope),
          bounds.map((bound) => bound?.(scope)),
          scope.budget,
        );
    }
    const key =
      !computed && property.type === 'Identifier' ? () => property.value : this.expression(property);
    return (scope) => memberOf(owner(scope), scope.budget.weigh(key(scope)), scope.budget);
  }

  private binary({
    operator: { value: operator },
    ...sides
  }: Extract<Node, { type: 'BinaryExpression' }>): Expression {
    const [left, right] = [this.expression(sides.left), this.expression(sides.right)];
    if (operator === 'and' || operator === 'or') {
      return (scope) => {
        const first = left(scope);
        return isTruthy(first) === (operator === 'or') ? first : right(scope);
      };
    }
    const comparison = comparisons.get(operator);
    if (
      comparison &&
      sides.left.type === 'BinaryExpression' &&
      /^[<>]/.test(operator) &&
      /^[<>]/.test(sides.left.operator.value)
    ) {
      const second = this.binary({ ...sides, operator: { value: operator }, left: sides.left.right });
      return (scope) => left(scope) && second(scope);
    }
    return (scope) => {
      const { budget } = scope;
      const [a, b] = [budget.weigh(left(scope)), right(scope)];
      // Asking for a key does not go through the dict.
      if (!isDict(b) || !operator.endsWith('in')) budget.weigh(b);
      if (comparison) return comparison(a, b, budget);
      return operator === '~' ? textOf(a) + textOf(b) : arithmetic(operator, a, b, budget);
    };
  }

  private call({ callee, args }: Extract<Node, { type: 'CallExpression' }>): Expression {
    if (callee.type === 'Identifier') {
      return this.applied(
        callee.value,
        builtinNamed(functions, 'function', callee.value),
        () => undefined,
        args,
      );
    }
    if (callee.type !== 'MemberExpression' || callee.computed || callee.property.type !== 'Identifier') {
      throw invalidTemplate('Only a function or a method can be called.');
    }
    const name = callee.property.value;
    const method = builtinNamed(methods, 'method', name);
    const ofPresent: Builtin = (subject, call) => (subject == null ? undefined : method(subject, call));
    return this.applied(name, ofPresent, this.expression(callee.object), args);
  }

  private filter(subject: Expression, filter: Node): Expression {
    const [name, args] = filterOf(filter);
    const [, negation, test] = /^is (not )?(.*)/.exec(name) ?? [];
    if (test) return this.test(subject, test, Boolean(negation), args);
    return this.applied(name, builtinNamed(filters, 'filter', name), subject, args);
  }

  private test(subject: Expression, name: string, isNegated: boolean, args: Node[]): Expression {
    const holds = this.applied(name, builtinNamed(predicates, 'test', name), subject, args);
    return (scope) => holds(scope) !== isNegated;
  }

  private applied(name: string, builtin: Builtin, subject: Expression, args: Node[]): Expression {
    const named = args.flatMap((arg) =>
      arg.type === 'KeywordArgumentExpression' ? [[arg.key.value, this.expression(arg.value)] as const] : [],
    );
    const positional = args.slice(0, args.length - named.length).map((arg) => this.expression(arg));
    return (scope) => {
      const value = subject(scope);
      const call: Call = {
        positional: positional.map((arg) => arg(scope)),
        named: dictOf(named.map(([key, arg]) => [key, arg(scope)])),
        budget: scope.budget,
        secret: scope.secret,
      };
      try {
        return builtin(value, call);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        throw new Problem(error.code, {
          kind: error.kind,
          problem: `In "${name}": ${error.problem}`,
          remedy: error.remedy,
        });
      }
    };
  }
}
