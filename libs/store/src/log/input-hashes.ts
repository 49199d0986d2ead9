import loadXxhash, { type XXHashAPI } from 'xxhash-wasm';
import { copyOut, integerAt } from '../copy-out';
import type { Queryable, Transaction } from '../store';
import { type Dataset, versionsOf } from './datasets';
import { numberList } from './read-versions';

export const HASH_BYTES = 16;
const ROW_BYTES = HASH_BYTES + 8;
const OFFSETS_PER_READ = 50_000;
/** Two words of the hash, and the offset plus one. A third word chooses the slot. An empty slot is all zeros. */
const SLOT_WORDS = 3;
/** The run waits for the hashes, so Postgres reads them on two cores. */
const READERS = 2;

/** Two calls into WebAssembly take less than half the time of one into the add-on that hashes contents. */
let loaded: Promise<XXHashAPI> | undefined;

export function writeHash(view: DataView, at: number, hash: bigint): void {
  view.setBigUint64(at, hash >> 64n);
  view.setBigUint64(at + 8, hash);
}

/** The latest versions of a dataset, by the hash of the record that each was made from. */
export class InputHashes {
  private readonly slots: Uint32Array;
  private readonly scratch = new DataView(new ArrayBuffer(HASH_BYTES));

  private readonly seeds: [bigint, bigint];

  private constructor(
    private readonly capacity: number,
    private readonly xxhash: XXHashAPI,
    rules: string,
  ) {
    this.seeds = [xxhash.h64(rules, 1n), xxhash.h64(rules, 2n)];
    this.slots = new Uint32Array(capacity * SLOT_WORDS);
  }

  /** `rules` names all else that decides what a record gives. */
  static async load(db: Queryable, dataset: Dataset, rules: string): Promise<InputHashes> {
    // An entity has one latest version below the end that we know, so the table never fills.
    const hashes = new InputHashes(
      Math.ceil(1.3 * (dataset.liveCount + dataset.deletedCount)) + 1,
      await (loaded ??= loadXxhash()),
      rules,
    );
    const end = Math.min(dataset.nextOffset, 2 ** 32 - 1);
    const share = Math.max(Math.ceil(end / READERS), OFFSETS_PER_READ);
    await Promise.all(
      Array.from({ length: READERS }, (_, at) =>
        hashes.read(db, dataset, at * share, Math.min((at + 1) * share, end)),
      ),
    );
    return hashes;
  }

  /** Of the record that was last looked for. */
  get lastHash(): bigint {
    return (this.scratch.getBigUint64(0) << 64n) | this.scratch.getBigUint64(8);
  }

  offsetOf(record: Uint8Array): number | undefined {
    this.scratch.setBigUint64(0, this.xxhash.h64Raw(record, this.seeds[0]));
    this.scratch.setBigUint64(8, this.xxhash.h64Raw(record, this.seeds[1]));
    const found = this.slots[this.slotOf(this.scratch, 0) + 2]!;
    return found === 0 ? undefined : found - 1;
  }

  private async read(db: Queryable, dataset: Dataset, start: number, end: number): Promise<void> {
    while (start < end) {
      const [next] = await copyOut(
        db,
        `select coalesce(max("offset") + 1, $2::bigint), coalesce(string_agg(input_hash || int8send("offset"), ''), '') from (
           select input_hash, "offset" from ${versionsOf(dataset)}
           where "offset" >= $1::bigint and "offset" < $2::bigint and latest is not false order by "offset" limit ${OFFSETS_PER_READ}
         ) page`,
        [start, end],
        (row, at) => {
          this.add(new DataView(row.buffer, row.byteOffset + at + 16, row.readInt32BE(at + 12)));
          return integerAt(row, at + 4);
        },
      );
      start = next!;
    }
  }

  private add(rows: DataView): void {
    const { slots } = this;
    for (let at = 0; at < rows.byteLength; at += ROW_BYTES) {
      const slot = this.slotOf(rows, at);
      slots[slot] = rows.getUint32(at + 4);
      slots[slot + 1] = rows.getUint32(at + 8);
      slots[slot + 2] = rows.getUint32(at + ROW_BYTES - 4) + 1;
    }
  }

  /** The slot that holds the hash, or the empty one where it would go. */
  private slotOf(view: DataView, at: number): number {
    const { slots, capacity } = this;
    const [first, second] = [view.getUint32(at + 4), view.getUint32(at + 8)];
    for (let index = view.getUint32(at) % capacity; ; index = index + 1 < capacity ? index + 1 : 0) {
      const slot = index * SLOT_WORDS;
      if (slots[slot + 2] === 0 || (slots[slot] === first && slots[slot + 1] === second)) return slot;
    }
  }
}

/** For versions that another record, or other rules, have given again. */
export async function renewInputHashes(
  tx: Transaction,
  dataset: Dataset,
  renewed: ReadonlyMap<number, bigint>,
): Promise<void> {
  if (renewed.size === 0) return;
  const bytes = Buffer.alloc(renewed.size * HASH_BYTES);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  [...renewed.values()].forEach((hash, index) => writeHash(view, index * HASH_BYTES, hash));
  await tx.query(
    `update ${versionsOf(dataset)} version
     set input_hash = substring($2::bytea from (place::integer - 1) * ${HASH_BYTES} + 1 for ${HASH_BYTES})
     from unnest($1::bigint[]) with ordinality given ("offset", place)
     where version."offset" = given."offset" and version."offset" = any($1)`,
    [numberList([...renewed.keys()]), bytes],
  );
}
