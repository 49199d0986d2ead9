import { pipeline } from 'node:stream/promises';
import { from as copyFrom } from 'pg-copy-streams';
import type { Transaction } from './store';

/** A stored id has no control characters, so with them as the marks of a CSV nothing needs quoting. */
export const [NEXT, NULL] = ['\x01', '\x03'];
const FORMAT = `(format csv, delimiter E'\\x01', quote E'\\x02', null E'\\x03')`;

/** Each line has `NEXT` between its fields, and ends with a line break. */
export async function copyLines(tx: Transaction, table: string, lines: readonly string[]): Promise<void> {
  if (lines.length > 0)
    await pipeline([lines.join('')], tx.query(copyFrom(`copy ${table} from stdin ${FORMAT}`)));
}
