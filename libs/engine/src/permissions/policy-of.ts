import { type Catalog, keyOf, occasionsOf, type Pipe } from '@tahini/config';
import { type Entry, type Passage, Policy, type Resource } from '@tahini/policy';
import type { PermissionList } from '@tahini/store';

export const passageOf = ({ sourceDatasets, joinedDatasets, target, pump, systemId }: Pipe): Passage => ({
  reads: [...sourceDatasets, ...joinedDatasets],
  writes: [target?.id, pump.dead_letter_dataset].filter((id) => id !== undefined),
  sourceSystem: systemId,
});

export function entriesInConfig(catalog: Catalog, { kind, id }: Resource): readonly Entry[] {
  return (kind === 'pipe' || kind === 'system' ? catalog[`${kind}s`].get(id)?.permissions : undefined) ?? [];
}

/** With what each pipe reads and writes when a runset gives it other variables. */
function passagesOf(catalog: Catalog): Map<string, Passage> {
  const passages = new Map(Array.from(catalog.pipes.values(), (pipe) => [pipe.id, passageOf(pipe)]));
  for (const pipe of catalog.variants) {
    const [known, { reads, writes }] = [passages.get(pipe.id)!, passageOf(pipe)];
    passages.set(pipe.id, {
      ...known,
      reads: [...known.reads, ...reads],
      writes: [...known.writes, ...writes],
    });
  }
  for (const runset of catalog.all('runset').values()) {
    const writes = runset.nodes.flatMap(({ datasets }) => Object.values(datasets));
    if (writes.length === 0) continue;
    // A table may hold what any node of its runset has read.
    const reads = occasionsOf(catalog.all('working-set'), catalog.all('schedule').values(), runset)
      .flatMap(({ values }) => runset.nodesWith(values))
      .flatMap((node) => node.reads.map(({ datasetId }) => datasetId));
    passages.set(`runset/${runset.id}`, { reads, writes });
  }
  return passages;
}

/** A list that was set in the hub comes before that of the config, and outlasts an upload. */
export function policyOf(catalog: Catalog, lists: readonly PermissionList[]): Policy {
  const stored = new Map(lists.map((list) => [keyOf(list), list.entries]));
  return new Policy({
    entriesOf: (resource) => [...(stored.get(keyOf(resource)) ?? []), ...entriesInConfig(catalog, resource)],
    pipes: passagesOf(catalog),
  });
}
