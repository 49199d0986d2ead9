import { compileExpression, type CompiledExpression } from '@tahini/dtl';
import { Datetime, type Dict, float, isDict, toDouble, type Value } from '@tahini/entity';
import { LRUCache } from 'lru-cache';
import { type Builtin, builtins, type Call, taking } from './builtin';
import { braceFormat, numberOf, zeroFilled } from './formats';
import { memberOf } from './operators';
import { Duration, itemsOf, kindOf, type Maybe, templateFailed, textOf } from './values';

export const countOf = (value: Maybe, fallback: number): number =>
  value == null ? fallback : toDouble(numberOf(value));

/** The subject and the arguments of a builtin that goes through them are paid for first. */
export const reading = (names: string, run: Parameters<typeof taking>[1]): Builtin =>
  taking(names, (subject, args, call) => {
    for (const value of [subject, ...args]) call.budget.weigh(value);
    return run(subject, args, call);
  });

export const onText = (names: string, run: (text: string, args: Maybe[], call: Call) => Maybe): Builtin =>
  reading(names, (subject, args, call) => run(textOf(subject), args, call));

const onDict = (run: (dict: Dict) => Maybe): Builtin =>
  reading('', (subject) => {
    if (isDict(subject)) return run(subject);
    throw templateFailed(`A dict is needed, not ${kindOf(subject)}.`);
  });

const onDatetime = (names: string, run: (instant: Datetime, args: Maybe[], call: Call) => Maybe): Builtin =>
  reading(names, (subject, args, call) => {
    if (subject instanceof Datetime) return run(subject, args, call);
    throw templateFailed(
      `A datetime is needed, not ${kindOf(subject)}.`,
      'Make one with the "datetime" filter.',
    );
  });

const stripping = (ends: 'start' | 'end' | 'both'): Builtin =>
  onText('chars', (text, [chars]) => {
    const listed = chars == null ? undefined : new Set(textOf(chars).split(''));
    const isStripped = (at: number): boolean => listed?.has(text[at]!) ?? /\s/.test(text[at]!);
    let [start, end] = [0, text.length];
    while (ends !== 'end' && start < end && isStripped(start)) start++;
    while (ends !== 'start' && start < end && isStripped(end - 1)) end--;
    return text.slice(start, end);
  });

const splitting = (isFromEnd: boolean): Builtin =>
  onText('sep maxsplit', (text, [sep, maxsplit], { budget }) => {
    budget.spend(text.length / 4);
    const parts = sep == null ? text.split(/\s+/).filter(Boolean) : text.split(textOf(sep));
    const most = countOf(maxsplit, -1);
    if (most < 0 || most >= parts.length) return parts;
    const kept = parts.length - most;
    const [start, end] = isFromEnd ? [0, kept] : [most, parts.length];
    // White space within the rest stays as it is.
    const [pieces, glue] =
      sep == null ? [text.match(isFromEnd ? /\s*\S+/gy : /\S+\s*/g)!, ''] : [parts, textOf(sep)];
    return parts.toSpliced(start, end - start, pieces.slice(start, end).join(glue));
  });

export function joined(items: Maybe[], glue: string, { budget }: Call): string {
  budget.spendOnText(items.length * glue.length);
  return items.map(textOf).join(glue);
}

const capitalized = (text: string): string => text.slice(0, 1).toUpperCase() + text.slice(1).toLowerCase();

const expressions = new LRUCache<string, CompiledExpression>({ max: 200 });
const STEPS_TO_COMPILE = 500;

/** Calls a function of DTL's on a value, after the constants that it takes first. */
export function byDtl(start: string[], value: Maybe, { budget }: Call): Value {
  const key = JSON.stringify(start);
  if (!expressions.has(key)) {
    budget.spend(STEPS_TO_COMPILE);
    expressions.set(key, compileExpression([...start, '_S.value']));
  }
  return expressions.get(key)!.evaluate({ value: value ?? null });
}

/** Those that are both a method and a filter. */
export const alsoFilters: Record<string, Builtin> = {
  lower: onText('', (text) => text.toLowerCase()),
  upper: onText('', (text) => text.toUpperCase()),
  capitalize: onText('', capitalized),
  title: onText('', (text) => text.replace(/[^-\s({[<]+/g, capitalized)),
  'strip trim': stripping('both'),
  items: onDict((dict) => Object.entries(dict)),
  replace: onText('old new count', (text, [old, by, count], { budget }) => {
    let left = countOf(count, -1);
    const replacement = textOf(by);
    return text.replaceAll(textOf(old), (found) => {
      budget.spendOnText(4 + replacement.length);
      return left !== 0 && left-- ? replacement : found;
    });
  }),
};

/** Python's, on text, dicts and datetimes. */
export const methods = builtins({
  ...alsoFilters,
  lstrip: stripping('start'),
  rstrip: stripping('end'),
  split: splitting(false),
  rsplit: splitting(true),
  startswith: onText('prefix', (text, [start]) =>
    [start].flat().some((each) => text.startsWith(textOf(each))),
  ),
  endswith: onText('suffix', (text, [end]) => [end].flat().some((each) => text.endsWith(textOf(each)))),
  find: onText('sub', (text, [part]) => text.indexOf(textOf(part))),
  isdigit: onText('', (text) => /^\d+$/.test(text)),
  join: onText('iterable', (glue, [items], call) => joined(itemsOf(items, call.budget), glue, call)),
  zfill: onText('width', (text, [width], { budget }) => {
    budget.spendOnText(countOf(width, 0));
    return zeroFilled(text, countOf(width, 0));
  }),
  format: (subject, { positional, named, budget }) =>
    braceFormat(
      textOf(budget.weigh(subject)),
      (field) => (/^\d+$/.test(field) ? positional[Number(field)] : memberOf(named, field, budget)),
      budget,
    ),
  keys: onDict((dict) => Object.keys(dict)),
  values: onDict((dict) => Object.values(dict)),
  get: taking('key default', (dict, [key, fallback = null], { budget }) => {
    const found = memberOf(dict, budget.weigh(key), budget);
    return found === undefined ? fallback : found;
  }),
  strftime: onDatetime('format', (instant, [format], call) =>
    byDtl(['datetime-format', textOf(format)], instant, call),
  ),
  isoformat: onDatetime('', (instant, _, call) =>
    byDtl(['datetime-format', `%Y-%m-%dT%H:%M:%S${instant.nanosecond < 1000 ? '' : '.%f'}`], instant, call),
  ),
  timestamp: onDatetime('', (instant) => float(Number(instant.nanoseconds / 1000n) / 1e6)),
  total_seconds: taking('', (span) =>
    span instanceof Duration ? float(Number(span.nanoseconds) / 1e9) : undefined,
  ),
});
