import { once } from 'node:events';
import pg from 'pg';
import type { Queryable } from './store';

/** Of Postgres's binary COPY format, in which each field is its length and its bytes, big-endian. */
export const COPY_HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');

export const integerAt = (bytes: Buffer, at: number): number =>
  bytes.readInt32BE(at) * 2 ** 32 + bytes.readUInt32BE(at + 4);

/** Gets the place of a row's first field. The bytes are overwritten once it returns. */
type ReadRow<Row> = (bytes: Buffer, at: number) => Row;

class CopyOut<Row> extends pg.Query {
  readonly copied: Row[] = [];
  private start = COPY_HEADER.length;

  constructor(
    statements: string,
    private readonly readRow: ReadRow<Row>,
  ) {
    super(statements);
  }

  /** A message is one row, which begins with its number of fields, or -1 at the end. The first has the header too. */
  handleCopyData({ chunk }: { chunk: Buffer }): void {
    if (chunk.readInt16BE(this.start) > 0) this.copied.push(this.readRow(chunk, this.start + 2));
    this.start = 0;
  }
}

/** A pool gives a promise for a query that is an object, and a connection gives the object back. */
export const endOf = (sent: pg.Query | Promise<unknown>): Promise<unknown> =>
  sent instanceof pg.Query ? once(sent, 'end') : sent;

const PARAMETER = /\$(\d+)(::\w+(?:\[])?)?/g;

/**
 * COPY takes no parameters, so they go through settings that last for the transaction, in hex, which cannot be read as
 * SQL. Written into the COPY itself, each would get an entry of its own in the server's statistics.
 */
function statementsOf(select: string, values: readonly (string | number)[]): string {
  const settings = values.map((value, at) => {
    const text = `convert_from(decode('${Buffer.from(String(value)).toString('hex')}', 'hex'), 'UTF8')`;
    return `set_config('tahini.value_${at + 1}', ${text}, true) value_${at + 1}`;
  });
  const bound = select.replace(PARAMETER, "(select current_setting('tahini.value_$1')$2)$2");
  return `select from ${settings.join()}; copy (${bound}) to stdout binary`;
}

/** The rows of a query, read from bytes. pg would make a string of every field. A parameter is text, unless it is cast. */
export async function copyOut<Row>(
  db: Queryable,
  select: string,
  values: readonly (string | number)[],
  readRow: ReadRow<Row>,
): Promise<Row[]> {
  const query = new CopyOut(statementsOf(select, values), readRow);
  await endOf(db.query(query as never));
  return query.copied;
}
