import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { IdLink, IdLinks, Tag } from '../../design/links';

export const PipeRouteFields = graphql(`
  fragment PipeRoute on Pipe {
    role
    sourceType
    sinkType
    sourceDatasetIds
    sinkDatasetId
    joinedDatasetIds
    systemIds
    system {
      id
    }
    sinkSystem {
      id
    }
  }
`);
type Routed = { pipe: ResultOf<typeof PipeRouteFields> };

/** The systems and datasets that a search for a pipe may name. */
export const neighboursOf = (
  pipe: Omit<Routed['pipe'], 'role' | 'sourceType'>,
): (string | null | undefined)[] => [
  ...pipe.systemIds,
  ...pipe.sourceDatasetIds,
  pipe.sinkDatasetId,
  ...pipe.joinedDatasetIds,
];

/** The values of the list's route filter that keep this pipe. An end is named by its system, or else its type. */
export function routeNamesOf(pipe: Routed['pipe']): string[] {
  const from = pipe.sourceDatasetIds.length === 0 && (pipe.system?.id ?? pipe.sourceType);
  const to = !pipe.sinkDatasetId && (pipe.sinkSystem?.id ?? pipe.sinkType);
  if (!from && !to) return ['internal'];
  return [...(from ? ['inbound', `from:${from}`] : []), ...(to ? ['outbound', `to:${to}`] : [])];
}

export function PipeSource({
  pipe: { sourceDatasetIds, sourceType, system },
  limit,
  rest,
}: Routed & { limit?: number; rest?: string }): ReactNode {
  if (sourceDatasetIds.length > 0)
    return <IdLinks kind="dataset" of={sourceDatasetIds} limit={limit} rest={rest} />;
  return (
    <>
      {sourceType && <Tag>{sourceType}</Tag>} {system && <IdLink kind="system" id={system.id} />}
    </>
  );
}

export function PipeSink({ pipe: { sinkDatasetId, sinkType, sinkSystem } }: Routed): ReactNode {
  if (sinkDatasetId) return <IdLink kind="dataset" id={sinkDatasetId} />;
  return (
    <>
      {sinkType && <Tag>{sinkType}</Tag>} {sinkSystem && <IdLink kind="system" id={sinkSystem.id} />}
    </>
  );
}
