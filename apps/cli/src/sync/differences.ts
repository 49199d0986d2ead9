import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { keyOf } from '@tahini/config';
import type { ServiceApi } from '../remote/service-api';
import { type Change, readHistories } from './histories';
import { digestOf, type LastSync } from './last-sync';

/** A config or a variable. */
export interface Item {
  kind: string;
  id: string;
  text: string;
  file?: string | null;
}

/** Where it has changed. `either` is for a folder that has an earlier text, and no record of having had the hub's. */
export type Side = 'folder' | 'hub' | 'both' | 'either';

export interface Difference {
  kind: string;
  id: string;
  inFolder?: Item;
  inHub?: Item;
  side: Side;
  /** The hub's last change to it, if its history has been read. */
  change?: Change;
}

type Pair = Omit<Difference, 'side' | 'change'>;

const ORIGINS = { edit: 'an edit', upload: 'an upload', project: 'its project folder' };

const digest = (item: Item | undefined): string | undefined => item && digestOf(item.text);

/** For a fresh checkout, which has only the hub's history to go by. */
function sideByHistory({ inFolder }: Pair, changes: readonly Change[]): Side {
  const own = digest(inFolder);
  const hubHadIt = !inFolder || changes.some(({ text }) => text !== null && digestOf(text) === own);
  if (changes[0]?.origin === 'edit') return hubHadIt ? 'hub' : 'both';
  return hubHadIt ? 'either' : 'folder';
}

function sideByLastSync(pair: Pair, { digests }: LastSync): Side {
  const base = digests[keyOf(pair)];
  if (digest(pair.inHub) === base) return 'folder';
  return digest(pair.inFolder) === base ? 'hub' : 'both';
}

export async function findDifferences(
  api: ServiceApi,
  folder: ReadonlyMap<string, Item>,
  hub: ReadonlyMap<string, Item>,
  last: LastSync | undefined,
): Promise<Difference[]> {
  const pairs = [...new Map([...hub, ...folder])]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, { kind, id }]) => ({ kind, id, inFolder: folder.get(key), inHub: hub.get(key) }))
    .filter(({ inFolder, inHub }) => digest(inFolder) !== digest(inHub));
  if (last) return pairs.map((pair) => ({ ...pair, side: sideByLastSync(pair, last) }));
  const changesOf = await readHistories(api, pairs);
  return pairs.map((pair) => {
    const changes = changesOf(pair);
    return { ...pair, side: sideByHistory(pair, changes), change: changes[0] };
  });
}

function stateOf({ side, inFolder, inHub }: Difference): string {
  if (side === 'folder') return `${!inFolder ? 'deleted' : inHub ? 'changed' : 'new'} in the folder`;
  if (side === 'hub') return `${!inHub ? 'deleted' : inFolder ? 'changed' : 'new'} in the hub`;
  if (!inFolder || !inHub)
    return `${side === 'both' ? 'changed in both, now ' : ''}only in the ${inHub ? 'hub' : 'folder'}`;
  return side === 'both' ? 'changed in both' : 'differs';
}

/** A line for each, which tells who has changed it in the hub. */
export async function describeDifferences(
  api: ServiceApi,
  differences: readonly Difference[],
): Promise<string[]> {
  const changesOf = await readHistories(
    api,
    differences.filter(({ side, change }) => side !== 'folder' && !change),
  );
  return differences.map((difference) => {
    const { kind, id, inFolder, side } = difference;
    const change = side !== 'folder' && (difference.change ?? changesOf(difference)[0]);
    const when = change ? ` (${change.by ?? ORIGINS[change.origin]} at ${change.at})` : '';
    return `${kind} "${id}"${inFolder?.file ? `, ${inFolder.file}` : ''}: ${stateOf(difference)}${when}`;
  });
}

/** From the hub's text to the folder's. */
export function patchOf({ kind, id, inFolder, inHub }: Difference): string {
  const lines = (item: Item | undefined): string =>
    item ? `${item.text.replaceAll('\r\n', '\n').trim()}\n` : '';
  return createTwoFilesPatch(
    `hub: ${kind} ${id}`,
    `folder: ${kind} ${id}`,
    lines(inHub),
    lines(inFolder),
    undefined,
    undefined,
    {
      context: 3,
      headerOptions: FILE_HEADERS_ONLY,
    },
  );
}
