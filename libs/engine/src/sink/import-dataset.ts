import { ID_RULE, isValidId } from '@tahini/config';
import { type Entity, readEntities } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import {
  contentOf,
  ensureDataset,
  type ImportedVersion,
  importVersions,
  markPopulated,
  type Original,
} from '@tahini/store';
import type { Hub } from '../hub';

const BATCH_VERSIONS = 5000;
const BATCH_CHARACTERS = 4 * 2 ** 20;

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

function versionOf(entity: Entity, after: number): ImportedVersion {
  const { _updated: offset, _ts: ts } = entity;
  if (isCount(offset) && offset > after)
    return { ...contentOf(entity), place: { offset, ts: isCount(ts) ? ts : undefined } };
  throw new Problem('invalid-offset', {
    problem: `The "_updated" of ${JSON.stringify(entity._id)} is not a whole number above that of the version before it.`,
    remedy: "Send the versions as the other hub's dataset gives them.",
  });
}

/** Copies versions of another hub's dataset with their offsets and times. Sending some again is harmless. */
export async function importDataset(
  hub: Hub,
  accountId: string,
  id: string,
  body: AsyncIterable<Uint8Array>,
  original: Original & { isPopulated: boolean; populatedAt?: number },
): Promise<number> {
  if (!isValidId(id))
    throw new Problem('invalid-id', { problem: "This cannot be a dataset's id.", remedy: ID_RULE });
  const dataset = await ensureDataset(hub.store, id);
  let [batch, characters, last, count] = [[] as ImportedVersion[], 0, -1, 0];
  const write = async (known: Original): Promise<void> => {
    count += await hub.store.transaction((tx) => importVersions(tx, dataset, batch, known));
    [batch, characters] = [[], 0];
  };
  try {
    for await (const entities of readEntities(body)) {
      for (const entity of entities) {
        const version = versionOf(entity, last);
        batch.push(version);
        [characters, last] = [characters + version.body.length, version.place.offset];
      }
      if (batch.length >= BATCH_VERSIONS || characters >= BATCH_CHARACTERS)
        await write({ generation: original.generation });
    }
    await write(original);
    if (original.isPopulated || last >= (original.populatedAt ?? Infinity))
      await markPopulated(hub.store, dataset);
    return count;
  } finally {
    hub.events.announce('dataset', id);
    const message = `Imported ${count} versions to the dataset "${id}".`;
    if (count > 0) await hub.log({ kind: 'audit', path: `datasets/${id}`, message, accountId });
  }
}
