import { Bytes, plainText } from '@tahini/entity';
import { PostgresQueryCompiler, sql } from 'kysely';
import { arrayItem } from '../cells';
import { digitsOf, integerType, SIGNED, sizeOf } from '../create-table';
import type { Dialect, Login, Sql, TableName, TableShape, Write } from '../dialect';
import type { Session } from '../session';
import type { ColumnDefinition } from '../sink-options';
import {
  assignments,
  isTheKey,
  keysMatch,
  quoted,
  quotedNames,
  slot,
  slots,
  STANDARD_QUOTATIONS,
} from '../statements';
import { codeOf, PostgresWire, READER, readingOf } from './wire';

const objectsTo = (text: string): string | undefined =>
  text.includes('\0') ? 'PostgreSQL cannot store the NUL character in text' : undefined;

async function describe(session: Session, table: TableName): Promise<TableShape | undefined> {
  const name = quoted(table);
  const oid = sql`to_regclass(${session.compile(name).sql})`;
  // The type to cast to has no length and is no domain: an explicit cast to varchar(3) would cut the text.
  const rows = (await session.run(sql`
    select a.attname, format_type(a.atttypid, a.atttypmod), b.oid, format_type(b.oid, -1), b.typcategory,
      a.attnotnull, coalesce(a.attnum = any(k.conkey), false), pg_get_expr(d.adbin, d.adrelid),
      to_jsonb(a) ->> 'attidentity', to_jsonb(a) ->> 'attgenerated'
    from pg_attribute a
    join pg_type t on t.oid = a.atttypid
    join pg_type b on b.oid = case t.typtype when 'd' then t.typbasetype else t.oid end
    left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
    left join pg_constraint k on k.conrelid = a.attrelid and k.contype = 'p'
    where a.attrelid = ${oid} and a.attnum > 0 and not a.attisdropped
    order by array_position(k.conkey, a.attnum), a.attnum`)) as string[][];
  if (rows.length === 0) return undefined;
  const indexes = await session.run(sql`
    select (select json_agg(attname) from pg_attribute where attrelid = indrelid and attnum = any(indkey))
    from pg_index
    where indrelid = ${oid} and indisunique and indisvalid and indimmediate and indpred is null and indexprs is null
      and indnatts = array_length(indclass::oid[], 1)`);
  return {
    name,
    columns: rows.map(
      ([name, type, base, cast, category, notNull, isKey, fallback, identity, generated]) => ({
        name: name!,
        type: type!,
        kind: category === 'A' ? 'array' : readingOf(Number(base)).kind,
        cast: cast!,
        isNullable: notNull === 'f',
        isKey: isKey === 't',
        fallback: fallback ?? undefined,
        isIdentity: Boolean(identity) || Boolean(fallback?.startsWith('nextval(')),
        isComputed: Boolean(generated),
        objectsTo,
      }),
    ),
    uniqueKeys: indexes.map(([names]) => JSON.parse(names as string) as string[]),
  };
}

/** A column is one parameter, so no batch has too many. */
function source(write: Write): Sql {
  const arrays = write.columns.map(
    (_, at) => sql`${`{${write.rows.map((row) => arrayItem(row[at]!)).join()}}`}::text[]`,
  );
  const values = write.columns.map(({ kind, cast }, at) =>
    kind === 'bytes'
      ? sql`decode(${slot(at)}, 'hex') ${slot(at)}`
      : sql`${slot(at)}::${sql.raw(cast!)} ${slot(at)}`,
  );
  return sql`select ${sql.join(values)} from unnest(${sql.join(arrays)}) u (${slots(write)})`;
}

async function upsert(session: Session, write: Write): Promise<void> {
  const { table, columns, keyCount } = write;
  const insert = sql`insert into ${table.name} (${quotedNames(columns)}) overriding system value`;
  // `on conflict` checks the new row first, so it would trip over a required column that is left alone.
  const lacksRequired = table.columns.some(
    (each) => !each.isNullable && each.fallback === undefined && !each.isIdentity && !columns.includes(each),
  );
  if (!lacksRequired && table.uniqueKeys!.some((names) => isTheKey(names, write))) {
    const changes = assignments(write, (name) => sql`excluded.${name}`);
    const action = changes ? sql`update set ${changes}` : sql`nothing`;
    const key = quotedNames(columns.slice(0, keyCount));
    await session.run(sql`${insert} ${source(write)} on conflict (${key}) do ${action}`);
    return;
  }
  const changes = assignments(write);
  const [rows, match] = [source(write), keysMatch(write)];
  if (changes) await session.run(sql`update ${table.name} t set ${changes} from (${rows}) s where ${match}`);
  await session.run(
    sql`${insert} select * from (${rows}) s where not exists (select from ${table.name} t where ${match})`,
  );
}

function columnType(column: ColumnDefinition): string {
  const size = sizeOf(column);
  return {
    string: size <= 10_485_760 ? `varchar(${size})` : 'text',
    integer: integerType(column, SIGNED, 'bigint'),
    decimal: column.precision ? `numeric${digitsOf(column, 1000, 0)}` : 'numeric',
    float: 'double precision',
    binary: 'bytea',
    datetime: 'timestamp',
    date: 'date',
    time: 'time',
    uuid: 'uuid',
    boolean: 'boolean',
  }[column.type];
}

export const postgresDialect = (login: Login): Dialect => ({
  compiler: new PostgresQueryCompiler(),
  connect: (purpose) => PostgresWire.connect(login, purpose),
  // The classes for too many matches, bad data, constraints, view checks, oversized values and a trigger's `raise`.
  isRefusal: (error) => /^(21|22|23|44|54000|P0001)/.test(codeOf(error)),

  version: sql`select 'PostgreSQL ' || current_setting('server_version')`,
  tables: sql`
    select nspname, relname, (relkind in ('v', 'm'))::int
    from pg_class c join pg_namespace n on n.oid = relnamespace
    where relkind in ('r', 'p', 'f', 'v', 'm') and nspname !~ '^(pg_|information_schema$)'
      and has_any_column_privilege(c.oid, 'select, insert')
    order by 1, 2`,
  describe,

  quotations: new RegExp(
    `\\b[eE]'(?:\\\\.|[^'\\\\])*'|\\$(\\w*)\\$.*?\\$\\1\\$|${STANDARD_QUOTATIONS.source}`,
  ),
  // The server reads the text as the type that it is compared with. A type with no zone drops the Z.
  bound: (since) => sql`${since instanceof Bytes ? Buffer.from(since.bytes) : plainText(since)}`,
  // Any account sees the locks. A transaction holds one from its `begin`, which is when its `now()` is fixed.
  openTransactions: sql`
    select distinct virtualtransaction from pg_locks l left join pg_stat_activity a using (pid)
    where locktype in ('virtualxid', 'transactionid') and (pid is null
      or datname = current_database() and usesysid is not null and application_name <> ${READER})`,

  fractionDigits: 6,
  maxCells: Infinity,
  begin: sql`begin`,
  columnType,
  upsert,
  async remove(session, write) {
    await session.run(
      sql`delete from ${write.table.name} t using (${source(write)}) s where ${keysMatch(write)}`,
    );
  },
});
