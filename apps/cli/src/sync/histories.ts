import { keyOf } from '@tahini/config';
import { Problem } from '@tahini/problem';
import { askAboutEach, type Call, type ServiceApi } from '../remote/service-api';

export interface Change {
  kind: string;
  origin: 'edit' | 'upload' | 'project';
  at: string;
  by: string | null;
  text: string | null;
}

interface Named {
  kind: string;
  id: string;
}

interface Entry {
  _id: string;
  _change: Change;
}

const CHANGES_OF_ONE = 200;
const CHANGES_OF_SEVERAL = 1000;
/** Short enough for any proxy. */
const QUERY_CHARACTERS = 1500;

function inBatches(ids: Iterable<string>): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const id of ids) {
    const { length } = encodeURIComponent(`${id}/`);
    if (length > room) {
      batches.push([]);
      room = QUERY_CHARACTERS;
    }
    batches.at(-1)!.push(id);
    room -= length;
  }
  return batches;
}

const ask = async (api: ServiceApi, query: Call['query']): Promise<Entry[]> =>
  JSON.parse(await api.text('config-history/entity', { query: { ...query, reverse: true } })) as Entry[];

/** Undefined if there are too many, since one long history may have crowded the others out, or the hub refuses. */
async function askTogether(api: ServiceApi, ids: string[]): Promise<Entry[] | undefined> {
  try {
    const entries = await ask(api, { entity_ids: ids.join('/'), limit: CHANGES_OF_SEVERAL });
    return entries.length < CHANGES_OF_SEVERAL ? entries : undefined;
  } catch (error) {
    if (error instanceof Problem && error.kind === 'invalid') return undefined;
    throw error;
  }
}

/** Gives the hub's latest changes to each of the configs and variables, newest first. */
export async function readHistories(
  api: ServiceApi,
  items: readonly Named[],
): Promise<(item: Named) => Change[]> {
  const batches = inBatches(new Set(items.map(({ id }) => id)));
  const together = await askAboutEach(batches, (ids) => askTogether(api, ids));
  const left = batches.filter((_, at) => !together[at]).flat();
  const alone = await askAboutEach(left, (id) => ask(api, { entity_id: id, limit: CHANGES_OF_ONE }));
  const histories = new Map(items.map((item) => [keyOf(item), [] as Change[]]));
  for (const { _id: id, _change: change } of [...together, ...alone].flatMap((entries) => entries ?? []))
    histories.get(keyOf({ kind: change.kind, id }))?.push(change);
  return (item) => histories.get(keyOf(item)) ?? [];
}
