import { Bytes, Datetime, isNumeric, plainText, toDecimal } from '@tahini/entity';
import type { Cursor } from '@tahini/sdk';
import iconv from 'iconv-lite';
import { MssqlQueryCompiler, sql } from 'kysely';
import { digitsOf, integerType, SIGNED, sizeOf } from '../create-table';
import type { Dialect, Kind, Login, Sql, TableColumn, TableName, TableShape } from '../dialect';
import type { Session } from '../session';
import type { ColumnDefinition } from '../sink-options';
import { quoted, STANDARD_QUOTATIONS } from '../statements';
import { faceText } from '../values';
import { ROLLBACK, type SqlServerOptions, SqlServerWire } from './wire';
import { merge, remove, updateThenInsert } from './writes';

const UTF8 = 65_001;

const kinds: [RegExp, Kind][] = [
  [/^(tiny|small|big)?int$/, 'integer'],
  [/^(decimal|numeric|(small)?money|float|real)$/, 'number'],
  [/^bit$/, 'boolean'],
  [/^date$/, 'date'],
  [/^time$/, 'time'],
  [/^datetimeoffset$/, 'instant'],
  [/datetime/, 'local'],
  [/binary|^image$|^timestamp$|^geo|^hierarchyid$/, 'bytes'],
  [/^n?char$/, 'padded'],
];

/** The server would store a question mark for each letter that the code page lacks. */
const codePageCheck = (codePage: number) => (text: string) =>
  /^[ -~]*$/.test(text) || iconv.decode(iconv.encode(text, `cp${codePage}`), `cp${codePage}`) === text
    ? undefined
    : `its code page ${codePage} lacks some of the letters`;

/** The server would drop whatever follows the last digit. */
const uuidCheck = (text: string): string | undefined =>
  /^(.{36}|\{.{36}\})$/.test(text.trimEnd()) ? undefined : 'it is not a UUID';

type ColumnRow = [
  string,
  string,
  number,
  number,
  number,
  string | null,
  number | null,
  boolean,
  number,
  string | null,
  boolean,
  number,
];

function columnOf(row: ColumnRow): TableColumn {
  const [
    name,
    type,
    bytes,
    precision,
    scale,
    collation,
    codePage,
    isNullable,
    keyPlace,
    fallback,
    isIdentity,
    isComputed,
  ] = row;
  const isNarrow = /^(char|varchar|text)$/.test(type);
  const length = bytes < 0 ? 'max' : type.startsWith('n') ? bytes / 2 : bytes;
  const sizes = /^(decimal|numeric)$/.test(type)
    ? `(${precision}, ${scale})`
    : /^(time|datetime2|datetimeoffset)$/.test(type)
      ? `(${scale})`
      : /char$|binary$/.test(type)
        ? `(${length})`
        : '';
  return {
    name,
    type: type + sizes,
    kind: kinds.find(([pattern]) => pattern.test(type))?.[1] ?? 'text',
    cast: collation ?? undefined,
    isNullable,
    isKey: keyPlace > 0,
    fallback: fallback ?? undefined,
    isIdentity,
    isComputed: isComputed === 1 || type === 'timestamp',
    objectsTo:
      type === 'uniqueidentifier'
        ? uuidCheck
        : isNarrow && codePage && codePage !== UTF8
          ? codePageCheck(codePage)
          : undefined,
  };
}

async function describe(session: Session, table: TableName): Promise<TableShape | undefined> {
  const name = quoted(table);
  const text = session.compile(name).sql;
  // 240 is the system type of all CLR types. A default's text is hidden without VIEW DEFINITION, so it may be any call.
  const rows = await session.run(sql`
    select c.name, type_name(case c.system_type_id when 240 then c.user_type_id else c.system_type_id end),
      c.max_length, c.precision, c.scale, c.collation_name, cast(collationproperty(c.collation_name, 'CodePage') as int),
      c.is_nullable, coalesce(k.key_ordinal, 0),
      case when c.default_object_id <> 0 then coalesce(d.definition, 'hidden()') end, c.is_identity,
      case when c.is_computed = 1 or columnproperty(c.object_id, c.name, 'GeneratedAlwaysType') > 0 then 1 else 0 end
    from sys.columns c
    left join sys.indexes i on i.object_id = c.object_id and i.is_primary_key = 1
    left join sys.index_columns k on k.object_id = i.object_id and k.index_id = i.index_id and k.column_id = c.column_id
    left join sys.default_constraints d on d.object_id = c.default_object_id
    where c.object_id = object_id(${text})
    order by coalesce(nullif(cast(k.key_ordinal as int), 0), 1000), c.column_id`);
  return rows.length > 0 ? { name, columns: (rows as ColumnRow[]).map(columnOf) } : undefined;
}

