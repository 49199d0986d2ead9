import type { UnmappedField } from '@tahini/sdk';

const MAX_FIELDS = 500;

interface Mapping {
  type?: string;
  enabled?: boolean;
  properties?: Record<string, Mapping>;
}

/** The type of each field by its path. A name in a mapping, as in a document, may have dots of its own. */
function typesIn(
  { properties = {} }: Mapping,
  prefix = '',
  types = new Map<string, string>(),
): Map<string, string> {
  for (const [name, field] of Object.entries(properties)) {
    types.set(prefix + name, field.enabled === false ? 'disabled' : (field.type ?? 'object'));
    typesIn(field, `${prefix}${name}.`, types);
  }
  return types;
}

/** The fields of `documents` that the `configured` mapping lacks, the commonest first. */
export function unmappedFields(documents: unknown[], configured: Mapping, actual: Mapping): UnmappedField[] {
  const [known, guessed] = [typesIn(configured), typesIn(actual)];
  const counts = new Map<string, number>();
  function collect(value: unknown, path: string, paths: Set<string>): void {
    // A type such as geo_point or flattened stands for all that is inside it.
    if (value == null || !['object', 'nested'].includes(known.get(path) ?? 'object')) return;
    if (Array.isArray(value)) for (const item of value) collect(item, path, paths);
    else if (typeof value !== 'object') paths.add(path);
    else for (const [key, each] of Object.entries(value)) collect(each, path ? `${path}.${key}` : key, paths);
  }
  for (const document of documents) {
    const paths = new Set<string>();
    collect(document, '', paths);
    for (const path of paths) counts.set(path, (counts.get(path) ?? 0) + 1);
  }
  return Array.from(counts, ([path, count]) => ({ path, documents: count, guessedType: guessed.get(path) }))
    .sort((a, b) => b.documents - a.documents || (a.path < b.path ? -1 : 1))
    .slice(0, MAX_FIELDS);
}
