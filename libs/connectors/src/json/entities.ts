import { type Entity, readEntities, type ReadOptions } from '@tahini/entity';
import { emptyInput } from '../empty-input';

/** White space, and the bytes of a byte-order mark. */
const blankBytes = new Set([0x09, 0x0a, 0x0d, 0x20, 0xef, 0xbb, 0xbf]);

async function* refusingBlank(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let isBlank = true;
  for await (const chunk of bytes) {
    isBlank &&= chunk.every((byte) => blankBytes.has(byte));
    yield chunk;
  }
  if (isBlank) throw emptyInput('To say that there are no entities, give [].');
}

export const jsonEntities = <Other = never>(
  bytes: AsyncIterable<Uint8Array>,
  options: ReadOptions<Other>,
): AsyncIterable<(Entity | Other)[]> => readEntities(refusingBlank(bytes), options);
