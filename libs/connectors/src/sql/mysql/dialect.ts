import { Bytes, Datetime, isNumeric, plainText, toDecimal } from '@tahini/entity';
import type { Cursor } from '@tahini/sdk';
import { MysqlQueryCompiler, sql } from 'kysely';
import { digitsOf, integerType, SIGNED, sizeOf } from '../create-table';
import type { Dialect, Kind, Login, Sql, TableColumn, TableName, TableShape, Write } from '../dialect';
import type { Session } from '../session';
import type { ColumnDefinition } from '../sink-options';
import { assignments, isTheKey, quoted, quotedNames } from '../statements';
import { faceText } from '../values';
import { MysqlWire } from './wire';

/** What a backslash means depends on the server's mode, so text that would need an escape is sent in hex. */
const textLiteral = (text: string): string =>
  /['\\\0]/.test(text) ? `_utf8mb4 x'${Buffer.from(text).toString('hex')}'` : `'${text}'`;

/** Values are written into the statement: a prepared one takes 65,535 at most, and is made anew for each size. */
class Compiler extends MysqlQueryCompiler {
  protected override appendValue(value: unknown): void {
    this.append(value === null ? 'null' : textLiteral(value as string));
  }
}

function literal(cell: string | null, { kind }: TableColumn): string {
  if (cell === null) return 'null';
  if (kind === 'bytes') return `x'${cell}'`;
  // Compared with a string, a number is rounded to a float, and a neighbour's key would match.
  return (kind === 'integer' || kind === 'number') && /^-?[\d.]+$/.test(cell) ? cell : textLiteral(cell);
}

const tuples = (columns: TableColumn[], rows: Write['rows']): Sql =>
  sql.raw(rows.map((row) => `(${columns.map((column, at) => literal(row[at]!, column)).join()})`).join());

const kinds: [RegExp, Kind][] = [
  [/^(\w*(?<!po)int|year|bit)\b/, 'integer'],
  [/^(decimal|float|double)/, 'number'],
  [/^(datetime|timestamp)/, 'local'],
  [/^date/, 'date'],
  [/^time/, 'time'],
  [/^\w*(blob|binary)/, 'bytes'],
  [/^char/, 'padded'],
  [/^json/, 'json'],
  [/^set/, 'set'],
];

async function describe(session: Session, table: TableName): Promise<TableShape | undefined> {
  const schema = table.schema ? sql`${table.schema}` : sql`database()`;
  const here = sql`table_schema = ${schema} and table_name = ${table.name}`;
  // MySQL 8 gives some of these as bytes.
  const texts = async (query: Sql): Promise<(string | undefined)[][]> =>
    (await session.run(query)).map((row) => row.map((cell) => cell?.toString()));
  const rows = await texts(sql`
    select column_name, column_type, is_nullable, column_default, extra from information_schema.columns
    where ${here} order by ordinal_position`);
  if (rows.length === 0) return undefined;
  const indexes = new Map<string, string[]>();
  for (const [index, column] of await texts(sql`
    select index_name, column_name from information_schema.statistics
    where ${here} and non_unique = 0 order by seq_in_index`))
    indexes.set(index!, [...(indexes.get(index!) ?? []), column!]);
  const key = indexes.get('PRIMARY') ?? [];
  const place = ({ name, isKey }: TableColumn): number => (isKey ? key.indexOf(name) : key.length);
  const columns = rows.map(([name, type, isNullable, fallback, extra = '']) => ({
    name: name!,
    type: type!,
    kind: kinds.find(([pattern]) => pattern.test(type!))?.[1] ?? 'text',
    isNullable: isNullable === 'YES',
    isKey: key.includes(name!),
    // A column that stamps itself on update is left to do so. MariaDB says NULL in writing.
    fallback: /on update (.*)/i.exec(extra)?.[1] ?? (fallback === 'NULL' ? undefined : fallback),
    isIdentity: extra.includes('auto_increment'),
    isComputed: /(VIRTUAL|STORED) GENERATED/.test(extra),
  }));
  return {
    name: quoted(table),
    columns: columns.sort((left, right) => place(left) - place(right)),
    uniqueKeys: [...indexes.values()],
  };
}

function keyIn({ columns, keyCount }: Write, rows: Write['rows']): Sql {
  const key = columns.slice(0, keyCount);
  const equals = (row: Write['rows'][number]): Sql[] =>
    key.map((column, at) => sql`${sql.id(column.name)} = ${sql.raw(literal(row[at]!, column))}`);
  if (keyCount === 1) return sql`${quotedNames(key)} in (${tuples(key, rows)})`;
  // A list of tuples uses no index in older servers.
  return sql.join(
    rows.map((row) => sql.join(equals(row), sql` and `)),
    sql` or `,
  );
}

async function upsert(session: Session, write: Write): Promise<void> {
  const { table, columns, rows } = write;
  const insert = (some: Write['rows']): Sql =>
    sql`insert into ${table.name} (${quotedNames(columns)}) values ${tuples(columns, some)}`;
  const first = sql.id(columns[0]!.name);
  const noChange = sql`${first} = ${first}`;
  const leftOut = table.columns.filter((each) => !columns.includes(each));
  const live = table.uniqueKeys!.filter(
    (names) => !leftOut.some(({ name, isIdentity }) => isIdentity && names.includes(name)),
  );
  const lacksRequired = leftOut.some(
    (each) => !each.isNullable && each.fallback === undefined && !each.isIdentity && !each.isComputed,
  );
  // `on duplicate key` fires for any unique index, and would overwrite a row that has another key.
  if (!lacksRequired && live.length > 0 && live.every((names) => isTheKey(names, write))) {
    const changes = assignments(write, (name) => sql`values(${name})`) ?? noChange;
    await session.run(sql`${insert(rows)} on duplicate key update ${changes}`);
    return;
  }
  const isThere = async (some: Write['rows']): Promise<boolean> =>
    (await session.run(sql`select 1 from ${table.name} where ${keyIn(write, some)} limit 1`)).length > 0;
  const added = (await isThere(rows)) ? [] : rows;
  for (const row of added === rows ? [] : rows) {
    const changes = assignments(write, (_, at) => sql.raw(literal(row[at]!, columns[at]!))) ?? noChange;
    const [[matched] = []] = await session.run(
      sql`update ${table.name} set ${changes} where ${keyIn(write, [row])}`,
    );
    if (matched === 0) added.push(row);
  }
  if (added.length > 0) await session.run(insert(added));
}

function bound(since: Cursor): Sql {
  if (isNumeric(since)) return sql.raw(toDecimal(since).text);
  if (since instanceof Bytes) return sql.raw(`x'${Buffer.from(since.bytes).toString('hex')}'`);
  return sql`${since instanceof Datetime ? faceText(since, 6).replace('T', ' ') : plainText(since)}`;
}

function columnType(column: ColumnDefinition): string {
  // A row holds 65,535 bytes in all, and a `longtext` counts for only a few.
  const size = sizeOf(column, 191);
  const isShort = size <= (column.primary_key || column.index ? 768 : 255);
  // Ids that differ in letter case are different entities.
  const collation = column.primary_key ? ' collate utf8mb4_bin' : '';
  return {
    string: `${isShort ? `varchar(${size})` : 'longtext'} character set utf8mb4${collation}`,
    integer: integerType(column, SIGNED, 'bigint'),
    decimal: `decimal${digitsOf(column, 65, 30)}`,
    float: 'double',
    binary: isShort ? `varbinary(${size})` : 'longblob',
    datetime: 'datetime(6)',
    date: 'date',
    time: 'time(6)',
    uuid: 'char(36)',
    boolean: 'boolean',
  }[column.type];
}

/** Refusals with a general SQLSTATE: cut data, no default, a wrong value, bad JSON, a check. */
const REFUSALS = [1265, 1364, 1366, 3140, 3819];

export const mysqlDialect = (login: Login): Dialect => ({
  compiler: new Compiler(),
  connect: (purpose) => MysqlWire.connect(login, purpose),
  isRefusal(error) {
    const { sqlState = '', errno = 0 } = error as { sqlState?: string; errno?: number };
    return /^(22|23|44|45)/.test(sqlState) || REFUSALS.includes(errno);
  },

  version: sql`select concat(if(version() like '%MariaDB%', 'MariaDB ', 'MySQL '), substring_index(version(), '-', 1))`,
  tables: sql`
    select concat(table_schema), concat(table_name), table_type = 'VIEW' from information_schema.tables
    where table_schema = database() order by 2`,
  describe,

  quotations: /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|(?:--\s|#)[^\n]*|\/\*.*?\*\//s,
  bound,
  openTransactions: sql`
    select trx_id from information_schema.innodb_trx where trx_rows_modified > 0 or trx_lock_structs > 0`,
  transactionPrivilege: 'PROCESS',

  fractionDigits: 6,
  maxCells: 50_000,
  begin: sql`begin`,
  columnType,
  upsert,
  async remove(session, write) {
    await session.run(sql`delete from ${write.table.name} where ${keyIn(write, write.rows)}`);
  },
});
