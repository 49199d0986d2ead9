import type { Value } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import type { Code } from './code';
import type { JoinIndex } from './environment';
import type { Frame, Rule } from './frame';
import type { Matcher } from './glob';
import type { Naming } from './naming';

export type ParamKind =
  /** An expression. */
  | 'value'
  /** An expression that is evaluated for each of some values, which it sees as `_`. */
  | 'function'
  /** An expression, or a bare list of strings. */
  | 'patterns'
  /** An expression, or a string with `$SECRET(name)`. */
  | 'secret'
  /** JSON that is taken as it is. */
  | 'literal'
  | 'transforms'
  | 'rule'
  | 'dataset'
  /** All the remaining arguments, as hops specs. The function gets their result. */
  | 'hops'
  /** The compiler supplies these three, and a call leaves them out. */
  | 'frame'
  | 'id-required'
  | 'naming';

export interface Param<Type = unknown> {
  name: string;
  kind: ParamKind;
  isOptional?: boolean;
  /** Takes any number of arguments. */
  isRest?: boolean;
  /** Turns the argument into what the function works with. For a constant it runs once, and may refuse the config. */
  prepare?: (value: Value, naming: Naming) => Type;
}

export type Each = (value: Value) => Value;

export const value = (name: string): Param<Value> => ({ name, kind: 'value' });
export const each = (name: string): Param<Each> => ({ name, kind: 'function' });
export const secret = (name: string): Param<Value> => ({ name, kind: 'secret' });
export const transforms = (name: string): Param => ({ name, kind: 'transforms' });
export const rule: Param<Rule> = { name: 'rule', kind: 'rule' };
export const dataset: Param<JoinIndex> = { name: 'dataset', kind: 'dataset' };
export const frame: Param<Frame> = { name: 'frame', kind: 'frame' };
export const idRequired: Param<boolean> = { name: 'idRequired', kind: 'id-required' };
export const naming: Param<Naming> = { name: 'naming', kind: 'naming' };

export const prepared = <Type>(
  name: string,
  prepare: (value: Value, naming: Naming) => Type,
): Param<Type> => ({
  name,
  kind: 'value',
  prepare,
});

/** Optional parameters are filled from the left, as far as the number of arguments allows. */
export const optional = <Type>(param: Param<Type>): Param<Type | undefined> => ({
  ...param,
  isOptional: true,
});

export const rest = <Type>(param: Param<Type>): Param<Type> => ({ ...param, isRest: true });

export const isWritten = ({ kind }: Param): boolean => !['frame', 'id-required', 'naming'].includes(kind);

/** A call and its result, both in transit JSON. They run on the entities in `examples.ts`. */
export type Example = readonly [call: string, gives: string];

type Arguments<Params extends readonly Param[]> = {
  [At in keyof Params]: Params[At] extends Param<infer Type> ? Type : never;
};

export interface Definition<Params extends readonly Param[] = readonly Param[]> {
  name: string;
  summary: string;
  params: Params;
  examples: readonly Example[];
  /** For arguments that come in groups: the parameters for a number of them, or undefined if it is wrong. */
  arrange?: (count: number) => readonly Param[] | undefined;
  /** The arguments in writing, where `params` cannot tell. */
  usage?: string;
  /** Without a `frame` parameter, its result must follow from its arguments, since it may run at compile time. */
  evaluate?(...args: Arguments<Params>): Value | void;
  /** Writes the code for a call instead, to be lazy or faster. Undefined leaves it to `evaluate`. */
  emit?: (...args: Code[]) => Code | undefined;
  /** Why a call with so many arguments may give another result for the same entities. */
  impurity?: (count: number) => 'changes-every-run' | 'reads-the-hub' | 'reads-outside' | 'waits' | undefined;
  /** For a plugin's function. What is stored of its results holds for one `revision` of its code. */
  origin?: { title: string; revision: string };
  /** The source's fields that a call reads by itself. It gets the constant arguments; undefined means any field. */
  reads?(...constants: Partial<Arguments<Params>>): Matcher | undefined;
}

export const define = <const Params extends readonly Param[]>(definition: Definition<Params>): Definition =>
  definition;

export const versionedName = ({ name, origin }: Definition): string =>
  origin ? `${name}@${origin.revision}` : name;

export const badArgument = (problem: string, remedy?: string): Problem =>
  new Problem('dtl-bad-argument', { problem, remedy });

export function signatureOf({ name, params, usage }: Definition): string {
  const written = params
    .filter(isWritten)
    .map((param) => `${param.name}${param.isRest ? '...' : param.isOptional ? '?' : ''}`);
  return `[${[JSON.stringify(name), ...(usage ? [usage] : written)].join(', ')}]`;
}
