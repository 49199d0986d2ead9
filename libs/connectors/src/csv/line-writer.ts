import { isNumeric, plainText, type Value } from '@tahini/entity';
import { looksLikeFormula } from '../table/formula';

export interface Dialect {
  quoting: 'all' | 'minimal' | 'non-numeric' | 'none';
  delimiter: string;
  doublequote: boolean;
  escapechar?: string | null;
  lineterminator: string;
  quotechar: string;
  escape_formulas: boolean;
}

const inClass = (characters: string): string =>
  Array.from(characters, (each) => `\\u{${each.codePointAt(0)!.toString(16)}}`).join('');

/** In much of Europe, Excel splits at semicolons whatever the file has. These are the calls that it would uncover. */
const hiddenCall = /(?<=[;\t])[=+\-@][^;\t(|]*[(|]/g;

const disarm = (text: string): string =>
  (looksLikeFormula(text) ? `'${text}` : text).replace(hiddenCall, "'$&");

/** Writes rows as Python's csv module does, whose options these are. No library for Node has its `escapechar`. */
export function lineWriter(dialect: Dialect, fit: (text: string) => string): (row: Value[]) => string {
  const { quoting, delimiter, doublequote, lineterminator, quotechar } = dialect;
  const doublesQuotes = doublequote && quoting !== 'none';
  const escapechar = dialect.escapechar ?? (doublesQuotes ? '' : '\\');
  const breaks = `${delimiter}\r\n${lineterminator}`;
  const needsQuotes = new RegExp(`[${inClass(breaks + (doublesQuotes ? quotechar : ''))}]`, 'u');
  const special = new RegExp(
    `[${inClass(quotechar + escapechar + (quoting === 'none' ? breaks : ''))}]`,
    'gu',
  );
  const escape = (found: string): string =>
    (found === quotechar && doublesQuotes ? quotechar : escapechar) + found;

  // A spreadsheet knows only doubled double quotes. With anything else, it starts a new cell inside the value.
  const cellsWithin = new RegExp(`[^${inClass(`${breaks}"`)}]+`, 'gu');
  const guard = (text: string): string => {
    if (!dialect.escape_formulas) return text;
    return doublesQuotes && quotechar === '"' ? disarm(text) : text.replace(cellsWithin, disarm);
  };

  function cell(value: Value): string {
    const isNumber = isNumeric(value) || typeof value === 'boolean';
    const text = isNumber ? plainText(value) : guard(fit(plainText(value)));
    const isQuoted =
      quoting === 'all' ||
      (quoting === 'non-numeric' && !isNumber) ||
      (quoting !== 'none' && needsQuotes.test(text));
    const escaped = text.replace(special, escape);
    return isQuoted ? quotechar + escaped + quotechar : escaped;
  }

  // Readers skip an empty line, so a row of one empty cell gets quotes.
  const emptyRow = quoting === 'none' ? '' : quotechar + quotechar;
  return (row) => (row.map(cell).join(delimiter) || emptyRow) + lineterminator;
}

/** As spreadsheets read it, with no cell that one would run. */
export const spreadsheetLine = lineWriter(
  {
    quoting: 'minimal',
    delimiter: ',',
    doublequote: true,
    lineterminator: '\r\n',
    quotechar: '"',
    escape_formulas: true,
  },
  (text) => text,
);
