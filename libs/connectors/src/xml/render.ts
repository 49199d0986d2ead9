import { type Dict, type Entity, isDict, plainText, type Value } from '@tahini/entity';
import { Problem, z } from '@tahini/sdk';
import { declaration, escapeAttribute, escapeText, forbiddenCharacter, isName } from './markup';

export const renderOptions = z.object({
  wrapper: z
    .string()
    .refine(isName, '"wrapper" is not a name that XML allows.')
    .nullish()
    .describe('An element to put around the entities.'),
  'root-attributes': z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
    .refine(
      (all) =>
        Object.entries(all).every(([name, value]) => isName(name) && !forbiddenCharacter.test(`${value}`)),
      '"root-attributes" has a name or a character that XML does not allow.',
    )
    .default({})
    .describe('Attributes of the outermost element, such as `xmlns`.'),
  'include-xml-decl': z.boolean().default(false).describe('Starts with the XML declaration.'),
});

export const shapeNote =
  'An entity has exactly one property named like `<station>`, which is its element. The value is text, or a dict or list of dicts of the same shape, which are its children. Other items of a list are left out. The other properties are attributes, except null ones and those that start with `_` or `$`. So `{"id": 7, "<station>": [{"<name>": "Vika"}]}` gives `<station id="7"><name>Vika</name></station>`.';

/** In a pipe with namespaces, the key is `dock:<station>`. */
const tagKey = /^([^<]*:)?<(.*)>$/s;

function checked(name: string): string {
  if (isName(name)) return name;
  throw new Problem('xml-invalid-name', {
    problem: `${JSON.stringify(name.slice(0, 60))} is not a name that XML allows.`,
    remedy: 'Rename or remove the property in a transform.',
  });
}

function attributesText(attributes: Iterable<[string, Value]>): string {
  let text = '';
  for (const [name, value] of attributes) text += ` ${checked(name)}="${escapeAttribute(plainText(value))}"`;
  return text;
}

function content(value: Value, namespace: string): string {
  if (isDict(value)) return element(value, namespace);
  if (!Array.isArray(value)) return escapeText(plainText(value));
  return value.map((item) => (isDict(item) ? element(item, namespace) : '')).join('');
}

function element(dict: Dict, outerNamespace: string, given: Dict = {}): string {
  const keys = Object.keys(dict);
  const tags = keys.filter((key) => key.endsWith('>') && tagKey.test(key));
  if (tags.length !== 1) {
    throw new Problem('xml-shape', {
      problem: `A dict has ${tags.length} properties named like "<tag>" among ${JSON.stringify(keys.slice(0, 12))}, and needs exactly one.`,
      remedy: 'Give each element a dict of its own, and put siblings in a list.',
    });
  }
  const [tag, namespace = outerNamespace, name] = tagKey.exec(tags[0]!)!;
  const attributes = new Map(Object.entries(given));
  for (const key of keys) {
    if (key === tag || key[0] === '_' || key[0] === '$' || dict[key] === null) continue;
    attributes.set(key.startsWith(namespace) ? key.slice(namespace.length) : key, dict[key]!);
  }
  return `<${checked(name!)}${attributesText(attributes)}>${content(dict[tag]!, namespace)}</${name}>`;
}

function renderEntity(entity: Entity, namespace: string, rootAttributes: Dict): string {
  try {
    return element(entity, namespace, rootAttributes);
  } catch (error) {
    if (!(error instanceof Problem) || typeof entity._id !== 'string') throw error;
    const problem = `The entity ${JSON.stringify(entity._id)} cannot be written as XML. ${error.problem}`;
    throw new Problem(error.code, { problem, remedy: error.remedy });
  }
}

export interface Renderer {
  start: string;
  render: (entity: Entity) => string;
  end: string;
}

/** `namespace` is the pipe's prefix on keys, if they may still have it. */
export function renderer(config: z.output<typeof renderOptions>, namespace = ''): Renderer {
  const { wrapper, 'root-attributes': attributes } = config;
  const prolog = config['include-xml-decl'] ? declaration : '';
  return {
    start: wrapper ? `${prolog}<${wrapper}${attributesText(Object.entries(attributes))}>` : prolog,
    render: (entity) => renderEntity(entity, namespace, wrapper ? {} : attributes),
    end: wrapper ? `</${wrapper}>` : '',
  };
}
