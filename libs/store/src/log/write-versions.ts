import { prepared } from '../prepared';
import type { Transaction } from '../store';
import { copyVersions, type NewVersion } from './copy-versions';
import { type Dataset, lockDataset, versionsOf } from './datasets';
import { renewInputHashes } from './input-hashes';
import { ID_IN_LIST, idList, numberList } from './read-versions';
import { bodyOf, type Content, contentFrom } from './version';

/** Deletes the entity if it is live. Its last content stays, since downstream rules may need it. */
export interface Removal {
  id: string;
  body?: undefined;
  /** Only if this version is still the latest. */
  offset?: number;
  rewrite?: (body: string) => string;
}

/** Content that depends on the version that it follows. */
export interface Revision extends Content {
  after(previousBody: string): Content;
}

export type Change = Content | Revision | Removal;

export interface Written {
  versions: number;
  deletions: number;
  /** The offset that each entity had, for those that the dataset knew, whether or not they changed. */
  known: number[];
  /** Those of them that now have a newer version. */
  retired: number[];
}

interface Latest {
  offset: number;
  hash: bigint;
  isDeleted: boolean;
  /** Read only for the changes that need it. */
  body?: string;
  /** In its place, for one that is not stored yet. */
  content?: Content;
  /** Set when this batch made it. */
  version?: NewVersion;
}

async function findLatestOf(
  tx: Transaction,
  dataset: Dataset,
  changes: readonly Change[],
): Promise<Map<string, Latest>> {
  const latest = new Map<string, Latest>();
  if (dataset.nextOffset === 0 || changes.length === 0) return latest;
  const table = versionsOf(dataset);
  const { rows } = await tx.query<[string, number, string, boolean]>({
    text: `select id, "offset", encode(hash, 'hex'), deleted from ${table} where latest and ${ID_IN_LIST}`,
    values: [idList(changes.map(({ id }) => id))],
    rowMode: 'array',
  });
  for (const [id, offset, hash, isDeleted] of rows)
    latest.set(id, { offset, hash: BigInt(`0x${hash}`), isDeleted });

  const inNeed = changes.filter(
    (change) => (change.body === undefined || 'after' in change) && latest.has(change.id),
  );
  if (inNeed.length > 0) {
    const bodies = await tx.query<{ id: string; body: string }>(
      `select id, body from ${table} where latest and ${ID_IN_LIST}`,
      [idList(inNeed.map(({ id }) => id))],
    );
    for (const { id, body } of bodies.rows) latest.get(id)!.body = body;
  }
  return latest;
}

const latestBody = ({ body, content }: Latest): string => body ?? bodyOf(content!);

function newContent(change: Change, old: Latest | undefined): Content | undefined {
  if (change.body !== undefined) {
    const content = old && 'after' in change ? change.after(latestBody(old)) : change;
    return content.hash === old?.hash && !content.place ? undefined : content;
  }
  if (!old || old.isDeleted || (change.offset ?? old.offset) !== old.offset) return undefined;
  return contentFrom(change.id, change.rewrite?.(latestBody(old)) ?? latestBody(old), true);
}

const UNIQUE_VIOLATION = '23505';

/** A write that assumed its entities to be new met one that was not. */
export const wasNotNew = (error: unknown): boolean => (error as { code?: string }).code === UNIQUE_VIOLATION;

/**
 * Appends a version for each change that differs from its entity's latest, in order. `assumesNew` saves the
 * lookups of a first load; if it is wrong, the index of latest ids refuses the batch.
 */
export async function writeVersions(
  tx: Transaction,
  target: Dataset,
  changes: readonly Change[],
  assumesNew = false,
): Promise<Written> {
  if (changes.length === 0) return { versions: 0, deletions: 0, known: [], retired: [] };
  const dataset = await lockDataset(tx, target);
  const latest = await findLatestOf(
    tx,
    dataset,
    assumesNew ? changes.filter(({ body }) => body === undefined) : changes,
  );
  const known = Array.from(latest.values(), ({ offset }) => offset);

  const versions: NewVersion[] = [];
  const retired: number[] = [];
  const renewed = new Map<number, bigint>();
  const counts = { live: dataset.liveCount, deleted: dataset.deletedCount };
  let deletions = 0;
  for (const change of changes) {
    const old = latest.get(change.id);
    const content = newContent(change, old);
    if (!content) {
      if (change.body !== undefined && change.inputHash !== undefined && !old!.version)
        renewed.set(old!.offset, change.inputHash);
      continue;
    }
    const { hash, isDeleted } = content;
    const version = {
      content,
      offset: content.place?.offset ?? dataset.nextOffset + versions.length,
      previous: old?.offset ?? null,
      isLatest: true,
    };
    versions.push(version);
    latest.set(change.id, { offset: version.offset, hash, isDeleted, content, version });
    if (old?.version) old.version.isLatest = false;
    else if (old) retired.push(old.offset);
    if (old) counts[old.isDeleted ? 'deleted' : 'live']--;
    counts[isDeleted ? 'deleted' : 'live']++;
    if (isDeleted) deletions++;
  }

  await renewInputHashes(tx, dataset, renewed);
  if (retired.length > 0) {
    await tx.query(`update ${versionsOf(dataset)} set latest = false where "offset" = any($1::bigint[])`, [
      numberList(retired),
    ]);
  }
  if (versions.length > 0) {
    await copyVersions(tx, dataset, versions);
    await tx.query(
      prepared(
        'update dataset set next_offset = $2, live_count = $3, deleted_count = $4, updated_at = now() where key = $1',
      ),
      [dataset.key, dataset.nextOffset + versions.length, counts.live, counts.deleted],
    );
  }
  return { versions: versions.length, deletions, known, retired };
}

/** Appends to `held` what `writeVersions` would have appended to `target`, had `held` been part of it. */
export async function holdVersions(
  tx: Transaction,
  target: Dataset,
  held: Dataset,
  changes: readonly Change[],
): Promise<Written> {
  if (changes.length === 0) return { versions: 0, deletions: 0, known: [], retired: [] };
  const committed = await findLatestOf(tx, await lockDataset(tx, target), changes);
  const latest = new Map([...committed, ...(await findLatestOf(tx, await lockDataset(tx, held), changes))]);
  const contents = changes.flatMap((change) => {
    const content = newContent(change, latest.get(change.id));
    if (!content) return [];
    const { id, body, hash, isDeleted } = content;
    latest.set(id, { content, hash, isDeleted, offset: -1 });
    return { id, body, hash, isDeleted };
  });
  return {
    ...(await writeVersions(tx, held, contents)),
    known: Array.from(committed.values(), ({ offset }) => offset),
  };
}
