import { CalendarDate, Datetime, isNumeric, plainText, type Value } from '@tahini/entity';
import { Problem } from '@tahini/sdk';
import { looksLikeFormula } from '../table/formula';
import { declaration, escapeText } from '../xml/markup';
import { columnLetters, escapeCellText, MAX_CELL_LENGTH, MAX_ROWS } from './cells';
import { serialOf } from './dates';
import { SPREADSHEET_NAMESPACE, Style } from './write-workbook';

/** A spreadsheet shows 15 digits, and turns the rest into zeros. */
function fitsCell(number: string): boolean {
  const [whole = '', fraction = ''] = number.split('e')[0]!.split('.');
  // No cell holds a number as small as a longer text can be.
  return number.length < 300 && (whole + fraction.replace(/0+$/, '')).replace(/^[-0]+/, '').length <= 15;
}

function textCell(at: string, text: string, style?: number): string {
  if (text.length > MAX_CELL_LENGTH) {
    throw new Problem('excel-cell-too-long', {
      problem: `The value for the cell ${at} has ${text.length} characters, and a cell holds ${MAX_CELL_LENGTH}.`,
      remedy: 'Shorten it in a transform, or use a "csv_endpoint".',
    });
  }
  const styled = style === undefined ? '' : ` s="${style}"`;
  const spaced = /^\s|\s$|\n/.test(text) ? ' xml:space="preserve"' : '';
  return `<c r="${at}"${styled} t="inlineStr"><is><t${spaced}>${escapeText(escapeCellText(text))}</t></is></c>`;
}

function cell(at: string, value: Value): string {
  if (value === null) return '';
  if (typeof value === 'boolean') return `<c r="${at}" t="b"><v>${Number(value)}</v></c>`;
  const serial = value instanceof Datetime ? serialOf(value) : undefined;
  if (serial !== undefined)
    return `<c r="${at}" s="${value instanceof CalendarDate ? Style.date : Style.datetime}"><v>${serial}</v></c>`;
  const text = plainText(value);
  // A float is a cell's own kind of number.
  const isFloat = typeof value === 'number' && !Number.isInteger(value);
  if (isFloat || (isNumeric(value) && fitsCell(text))) {
    // The general format shows a long integer as 1.23457E+11.
    return `<c r="${at}"${/^-?\d{12,}$/.test(text) ? ` s="${Style.integer}"` : ''}><v>${text}</v></c>`;
  }
  return textCell(at, text, looksLikeFormula(text) ? Style.quoted : undefined);
}

/** Wide enough for the first rows. A date or a number in too narrow a column shows as ####. */
function columnWidths(rows: Value[][]): string {
  const widths = (rows[0] ?? []).map((_, index) =>
    Math.min(60, 2 + Math.max(10, ...rows.slice(0, 200).map((row) => plainText(row[index]).length))),
  );
  const columns = widths.map(
    (width, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`,
  );
  return columns.length > 0 ? `<cols>${columns.join('')}</cols>` : '';
}

const frozenHeader =
  '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>';

export async function* sheetXml(
  batches: AsyncIterable<Value[][]>,
  hasHeader: boolean,
): AsyncGenerator<string> {
  const start = (rows: Value[][]): string =>
    `${declaration}<worksheet xmlns="${SPREADSHEET_NAMESPACE}">${hasHeader ? frozenHeader : ''}${columnWidths(rows)}<sheetData>`;
  let count = 0;
  let letters: string[] | undefined;
  for await (const rows of batches) {
    let xml = count === 0 ? start(rows) : '';
    for (const row of rows) {
      if (++count > MAX_ROWS) {
        throw new Problem('excel-too-many-rows', {
          problem: `A sheet holds ${MAX_ROWS} rows, and the pipe gives more.`,
          remedy: 'Ask for a part with "since" and "limit", or use a "csv_endpoint".',
        });
      }
      letters ??= row.map((_, index) => columnLetters(index));
      const cells = letters.map((letter, index) =>
        hasHeader && count === 1
          ? textCell(letter + count, plainText(row[index]), Style.header)
          : cell(letter + count, row[index]!),
      );
      xml += `<row r="${count}">${cells.join('')}</row>`;
    }
    yield xml;
  }
  yield `${count === 0 ? start([]) : ''}</sheetData></worksheet>`;
}
