import { decode } from './decode';
import { JsonParser, PADDING } from './json-parser';
import type { Entity } from './value';

const MAX_BYTES = 96 * 1024;
const utf8 = new TextDecoder();

let parser: JsonParser | undefined;

/** As `decode`, and faster, for what `contentBytes` wrote. */
export function decodeStored(bytes: Uint8Array): Entity {
  if (bytes.length > MAX_BYTES) return decode(utf8.decode(bytes)) as Entity;
  parser ??= Object.assign(new JsonParser({}), { bytes: Buffer.alloc(MAX_BYTES + PADDING) });
  parser.bytes.set(bytes);
  parser.begin(bytes.length);
  try {
    return parser.entity(0, true)!;
  } catch {
    return decode(utf8.decode(bytes)) as Entity;
  }
}
