import { ByKeys, DictMaker, isDict, Ni, type Value } from '@tahini/entity';
import { glob, type Matcher } from './glob';

export interface Namespaces {
  identity: string;
  property: string;
}

export interface NamingOptions {
  /** Given when the pipe has `namespaced_identifiers` on. */
  namespaces?: Namespaces;
  pipeId?: string;
  /** Declared namespaces, each with the start of the URIs that it stands for. */
  uriPrefixes?: Record<string, string>;
}

/** Which keys a property name reads. */
export interface Selector {
  key: string;
  inAnyNamespace?: true;
  /** For `$ids`: the namespace of the `_id` that stands in for it. */
  identity?: string;
}

export const localPart = (key: string): string => key.slice(key.lastIndexOf(':') + 1);

/** The namespace with its colon, or nothing. */
export const prefixOf = (key: string): string => key.slice(0, key.lastIndexOf(':') + 1);

const isReserved = (name: string): boolean => name[0] === '_' || name[0] === '$';

export const selects = ({ key, inAnyNamespace }: Selector, candidate: string): boolean =>
  candidate === key ||
  (inAnyNamespace === true &&
    candidate[candidate.length - key.length - 1] === ':' &&
    candidate.endsWith(key));

function qualify(name: string, namespace: string): string {
  if (name.startsWith('::')) return name.slice(2);
  if (name.startsWith(':')) return namespace + name;
  return name.includes(':') ? name : `${namespace}:${name}`;
}

/** What the names in a pipe's rules mean, with namespaces on or off. */
export class Naming {
  readonly namespaces?: Namespaces;
  readonly pipeId: string;
  /** The same for two namings that read every name alike. */
  readonly fingerprint: Value;
  undeclaredPrefixes = 0;
  private readonly byUriPrefix: Map<string, string>;

  constructor({ namespaces, pipeId = 'pipe', uriPrefixes = {} }: NamingOptions) {
    this.namespaces = namespaces;
    this.pipeId = pipeId;
    this.fingerprint = { ...namespaces, pipeId, uriPrefixes };
    const declared = Object.entries({ _: 'http://example.org/', ...uriPrefixes });
    this.byUriPrefix = new Map(declared.map(([namespace, prefix]) => [prefix, namespace]));
  }

  selector(name: string): Selector {
    if (name === '$ids') return { key: name, identity: this.namespaces?.identity };
    const isOpen = this.namespaces && !isReserved(name) && !name.includes(':');
    return isOpen ? { key: name, inAnyNamespace: true } : { key: this.writtenKey(name) };
  }

  writtenKey(name: string): string {
    return !this.namespaces || isReserved(name) ? name : qualify(name, this.namespaces.property);
  }

  writtenId(id: Value): Value {
    return this.namespaces && typeof id === 'string' ? qualify(id, this.namespaces.identity) : id;
  }

  pattern(pattern: string): Matcher {
    if (!this.namespaces) return glob(pattern);
    if (!pattern.includes(':')) {
      const matches = glob(pattern);
      return (key) => matches(localPart(key));
    }
    const full = qualify(pattern, this.namespaces.property);
    const [matchesPrefix, matchesName] = [glob(prefixOf(full)), glob(localPart(full))];
    return (key) => matchesName(localPart(key)) && matchesPrefix(prefixOf(key));
  }

  /** An undeclared prefix gets a namespace numbered in the order of meeting it. */
  collapse(uri: string): Ni {
    const prefix = uri.slice(0, Math.max(uri.lastIndexOf('/'), uri.lastIndexOf('#')) + 1) || prefixOf(uri);
    if (!this.byUriPrefix.has(prefix))
      this.byUriPrefix.set(prefix, `${this.pipeId}-${++this.undeclaredPrefixes}`);
    return new Ni(`${this.byUriPrefix.get(prefix)}:${uri.slice(prefix.length)}`);
  }
}

export interface AddNamespacesOptions {
  identity: string | null;
  property: string | null;
  skipUnderscore?: boolean;
  skipDollar?: boolean;
  recursive?: boolean;
}

const MAX_CACHED_KEYS = 50_000;

const prefixed = (text: string, namespace: string | null): string =>
  namespace === null || text.startsWith(`${namespace}:`) ? text : `${namespace}:${text}`;

/** The keys come after the signs that exempt one from its namespace, and that namespace if there is one. */
const prefixings = new ByKeys(([exempt, ...rest]) => {
  const property = exempt!.endsWith(':') ? rest.shift()! : null;
  const skips = rest.map((key) => (key[0] === '_' || key[0] === '$') && exempt!.includes(key[0]));
  const keys = rest.map((key, at) => (skips[at] ? key : prefixed(key, property)));
  return { skips, idAt: rest.indexOf('_id'), maker: new DictMaker(keys) };
}, MAX_CACHED_KEYS);

/** What a pipe's `add_namespaces` does: prefixes keys and ids at every depth, but never twice. */
export function addNamespaces(value: Value, options: AddNamespacesOptions): Value {
  if (Array.isArray(value)) return value.map((item) => addNamespaces(item, options));
  if (!isDict(value)) return value;
  const { identity, property, skipUnderscore = true, skipDollar = true, recursive = true } = options;
  const exempt = (skipUnderscore ? '_' : '') + (skipDollar ? '$' : '');
  const keys = Object.keys(value);
  const { skips, idAt, maker } = prefixings.of(
    property === null ? [exempt, ...keys] : [`${exempt}:`, property, ...keys],
  );
  return maker.make(
    Object.values(value).map((field, at) => {
      if (at === idAt && typeof field === 'string') return prefixed(field, identity);
      return recursive && !skips[at] && typeof field === 'object' ? addNamespaces(field, options) : field;
    }),
  );
}

/** The colon in `<xs:element>` belongs to XML. */
const localKey = (key: string): string =>
  (key.endsWith('>') && /(?:^|:)(<[^<]*)$/.exec(key)?.[1]) || localPart(key);

const localizings = new ByKeys(
  (keys) => ({ idAt: keys.indexOf('_id'), maker: new DictMaker(keys.map(localKey)) }),
  MAX_CACHED_KEYS,
);

/** What a pipe's `remove_namespaces` does, to keys, ids and NIs at every depth. Of keys that collide, the last wins. */
export function removeNamespaces(value: Value): Value {
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(removeNamespaces);
  if (value instanceof Ni) return new Ni(value.id);
  if (!isDict(value)) return value;
  const { idAt, maker } = localizings.of(Object.keys(value));
  return maker.make(
    Object.values(value).map((field, at) =>
      at === idAt && typeof field === 'string' ? localPart(field) : removeNamespaces(field),
    ),
  );
}
