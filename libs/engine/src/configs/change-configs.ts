import {
  type Catalog,
  checkKeyChanges,
  type ConfigDocument,
  type Finding,
  InvalidConfig,
  keyOf,
  refuseRepeats,
} from '@tahini/config';
import { type Actor, HUB, type Rights, UNLIMITED } from '@tahini/policy';
import { describe } from '@tahini/problem';
import {
  addPumps,
  appendLogEntry,
  type NewLogEntry,
  type ConfigWrites,
  dropPumps,
  dropSecretsOf,
  keepOnlyDenials,
  writeConfigs,
} from '@tahini/store';
import type { Hub } from '../hub';
import { queueMirroring } from '../nodes/mirror-plan';
import { authorizeChange, resourceOfConfig } from '../permissions/authorize-change';

export interface ConfigChange extends Partial<Omit<ConfigWrites, 'saved' | 'moved'>> {
  saved?: readonly ConfigDocument[];
  /** Further lines for the audit log. */
  notes?: readonly string[];
  /** Saves configs with errors too. They do not run. */
  acceptsErrors?: boolean;
  disablesNewPumps?: boolean;
}

type ConfigKey = Pick<ConfigDocument, 'kind' | 'id'>;

const idsOf = (kind: string, keys: readonly ConfigKey[]): string[] =>
  keys.filter((key) => key.kind === kind).map(({ id }) => id);
const isAboutNodes = ({ kind }: ConfigKey): boolean => ['runset', 'working-set', 'system'].includes(kind);
const isError = ({ severity }: Finding): boolean => severity === 'error';

export function catalogAfter(
  catalog: Catalog,
  { saved = [], removed = [], variables }: ConfigChange,
): Catalog {
  const gone = new Set([...saved, ...removed].map(keyOf));
  const merged = new Map([...catalog.contents.variables, ...(variables ?? [])]);
  return catalog.with({
    documents: [...catalog.contents.documents.filter((document) => !gone.has(keyOf(document))), ...saved],
    variables: new Map([...merged].filter((entry): entry is [string, string] => entry[1] !== undefined)),
  });
}

/** Only what nodes depend on is read, and nothing in a hub that has no runset. */
function runsetsAfter(catalog: Catalog, change: ConfigChange): Catalog | undefined {
  const saved = change.saved?.filter(isAboutNodes) ?? [];
  if (catalog.all('runset').size === 0 && idsOf('runset', saved).length === 0) return undefined;
  const before = catalog.with({ documents: catalog.contents.documents.filter(isAboutNodes) });
  return catalogAfter(before, { ...change, saved });
}

/** A change may not bring an error, neither in what it saves nor in a config that depends on that. */
function refuseErrors(before: Catalog, after: Catalog, change: ConfigChange): void {
  const saved = new Set(change.saved);
  const findings = after.contents.documents.flatMap((document) => {
    const own = after.findingsOf(document);
    if (saved.has(document)) return own;
    const errors = own.filter(isError);
    const known = errors.length > 0 ? before.findingsOf(document).map(describe) : [];
    return errors.filter((error) => !known.includes(describe(error)));
  });
  if (!findings.some(isError)) findings.push(...checkKeyChanges(before, after));
  if (findings.some(isError)) throw new InvalidConfig(findings);
}

/** What is saved as it already is makes no revision. */
function writesOf({ contents }: Catalog, change: ConfigChange): ConfigWrites & ConfigChange {
  const { saved = [], removed = [], variables = [], origin = 'edit' } = change;
  const known = new Map(contents.documents.map((document) => [keyOf(document), document]));
  const isSame = (document: ConfigDocument): boolean => known.get(keyOf(document))?.text === document.text;
  return {
    ...change,
    saved: saved.filter((document) => !isSame(document)),
    moved: saved.filter((each) => isSame(each) && each.file && each.file !== known.get(keyOf(each))!.file),
    removed,
    variables: new Map([...variables].filter(([name, json]) => contents.variables.get(name) !== json)),
    origin,
  };
}

function* auditOf(before: Catalog, change: ConfigChange): Generator<Omit<NewLogEntry, 'kind'>> {
  const known = new Set(before.contents.documents.map(keyOf));
  const about = (verb: string, { kind, id }: ConfigKey): Omit<NewLogEntry, 'kind'> => ({
    change: verb === 'Deleted' ? 'delete' : 'upsert',
    path: kind === 'metadata' ? kind : `${kind}s/${id}`,
    message: `${verb} the ${kind} "${id}".`,
    pipeId: kind === 'pipe' ? id : undefined,
  });
  for (const document of change.saved ?? [])
    yield about(known.has(keyOf(document)) ? 'Changed' : 'Created', document);
  for (const key of change.removed ?? []) yield about('Deleted', key);
  for (const [name, value] of change.variables ?? []) {
    yield {
      change: value === undefined ? 'delete' : 'upsert',
      path: 'variables',
      message: `${value === undefined ? 'Deleted' : 'Set'} the variable "${name}".`,
    };
  }
  for (const message of change.notes ?? []) yield { path: 'project', message };
}

/**
 * Applies all of a change or none of it. `decide` is asked again if someone else changes a config meanwhile.
 * A change without an author comes from the project folder, which is trusted.
 */
export async function changeConfigs(
  hub: Hub,
  author: Actor | undefined,
  decide: (catalog: Catalog, revision: number, rights: Rights) => ConfigChange | Promise<ConfigChange>,
): Promise<Catalog> {
  const accountId = author?.id;
  for (;;) {
    const { catalog, version } = await hub.configs();
    const rights = author ? await hub.rightsOf(author) : UNLIMITED;
    const change = await decide(catalog, version, rights);
    refuseRepeats(change.saved ?? []);
    const writes = writesOf(catalog, change);
    if (!rights.isAdministrator || !change.acceptsErrors) {
      const after = catalogAfter(catalog, change);
      // An upload holds every config, also those that its sender only leaves as they are.
      const asked =
        change.origin === 'upload'
          ? writes
          : { ...writes, saved: change.saved ?? [], variables: change.variables ?? writes.variables };
      if (!rights.isAdministrator) await authorizeChange(hub, rights, asked, catalog, after);
      if (!change.acceptsErrors) refuseErrors(catalog, after, change);
    }
    const runsets = runsetsAfter(catalog, change);
    const isWritten = await hub.store.transaction(async (tx) => {
      if (!(await writeConfigs(tx, version, writes, accountId))) return false;
      await addPumps(tx, idsOf('pipe', writes.saved), change.disablesNewPumps);
      await dropPumps(tx, idsOf('pipe', writes.removed));
      await dropSecretsOf(tx, idsOf('system', writes.removed));
      await keepOnlyDenials(
        tx,
        writes.removed.map(resourceOfConfig).filter((each) => each !== HUB),
      );
      if (runsets) await queueMirroring(tx, hub, runsets, accountId);
      for (const entry of auditOf(catalog, writes))
        await appendLogEntry(tx, { ...entry, kind: 'audit', accountId });
      return true;
    });
    if (!isWritten) continue;
    for (const pipeId of idsOf('pipe', writes.removed)) hub.events.announce('stop', pipeId);
    hub.events.announce('config');
    hub.events.announce('log');
    return hub.catalog();
  }
}
