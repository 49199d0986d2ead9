import { Catalog, type ConfigDocument, identify, InvalidConfig, keyOf, splitTexts } from '@tahini/config';
import { connectors } from '@tahini/connectors';
import { decode, encodeSorted } from '@tahini/entity';
import { readHubConfigs, readVariables, writeHubConfigs } from '../remote/hub-configs';
import type { ServiceApi } from '../remote/service-api';

export interface CopiedConfigs {
  /** What the hub has now. */
  catalog: Catalog;
  /** Those that the node has. */
  pipeIds: string[];
  /** Those of them that are not the same in the hub. */
  editedIds: Set<string>;
  /** Those that the hub lacked. Their pumps are disabled, and have never run. */
  addedIds: Set<string>;
  notes: string[];
}

const isSame = (a: string, b: string): boolean => encodeSorted(decode(a)) === encodeSorted(decode(b));

async function readNodeConfigs(node: ServiceApi, notes: string[]): Promise<ConfigDocument[]> {
  return splitTexts({ file: `${node.url}/api/config-all`, text: await node.text('config-all') }).flatMap(
    (source) => {
      try {
        return { ...identify(source), file: undefined, firstLine: undefined };
      } catch (error) {
        if (!(error instanceof InvalidConfig)) throw error;
        notes.push(
          `Left out ${JSON.stringify((JSON.parse(source.text) as { _id?: unknown } | null)?._id)}: ${error.findings[0]!.problem}`,
        );
        return [];
      }
    },
  );
}

/** Adds what the hub lacks, with its pumps disabled. What it has stays, since it may have been mended there. */
export async function copyConfigs(node: ServiceApi, hub: ServiceApi): Promise<CopiedConfigs> {
  const notes: string[] = [];
  const [theirs, theirVariables] = [await readNodeConfigs(node, notes), await readVariables(node)];
  const own = await readHubConfigs(hub);
  const texts = new Map(own.documents.map((document) => [keyOf(document), document.text]));
  const edited = theirs.filter(
    (each) => texts.has(keyOf(each)) && !isSame(texts.get(keyOf(each))!, each.text),
  );
  const editedVariables = [...theirVariables].filter(
    ([name, json]) => !isSame(own.variables.get(name) ?? json, json),
  );
  for (const { kind, id } of [...edited, ...editedVariables.map(([id]) => ({ kind: 'variable', id }))])
    notes.push(`The ${kind} "${id}" differs from the node's, and stays as this hub has it.`);

  const added = theirs.filter((document) => !texts.has(keyOf(document)));
  const contents = {
    documents: [...own.documents, ...added],
    variables: new Map([...theirVariables, ...own.variables]),
  };
  await writeHubConfigs(hub, { ...contents, etag: own.etag }, { force: true, disable_new_pumps: true });
  const idsOf = (documents: ConfigDocument[]): string[] =>
    documents.filter(({ kind }) => kind === 'pipe').map(({ id }) => id);
  return {
    catalog: new Catalog(contents, connectors),
    pipeIds: idsOf(theirs),
    editedIds: new Set(idsOf(edited)),
    addedIds: new Set(idsOf(added)),
    notes,
  };
}
