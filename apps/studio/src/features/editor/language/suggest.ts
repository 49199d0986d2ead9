import { findNodeAtOffset, getLocation, type JSONPath, type Node, parseTree } from 'jsonc-parser';
import { keysOf } from '../json-edits';
import { type DtlPlace, dtlPlaceAt } from './dtl-place';
import { childOf, describeTypes, type Schema, typesOf } from './grammar';
import { helpOnOption, optionsAt } from './help';
import { type DtlFunction, type Help, helpOnFunction, type Knowledge } from './knowledge';
import { fieldsUnder, suggestPaths } from './suggest-paths';

export interface Suggestion {
  /** The text itself, without quotes or escapes. */
  label: string;
  detail?: string;
  help?: Help;
  boost?: number;
  /** It is `true`, `false` or a number, and has no quotes. */
  isBare?: boolean;
  /** A snippet to put after the closing quote, in which `${…}` marks where to type. */
  tail?: string;
  /** More is to be chosen once this is. */
  goesOn?: boolean;
}

export interface Suggestions {
  /** The end of what is written, which a suggestion replaces. */
  typed: string;
  items: Suggestion[];
}

interface Cursor {
  text: string;
  tree?: Node;
  path: JSONPath;
  isAtKey: boolean;
  /** The string that it is in. */
  node?: Node;
  /** The string or the word, up to the cursor. */
  typed: string;
  /** The first character after that string or word. */
  next: string;
}

export function cursorAt(text: string, offset: number): Cursor {
  const tree = parseTree(text);
  const { path, isAtPropertyKey, previousNode: near } = getLocation(text, offset);
  const isInside =
    near && text[near.offset] === '"' && near.offset < offset && offset < near.offset + near.length;
  const node = isInside ? near : undefined;
  const before = text.slice(node ? node.offset + 1 : Math.max(0, offset - 100), offset);
  const typed = node ? before : /[\w$-]*$/.exec(before)![0];
  const next = /\S/.exec(text.slice(node ? node.offset + node.length : offset))?.[0] ?? '';
  const isInText = tree && findNodeAtOffset(tree, offset);
  return { text, tree: isInText ? tree : undefined, path, isAtKey: isAtPropertyKey, node, typed, next };
}

const named = (names: string[], detail: string): Suggestion[] => names.map((label) => ({ label, detail }));

function emptyValue(schemas: Schema[]): string {
  const blanks: Record<string, string> = { string: '"${}"', array: '[${}]', object: '{${}}' };
  return blanks[typesOf(schemas)[0] ?? ''] ?? '${}';
}

function suggestKeys({ tree, path, node, next }: Cursor, knowledge: Knowledge): Suggestion[] {
  const parent = path.slice(0, -1);
  const written = keysOf(parent.reduce(childOf, tree)).filter((key) => key !== node?.value);
  return optionsAt(knowledge, tree, parent).flatMap(({ properties = {}, required = [] }) =>
    Object.keys(properties)
      .filter((key) => !written.includes(key))
      .map((key) => {
        const schemas = optionsAt(knowledge, tree, [...parent, key]);
        const isRequired = required.includes(key);
        return {
          label: key,
          detail: [describeTypes(schemas), isRequired && 'required'].filter(Boolean).join(', '),
          help: helpOnOption(key, schemas),
          boost: isRequired ? 1 : 0,
          tail: next === ':' ? undefined : `: ${emptyValue(schemas)}${next === '"' ? ',' : ''}`,
          goesOn: next !== ':',
        };
      }),
  );
}

