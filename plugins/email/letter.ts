import { buffer } from 'node:stream/consumers';
import {
  type Attachment,
  type EarlierStep,
  getField,
  isNumeric,
  type Mail,
  plainText,
  type StoredResult,
  type Value,
} from 'tahini/sdk';

/** Base64 makes it a third larger, which stays below the 10 MB that many servers take. */
const ATTACHED_BYTES = 7_000_000;
const SHOWN_TEXT = 10_000;
const SHOWN_CELL = 200;
const SHOWN_COLUMNS = 20;
const CELL = 'padding:4px 10px;border-bottom:1px solid #ddd;vertical-align:top';

const escaped = (text: string): string => text.replace(/[&<>"']/g, (each) => `&#${each.charCodeAt(0)};`);
const clipped = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most)}…` : text;
const counted = (count: number): string => count.toLocaleString('en');

/** A mail as it is put together, in HTML and in plain text. */
export class Letter {
  readonly leftOut: string[] = [];
  private readonly html: string[] = [];
  private readonly text: string[] = [];
  private readonly attachments: Attachment[] = [];
  private room = ATTACHED_BYTES;

  constructor(private readonly shownRows: number) {}

  get content(): Pick<Mail, 'html' | 'text' | 'attachments'> {
    return {
      html: `<div style="font:14px/1.45 Helvetica,Arial,sans-serif">\n${this.html.join('\n')}\n</div>`,
      text: this.text.join('\n\n'),
      attachments: this.attachments,
    };
  }

  addText(text: string): void {
    this.add(`<p>${escaped(text).replace(/\r?\n/g, '<br>')}</p>`, text);
  }

  addCounts(steps: readonly EarlierStep[]): void {
    const rows = steps.flatMap(({ name, counts }) =>
      counts ? [[name, counts.read, counts.written, counts.deleted, counts.failed]] : [],
    );
    if (rows.length > 0) this.addTable(['Pipe', 'Read', 'Written', 'Deleted', 'Set aside'], rows);
  }

  async addResult(stepName: string, result: StoredResult): Promise<void> {
    const title = `${stepName}: ${result.name}`;
    this.add(`<h3 style="margin:20px 0 6px">${escaped(title)}</h3>`, title);
    if (result.kind === 'table') return this.addRows(result);
    if (result.kind === 'text' && result.size <= SHOWN_TEXT) {
      const text = (await buffer(result.file().bytes)).toString();
      return this.add(`<pre style="white-space:pre-wrap">${escaped(text)}</pre>`, text);
    }
    // Gmail and Outlook show no SVG, and another's HTML would not stay in its place.
    const isShown = /^image\/(png|jpeg|gif)$/.test(result.file().mediaType);
    const contentId = isShown ? `picture${this.attachments.length}@tahini` : undefined;
    const { isAttached, note } = await this.attach(result, contentId);
    if (!isAttached || !contentId) return this.addText(note);
    this.add(`<img src="cid:${contentId}" alt="${escaped(title)}" style="max-width:100%">`, note);
  }

  addFooter(text: string, url: string | undefined): void {
    const html = url ? `<a href="${escaped(url)}">${escaped(text)}</a>` : escaped(text);
    this.add(`<p style="margin-top:24px;font-size:12px">${html}</p>`, url ? `${text}: ${url}` : text);
  }

  private add(html: string, text: string): void {
    this.html.push(html);
    this.text.push(text);
  }

  private addTable(columns: readonly string[], rows: (Value | undefined)[][]): void {
    const sides = columns.map((_, at) => (rows.some((row) => isNumeric(row[at])) ? 'right' : 'left'));
    const lines = [columns, ...rows].map((row) => row.map((value) => clipped(plainText(value), SHOWN_CELL)));
    const html = lines.map((cells, line) => {
      const tag = line === 0 ? 'th' : 'td';
      return `<tr>${cells.map((text, at) => `<${tag} align="${sides[at]}" style="${CELL}">${escaped(text)}</${tag}>`).join('')}</tr>`;
    });
    const text = lines.map((cells) => cells.join(' | ')).join('\n');
    this.add(`<table style="border-collapse:collapse">\n${html.join('\n')}\n</table>`, text);
  }

  private async addRows(table: StoredResult): Promise<void> {
    if (table.rowCount === 0) return this.addText('No rows.');
    const columns = table.columns.slice(0, SHOWN_COLUMNS);
    const rows: (Value | undefined)[][] = [];
    for await (const row of table.rows()) {
      if (rows.length === this.shownRows) break;
      rows.push(columns.map((column) => getField(row, column)));
    }
    if (rows.length > 0) this.addTable(columns, rows);
    const isClipped = rows.flat().some((value) => plainText(value).length > SHOWN_CELL);
    if (rows.length === table.rowCount && columns.length === table.columns.length && !isClipped) return;
    const { note } = await this.attach(table);
    this.addText(`${counted(rows.length)} of ${counted(table.rowCount)} rows are shown. ${note}`);
  }

  private async attach(
    result: StoredResult,
    contentId?: string,
  ): Promise<{ isAttached: boolean; note: string }> {
    const { name, mediaType, bytes } = result.file();
    const pieces: Uint8Array[] = [];
    let size = 0;
    for await (const piece of bytes) {
      pieces.push(piece);
      if ((size += piece.length) <= this.room) continue;
      this.leftOut.push(name);
      return { isAttached: false, note: `${name} is too large to attach. The run's page has it.` };
    }
    this.room -= size;
    const isTaken = this.attachments.some((each) => each.name === name);
    const own = isTaken ? `${this.attachments.length + 1} ${name}` : name;
    this.attachments.push({ name: own, mediaType, content: Buffer.concat(pieces), contentId });
    return { isAttached: true, note: `${own} is attached.` };
  }
}
