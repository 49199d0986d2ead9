import {
  compare,
  type Dict,
  getField,
  isDict,
  isInteger,
  Ni,
  Overlay,
  setField,
  type Value,
} from '@tahini/entity';
import { call, type Code, Constant, constant, joined, js } from '../code';
import { define, each, frame, naming, optional, type Param, prepared, value } from '../definition';
import type { Frame } from '../frame';
import { hasWildcard, type Matcher } from '../glob';
import { type Naming, prefixOf, type Selector, selects } from '../naming';
import { gather, isOrdinaryKey } from '../paths';
import { isString, isTrue, mapEach, toList, toText, unionOf } from '../values';

const MAX_REMEMBERED_KEYS = 10_000;

interface Patterns {
  matches: Matcher;
  /** The keys, if the patterns can match no others. */
  keys?: string[];
  matchesAll: boolean;
}

function toPatterns(json: Value, names: Naming): Patterns {
  const texts = toList(json).filter(isString);
  const matchers = texts.map((text) => names.pattern(text));
  const remembered = new Map<string, boolean>();
  return {
    matches: (key) => {
      let isMatch = remembered.get(key);
      if (isMatch === undefined) {
        isMatch = matchers.some((matches) => matches(key));
        if (remembered.size < MAX_REMEMBERED_KEYS && key.length < 256) remembered.set(key, isMatch);
      }
      return isMatch;
    },
    keys: names.namespaces || texts.some(hasWildcard) ? undefined : texts,
    matchesAll: texts.includes('*'),
  };
}

const patterns = (name: string): Param<Patterns> => ({ name, kind: 'patterns', prepare: toPatterns });

const keys = prepared('name', (json, names) =>
  toList(json)
    .filter(isString)
    .map((name) => names.writtenKey(name)),
);

const selector = (name: string): Param<Selector | null> =>
  prepared(name, (json, names) => {
    const text = toText(json);
    return text === undefined ? null : names.selector(text);
  });

const known = <Type>(code: Code | undefined): Type | undefined =>
  code instanceof Constant ? (code.value as Type) : undefined;

function write(target: Dict, names: Naming, key: string, field: Value): void {
  if (key !== '_id') setField(target, key, field);
  else if (field !== null || target._id === undefined) target._id = names.writtenId(field);
}

function copy({ source, target }: Frame, include: Patterns, exclude?: Patterns): void {
  if (!isDict(source)) return;
  for (const key of include.keys ?? Object.keys(source)) {
    if (!(include.matchesAll || include.matches(key)) || exclude?.matches(key)) continue;
    if (Object.hasOwn(source, key)) setField(target, key, source[key]!);
  }
}

const replaceTarget = (by: Code): Code => js`frame.target = target = ${by}`;

/** Gives the code of a `copy` whose patterns are known, and match keys that are not. */
function overlayCode(include: Patterns, exclude: Patterns | undefined): Code {
  const overlay = new Overlay(
    (key) => (include.matchesAll || include.matches(key)) && !exclude?.matches(key),
  );
  const putsIdFirst = include.matchesAll && !exclude;
  const copied = (target: Dict, source: Value): Dict => {
    if (!isDict(source)) return target;
    const isClone = putsIdFirst && source._id !== undefined && Object.keys(target).length === 0;
    return overlay.over(isClone ? { _id: null } : target, source);
  };
  return replaceTarget(call(copied, js`target, source`));
}

// A store of its own in the program stays fast for the target's shape, which one shared by all keys does not.
const copyCode = (from: string, to: string): Code =>
  js`if (${call(isDict, js`source`)} && (t = source[${constant(from)}]) !== undefined) target[${constant(to)}] = t`;

