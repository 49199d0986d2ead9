import { spreadsheetLine } from '@tahini/connectors';
import { decode, type Dict, getField } from '@tahini/entity';
import type { ResultFile, StoredResult } from '@tahini/sdk';
import { type NodeResult, type Queryable, readResultPieces } from '@tahini/store';

/** A table's rows from the one at `from`, each in transit JSON. */
export async function* resultLines(
  db: Queryable,
  { id, kind }: NodeResult,
  from = 0,
): AsyncGenerator<string[]> {
  if (kind !== 'table') return;
  for await (const { reach, bytes } of readResultPieces(db, id, from)) {
    const lines = bytes.toString().split('\n').slice(0, -1);
    yield lines.slice(Math.max(0, from - (reach - lines.length)));
  }
}

async function* bytesOf(db: Queryable, { id }: NodeResult): AsyncGenerator<Buffer> {
  for await (const { bytes } of readResultPieces(db, id)) yield bytes;
}

async function* csvOf(db: Queryable, table: NodeResult): AsyncGenerator<Buffer> {
  const cellsOf = (row: Dict): Parameters<typeof spreadsheetLine>[0] =>
    table.columns.map((column) => getField(row, column) ?? null);
  // Excel knows UTF-8 only by the mark.
  yield Buffer.from(`\ufeff${spreadsheetLine(table.columns)}`);
  for await (const lines of resultLines(db, table))
    yield Buffer.from(lines.map((line) => spreadsheetLine(cellsOf(decode(line) as Dict))).join(''));
}

/** A table is CSV, or with `isExact` JSON Lines. */
export function resultFile(db: Queryable, result: NodeResult, isExact = false): ResultFile {
  const { kind, mediaType } = result;
  const isCsv = kind === 'table' && !isExact;
  const extension = {
    table: isCsv ? 'csv' : 'jsonl',
    text: 'txt',
    html: 'html',
    image: /\/(\w+)/.exec(mediaType)![1],
  }[kind];
  return {
    name: `${result.name.replace(/[/\\]/g, '-')}.${extension}`,
    mediaType: isCsv ? 'text/csv; charset=utf-8' : mediaType,
    bytes: isCsv ? csvOf(db, result) : bytesOf(db, result),
  };
}

export function openResult(db: Queryable, result: NodeResult, noteLife: () => void): StoredResult {
  const { name, kind, size, columns, rowCount } = result;
  async function* noted<Item>(items: AsyncIterable<Item>): AsyncGenerator<Item> {
    for await (const item of items) {
      noteLife();
      yield item;
    }
  }
  return {
    ...{ name, kind, size, columns, rowCount },
    file() {
      const file = resultFile(db, result);
      return { ...file, bytes: noted(file.bytes) };
    },
    async *rows() {
      for await (const lines of noted(resultLines(db, result)))
        yield* lines.map((line) => decode(line) as Dict);
    },
  };
}
