import { Decimal, type Dict, isDict, isNumeric, Scalar, toDouble, type Value } from '@tahini/entity';
import { Problem } from '@tahini/sdk';

/** A template sees only the values of entities, so there is no object to reach JavaScript through. */
export type Maybe = Value | undefined;

export const templateFailed = (problem: string, remedy?: string): Problem =>
  new Problem('template-failed', { problem, remedy });

/** What `timedelta()` gives. */
export class Duration extends Scalar {
  constructor(readonly nanoseconds: bigint) {
    super();
  }

  get text(): string {
    return `${Number(this.nanoseconds) / 1e9} s`;
  }

  toJSON(): string {
    return this.text;
  }
}

const MAX_WORK = 4_000_000;
const CHARACTERS_PER_STEP = 16;
/** For steps that cost far more than they pay, as on a huge dict. */
const MAX_MS = 10_000;

/** Ends a render that takes too many steps or makes too much. */
export class Budget {
  private left = MAX_WORK;
  private calls = 0;
  private readonly deadline = performance.now() + MAX_MS;

  spend(steps: number): void {
    const isLate = ++this.calls % 256 === 0 && performance.now() > this.deadline;
    if ((this.left -= Math.max(steps, 0)) >= 0 && !isLate) return;
    throw new Problem('template-too-costly', {
      kind: 'too-large',
      problem: 'The template does too much work, or makes too much text.',
      remedy: 'Build large values with DTL before the template.',
    });
  }

  spendOnText(length: number): void {
    this.spend(length / CHARACTERS_PER_STEP);
  }

  /** Pays for going through all of a value. A list may hold another many times, so its size tells nothing. */
  weigh<Weighed extends Maybe>(value: Weighed): Weighed {
    this.spend(1);
    if (typeof value === 'string') this.spendOnText(value.length);
    else if (typeof value === 'bigint') this.spend(value.toString(16).length);
    else if (value instanceof Decimal) this.spend(value.text.length);
    else if (value instanceof Scalar) this.spendOnText(value.text.length);
    else if (Array.isArray(value)) for (const item of value) this.weigh(item);
    else if (isDict(value)) for (const [key, item] of Object.entries(value)) this.weigh([key, item]);
    return value;
  }
}

export function isTruthy(value: Maybe): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (isDict(value)) return Object.keys(value).length > 0;
  return isNumeric(value) ? toDouble(value) !== 0 : Boolean(value);
}

export function kindOf(value: Maybe): string {
  if (value === undefined) return 'an undefined value';
  if (value === null) return 'none';
  if (typeof value === 'string') return 'text';
  if (typeof value === 'boolean') return 'a boolean';
  if (isNumeric(value)) return 'a number';
  return Array.isArray(value) ? 'a list' : isDict(value) ? 'a dict' : 'this kind of value';
}

function representation(value: Value): string {
  if (typeof value !== 'string' && (!(value instanceof Scalar) || isNumeric(value))) return textOf(value);
  const escaped = JSON.stringify(textOf(value)).slice(1, -1).replaceAll('\\"', '"');
  return escaped.includes("'") && !escaped.includes('"')
    ? `"${escaped}"`
    : `'${escaped.replaceAll("'", "\\'")}'`;
}

/** As Python writes it. Transit values lose their tags. */
export function textOf(value: Maybe): string {
  if (typeof value === 'string') return value;
  if (value === undefined) return '';
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (Array.isArray(value)) return `[${value.map(representation).join(', ')}]`;
  if (!isDict(value)) return value.toString();
  const pairs = Object.entries(value).map((pair) => pair.map(representation).join(': '));
  return `{${pairs.join(', ')}}`;
}

/** What a loop goes through. */
export function itemsOf(value: Maybe, budget: Budget): Value[] {
  if (value === undefined) return [];
  if (Array.isArray(value)) return value;
  if (!isDict(value) && typeof value !== 'string')
    throw templateFailed(`There are no items in ${kindOf(value)}.`);
  const items = isDict(value) ? Object.keys(value) : value;
  budget.spend(items.length);
  return Array.from(items);
}

export const dictOf = (pairs: Iterable<readonly [string, Maybe]>): Dict =>
  Object.fromEntries(Array.from(pairs, ([key, value]) => [key, value ?? null]));

/** Leaves only the characters that mean nothing anywhere in a URL. */
export const percentEncoded = (text: string): string =>
  encodeURIComponent(Buffer.from(text).toString()).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
