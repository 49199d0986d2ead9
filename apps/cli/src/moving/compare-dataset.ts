import { hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { appendFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { encodeContent, type Entity, readEntities } from '@tahini/entity';
import { path, type ServiceApi } from '../remote/service-api';

export type Mismatch = 'different' | 'onlyHere' | 'onlyThere';

export interface Comparison {
  same: number;
  counts: Record<Mismatch, number>;
  /** The first few ids of each. */
  examples: Record<Mismatch, string[]>;
}

export interface Comparing {
  hubs: [here: ServiceApi, there: ServiceApi];
  /** About how many entities the larger has, if that is known. */
  size?: number;
  shown: number;
  clean: (entity: Entity) => Entity;
  onProgress: (read: number) => void;
  signal: AbortSignal;
}

const PART_ENTITIES = 100_000;
const PARTS_OF_UNKNOWN_SIZE = 256;
const BUFFERED_CHARACTERS = 2 ** 21;
const DIGEST_LENGTH = 28;

/** Writes a line for each entity, its digest and then its id, to the part that the id belongs in. */
async function spill(
  entities: AsyncIterable<Entity[]>,
  files: string[],
  { clean, onProgress }: Comparing,
): Promise<void> {
  let [buffers, size] = [files.map(() => ''), 0];
  const flush = async (): Promise<void> => {
    for (const [part, file] of files.entries()) await appendFile(file, buffers[part]!);
    [buffers, size] = [files.map(() => ''), 0];
  };
  for await (const page of entities) {
    for (const entity of page) {
      const id = JSON.stringify(entity._id).replace(
        /[\u2028\u2029]/g,
        (each) => `\\u${each.charCodeAt(0).toString(16)}`,
      );
      const part = files.length === 1 ? 0 : hash('sha1', id, 'buffer').readUInt32BE() % files.length;
      const digest =
        entity._deleted === true
          ? '-'.repeat(DIGEST_LENGTH)
          : hash('sha1', encodeContent(clean(entity)), 'base64');
      buffers[part] += `${digest}${id}\n`;
      size += DIGEST_LENGTH + id.length;
    }
    onProgress(page.length);
    if (size > BUFFERED_CHARACTERS) await flush();
  }
  await flush();
}

/** An entity that changed while it was read comes twice, and the last counts. */
async function digestsIn(file: string): Promise<Map<string, string>> {
  const digests = new Map<string, string>();
  for await (const line of createInterface({ input: createReadStream(file) })) {
    if (line.startsWith('-')) digests.delete(line.slice(DIGEST_LENGTH));
    else digests.set(line.slice(DIGEST_LENGTH), line.slice(0, DIGEST_LENGTH));
  }
  return digests;
}

async function* latestOf(api: ServiceApi, id: string, signal: AbortSignal): AsyncGenerator<Entity[]> {
  const { body } = await api.send('GET', path`datasets/${id}/entities`, {
    query: { history: false },
    signal,
  });
  yield* readEntities(body);
}

/** The hubs give their entities in different orders, so they meet in parts on disk. */
export async function compareDataset(id: string, comparing: Comparing): Promise<Comparison> {
  const { hubs, size, shown, signal } = comparing;
  const parts = size === undefined ? PARTS_OF_UNKNOWN_SIZE : Math.floor(size / PART_ENTITIES) + 1;
  const result: Comparison = {
    same: 0,
    counts: { different: 0, onlyHere: 0, onlyThere: 0 },
    examples: { different: [], onlyHere: [], onlyThere: [] },
  };
  const note = (mismatch: Mismatch, key: string): void => {
    if (result.counts[mismatch]++ < shown) result.examples[mismatch].push(JSON.parse(key) as string);
  };
  const folder = await mkdtemp(join(tmpdir(), 'tahini-compare-'));
  const files = hubs.map((_, side) =>
    Array.from({ length: parts }, (_, part) => join(folder, `${side}-${part}`)),
  );
  const reading = new AbortController();
  const ending = AbortSignal.any([signal, reading.signal]);
  const spills = hubs.map((api, side) => spill(latestOf(api, id, ending), files[side]!, comparing));
  try {
    await Promise.all(spills);
    for (let part = 0; part < parts; part++) {
      signal.throwIfAborted();
      const [here, there] = [await digestsIn(files[0]![part]!), await digestsIn(files[1]![part]!)];
      for (const [key, digest] of here) {
        if (digest === there.get(key)) result.same++;
        else note(there.has(key) ? 'different' : 'onlyHere', key);
      }
      for (const key of there.keys()) if (!here.has(key)) note('onlyThere', key);
    }
    return result;
  } finally {
    reading.abort();
    await Promise.allSettled(spills);
    await rm(folder, { recursive: true, force: true });
  }
}
