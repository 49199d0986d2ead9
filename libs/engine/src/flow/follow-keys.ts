import {
  type Dataset,
  hashKey,
  KeyedOffsets,
  type KeyTable,
  OffsetSet,
  type Queryable,
  readOffsets,
  readVersions,
  type Transaction,
  type Version,
} from '@tahini/store';
import { KeyFailures } from './key-failures';

/** Streams the versions that these have replaced, as far as `isWanted` asks for their offsets. */
export function readReplaced(
  db: Queryable,
  dataset: Dataset,
  versions: readonly Version[],
  isWanted: (offset: number) => boolean = () => true,
): AsyncGenerator<Version[]> {
  const offsets: number[] = [];
  for (const { previous } of versions) if (previous !== null && isWanted(previous)) offsets.push(previous);
  return readOffsets(db, dataset, [offsets]);
}

export interface KeyedLog {
  dataset: Dataset;
  /** It holds the keys of what was live when the log ended at `start`. */
  table: KeyTable;
  start: number;
  use: 'join' | 'merge';
  /** Of a live version. */
  keysOf: (version: Version, onFailure?: (error: unknown) => void) => string[];
  /** What stands for a version in the table, if not its offset. */
  numberOf?(offset: number): number;
}

/**
 * Brings a table of keys to the end of a log, and gives that. It is one transaction, so that nobody sees an entity's
 * old keys gone before its new ones are there.
 */
export async function followKeys(tx: Transaction, log: KeyedLog, signal: AbortSignal): Promise<number> {
  const { dataset, table, start } = log;
  const failures = new KeyFailures();
  const collect = (version: Version, into: KeyedOffsets, onFailure?: (error: unknown) => void): void => {
    if (version.isDeleted) return;
    const hashes = log.keysOf(version, onFailure).map(hashKey);
    const number = log.numberOf?.(version.offset) ?? version.offset;
    for (const hash of hashes.length > 1 ? new Set(hashes) : hashes) into.add(hash, number);
  };
  // Counted from `start`. One of them may be replaced before the end is reached.
  const taken = new OffsetSet();
  const isInTable = (offset: number): boolean => offset < start || taken.has(offset - start);
  let end = start;
  let writing = Promise.resolve();
  try {
    for await (const page of readVersions(tx, dataset, { after: start - 1 })) {
      signal.throwIfAborted();
      const [added, removed] = [new KeyedOffsets(), new KeyedOffsets()];
      for await (const replaced of readReplaced(tx, dataset, page, isInTable))
        for (const version of replaced) collect(version, removed);
      for (const version of page) {
        if (!version.isLatest) continue;
        collect(version, added, (error) => failures.add(version, error));
        taken.add(version.offset - start);
      }
      await writing;
      // Postgres stores these while the next page is parsed.
      writing = table.remove(tx, removed).then(() => table.append(tx, added));
      writing.catch(() => undefined);
      end = page.at(-1)!.offset + 1;
    }
  } finally {
    // No statement may follow the transaction's end.
    await writing;
  }
  await failures.report(tx, dataset, log.use);
  return end;
}
