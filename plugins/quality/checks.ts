import {
  compare,
  Datetime,
  Decimal,
  isDict,
  isNumeric,
  linearPattern,
  messageOf,
  plainText,
  Problem,
  toDecimal,
  type Value,
} from 'tahini/sdk';

const TYPES = {
  text: (value) => typeof value === 'string',
  number: isNumeric,
  integer: (value) => isNumeric(value) && toDecimal(value).whole !== undefined,
  boolean: (value) => typeof value === 'boolean',
  datetime: (value) => value instanceof Datetime,
  list: Array.isArray,
  dict: isDict,
} satisfies Record<string, (value: Value) => boolean>;

export interface Rule {
  field: string;
  required?: boolean;
  unique?: boolean;
  type?: keyof typeof TYPES;
  min?: number;
  max?: number;
  pattern?: string;
  one_of?: (string | number | boolean)[];
  in_dataset?: string;
  max_age_hours?: number;
  tolerance?: number;
  warn_only?: boolean;
}

/** One thing that a rule asks for. */
export type Check = { rule: Rule; words: string } & (
  | { kind: 'value'; holds(value: Value | undefined): boolean }
  | { kind: 'unique' }
  | { kind: 'reference'; datasetId: string }
  | { kind: 'age'; hours: number }
);

export const isBlank = (value: Value | undefined): value is undefined | null | '' =>
  value === undefined || value === null || (typeof value === 'string' && value.trim() === '');

/** Milliseconds, or NaN. Text without a zone counts as UTC. */
export function timeOf(value: Value | undefined): number {
  const text = value instanceof Datetime ? value.text : value;
  if (typeof text !== 'string' || !/^\d{4}-\d\d-\d\d/.test(text)) return NaN;
  return Date.parse(/[T ][\d:.]+$/.test(text) ? `${text}Z` : text);
}

function isWithin(value: Value, bound: number, side: 1 | -1): boolean {
  const number = typeof value === 'string' ? Decimal.parse(value.trim()) : value;
  return isNumeric(number) && side * compare(toDecimal(number), toDecimal(bound)) >= 0;
}

export async function checksOf(rule: Rule): Promise<Check[]> {
  const {
    field,
    type,
    min,
    max,
    pattern,
    one_of: choices,
    in_dataset: datasetId,
    max_age_hours: hours,
  } = rule;
  const checks: Check[] = [];
  const add = (words: string, holds: (value: Value) => boolean): number =>
    checks.push({ rule, words, kind: 'value', holds: (value) => isBlank(value) || holds(value) });
  if (rule.required)
    checks.push({ rule, words: 'has a value', kind: 'value', holds: (value) => !isBlank(value) });
  if (type) add(`is of the type ${type}`, TYPES[type]);
  if (min !== undefined) add(`is at least ${min}`, (value) => isWithin(value, min, 1));
  if (max !== undefined) add(`is at most ${max}`, (value) => isWithin(value, max, -1));
  if (pattern !== undefined) {
    const compiled = await linearPattern(pattern).catch((error: unknown) => {
      throw new Problem('invalid-pattern', {
        problem: `The pattern of "${field}" cannot be used: ${messageOf(error)}.`,
      });
    });
    add(`matches ${pattern}`, (value) => compiled.matchesWhole(plainText(value)));
  }
  if (choices) {
    const allowed = new Set(choices.map(String));
    add(`is one of ${choices.slice(0, 10).join(', ')}${choices.length > 10 ? ', …' : ''}`, (value) =>
      allowed.has(plainText(value)),
    );
  }
  if (rule.unique) checks.push({ rule, words: 'is unique', kind: 'unique' });
  if (datasetId !== undefined)
    checks.push({ rule, words: `is an id in ${datasetId}`, kind: 'reference', datasetId });
  if (hours !== undefined)
    checks.push({ rule, words: `has a time from the last ${hours} h`, kind: 'age', hours });
  if (checks.length > 0) return checks;
  throw new Problem('empty-rule', {
    problem: `The rule for "${field}" asks for nothing.`,
    remedy: 'Give it a check, such as "required": true.',
  });
}
