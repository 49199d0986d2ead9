import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '@tahini/problem';
import { path, type Reply, type ServiceApi, unlessMissing } from '../remote/service-api';

export interface Copying {
  node: ServiceApi;
  hub: ServiceApi;
  /** A dataset that is no plain copy of the node's is deleted and copied again. */
  replaces: boolean;
  /** The datasets that the hub had before the copying began. */
  ownIds: ReadonlySet<string>;
  onProgress: (id: string, share: number) => void;
}

export type Outcome =
  | { state: 'copied'; versions: number; maxUpdated: number }
  /** The hub has added to what was copied earlier, has one of its own by that name, or the node's is gone. */
  | { state: 'moved-on' | 'other' | 'gone' };

interface Copy {
  runtime: { 'max-updated': number | null; 'is-copy': boolean; generation: string };
  imported?: number;
}

interface Original {
  generation?: string;
  maxUpdated?: number;
  isPopulated: boolean;
}

/** Short enough for the proxies before a node. */
const PAGE_VERSIONS = 50_000;
const RETRIES = 4;
const FIRST_DELAY_MS = 500;

function originalIn({ headers }: Reply): Original {
  const maxUpdated = /^"?(\d+)"?$/.exec(String(headers['x-dataset-max-updated']))?.[1];
  return {
    generation: /[\da-f-]{36}/.exec(String(headers['x-dataset-generation']).toLowerCase())?.[0],
    maxUpdated: maxUpdated === undefined ? undefined : Number(maxUpdated),
    isPopulated: String(headers['x-dataset-populated']).toLowerCase() !== 'false',
  };
}

async function importTo(hub: ServiceApi, id: string, call: Parameters<ServiceApi['send']>[2]): Promise<Copy> {
  const headers = { 'content-type': 'application/json' };
  return (await (
    await hub.send('POST', path`datasets/${id}/import`, { ...call, headers })
  ).body.json()) as Copy;
}

/** Goes on from where the hub's copy ends, so there is nothing else to remember between attempts. */
async function attempt(
  id: string,
  { node, hub, replaces, onProgress }: Copying,
  count: { versions: number },
  isNew: boolean,
): Promise<Outcome> {
  const readPage = (since?: number, limit = PAGE_VERSIONS): Promise<Reply> =>
    node.send('GET', path`datasets/${id}/entities`, {
      query: { since, limit, history: true, deleted: true },
    });
  // Most datasets are small, and cost only their requests. For a new one, the first page is the probe.
  const probe = await readPage(undefined, isNew ? PAGE_VERSIONS : 1).catch(unlessMissing);
  if (!probe) return { state: 'gone' };
  let unread = isNew ? probe : undefined;
  if (!isNew) await probe.body.dump();
  const { generation, maxUpdated, isPopulated } = originalIn(probe);

  const own = isNew ? undefined : (await hub.json<Copy>(path`datasets/${id}`).catch(unlessMissing))?.runtime;
  let since = own?.['max-updated'] ?? undefined;
  if (own && since !== undefined) {
    const isOther = (generation ?? own.generation) !== own.generation;
    if (isOther || !own['is-copy']) {
      if (!replaces) return { state: isOther || !generation ? 'other' : 'moved-on' };
      await (await hub.send('DELETE', path`datasets/${id}`)).body.dump();
      since = undefined;
    }
  }

  // A node that goes on writing is followed only as far as it had come.
  while (unread || (since ?? -1) < (maxUpdated ?? Infinity)) {
    const page = unread ?? (await readPage(since));
    unread = undefined;
    try {
      const query = {
        generation: originalIn(page).generation,
        populated_at: isPopulated ? maxUpdated : undefined,
      };
      const { imported = 0, runtime } = await importTo(hub, id, { query, body: page.body });
      if (imported === 0) break;
      [count.versions, since] = [count.versions + imported, runtime['max-updated']!];
      const isWhole = since >= (maxUpdated ?? Infinity) && query.generation === generation;
      if (isWhole) return { state: 'copied', versions: count.versions, maxUpdated: since };
    } catch (error) {
      throw page.body.errored && !(error instanceof Problem && error.code === 'refused')
        ? node.unreachable(page.body.errored)
        : error;
    } finally {
      page.body.on('error', () => undefined).destroy();
    }
    if (maxUpdated) onProgress(id, since / maxUpdated);
  }
  const query = { generation, max_updated: maxUpdated, populated: isPopulated };
  const { runtime } = await importTo(hub, id, { query, body: '[]' });
  return { state: 'copied', versions: count.versions, maxUpdated: runtime['max-updated'] ?? -1 };
}

/** Copies every version at its own offset, and tries again when a connection breaks. */
export async function copyDataset(id: string, copying: Copying): Promise<Outcome> {
  const count = { versions: 0 };
  for (let failures = 0, before = 0; ; before = count.versions) {
    try {
      return await attempt(id, copying, count, failures === 0 && !copying.ownIds.has(id));
    } catch (error) {
      failures = count.versions > before ? 1 : failures + 1;
      if (!(error instanceof Problem) || error.kind !== 'unavailable' || failures > RETRIES) throw error;
      await sleep(FIRST_DELAY_MS * 2 ** (failures - 1));
    }
  }
}
