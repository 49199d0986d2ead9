import { decode, type Entity, isNumeric } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import {
  contentOf,
  ensureDataset,
  findUnseen,
  type Leased,
  LeaseLost,
  lockDataset,
  markPopulated,
  type NodeResult,
  OffsetSet,
  updateTask,
  writeVersions,
} from '@tahini/store';
import type { Hub } from '../hub';
import { resultLines } from './stored-results';

/** Makes the dataset hold the table's rows and nothing else, in one transaction. Gives the number of new versions. */
export async function keepAsDataset(
  hub: Hub,
  task: Leased,
  table: NodeResult,
  datasetId: string,
  onPiece: () => void,
): Promise<number> {
  const target = await ensureDataset(hub.store, datasetId);
  const versions = await hub.store.transaction(async (tx) => {
    const dataset = await lockDataset(tx, target);
    const [seen, ids] = [new OffsetSet(), new Set<string>()];
    let count = 0;
    for await (const lines of resultLines(tx, table)) {
      onPiece();
      const changes = lines.map((line) => {
        const row = decode(line) as Entity;
        const given = row._id ?? ids.size + 1;
        const content = contentOf({ ...row, _id: isNumeric(given) ? String(given) : given });
        if (ids.size < ids.add(content.id).size) return content;
        throw new Problem('repeated-id', {
          problem: `The table "${table.name}" cannot be a dataset, since two rows have the "_id" "${content.id}".`,
        });
      });
      const written = await writeVersions(tx, dataset, changes);
      for (const offset of written.known) seen.add(offset);
      count += written.versions;
    }
    for await (const page of findUnseen(tx, dataset, seen, dataset.nextOffset)) {
      onPiece();
      count += (await writeVersions(tx, dataset, page)).versions;
    }
    await markPopulated(tx, dataset);
    if (await updateTask(tx, task)) throw new LeaseLost();
    return count;
  });
  hub.events.announce('dataset', datasetId);
  return versions;
}
