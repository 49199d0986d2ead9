import { jsonOf, descend, stringOf } from '../editor/json-edits';
import { datasetsReadBy, datasetWrittenBy, type Part, partsOf } from './parts';

export interface SavedPipe {
  id: string;
  config: string;
  revision: string;
  allowed: string[];
  sourceDatasetIds: string[];
  sinkDatasetId: string | null;
}

/** A pipe as it is being edited. */
export interface ChainPipe {
  id: string;
  text: string;
  saved?: SavedPipe;
  isReadOnly: boolean;
  parts: Part[];
  reads: string[];
  writes?: string;
}

/** Something in the graph. An `edge`, and the `gap` in it for a new transform, come after the part of that index. */
export interface Place {
  pipeId: string;
  kind: 'pipe' | 'part' | 'edge' | 'gap';
  index: number;
}

export const placeKey = ({ pipeId, kind, index }: Place): string => `${kind} ${index} ${pipeId}`;

/** For an end that is as it was saved, the hub knows the datasets, also through variables and conditions. */
export function chainPipe(id: string, text: string, saved?: SavedPipe): ChainPipe {
  const parts = partsOf(text);
  const earlier = saved?.config === text ? parts : partsOf(saved?.config ?? '');
  const written = (config: string, part?: Part): string | undefined =>
    part?.node && jsonOf(config, part.node);
  const isSaved = (end: number): boolean =>
    !!saved &&
    (parts.length === 0 || written(text, parts.at(end)) === written(saved.config, earlier.at(end)));
  const [source, sink] = [parts[0], parts.at(-1)];
  return {
    id,
    text,
    saved,
    isReadOnly: !!saved && !saved.allowed.includes('write_config'),
    parts,
    reads: isSaved(0) ? saved!.sourceDatasetIds : source ? datasetsReadBy(source) : [],
    writes: (isSaved(-1) ? saved!.sinkDatasetId : undefined) ?? (sink && datasetWrittenBy(id, sink)),
  };
}

export const feeds = (from: ChainPipe, to: ChainPipe): boolean =>
  from !== to && !!from.writes && to.reads.includes(from.writes);

/** Each pipe comes a column after the last one that feeds it. A circle is cut at its first pipe. */
export function columnsOf(pipes: ChainPipe[]): ChainPipe[][] {
  if (pipes.length === 0) return [];
  const unfed = pipes.filter((pipe) => !pipes.some((other) => feeds(other, pipe)));
  const column = unfed.length > 0 ? unfed : pipes.slice(0, 1);
  return [column, ...columnsOf(pipes.filter((pipe) => !column.includes(pipe)))];
}

const TELLING_KEYS = [
  'mapping',
  'dataset',
  'table',
  'operation',
  'url',
  'topic',
  'path',
  'query',
  'condition',
];

/** The line under a node's type. */
export function detailOf({ reads, writes }: ChainPipe, { role, node }: Part): string {
  const datasets = role === 'source' ? reads.join(', ') : role === 'sink' ? writes : undefined;
  if (datasets) return datasets;
  const rules = descend(node, 'rules', 'default')?.children;
  if (rules) return rules.flatMap((rule) => stringOf(descend(rule, 0)) ?? []).join(', ');
  const entities = descend(node, 'entities')?.children?.length;
  if (entities !== undefined) return `${entities} ${entities === 1 ? 'entity' : 'entities'}`;
  const [system, ...others] = ['system', ...TELLING_KEYS].map((key) => stringOf(descend(node, key)));
  return [system, others.find(Boolean)].filter(Boolean).join(' · ');
}
