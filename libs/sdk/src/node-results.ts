import type { Dict, Value } from '@tahini/entity';

export type ResultKind = 'table' | 'text' | 'html' | 'image';
export type ImageType = 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp' | 'image/svg+xml';

export type Row = Record<string, Value | undefined>;
/** All at once, or piece by piece. Text is stored as UTF-8. */
export type Content =
  string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Each stores as it reads, and throws past a limit. A second result of one name replaces the first. */
export interface ResultWriters {
  /** Without `columns`, they are the rows' keys in the order in which they first appear. */
  table(name: string, rows: Iterable<Row> | AsyncIterable<Row>, columns?: readonly string[]): Promise<void>;
  text(name: string, content: Content): Promise<void>;
  html(name: string, content: Content): Promise<void>;
  image(name: string, type: ImageType, content: Content): Promise<void>;
}

export interface ResultFile {
  name: string;
  mediaType: string;
  bytes: AsyncIterable<Uint8Array>;
}

export interface StoredResult {
  name: string;
  kind: ResultKind;
  /** In bytes. */
  size: number;
  /** Empty unless it is a table. */
  columns: readonly string[];
  rowCount: number;
  /** A table gives CSV that is safe to open in a spreadsheet. */
  file(): ResultFile;
  /** Gives nothing unless it is a table. */
  rows(): AsyncIterable<Dict>;
}

/** A step of the same run that has succeeded. */
export interface EarlierStep {
  /** The node's id, or the pipe's. */
  id: string;
  /** The node's type, or `pipe`. */
  type: string;
  name: string;
  /** Of a pipe. */
  counts?: Record<'read' | 'written' | 'deleted' | 'failed', number>;
  results: readonly StoredResult[];
}
