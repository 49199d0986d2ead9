import { JsonWriter } from '@tahini/entity';
import { type Change, writeDocument } from './document';

const LEAST_BYTES = 100_000;
const MOST_BYTES = 5_000_000;

export interface Write extends Change {
  index: string;
}

export interface BulkRequest {
  writes: Write[];
  version: bigint;
  body: Uint8Array;
}

/** Shares the writes among about `count` requests. Each is written only when it is asked for. */
export function* requestsOf(writes: Write[], version: bigint, count = 1): Generator<BulkRequest> {
  const lines = new JsonWriter('plain');
  const versioned = `,"version":${version},"version_type":"external_gte"}}\n`;
  let start = 0;
  for (let end = 1; end <= writes.length; end++) {
    const { index, id, entity } = writes[end - 1]!;
    lines.ascii(entity ? '{"index":{"_index":' : '{"delete":{"_index":');
    lines.write(index).ascii(',"_id":');
    lines.write(id).ascii(versioned);
    if (entity) writeDocument(lines, entity).ascii('\n');
    const hasShare = count * (end - start) >= writes.length && lines.size >= LEAST_BYTES;
    if (!hasShare && lines.size < MOST_BYTES && end < writes.length) continue;
    yield { writes: writes.slice(start, end), version, body: lines.take() };
    start = end;
  }
}
