import {
  compare,
  Datetime,
  Decimal,
  equalityKey,
  float,
  integer,
  isDict,
  isInteger,
  isNumeric,
  toDecimal,
  toDouble,
  type Value,
} from '@tahini/entity';
import { didYouMean } from '@tahini/sdk';
import { type Builtin, builtins, type Call, taking } from './builtin';
import { numberOf, percentFormat, rounded, truncated } from './formats';
import { decodeJwt } from './jwt';
import { alsoFilters, byDtl, countOf, joined, onText, reading } from './methods';
import { arithmetic, MAX_DIGITS, memberOf, sliceOf } from './operators';
import { predicates } from './predicates';
import { invalidTemplate } from './syntax';
import { toJson } from './to-json';
import { dictOf, Duration, isTruthy, itemsOf, type Maybe, percentEncoded, textOf } from './values';

export function builtinNamed(table: ReadonlyMap<string, Builtin>, kind: string, name: string): Builtin {
  const builtin = table.get(name);
  if (builtin) return builtin;
  throw invalidTemplate(`The Jinja ${kind} "${name}" is not supported.`, didYouMean(name, table.keys()));
}

const attributeOf = (item: Maybe, path: Maybe, { budget }: Call): Maybe =>
  path == null
    ? item
    : textOf(budget.weigh(path))
        .split('.')
        .reduce((owner, key) => memberOf(owner, Array.isArray(owner) ? Number(key) : key, budget), item);

const onItems = (names: string, run: (items: Value[], args: Maybe[], call: Call) => Maybe): Builtin =>
  reading(names, (subject, args, call) => run(itemsOf(subject, call.budget), args, call));

function keyOf(item: Value, [isCaseSensitive, attribute]: Maybe[], call: Call): Value {
  const key = attributeOf(item, attribute, call) ?? null;
  return typeof key === 'string' && !isTruthy(isCaseSensitive) ? key.toLowerCase() : key;
}

const sorted = (items: Value[], by: Maybe[], call: Call, direction = 1): Value[] =>
  items
    .map((item) => [keyOf(item, by, call), item] as const)
    .sort(([left], [right]) => direction * compare(call.budget.weigh(left), right))
    .map(([, item]) => item);

const selecting =
  (isKept: boolean, hasAttribute: boolean): Builtin =>
  (subject, call) => {
    const [attribute, test, ...positional] = hasAttribute ? call.positional : [null, ...call.positional];
    const holds = test === undefined ? isTruthy : builtinNamed(predicates, 'test', textOf(test));
    return itemsOf(call.budget.weigh(subject), call.budget).filter(
      (item) => holds(attributeOf(item, attribute, call), { ...call, positional }) === isKept,
    );
  };

function toNumber(value: Maybe): Decimal | undefined {
  if (typeof value === 'boolean') return toDecimal(Number(value));
  if (isNumeric(value)) return toDecimal(value);
  const text = textOf(value).trim();
  return text.length > MAX_DIGITS ? undefined : Decimal.parse(text);
}

