import {
  type Catalog,
  type ConfigDocument,
  type ConfigKind,
  identify,
  type NamedKind,
  splitConfigs,
} from '@tahini/config';
import { type Actor } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import type { Hub } from '../hub';
import { resourceOfConfig } from '../permissions/authorize-change';
import { changeConfigs } from './change-configs';
import { refuseNewerEdit } from './config-history';

export interface EditOptions {
  /** The one that the caller has read. The edit is refused if there is a newer. */
  revision?: number;
  acceptsErrors?: boolean;
}

export function expectKind(kind: ConfigKind, document: ConfigDocument): ConfigDocument {
  if (document.kind === kind) return document;
  throw new Problem('wrong-kind', {
    problem: `"${document.id}" is a ${document.kind}, not a ${kind}.`,
    remedy: `Change its "type", or save it as a ${document.kind}.`,
  });
}

function refuseTakenId(catalog: Catalog, kind: NamedKind, id: string): void {
  if (!catalog.all(kind).has(id)) return;
  throw new Problem('id-taken', {
    kind: 'conflict',
    problem: `There is already a ${kind} "${id}".`,
    remedy: 'Choose another "_id", or edit that one.',
  });
}

function refuseChangedId(id: string, document: ConfigDocument): void {
  if (document.id === id) return;
  throw new Problem('id-changed', {
    problem: `The "_id" was "${id}" and cannot become "${document.id}".`,
    remedy: `Create a new ${document.kind} with that id, and delete this one.`,
  });
}

/** Takes one config or a list, and gives their ids. */
export async function createConfigs(
  hub: Hub,
  author: Actor,
  kind: NamedKind,
  text: string,
  { acceptsErrors }: EditOptions = {},
): Promise<string[]> {
  const saved = splitConfigs({ text }).map((document) => expectKind(kind, document));
  await changeConfigs(hub, author, (catalog) => {
    for (const { id } of saved) refuseTakenId(catalog, kind, id);
    return { saved, acceptsErrors };
  });
  return saved.map(({ id }) => id);
}

export async function updateConfig(
  hub: Hub,
  author: Actor,
  kind: NamedKind,
  id: string,
  text: string,
  { revision, acceptsErrors }: EditOptions = {},
): Promise<void> {
  const document = expectKind(kind, identify({ text }));
  await changeConfigs(hub, author, async (catalog) => {
    await refuseNewerEdit(hub, { kind, id }, revision);
    catalog.get(kind, id);
    refuseChangedId(id, document);
    return { saved: [document], acceptsErrors };
  });
}

export interface ConfigEdit {
  id: string;
  text: string;
  /** The one that the caller has read. Without it, the config must be new. */
  revision?: number;
}

/** All or none. */
export async function saveConfigs(
  hub: Hub,
  author: Actor,
  kind: NamedKind,
  edits: readonly ConfigEdit[],
): Promise<void> {
  const saved = edits.map(({ text }) => expectKind(kind, identify({ text })));
  await changeConfigs(hub, author, async (catalog, _, rights) => {
    for (const [at, { id, revision }] of edits.entries()) {
      // The refusal of a newer edit names its author.
      if (revision !== undefined || catalog.all(kind).has(id))
        rights.require('write_config', resourceOfConfig({ kind, id }));
      refuseChangedId(id, saved[at]!);
      if (revision === undefined) refuseTakenId(catalog, kind, id);
      else {
        await refuseNewerEdit(hub, { kind, id }, revision);
        catalog.get(kind, id);
      }
    }
    return { saved };
  });
}

export function deleteConfig(
  hub: Hub,
  author: Actor,
  kind: NamedKind,
  id: string,
  options?: EditOptions,
): Promise<void> {
  return deleteConfigs(hub, author, kind, [id], options);
}

function userOf(catalog: Catalog, kind: NamedKind, id: string): { document: ConfigDocument } | undefined {
  const [runsets, schedules] = [[...catalog.all('runset').values()], [...catalog.all('schedule').values()]];
  if (kind === 'system')
    return (
      catalog.graph.usersOf(id)[0] ??
      runsets.find(({ nodes }) => nodes.some(({ systemId }) => systemId === id))
    );
  if (kind === 'pipe') return catalog.ownersOf(id)[0];
  if (kind === 'runset') return schedules.find(({ runsetId }) => runsetId === id);
  return kind === 'working-set'
    ? [...runsets, ...schedules].find(({ workingSetId }) => workingSetId === id)
    : undefined;
}

/** All or none. */
export async function deleteConfigs(
  hub: Hub,
  author: Actor,
  kind: NamedKind,
  ids: readonly string[],
  { revision }: EditOptions = {},
): Promise<void> {
  const removed = [...new Set(ids)].map((id) => ({ kind, id }));
  await changeConfigs(hub, author, async (catalog, _revision, rights) => {
    for (const { id } of removed) {
      rights.require('write_config', resourceOfConfig({ kind, id }));
      await refuseNewerEdit(hub, { kind, id }, revision);
      catalog.get(kind, id);
      const user = userOf(catalog, kind, id)?.document;
      if (!user) continue;
      throw new Problem(`${kind}-in-use`, {
        kind: 'conflict',
        problem: `The ${user.kind} "${user.id}" uses the ${kind} "${id}".`,
        remedy: `Change or delete its ${user.kind}s first.`,
      });
    }
    return { removed };
  });
}
