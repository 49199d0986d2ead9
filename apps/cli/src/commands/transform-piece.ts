import { readSync } from 'node:fs';
import { type Chain, isPure, transformBytes } from './transform-chain';

/** Small enough that a batch dies young, which is the cheap way for the garbage collector. */
export const CHUNK_BYTES = 64 * 1024;

/** A range of an open file. It starts where a line starts with `{`. */
export interface Piece {
  descriptor: number;
  start: number;
  end: number;
}

export interface PieceResult {
  /** It owns its memory, so that a thread can hand it over. */
  lines: Uint8Array<ArrayBuffer>;
  entitiesRead: number;
  linesRead: number;
}

/** Undefined if the piece cannot stand alone, be it for a fault or because the cut fell inside an entity. */
export async function transformPiece(chain: Chain, piece: Piece): Promise<PieceResult | undefined> {
  const result = { entitiesRead: 0, linesRead: 0 };
  const output: Uint8Array[] = [];
  function* read(): Generator<Uint8Array> {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let at = piece.start; at < piece.end; at += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, piece.end - at);
      if (readSync(piece.descriptor, buffer, 0, length, at) < length)
        throw new Error('The file got shorter.');
      const chunk = buffer.subarray(0, length);
      for (let next = 0; (next = chunk.indexOf(10, next) + 1) > 0;) result.linesRead++;
      yield chunk;
    }
  }
  try {
    for await (const { lines, entitiesRead } of transformBytes(chain, {}, read())) {
      output.push(lines);
      result.entitiesRead += entitiesRead;
    }
  } catch {
    return undefined;
  }
  return isPure(chain) ? { ...result, lines: new Uint8Array(Buffer.concat(output)) } : undefined;
}
