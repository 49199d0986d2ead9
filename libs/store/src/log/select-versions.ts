import { copyOut, integerAt } from '../copy-out';
import type { Queryable } from '../store';
import { HASH_BYTES } from './input-hashes';
import type { Version } from './version';

/** Four bytes of length stand before each field, so the places of those up to the id are known. */
function readVersion(row: Buffer, at: number): Version {
  const previous = integerAt(row, at + 16);
  const idAt = at + 54 + HASH_BYTES;
  const idEnd = idAt + row.readInt32BE(idAt - 4);
  const body = Buffer.allocUnsafe(row.readInt32BE(idEnd));
  row.copy(body, 0, idEnd + 4);
  return {
    offset: integerAt(row, at + 4),
    previous: previous < 0 ? null : previous,
    ts: integerAt(row, at + 28),
    isDeleted: row[at + 40] === 1,
    isLatest: row[at + 45] === 1,
    hash: row.toString('hex', at + 50, at + 50 + HASH_BYTES),
    id: row.toString(undefined, idAt, idEnd),
    body,
  };
}

/** `rest` is a query from its `from` on. */
export const selectVersions = (
  db: Queryable,
  rest: string,
  values: (string | number)[],
): Promise<Version[]> =>
  copyOut(
    db,
    `select "offset", coalesce(previous, -1), ts, deleted, latest, hash, id, body ${rest}`,
    values,
    readVersion,
  );
