import { decode } from './decode';
import { JsonParser, PADDING } from './json-parser';
import type { Entity } from './value';

const MAX_LENGTH = 32 * 1024;

let parser: JsonParser | undefined;

/** As `decode`, and faster, for text that `encodeContent` wrote. */
export function decodeStored(text: string): Entity {
  if (text.length > MAX_LENGTH) return decode(text) as Entity;
  // A UTF-16 unit takes at most three bytes.
  parser ??= Object.assign(new JsonParser({}), { bytes: Buffer.alloc(3 * MAX_LENGTH + PADDING) });
  parser.begin(parser.bytes.write(text));
  try {
    return parser.entity(0, true)!;
  } catch {
    return decode(text) as Entity;
  }
}
