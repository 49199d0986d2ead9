import {
  Bytes,
  compareStrings,
  Datetime,
  Decimal,
  encode,
  type Entity,
  isDict,
  isFloat,
  isInteger,
  Ni,
  Uri,
  Uuid,
  type Value,
} from '@tahini/entity';

/** A dict whose keys are data would otherwise give a field for each. */
const MAX_FIELDS = 2000;
const EXAMPLE_LENGTH = 200;

export interface SchemaField {
  /** From the entity down. A list has no step of its own, as in a DTL path. */
  steps: string[];
  /** Of its values, or of their items, the most common first. */
  types: string[];
  /** Whether some entity has a list in it, and whether some has a value on its own. */
  isList: boolean;
  isSingle: boolean;
  /** How many of the entities have a value in it that is not null. */
  count: number;
  /** Transit JSON, which may be cut off. */
  example?: string;
}

export interface InferredSchema {
  sampled: number;
  /** Each field comes before those inside it. */
  fields: SchemaField[];
  isCutShort: boolean;
}

const SCALARS = { decimal: Decimal, datetime: Datetime, uuid: Uuid, ni: Ni, uri: Uri, bytes: Bytes };

export function typeOf(value: Value): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'list';
  if (isDict(value)) return 'dict';
  if (isInteger(value)) return 'integer';
  if (isFloat(value)) return 'float';
  return Object.entries(SCALARS).find(([, Kind]) => value instanceof Kind)?.[0] ?? typeof value;
}

/** False for the keys that a dataset adds to every entity, and that no sink stores. */
export const isContentKey = (key: string): boolean => key === '_id' || !key.startsWith('_');

class Tally {
  readonly inner = new Map<string, Tally>();
  readonly types = new Map<string, number>();
  isList = false;
  isSingle = false;
  count = 0;
  lastEntity = -1;
  example?: string;
}

const idFirst = ([a]: [string, Tally], [b]: [string, Tally]): number =>
  Number(b === '_id') - Number(a === '_id') || compareStrings(a, b);

function fieldsIn({ inner }: Tally, outer: string[]): SchemaField[] {
  return [...inner].sort(idFirst).flatMap(([key, tally]) => {
    const { isList, isSingle, count, example } = tally;
    const types = [...tally.types].sort((a, b) => b[1] - a[1]).map(([type]) => type);
    const steps = [...outer, key];
    return [{ steps, types, isList, isSingle, count, example }, ...fieldsIn(tally, steps)];
  });
}

export function inferSchema(entities: readonly Entity[]): InferredSchema {
  const root = new Tally();
  let room = MAX_FIELDS;

  function add(tally: Tally, value: Value, entity: number): void {
    if (Array.isArray(value)) {
      tally.isList = true;
      for (const item of value) add(tally, item, entity);
      return;
    }
    const type = typeOf(value);
    tally.types.set(type, (tally.types.get(type) ?? 0) + 1);
    if (value === null) return;
    if (tally.lastEntity < entity) tally.count++;
    tally.lastEntity = entity;
    if (!isDict(value)) return void (tally.example ??= encode(value).slice(0, EXAMPLE_LENGTH));
    for (const [key, inner] of Object.entries(value)) {
      if (tally === root && !isContentKey(key)) continue;
      if (!tally.inner.has(key) && --room >= 0) tally.inner.set(key, new Tally());
      const field = tally.inner.get(key);
      if (!field) continue;
      field.isSingle ||= !Array.isArray(inner);
      add(field, inner, entity);
    }
  }

  entities.forEach((entity, index) => add(root, entity, index));
  return { sampled: entities.length, fields: fieldsIn(root, []), isCutShort: room < 0 };
}
