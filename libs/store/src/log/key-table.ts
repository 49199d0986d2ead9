import { pipeline } from 'node:stream/promises';
import { from as copyFrom } from 'pg-copy-streams';
import { COPY_HEADER } from '../copy-out';
import type { Queryable, Transaction } from '../store';
import { numberList } from './read-versions';

const ROW_BYTES = 2 + 2 * (4 + 8);
const SCANNED_AT_A_TIME = 50_000;

/** Pairs of a key's hash and a version's offset, as two columns. */
export class KeyedOffsets {
  constructor(
    readonly keys: number[] = [],
    readonly offsets: number[] = [],
  ) {}

  add(key: number, offset: number): void {
    this.keys.push(key);
    this.offsets.push(offset);
  }

  get columns(): string[] {
    return [numberList(this.keys), numberList(this.offsets)];
  }
}

function encodePairs({ keys, offsets }: KeyedOffsets): Buffer {
  const bytes = Buffer.allocUnsafe(COPY_HEADER.length + keys.length * ROW_BYTES + 2);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const integer = (at: number, value: number): void => {
    view.setInt32(at, 8);
    view.setUint32(at + 4, Math.floor(value / 2 ** 32));
    view.setUint32(at + 8, value >>> 0);
  };
  let at = COPY_HEADER.copy(bytes);
  for (let row = 0; row < keys.length; row++, at += ROW_BYTES) {
    view.setInt16(at, 2);
    integer(at + 2, keys[row]!);
    integer(at + 14, offsets[row]!);
  }
  view.setInt16(at, -1);
  return bytes;
}

/**
 * Which version has, or has looked up, which key. Hashes fall all over an index, so building one at the end takes a
 * fraction of the time that keeping it up does: a table has none until it has been filled for the first time.
 */
export class KeyTable {
  constructor(
    readonly name: string,
    private readonly parent: 'join_key' | 'dependency' | 'merge_key',
  ) {}

  private get column(): string {
    return this.parent === 'merge_key' ? 'version' : '"offset"';
  }

  async create(tx: Transaction): Promise<void> {
    await tx.query(`create table if not exists ${this.name} () inherits (${this.parent})`);
  }

  /** Undefined if there is no such table. */
  async isIndexed(db: Queryable): Promise<boolean | undefined> {
    const { rows } = await db.query<{ relhasindex: boolean }>(
      'select relhasindex from pg_class where oid = to_regclass($1)',
      [this.name],
    );
    return rows[0]?.relhasindex;
  }

  /** The caller holds the lock or the lease that the table's writers take. */
  async ensureIndex(tx: Transaction): Promise<void> {
    if ((await this.isIndexed(tx)) === false)
      await tx.query(`create index on ${this.name} (key, ${this.column})`);
  }

  /** For pairs that it does not have, or before it has its index. */
  async append(tx: Transaction, pairs: KeyedOffsets): Promise<void> {
    if (pairs.keys.length > 0)
      await pipeline([encodePairs(pairs)], tx.query(copyFrom(`copy ${this.name} from stdin binary`)));
  }

  async addMissing(tx: Transaction, pairs: KeyedOffsets): Promise<void> {
    if (pairs.keys.length === 0) return;
    await tx.query(
      `insert into ${this.name} select * from (
         select distinct * from unnest($1::bigint[], $2::bigint[]) order by 1, 2
       ) given (key, place) where (${this.rowOfGiven}) is null`,
      pairs.columns,
    );
  }

  async remove(tx: Transaction, pairs: KeyedOffsets): Promise<void> {
    if (pairs.keys.length === 0) return;
    await this.ensureIndex(tx);
    await tx.query(
      `delete from ${this.name} where ctid = any(array(
         select (${this.rowOfGiven}) from unnest($1::bigint[], $2::bigint[]) given (key, place)))`,
      pairs.columns,
    );
  }

  /** The pairs with any of the keys. Undefined if there are more than `limit`. */
  async find(db: Queryable, keys: readonly number[], limit: number): Promise<KeyedOffsets | undefined> {
    const found = await this.read(db, 'key = any($1::bigint[]) limit $2', [numberList(keys), limit + 1]);
    return found.keys.length > limit ? undefined : found;
  }

  /** All pairs, in the order of their keys. */
  async *scan(db: Queryable): AsyncGenerator<KeyedOffsets> {
    const place = `key, ${this.column}`;
    for (let after = [-1, -1]; ;) {
      const page = await this.read(db, `(${place}) > ($1, $2) order by ${place} limit $3`, [
        ...after,
        SCANNED_AT_A_TIME,
      ]);
      yield page;
      if (page.keys.length < SCANNED_AT_A_TIME) return;
      after = [page.keys.at(-1)!, page.offsets.at(-1)!];
    }
  }

  private get rowOfGiven(): string {
    return `select ctid from ${this.name} where key = given.key and ${this.column} = given.place limit 1`;
  }

  private async read(db: Queryable, condition: string, values: unknown[]): Promise<KeyedOffsets> {
    const { rows } = await db.query<{ keys: number[] | null; offsets: number[] | null }>(
      `select json_agg(key) as keys, json_agg(${this.column}) as offsets
       from (select * from ${this.name} where ${condition}) found`,
      values,
    );
    return new KeyedOffsets(rows[0]!.keys ?? [], rows[0]!.offsets ?? []);
  }
}
