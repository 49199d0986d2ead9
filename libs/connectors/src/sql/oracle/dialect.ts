import { Bytes, Datetime, isNumeric, plainText, toDecimal } from '@tahini/entity';
import type { Cursor } from '@tahini/sdk';
import { DefaultQueryCompiler, sql } from 'kysely';
import { digitsOf, sizeOf } from '../create-table';
import type { Dialect, Kind, Login, Sql, TableColumn, TableName, TableShape, Write } from '../dialect';
import type { Session } from '../session';
import type { ColumnDefinition } from '../sink-options';
import { assignments, mergeClauses, quoted, slot, STANDARD_QUOTATIONS, updateClauses } from '../statements';
import { faceText } from '../values';
import { type OracleOptions, OracleWire } from './wire';

class Compiler extends DefaultQueryCompiler {
  protected override getCurrentParameterPlaceholder(): string {
    return `:${this.numParameters}`;
  }
}

/** Oracle stores a name that is not quoted in capitals. */
const storedName = (name: string): string => (/^[a-z][a-z\d_$#]*$/.test(name) ? name.toUpperCase() : name);

const propertyOf = (name: string): string => (/^[A-Z][A-Z\d_$#]*$/.test(name) ? name.toLowerCase() : name);

const kinds: [RegExp, Kind][] = [
  [/^NUMBER\(.*, 0\)/, 'integer'],
  [/^(NUMBER|FLOAT|BINARY_)/, 'number'],
  [/TIME ZONE$/, 'instant'],
  [/^(DATE|TIMESTAMP)/, 'local'],
  [/^(BLOB|RAW|LONG RAW)/, 'bytes'],
  [/^N?CHAR/, 'padded'],
  [/^JSON/, 'json'],
  [/^BOOLEAN/, 'boolean'],
];

type ColumnRow = [
  string,
  string,
  string,
  string,
  number | null,
  number | null,
  number,
  string,
  number | null,
  string,
  string,
  string | null,
];

function columnOf(row: ColumnRow): TableColumn {
  const [, , name, base, precision, scale, length, nullable, keyPlace, identity, virtual, fallback] = row;
  const size =
    base === 'NUMBER' && scale !== null ? `(${precision ?? 38}, ${scale})` : length > 0 ? `(${length})` : '';
  const type = base + size;
  return {
    name,
    type,
    kind: kinds.find(([pattern]) => pattern.test(type))?.[1] ?? 'text',

    isNullable: nullable === 'Y',
    isKey: keyPlace !== null,
    fallback: fallback === null || /^\s*null\s*$/i.test(fallback) ? undefined : fallback,
    isIdentity: identity === 'YES',
    isComputed: virtual === 'YES',
  };
}

async function describe(session: Session, table: TableName): Promise<TableShape | undefined> {
  const spellings = (name: string): Sql => sql`(${name}, ${name.toUpperCase()})`;
  const owners = table.schema ? spellings(table.schema) : sql`(sys_context('userenv', 'current_schema'))`;
  const all = (await session.run(sql`
    select c.owner, c.table_name, c.column_name, c.data_type, c.data_precision, c.data_scale, c.char_length, c.nullable,
      (select k.position from all_constraints p
        join all_cons_columns k on k.owner = p.owner and k.constraint_name = p.constraint_name
        where p.constraint_type = 'P' and p.owner = c.owner and p.table_name = c.table_name
          and k.column_name = c.column_name) key_place,
      c.identity_column, c.virtual_column, c.data_default
    from all_tab_cols c
    where c.hidden_column = 'NO' and (c.owner, c.table_name) in (
      select owner, object_name from all_objects where owner in ${owners} and object_name in ${spellings(table.name)}
      union all
      select table_owner, table_name from all_synonyms
      where owner in ${owners} and synonym_name in ${spellings(table.name)} and db_link is null)
    order by key_place, c.column_id`)) as ColumnRow[];
  const [schema, name] = all.find((row) => row[1] === table.name) ?? all[0] ?? [];
  if (!name) return undefined;
  const rows = all.filter((row) => row[0] === schema && row[1] === name);
  return { name: quoted({ schema, name }), columns: rows.map(columnOf) };
}

/** What makes a column's value of the text that is bound at a place. */
function converted({ kind, type }: TableColumn, at: number): Sql {
  const bind = `:${at + 1}`;
  const face = `'YYYY-MM-DD"T"HH24:MI:SS.FF'`;
  if (kind === 'instant')
    return sql.raw(`from_tz(to_timestamp(replace(${bind}, '+00:00'), ${face}), '+00:00')`);
  if (type === 'DATE') return sql.raw(`to_date(substr(${bind}, 1, 19), 'YYYY-MM-DD"T"HH24:MI:SS')`);
  if (kind === 'local') return sql.raw(`to_timestamp(${bind}, ${face})`);
  if (type.startsWith('BINARY_')) return sql.raw(`to_binary_double(${bind})`);
  if (kind === 'integer' || kind === 'number') return sql.raw(`to_number(${bind})`);
  return sql.raw(bind);
}

function bound(since: Cursor): Sql {
  // Compared with a timestamp, a DATE column would not use its index. Leaving out the fraction only reads more.
  if (since instanceof Datetime)
    return sql`to_date(${faceText(since, 0).slice(0, 19)}, 'YYYY-MM-DD"T"HH24:MI:SS')`;
  if (since instanceof Bytes) return sql`hextoraw(${Buffer.from(since.bytes).toString('hex')})`;
  return isNumeric(since) ? sql`to_number(${toDecimal(since).text})` : sql`${plainText(since)}`;
}

function columnType(column: ColumnDefinition): string {
  // A VARCHAR2 holds 4,000 bytes, and a letter takes up to four.
  const size = sizeOf(column, 255);
  return {
    string: size <= (column.primary_key || column.index ? 4000 : 1000) ? `varchar2(${size} char)` : 'clob',
    integer: 'number(38, 0)',
    decimal: column.precision ? `number${digitsOf(column, 38, 0)}` : 'number',
    float: 'binary_double',
    binary: size <= 2000 ? `raw(${size})` : 'blob',
    datetime: 'timestamp(9)',
    date: 'date',
    time: 'varchar2(32)',
    uuid: 'varchar2(36)',
    boolean: 'number(1, 0)',
  }[column.type];
}

/** Duplicates, NULL, overflow, bad numbers and dates, constraints, long values, no partition, bad XML or JSON, a given identity, and a trigger's own errors. */
const REFUSALS =
  /^ORA-(00001|0140[027]|014(26|38|61|65)|01722|018[3-6]\d|0229[0-2]|12899|14400|20\d{3}|31011|32795|40441)\b/;

/** An insert names an identity that is `generated always`. The statement is refused even if it would insert nothing. */
const NAMES_IDENTITY = /^ORA-32795\b/;

async function upsert(session: Session<OracleWire>, write: Write): Promise<void> {
  const values = write.columns.map((column, at) => sql`${converted(column, at)} ${slot(at)}`);
  const merge = (clauses: Sql): string =>
    session.compile(
      sql`merge into ${write.table.name} t using (select ${sql.join(values)} from dual) s ${clauses}`,
    ).sql;
  await session.use((wire) =>
    wire.runMany(merge(mergeClauses(write)), write).catch(async (error: Error) => {
      const changes = NAMES_IDENTITY.test(error.message) && assignments(write);
      const updated = changes ? await wire.runMany(merge(updateClauses(write, changes)), write) : 0;
      if (updated < write.rows.length) throw error;
    }),
  );
}

export const oracleDialect = (login: Login, options: OracleOptions): Dialect<OracleWire> => ({
  compiler: new Compiler(),
  connect: () => OracleWire.connect(login, options),
  isRefusal: (error) => REFUSALS.test((error as Error).message),
  propertyOf,
  storedName,

  version: sql`select product || version from product_component_version where product like 'Oracle%'`,
  tables: sql`
    select o.owner, o.object_name, case o.object_type when 'VIEW' then 1 else 0 end
    from all_objects o join all_users u on u.username = o.owner
    where o.object_type in ('TABLE', 'VIEW') and u.oracle_maintained = 'N' and o.object_name not like 'BIN$%'
    order by 1, 2`,
  describe,

  quotations: STANDARD_QUOTATIONS,
  bound,
  openTransactions: sql`select rawtohex(xid) from gv$transaction`,
  transactionPrivilege: 'SELECT on gv_$transaction',

  fractionDigits: 9,
  maxCells: 100_000,
  columnType,
  upsert,
  async remove(session, write) {
    const matches = write.columns.map((column, at) => sql`${sql.id(column.name)} = ${converted(column, at)}`);
    const statement = sql`delete from ${write.table.name} where ${sql.join(matches, sql` and `)}`;
    await session.use((wire) => wire.runMany(session.compile(statement).sql, write));
  },
});
