import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type CatalogContents,
  type ConfigDocument,
  DEFAULT_GROUP,
  groupOf,
  keyOf,
  profileFile,
  type Project,
} from '@tahini/config';
import { type HubConfigs, readHubConfigs } from '../remote/hub-configs';
import type { ServiceApi } from '../remote/service-api';
import { type Difference, findDifferences, type Item } from './differences';
import { digestOf, lastSyncFile, readLastSync } from './last-sync';
import { replaceFile } from './replace-file';

/** A project folder beside a hub. */
export interface Sync {
  hub: HubConfigs;
  /** The hub's configs in groups that the folder has no part in. */
  others: ConfigDocument[];
  hasVariables: boolean;
  differences: Difference[];
  /** Notes which side's contents the hub now has. */
  remember(side: 'folder' | 'hub'): Promise<void>;
}

function itemsOf({ documents, variables }: CatalogContents, hasVariables: boolean): Map<string, Item> {
  const named = Array.from(hasVariables ? variables : [], ([id, text]) => ({ kind: 'variable', id, text }));
  return new Map([...documents, ...named].map((item) => [keyOf(item), item]));
}

/** A folder covers the config groups that its files name. A new one, for a download, covers all. */
export async function openSync(
  api: ServiceApi,
  project: Project,
  { profile, force }: { profile?: string; force?: boolean },
  isNew = false,
): Promise<Sync> {
  const hubId = await api.requireHubId();
  const hub = await readHubConfigs(api);
  const file = lastSyncFile(await realpath(project.folder), hubId, profileFile(profile));
  const last = isNew ? { groups: hub.documents.map(groupOf), digests: {} } : await readLastSync(file);
  const named = [...project.documents.map(groupOf), ...(last?.groups ?? [])];
  const groups = new Set(named.length > 0 ? named : [DEFAULT_GROUP]);
  const hasVariables =
    isNew || project.variables.size > 0 || existsSync(join(project.folder, profileFile(profile)));

  const inFolder = itemsOf(project, hasVariables);
  const isCovered = (document: ConfigDocument): boolean =>
    inFolder.has(keyOf(document)) || groups.has(groupOf(document));
  const covered = { ...hub, documents: hub.documents.filter(isCovered) };
  const inHub = itemsOf(covered, hasVariables);
  // With force it does not matter which side has changed, so the hub's history is not asked for.
  const base = last ?? (force ? { groups: [], digests: {} } : undefined);
  return {
    hub,
    others: hub.documents.filter((document) => !isCovered(document)),
    hasVariables,
    differences: await findDifferences(api, inFolder, inHub, base),
    remember(side) {
      const [items, { documents }] = side === 'folder' ? [inFolder, project] : [inHub, covered];
      const digests = Object.fromEntries(Array.from(items, ([key, { text }]) => [key, digestOf(text)]));
      return replaceFile(file, JSON.stringify({ groups: [...new Set(documents.map(groupOf))], digests }));
    },
  };
}