function bound(since: Cursor): Sql {
  if (since instanceof Datetime) return sql`cast(${faceText(since, 7)} as datetime2(7))`;
  if (since instanceof Bytes) return sql.raw(`0x${Buffer.from(since.bytes).toString('hex')}`);
  return isNumeric(since) ? sql.raw(`(${toDecimal(since).text})`) : sql`${plainText(since)}`;
}

function columnType(column: ColumnDefinition): string {
  // An index takes 900 bytes, and nvarchar 4,000 letters unless it is `max`.
  const [letters, bytes] = [sizeOf(column, 450), sizeOf(column, 900)];
  // Ids that differ in letter case are different entities.
  const collation = column.primary_key ? ' collate Latin1_General_100_BIN2' : '';
  return {
    string: `nvarchar(${letters <= 4000 ? letters : 'max'})${collation}`,
    integer: integerType(column, { tinyint: [0, 255], ...SIGNED }, 'bigint'),
    decimal: `decimal${digitsOf(column, 38, 10)}`,
    float: 'float',
    binary: `varbinary(${bytes <= 8000 ? bytes : 'max'})`,
    datetime: 'datetime2',
    date: 'date',
    time: 'time',
    uuid: 'uniqueidentifier',
    boolean: 'bit',
  }[column.type];
}

/** Overflow, conversion, NULL, constraints, duplicates, cut text, a row matched twice, and a trigger's own errors. */
const REFUSALS = [
  220, 232, 233, 235, 236, 241, 242, 244, 245, 248, 293, 294, 295, 296, 298, 511, 515, 547, 548, 550, 1946,
  2601, 2627, 2628, 3609, 8114, 8115, 8134, 8152, 8169, 8672,
];
const isBadXml = (number: number): boolean => number >= 9400 && number < 9500;
const USER_ERRORS = 50_000;

export function sqlServerDialect(login: Login, options: SqlServerOptions): Dialect {
  const isSynapse = options.dialect === 'synapse';
  return {
    compiler: new MssqlQueryCompiler(),
    connect: () => SqlServerWire.connect(login, options),
    isRefusal(error) {
      const { number = 0 } = error as { number?: number };
      return REFUSALS.includes(number) || isBadXml(number) || (number >= USER_ERRORS && !isSynapse);
    },

    version: sql`select @@version`,
    tables: sql`
      select TABLE_SCHEMA, TABLE_NAME, case TABLE_TYPE when 'VIEW' then 1 else 0 end
      from INFORMATION_SCHEMA.TABLES order by 1, 2`,
    describe,

    quotations: new RegExp(`\\[[^\\]]*\\]|${STANDARD_QUOTATIONS.source}`),
    bound,
    // The states are those of having written, being prepared, and committing.
    openTransactions: sql`
      select transaction_id from sys.dm_tran_database_transactions
      where database_id = db_id() and database_transaction_type = 1
        and database_transaction_state in (4, 5, 12)`,
    transactionPrivilege: 'VIEW SERVER STATE',
    settledVersion: sql`select cast(cast(min_active_rowversion() as bigint) - 1 as binary(8))`,

    fractionDigits: 7,
    // A request takes 2,100 parameters, and sp_executesql uses two.
    maxCells: 2000,
    begin: sql`begin transaction`,
    rollback: sql.raw(ROLLBACK),
    columnType,
    tableEnd: isSynapse
      ? (key) => sql`primary key nonclustered (${key}) not enforced) with (heap)`
      : undefined,
    upsert: isSynapse ? updateThenInsert : merge,
    remove: (session, write) => remove(session, write, isSynapse),
  };
}
