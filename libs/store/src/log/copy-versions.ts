import { pipeline } from 'node:stream/promises';
import { from as copyFrom } from 'pg-copy-streams';
import { COPY_HEADER } from '../copy-out';
import type { Transaction } from '../store';
import { type Dataset, versionsOf } from './datasets';
import { HASH_BYTES, writeHash } from './input-hashes';
import type { Content } from './version';

export interface NewVersion {
  content: Content;
  offset: number;
  previous: number | null;
  isLatest: boolean;
}

/** In microseconds. `last` is that of the dataset's last version. */
type Clock = { now: number; last: number | null };

const FIELDS = 9;
const FIXED_ROW_BYTES = 2 + FIELDS * 4 + 3 * 8 + 2 + 2 * HASH_BYTES;

function encodeRows(versions: readonly NewVersion[], { now, last }: Clock): Buffer {
  let ts = last ?? 0;
  let capacity = COPY_HEADER.length + 2;
  for (const { content } of versions)
    capacity += FIXED_ROW_BYTES + 3 * content.id.length + content.body.length;
  const bytes = Buffer.allocUnsafe(capacity);
  const view = new DataView(bytes.buffer, bytes.byteOffset, capacity);
  let at = COPY_HEADER.copy(bytes);

  const field = (length: number): void => {
    view.setInt32(at, length);
    at += 4 + Math.max(length, 0);
  };
  const integer = (value: number): void => {
    view.setUint32(at + 4, Math.floor(value / 2 ** 32));
    view.setUint32(at + 8, value % 2 ** 32);
    field(8);
  };
  const flag = (value: boolean): void => {
    bytes[at + 4] = Number(value);
    field(1);
  };
  const hash = (value: bigint | undefined): void => {
    if (value !== undefined) writeHash(view, at + 4, value);
    field(value === undefined ? -1 : HASH_BYTES);
  };

  for (const { content, offset, previous, isLatest } of versions) {
    view.setInt16(at, FIELDS);
    at += 2;
    integer(offset);
    if (previous === null) field(-1);
    else integer(previous);
    integer((ts = Math.max(ts, Math.min(content.place?.ts ?? now, now))));
    flag(content.isDeleted);
    flag(isLatest);
    hash(content.hash);
    hash(content.inputHash);
    field(bytes.write(content.id, at + 4));
    bytes.set(content.body, at + 4);
    field(content.body.length);
  }
  view.setInt16(at, -1);
  return bytes.subarray(0, at + 2);
}

/** One clock for all writers, which never goes back within a dataset, so that a time can be found by bisection. */
async function readClock(tx: Transaction, dataset: Dataset): Promise<Clock> {
  const { rows } = await tx.query<Clock>(
    `select floor(extract(epoch from clock_timestamp()) * 1000)::bigint * 1000 as now,
       (select ts from ${versionsOf(dataset)} order by "offset" desc limit 1) as last`,
  );
  return rows[0]!;
}

export async function copyVersions(
  tx: Transaction,
  dataset: Dataset,
  versions: readonly NewVersion[],
): Promise<void> {
  const columns = '"offset", previous, ts, deleted, latest, hash, input_hash, id, body';
  const rows = encodeRows(versions, await readClock(tx, dataset));
  await pipeline([rows], tx.query(copyFrom(`copy ${versionsOf(dataset)} (${columns}) from stdin binary`)));
}
