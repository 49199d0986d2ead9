import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { formatCount } from '../../design/figures';
import { IdLinks, Quiet } from '../../design/links';
import { Status } from '../../design/status';
import { PipeRouteFields, PipeSink, PipeSource } from '../pipes/pipe-route';

export const FlowSummaryFields = graphql(
  `
    fragment FlowSummary on Flow {
      id
      direction
      globalDatasetIds
      pipeCount
      failingCount
      disabledCount
      runningCount
      backlog
      end {
        id
        ...PipeRoute
      }
    }
  `,
  [PipeRouteFields],
);
export type FlowSummary = ResultOf<typeof FlowSummaryFields>;
type Props = { flow: FlowSummary };

export const directions = { INBOUND: 'Inbound', OUTBOUND: 'Outbound', INTERNAL: 'Internal' };

export function FlowStatus({ flow, isBadge }: Props & { isBadge?: boolean }): ReactNode {
  const { failingCount, disabledCount, runningCount, backlog } = flow;
  const [of, text] =
    failingCount > 0
      ? (['FAILED', `${formatCount(failingCount)} failing`] as const)
      : disabledCount > 0
        ? (['DISABLED', `${formatCount(disabledCount)} disabled`] as const)
        : runningCount > 0
          ? (['RUNNING', 'Running'] as const)
          : backlog > 0
            ? (['WAITING', 'Behind'] as const)
            : (['SUCCEEDED', 'Clear'] as const);
  return (
    <Status of={of} isBadge={isBadge}>
      {text}
    </Status>
  );
}

/** Where an inbound flow starts, and where any other ends. */
export function FlowEnd({ flow: { direction, end } }: Props): ReactNode {
  return (
    <span>
      <Quiet>{direction === 'INBOUND' ? 'from' : 'to'}</Quiet>{' '}
      {direction === 'INBOUND' ? <PipeSource pipe={end} /> : <PipeSink pipe={end} />}
    </span>
  );
}

export function FlowGlobals({ flow, limit }: Props & { limit?: number }): ReactNode {
  return <IdLinks kind="dataset" of={flow.globalDatasetIds} limit={limit} />;
}
