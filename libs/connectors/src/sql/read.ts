import { Datetime, type Entity, plainText, setField } from '@tahini/entity';
import { type Cursor, Problem, type Slice, type SourceContext } from '@tahini/sdk';
import { sql } from 'kysely';
import { compositeId } from '../composite-id';
import type { SqlConnection } from './connection';
import type { Cell, Dialect, Field, Sql } from './dialect';
import { columnNamed, findNamed, keyColumns, listed } from './names';
import { Resumption } from './resumption';
import type { Session } from './session';
import { checkSliceColumns } from './slices';
import { isIncremental, type SourceConfig } from './source-options';

interface Selection {
  query: Sql;
  /** The same rows, in a form that can stand in a `from`. */
  unsorted: Sql;
  key: string | string[];
  /** Of the columns in the result, those that become properties. */
  given<Item extends Field>(fields: Item[]): Item[];
}

/** Text in quotes and comments is passed over, and so is a cast such as `x::since`. */
function userQuery(lines: string | string[], dialect: Dialect, since?: Cursor): Sql {
  const text = [lines].flat().join('\n').trimEnd().replace(/;$/, '');
  if (since === undefined) return sql.raw(text);
  const parts: Sql[] = [];
  let start = 0;
  const tokens = new RegExp(`${dialect.quotations.source}|(?<!:):since\\b`, 'gs');
  for (const { 0: token, index } of text.matchAll(tokens)) {
    if (token !== ':since') continue;
    parts.push(sql.raw(text.slice(start, index)), dialect.bound(since));
    start = index + token.length;
  }
  return sql.join([...parts, sql.raw(text.slice(start))], sql``);
}

function isIn(slice: Slice, dialect: Dialect, columnOf = (name: string): string => name): Sql {
  const tests = Object.entries(slice).map(
    ([name, value]) => sql`${sql.id(columnOf(name))} = ${dialect.bound(value)}`,
  );
  return sql.join(tests, sql` and `);
}

async function select(
  session: Session,
  config: SourceConfig,
  { fields, isChronological, slice, log }: SourceContext,
  since?: Cursor,
): Promise<Selection> {
  const { dialect } = session;
  if (!config.table) {
    const whole = userQuery(since === undefined ? config.query! : config.updated_query!, dialect, since);
    // The query may end in a comment.
    const query = slice ? sql`select * from (${whole}\n) whole where ${isIn(slice, dialect)}` : whole;
    return {
      query,
      unsorted: query,
      key: config.primary_key!,
      given: (result) => listed(result, config, log),
    };
  }
  const table = await session.describe({ schema: config.schema ?? undefined, name: config.table });
  const key = keyColumns(table.columns, config.primary_key);
  const updated =
    config.updated_column && columnNamed(table.columns, config.updated_column, 'updated_column');
  const sliced = config.slice_columns.map((name) => findNamed(table.columns, name));
  const wanted = listed(table.columns, config, log).filter(
    (column) =>
      sliced.includes(column) || (fields?.(dialect.propertyOf?.(column.name) ?? column.name) ?? true),
  );
  const columns = table.columns.filter(
    (each) => wanted.includes(each) || key.includes(each) || each === updated,
  );
  const all = sql`select ${sql.join(columns.map(({ name }) => sql.id(name)))} from ${table.name}`;
  const unsorted =
    updated && since !== undefined
      ? sql`${all} where ${sql.id(updated.name)} >= ${dialect.bound(since)}`
      : slice
        ? sql`${all} where ${isIn(slice, dialect, (name) => columnNamed(table.columns, name, 'slice_columns').name)}`
        : all;
  const isSorted = updated && isChronological && (since !== undefined || config.is_chronological_full);
  return {
    query: isSorted ? sql`${unsorted} order by ${sql.id(updated.name)}` : unsorted,
    unsorted,
    key: key.map(({ name }) => name),
    given: (result) => result.filter((_, at) => wanted.includes(columns[at]!)),
  };
}

function checkNames(fields: Field[]): void {
  const repeated = fields.find(({ name }, at) => fields.findIndex((each) => each.name === name) < at);
  if (fields.length > 0 && !repeated) return;
  throw new Problem('invalid-query', {
    problem: repeated
      ? `The query gives two columns named "${repeated.name}".`
      : 'The query gives no result.',
    remedy: repeated ? 'Rename one with "as".' : 'Use a "select".',
  });
}

function entityMaker(
  { dialect, zone }: Session,
  config: SourceConfig,
  selection: Selection,
  result: Field[],
  resumption?: Resumption,
): (row: Cell[]) => Entity {
  checkNames(result);
  const fields = result.map((field, at) => ({ ...field, at }));
  const keyFields = keyColumns(fields, selection.key);
  const updated = config.updated_column
    ? columnNamed(fields, config.updated_column, 'updated_column')
    : undefined;
  const given = selection.given(fields).map((field) => ({
    ...field,
    name: dialect.propertyOf?.(field.name) ?? field.name,
  }));
  checkSliceColumns(config, given);

  function keyPart({ name, at, read }: (typeof fields)[number], row: Cell[]): string {
    const cell = row[at] as Cell;
    if (cell !== null) return plainText(read(cell));
    throw new Problem('missing-key', {
      problem: `A row has NULL in the key column "${name}".`,
      remedy: 'Choose another "primary_key", or leave such rows out with a "query".',
    });
  }

  return (row) => {
    const entity: Entity = {};
    const changed = updated && row[updated.at] !== null ? updated.read(row[updated.at]!) : null;
    for (const { name, kind, at, read } of given) {
      const cell = row[at] as Cell;
      if (cell === null) {
        if (config.preserve_null_values) setField(entity, name, null);
        continue;
      }
      const value = at === updated?.at ? changed : read(cell);
      const isLocal = kind === 'local' && value instanceof Datetime;
      setField(entity, name, isLocal ? (zone.fromLocal(value) ?? (cell as string)) : value);
    }
    entity._id = compositeId(keyFields.map((field) => keyPart(field, row)));
    if (changed !== null) {
      entity._updated = changed;
      resumption?.see(changed, updated!.kind);
    }
    return entity;
  };
}

export async function* readRows(config: SourceConfig, context: SourceContext): AsyncGenerator<Entity[]> {
  await using session = await (context.system as SqlConnection).open('read', context.signal);
  if (config.updated_query && (config.table || !config.updated_column))
    context.log('"updated_query" is not used: it needs "query" and "updated_column", and no "table".');
  const resumption =
    isIncremental(config) && !context.slice ? new Resumption(session, config, context) : undefined;
  // Said at once, so that a read that breaks off stores no place of the pump's choosing.
  if (resumption) context.resumeFrom(context.since);
  const selection = await select(session, config, context, resumption?.from);
  await resumption?.prepare(selection.unsorted);

  let entityOf;
  for await (const { fields, rows } of session.stream(selection.query, config.fetch_size)) {
    entityOf ??= entityMaker(session, config, selection, fields, resumption);
    if (rows.length > 0) yield rows.map(entityOf);
  }
  if (resumption) context.resumeFrom(await resumption.next());
}