const HTML: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&#34;', "'": '&#39;' };
export const htmlEscaped = (text: string): string => text.replace(/[&<>"']/g, (mark) => HTML[mark]!);

const dtlFilter = (name: string): Builtin => reading('', (value, _, call) => byDtl([name], value, call));

export const filters: ReadonlyMap<string, Builtin> = builtins({
  ...alsoFilters,
  'default d': taking('default_value boolean', (value, [fallback = '', ifFalse]) =>
    value === undefined || (isTruthy(ifFalse) && !isTruthy(value)) ? fallback : value,
  ),
  safe: taking('', (value) => value),
  string: onText('', (text) => text),
  'escape e forceescape': onText('', htmlEscaped),
  format: (format, { positional, budget }) => percentFormat(textOf(budget.weigh(format)), positional, budget),
  wordcount: onText('', (text) => text.match(/[\p{L}\d_]+/gu)?.length ?? 0),
  truncate: onText('length killwords end leeway', (text, [length, cutsWords, mark = '...', leeway]) => {
    const [characters, end] = [Array.from(text), textOf(mark)];
    if (characters.length <= countOf(length, 255) + countOf(leeway, 5)) return text;
    const start = characters.slice(0, Math.max(0, countOf(length, 255) - end.length)).join('');
    return (
      (isTruthy(cutsWords) || !start.includes(' ') ? start : start.slice(0, start.lastIndexOf(' '))) + end
    );
  }),
  indent: onText('width first', (text, [width, first], call) => {
    const margin = typeof width === 'string' ? width : textOf(arithmetic('*', ' ', width ?? 4, call.budget));
    const lines = text.split('\n');
    call.budget.spendOnText(lines.length * margin.length);
    return lines.map((line, at) => ((at ? line : isTruthy(first)) ? margin + line : line)).join('\n');
  }),
  urlencode: reading('', (value) => {
    if (!isDict(value) && !Array.isArray(value)) return percentEncoded(textOf(value)).replaceAll('%2F', '/');
    const pairs = isDict(value) ? Object.entries(value) : value.map((pair) => [pair].flat());
    const query = pairs.map((pair) => pair.map((part) => percentEncoded(textOf(part))).join('=')).join('&');
    return query.replaceAll('%20', '+');
  }),
  tojson: reading('indent', (value, [indent]) =>
    toJson(value ?? null, indent == null ? undefined : Math.min(countOf(indent, 0), 16)).replace(
      /[<>&'\x7f-\uffff]/g,
      (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
  ),

  int: reading('default', (value, [fallback = 0]) => {
    const number = toNumber(value);
    return number ? integer(truncated(number)) : fallback;
  }),
  float: reading('default', (value, [fallback = float(0)]) => {
    const number = toNumber(value);
    return number ? float(toDouble(number)) : fallback;
  }),
  abs: reading('', (value, _, { budget }) =>
    toDouble(numberOf(value)) < 0 ? arithmetic('*', value, -1, budget) : value,
  ),
  round: reading('precision method', (value, [precision, method = 'common']) => {
    const result = rounded(numberOf(value), countOf(precision, 0), textOf(method));
    if (value instanceof Decimal) return result;
    return isInteger(value) && method === 'common' ? integer(result.whole!) : float(toDouble(result));
  }),

  'length count': taking('', (value, _, { budget }) => itemsOf(value, budget).length),
  first: taking('', (value, _, { budget }) => itemsOf(value, budget)[0]),
  last: taking('', (value, _, { budget }) => itemsOf(value, budget).at(-1)),
  list: taking('', (value, _, { budget }) => itemsOf(value, budget)),
  reverse: taking('', (value, _, { budget }) => sliceOf(value, [null, null, -1], budget)),
  join: onItems('d attribute', (items, [glue, attribute], call) =>
    joined(
      items.map((item) => attributeOf(item, attribute, call)),
      textOf(glue),
      call,
    ),
  ),
  sum: onItems('attribute start', (items, [attribute, start = 0], call) =>
    items.reduce(
      (sum, item) => call.budget.weigh(arithmetic('+', sum, attributeOf(item, attribute, call), call.budget)),
      start,
    ),
  ),
  sort: onItems('reverse case_sensitive attribute', (items, [reverse, ...by], call) =>
    sorted(items, by, call, isTruthy(reverse) ? -1 : 1),
  ),
  min: onItems('case_sensitive attribute', (items, by, call) => sorted(items, by, call)[0]),
  max: onItems('case_sensitive attribute', (items, by, call) => sorted(items, by, call, -1)[0]),
  unique: onItems('case_sensitive attribute', (items, by, call) => {
    const seen = new Set<string>();
    return items.filter((item) => seen.size < seen.add(equalityKey(keyOf(item, by, call))).size);
  }),
  dictsort: reading('case_sensitive', (dict, [isCaseSensitive], call) =>
    sorted(isDict(dict) ? Object.entries(dict) : [], [isCaseSensitive, 0], call),
  ),
  map: (subject, call) => {
    const [name, ...positional] = call.positional;
    const change: Builtin =
      name === undefined
        ? taking(
            'attribute default',
            (item, [attribute, fallback]) => attributeOf(item, attribute, call) ?? fallback,
          )
        : builtinNamed(filters, 'filter', textOf(name));
    return itemsOf(subject, call.budget).map((item) =>
      call.budget.weigh(change(item, { ...call, positional }) ?? null),
    );
  },
  select: selecting(true, false),
  reject: selecting(false, false),
  selectattr: selecting(true, true),
  rejectattr: selecting(false, true),

  bytes: dtlFilter('bytes'),
  base64_encode: dtlFilter('base64-encode'),
  base64_decode: dtlFilter('base64-decode'),
  datetime: dtlFilter('datetime'),
  datetime_format: reading('format timezone', (value, [format, zone], call) => {
    if (format == null) return value instanceof Datetime ? value.text : null;
    return byDtl(['datetime-format', ...(zone == null ? [] : [textOf(zone)]), textOf(format)], value, call);
  }),
  decode_jwt: decodeJwt,
});

/** The only dicts that a template may change. */
export const namespaces = new WeakSet<object>();

const SECONDS = {
  days: 86_400,
  seconds: 1,
  microseconds: 1e-6,
  milliseconds: 1e-3,
  minutes: 60,
  hours: 3600,
  weeks: 604_800,
};

export const functions = builtins({
  now: taking('', () => Datetime.of(BigInt(Date.now()) * 1_000_000n)),
  timedelta: taking(Object.keys(SECONDS).join(' '), (_, counts) => {
    const seconds = Object.values(SECONDS).reduce((sum, unit, at) => sum + unit * countOf(counts[at], 0), 0);
    return new Duration(BigInt(Math.round(seconds * 1e6)) * 1000n);
  }),
  secret: reading('name', (_, [name], { secret }) => secret(textOf(name))),
  dict: (_, { named }) => named,
  namespace: (_, { named }) => {
    const namespace = dictOf(Object.entries(named));
    namespaces.add(namespace);
    return namespace;
  },
  range: taking('start stop step', (_, [first, second, third], { budget }) => {
    const [start, stop] = second == null ? [0, countOf(first, 0)] : [countOf(first, 0), countOf(second, 0)];
    const step = countOf(third, 1);
    const length = Math.ceil((stop - start) / step);
    budget.spend(length);
    return Array.from({ length }, (_item, at) => start + at * step);
  }),
});
