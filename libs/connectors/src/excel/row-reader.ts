import { plainText, type Value } from '@tahini/entity';
import { Problem } from '@tahini/sdk';
import { isFilled, type Row } from '../table/row';
import { type Attributes, localName, type XmlHandler } from '../xml/parse';
import { damaged } from './archive';
import { columnIndex, columnLetters, MAX_COLUMNS, unescapeCellText } from './cells';
import { isoValue } from './dates';
import { numberValue } from './number-formats';
import { RichText, type SharedStrings } from './shared-strings';
import type { Workbook } from './workbook';

/** Collects the rows of a sheet that have a value. */
export class RowReader implements XmlHandler<Row> {
  readonly items: Row[] = [];
  isCollecting = false;
  private row: Required<Omit<Row, 'isUnended'>> = { cells: [], values: [], line: 0 };
  private column = -1;
  private cell: Attributes = {};
  private hasFormula = false;
  /** The text of the cell's `v`, if it has one. */
  private stored?: string;
  private isInStored = false;
  private readonly inline = new RichText();

  constructor(
    private readonly workbook: Workbook,
    private readonly strings: SharedStrings,
  ) {}

  open(tag: string, attributes: Attributes): void {
    const name = localName(tag);
    if (name === 'row') {
      // Rows and cells may leave out their place, and then follow the one before.
      this.row = { cells: [], values: [], line: Number(attributes.r) || this.row.line + 1 };
      this.column = -1;
      this.isCollecting = true;
    } else if (!this.isCollecting) return;
    else if (name === 'c') {
      this.column = attributes.r ? columnIndex(attributes.r) : this.column + 1;
      this.cell = attributes;
      this.stored = undefined;
      this.hasFormula = false;
    } else if (name === 'v') {
      this.stored = '';
      this.isInStored = true;
    } else if (name === 'f') this.hasFormula = true;
    else this.inline.open(name);
  }

  text(text: string): void {
    if (this.isInStored) this.stored += text;
    else this.inline.text(text);
  }

  close(tag: string): void {
    if (!this.isCollecting) return;
    const name = localName(tag);
    if (name === 'v') this.isInStored = false;
    else if (name === 'c') this.put(this.value());
    else if (name === 'row') {
      if (this.row.cells.some(isFilled)) this.items.push(this.row);
      this.isCollecting = false;
    } else this.inline.close(name);
  }

  private get place(): string {
    return columnLetters(this.column) + this.row.line;
  }

  private put(value: Value | Problem): void {
    if (value === '') return;
    const { cells, values } = this.row;
    if (this.column < 0 || this.column >= MAX_COLUMNS)
      throw damaged(`row ${this.row.line} has a cell outside the sheet`);
    while (cells.length < this.column) cells.push('');
    cells[this.column] = value instanceof Problem ? '=' : plainText(value);
    values[this.column] = value;
  }

  private value(): Value | Problem {
    const { t: type, s: style } = this.cell;
    const inline = this.inline.take();
    if (type === 'inlineStr') return inline || unescapeCellText(this.stored ?? '');
    if (type === 'str' && this.stored !== undefined) return unescapeCellText(this.stored);
    const stored = this.stored?.trim();
    if (!stored) return this.hasFormula ? this.uncomputed() : '';
    if (type === 's') return this.strings.at(Number(stored));
    if (type === 'b') return stored === '1' || stored === 'true';
    if (type === 'e') return stored;
    const kind = this.workbook.kinds[Number(style ?? 0)] ?? 'number';
    if (type === 'd') return isoValue(stored, kind);
    return numberValue(stored, kind, this.workbook.is1904) ?? stored;
  }

  private uncomputed(): Problem {
    return new Problem('excel-uncomputed-formula', {
      at: { line: this.row.line },
      problem: `The cell ${this.place} has a formula, but the workbook does not hold its result.`,
      remedy: 'Open and save it in a spreadsheet, or leave the column out with "blacklist".',
    });
  }
}