/** The source's values under `from`, by the key that each goes to. An open `to` keeps each one's namespace. */
function moved(source: Value, from: Selector | null, to: Selector | null): Map<string, Value> {
  const groups = new Map<string, Value[]>();
  if (!isDict(source) || !from || !to) return new Map();
  for (const key of from.inAnyNamespace ? Object.keys(source) : [from.key]) {
    const field = getField(source, key);
    if (field === undefined || !selects(from, key)) continue;
    const destination = to.inAnyNamespace ? prefixOf(key) + to.key : to.key;
    groups.set(destination, [...(groups.get(destination) ?? []), field]);
  }
  return new Map(Array.from(groups, ([key, fields]) => [key, gather(fields)!]));
}

const readsSelected = (from: Selector | null | undefined): Matcher | undefined =>
  from ? (name) => selects(from, name) : undefined;

const isMerged = (key: string): boolean => key[0] !== '_';

function mergeInto(target: Dict, values: Value, combine: (old: Value, added: Value) => Value): void {
  for (const dict of toList(values).filter(isDict)) {
    for (const key in dict) {
      if (!isMerged(key)) continue;
      const old = getField(target, key);
      setField(target, key, old === undefined ? dict[key]! : combine(old, dict[key]!));
    }
  }
}

export const propertyTransforms = [
  define({
    name: 'add',
    summary: 'Sets a property of the target, also to null. The name may be computed, or a list of names.',
    params: [frame, naming, keys, value('value')],
    examples: [['["add", "label", ["upper", "_S.name"]]', '[{"_id": "ferry-1", "label": "HAVØRN"}]']],
    evaluate: ({ target }, names, written, field) => {
      for (const key of written) write(target, names, key, field);
    },
    emit: (_frame, _naming, written, field) => {
      const [key, ...others] = known<string[]>(written) ?? [];
      const isPlain = key !== undefined && others.length === 0 && key !== '_id' && isOrdinaryKey(key);
      return isPlain ? js`target[${constant(key)}] = ${field}` : undefined;
    },
  }),
  define({
    name: 'add-if',
    summary: 'As `add`, if the condition holds for the value. Without a condition, it skips only null.',
    params: [frame, naming, keys, optional(each('condition')), value('value')],
    examples: [
      ['["add-if", "owner", "_S.owner"]', '[{"_id": "ferry-1"}]'],
      ['["add-if", "seats", ["gt", "_.", 100], "_S.seats"]', '[{"_id": "ferry-1", "seats": 120}]'],
    ],
    evaluate: ({ target }, names, written, condition, field) => {
      if (condition ? !isTrue(condition(field)) : field === null) return;
      for (const key of written) write(target, names, key, field);
    },
  }),
  define({
    name: 'default',
    summary: 'As `add`, unless the target has the property, even as null.',
    params: [frame, naming, keys, value('value')],
    examples: [
      [
        '[["copy", "seats"], ["default", ["list", "seats", "cars"], 0]]',
        '[{"_id": "ferry-1", "seats": 120, "cars": 0}]',
      ],
    ],
    evaluate: ({ target }, names, written, field) => {
      for (const key of written) if (!Object.hasOwn(target, key)) write(target, names, key, field);
    },
  }),
  define({
    name: 'copy',
    summary:
      "Copies the source's properties that match a pattern with `*` and `?`, but for the excluded ones.",
    params: [frame, patterns('include'), optional(patterns('exclude'))],
    examples: [
      ['["copy", ["list", "name", "seats"]]', '[{"_id": "ferry-1", "name": "Havørn", "seats": 120}]'],
      ['["copy", "*s", "*c*"]', '[{"_id": "ferry-1", "seats": 120, "stops": ["alta", "vik"]}]'],
    ],
    evaluate: copy,
    emit: (_frame, include, exclude) => {
      if (!(include instanceof Constant && exclude instanceof Constant)) return undefined;
      const named = known<Patterns>(include)!.keys;
      if (!named) return overlayCode(known(include)!, known(exclude));
      if (!named.every(isOrdinaryKey)) return undefined;
      const copies = named
        .filter((key) => !known<Patterns>(exclude)?.matches(key))
        .map((key) => copyCode(key, key));
      return joined(copies, ';');
    },
    reads: (_frame, include, exclude) =>
      !include || (include.matchesAll && !exclude)
        ? undefined
        : (name) => include.matches(name) && !exclude?.matches(name),
  }),
  define({
    name: 'rename',
    summary: 'Copies a property of the source to another name on the target.',
    params: [frame, selector('from'), selector('to')],
    examples: [['["rename", "seats", "capacity"]', '[{"_id": "ferry-1", "capacity": 120}]']],
    evaluate: ({ source, target }, from, to) => {
      for (const [key, field] of moved(source, from, to)) setField(target, key, field);
    },
    emit: (_frame, ...names) => {
      const [from, to] = names.map((name) => known<Selector>(name));
      const isPlain =
        from && to && [from, to].every((name) => !name.inAnyNamespace && isOrdinaryKey(name.key));
      return isPlain ? copyCode(from.key, to.key) : undefined;
    },
    reads: (_frame, from) => readsSelected(from),
  }),
  define({
    name: 'remove',
    summary: "Removes the target's properties that match a pattern.",
    params: [frame, patterns('pattern')],
    examples: [['[["copy", "s*"], ["remove", "st?ps"]]', '[{"_id": "ferry-1", "seats": 120}]']],
    evaluate: ({ target }, { keys: named, matches }) => {
      for (const key of named ?? Object.keys(target).filter(matches)) delete target[key];
    },
    emit: (_frame, pattern) => {
      const removed = known<Patterns>(pattern);
      if (!removed) return undefined;
      const overlay = new Overlay((key) => !removed.matches(key));
      return replaceTarget(call((target: Dict) => overlay.narrow(target), js`target`));
    },
  }),
  define({
    name: 'make-ni',
    summary:
      'Copies the strings and integers of a source property as sorted NIs in a namespace. The new name ends in `-ni` unless one is given.',
    params: [frame, prepared('namespace', toText), selector('from'), optional(selector('to'))],
    examples: [
      ['["make-ni", "port", "stops"]', '[{"_id": "ferry-1", "stops-ni": ["~:port:alta", "~:port:vik"]}]'],
    ],
    evaluate: ({ source, target }, namespace, from, to = from && { ...from, key: `${from.key}-ni` }) => {
      if (namespace === undefined) return;
      for (const [key, field] of moved(source, from, to)) {
        const ids = mapEach(field, (id) =>
          isString(id) || isInteger(id) ? new Ni(`${namespace}:${id}`) : undefined,
        );
        if (isTrue(ids)) setField(target, key, Array.isArray(ids) ? ids.sort(compare) : ids);
      }
    },
    reads: (_frame, _namespace, from) => readsSelected(from),
  }),
  define({
    name: 'merge',
    summary:
      'Copies the properties of dicts onto the target, but for those that start with `_`. The last wins.',
    params: [frame, value('dicts')],
    examples: [['["merge", "_S.decks"]', '[{"_id": "ferry-1", "level": 2, "cars": 12}]']],
    emit: (_frame, dicts) => {
      const overlay = new Overlay(isMerged);
      const merged = (values: Value, target: Dict): Dict => {
        const only = Array.isArray(values) && values.length === 1 ? values[0] : values;
        if (isDict(only)) return overlay.over(target, only);
        mergeInto(target, values, (_old, added) => added);
        return target;
      };
      return replaceTarget(call(merged, dicts, js`target`));
    },
  }),
  define({
    name: 'merge-union',
    summary: 'As `merge`, but a property that the target has becomes a list of the distinct values.',
    params: [frame, value('dicts')],
    examples: [['["merge-union", "_S.decks"]', '[{"_id": "ferry-1", "level": [1, 2], "cars": [30, 12]}]']],
    evaluate: ({ target }, values) => mergeInto(target, values, unionOf),
  }),
];
