import { type Catalog, type FilledNode, occasionOf, type Schedule, type Variables } from '@tahini/config';

type BoundNode = Pick<FilledNode, 'id' | 'systemId' | 'config' | 'reads' | 'datasets'>;

/** Pipes as a runset or a schedule runs them. */
export interface Binding {
  pipeIds: readonly string[];
  /** With those variables filled in. */
  nodes?: readonly BoundNode[];
  /** They take the place of the hub's. */
  variables: Variables;
}

/** By the kind and id of each runset and schedule. */
export function bindingsOf(catalog: Catalog): Map<string, Binding> {
  const bindings = new Map<string, Binding>();
  const bind = (key: string, runsetId = '', schedule?: Schedule): void => {
    const runset = catalog.all('runset').get(runsetId);
    if (!runset) return;
    const variables = occasionOf(catalog.all('working-set'), runset, { schedule }).values;
    const nodes = runset
      .nodesWith(variables)
      .map(({ id, systemId, config, reads, datasets }) => ({ id, systemId, config, reads, datasets }));
    bindings.set(key, { pipeIds: runset.pipeIds, nodes, variables });
  };
  for (const id of catalog.all('runset').keys()) bind(`runset/${id}`, id);
  for (const schedule of catalog.all('schedule').values())
    bind(`schedule/${schedule.id}`, schedule.runsetId, schedule);
  return bindings;
}

/** Of the pipes only those are read, since a hub may have a thousand others. */
export function catalogUnder(catalog: Catalog, { pipeIds, variables }: Binding): Catalog {
  return catalog.with({
    documents: catalog.contents.documents.filter(({ kind, id }) =>
      kind === 'pipe' ? pipeIds.includes(id) : ['system', 'mapping', 'metadata'].includes(kind),
    ),
    run: { pipeIds, values: variables },
  });
}