function suggestValues({ tree, path, node }: Cursor, knowledge: Knowledge): Suggestion[] {
  const schemas = optionsAt(knowledge, tree, path);
  const key = schemas.length > 0 ? String(path.findLast((step) => typeof step === 'string')) : '';
  if (/(^|_)datasets?$/.test(key) && typesOf(schemas).includes('string'))
    return named(knowledge.datasets, 'dataset');
  return schemas.flatMap(({ systemTypes, const: only, enum: all, description, type }): Suggestion[] => {
    if (systemTypes) {
      const fitting = knowledge.systems.filter((system) => systemTypes.includes(system.type ?? ''));
      return fitting.map((system) => ({ label: system.id, detail: system.type! }));
    }
    if (typeof only === 'string')
      return [{ label: only, help: description ? { text: description } : undefined }];
    const values = all ?? (type === 'boolean' ? [true, false] : []);
    const items = values.map((value) => ({ label: String(value), isBare: typeof value !== 'string' }));
    return items.filter(({ isBare }) => !(isBare && node));
  });
}

/** A blank for each argument that the function needs, so that the call is valid JSON at once. */
function blanksOf({ name, signature }: DtlFunction): string {
  if (name.endsWith('hops')) {
    const spec = ', {"datasets": ["${2}"], "where": [["eq", "${3:_S.}", "${4}"]]}';
    return name === 'hops' ? spec : `, "\${1:rule}"${spec}`;
  }
  const needed = signature
    .slice(0, -1)
    .split(', ')
    .slice(1)
    .filter((param) => !param.endsWith('?'));
  return needed.map((param, at) => `, "\${${at + 1}:${param.replace(/[^\w-]/g, '')}}"`).join('');
}

function suggestDtl(cursor: Cursor, place: DtlPlace, knowledge: Knowledge): Suggestion[] {
  switch (place.expected) {
    case 'transform-name':
    case 'function-name':
      return knowledge.functions
        .filter(({ isTransform }) => isTransform === (place.expected === 'transform-name'))
        .map((each) => ({
          label: each.name,
          help: helpOnFunction(each),
          tail: cursor.next === ']' ? blanksOf(each) : undefined,
        }));
    case 'rule':
      return named(place.ruleNames, 'rule');
    case 'dataset':
      return named(knowledge.datasets, 'dataset');
    case 'aliased-dataset':
      return knowledge.datasets.map((id) => ({
        label: `${id} ${/\p{L}/u.exec(id)?.[0] ?? 'd'}`,
        detail: 'dataset and alias',
      }));
    case 'property':
      return [
        { label: '*', detail: 'every property', boost: 1 },
        ...fieldsUnder(knowledge.sourceFields, '', String),
      ];
    default:
      return [];
  }
}

/** A system's config sees its own secrets, and a pipe those of its source's system. */
function suggestReferences({ tree, typed }: Cursor, knowledge: Knowledge): Suggestions | undefined {
  const reference = /\$[A-Z]*(\([^()]*)?$/.exec(typed)?.[0];
  if (reference === undefined) return undefined;
  const systemId: unknown = (childOf(childOf(tree, 'source'), 'system') ?? childOf(tree, '_id'))?.value;
  const own = knowledge.systems.find(({ id }) => id === systemId)?.secrets ?? [];
  const secrets = new Set([...own.map(({ name }) => name), ...knowledge.secrets]);
  const items = [
    ...Array.from(secrets, (name) => ({ label: `$SECRET(${name})`, detail: 'secret' })),
    ...knowledge.variables.map(({ name, json }) => ({ label: `$ENV(${name})`, detail: json.slice(0, 32) })),
  ];
  return { typed: reference, items };
}

export async function suggest(cursor: Cursor, knowledge: Knowledge): Promise<Suggestions | undefined> {
  const { tree, path, isAtKey, node, typed } = cursor;
  if (!tree) return undefined;
  if (isAtKey) return { typed, items: suggestKeys(cursor, knowledge) };
  const references = node && !typed.endsWith('.$') && suggestReferences(cursor, knowledge);
  if (references) return references;
  const place = dtlPlaceAt(tree, path);
  if (place?.expected === 'expression') return suggestPaths(cursor, place, knowledge);
  const isDtl = place && place.expected !== 'data';
  return { typed, items: isDtl ? suggestDtl(cursor, place, knowledge) : suggestValues(cursor, knowledge) };
}
