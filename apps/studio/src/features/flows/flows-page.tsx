import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { NewButton } from '../../design/buttons';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { formatCount } from '../../design/figures';
import { ChoiceFilter, matches, SearchField } from '../../design/filters';
import { IdLink, kindIcons, Quiet } from '../../design/links';
import { Page, Panel } from '../../design/page';
import { Empty, Loaded, NothingMatches } from '../../design/states';
import { routes } from '../../routes';
import { useAddress } from '../../use-address';
import { neighboursOf } from '../pipes/pipe-route';
import {
  directions,
  FlowEnd,
  FlowGlobals,
  FlowStatus,
  type FlowSummary,
  FlowSummaryFields,
} from './flow-summary';

const FlowsQuery = graphql(
  `
    query Flows {
      flows {
        ...FlowSummary
      }
    }
  `,
  [FlowSummaryFields],
);

const columns: Column<FlowSummary>[] = [
  {
    title: 'Flow',
    sortKey: ({ id }) => id,
    cell: ({ id, direction }) => (
      <TwoLines below={directions[direction]}>
        <IdLink isMain kind="flow" id={id} />
      </TwoLines>
    ),
  },
  {
    title: 'Status',
    width: 130,
    sortKey: ({ failingCount, disabledCount, pipeCount }) => failingCount + disabledCount / (pipeCount + 1),
    cell: (flow) => (
      <TwoLines
        below={
          flow.failingCount > 0 && flow.disabledCount > 0 && `${formatCount(flow.disabledCount)} disabled`
        }
      >
        <FlowStatus flow={flow} />
      </TwoLines>
    ),
  },
  { title: 'Endpoint', cell: (flow) => <FlowEnd flow={flow} /> },
  { title: 'Global datasets', cell: (flow) => <FlowGlobals flow={flow} limit={2} /> },
  {
    title: 'Pipes',
    width: 80,
    align: 'right',
    sortKey: ({ pipeCount }) => pipeCount,
    cell: ({ pipeCount }) => formatCount(pipeCount),
  },
  {
    title: 'Queue',
    width: 110,
    align: 'right',
    sortKey: ({ backlog }) => backlog,
    cell: ({ backlog }) => (backlog > 0 ? formatCount(backlog) : <Quiet>0</Quiet>),
  },
];

const filters: { value: string; label: string; keeps: (flow: FlowSummary) => boolean }[] = [
  { value: '', label: 'All', keeps: () => true },
  { value: 'failing', label: 'Failing', keeps: ({ failingCount }) => failingCount > 0 },
  { value: 'disabled', label: 'Disabled', keeps: ({ disabledCount }) => disabledCount > 0 },
  { value: 'behind', label: 'Behind', keeps: ({ backlog }) => backlog > 0 },
  ...Object.entries(directions).map(([name, label]) => ({
    value: name.toLowerCase(),
    label,
    keeps: ({ direction }: FlowSummary) => direction === name,
  })),
];

export function FlowsPage(): ReactNode {
  const { q, show = '' } = useAddress();
  const answer = useLiveQuery(FlowsQuery, {});
  const found = (answer.data?.flows ?? []).filter(({ id, end, globalDatasetIds }) =>
    matches(q, id, ...globalDatasetIds, ...neighboursOf(end)),
  );
  const shown = found.filter((flow) => filters.find(({ value }) => value === show)?.keeps(flow));
  const choices = filters.map((each) => ({ ...each, count: answer.data && found.filter(each.keeps).length }));
  return (
    <Page
      title="Flows"
      description="The pipes between an endpoint and the global datasets. With no global dataset on the way, the whole path."
    >
      <Panel
        fills
        toolbar={
          <>
            <SearchField label="Search flows" />
            <ChoiceFilter label="Show" param="show" choices={choices} />
          </>
        }
      >
        <Loaded answer={answer}>
          {({ flows }) => {
            if (shown.length > 0)
              return (
                <DataTable
                  label="Flows"
                  columns={columns}
                  rows={shown}
                  keyOf={({ id }) => id}
                  rowHeight={50}
                />
              );
            if (flows.length > 0) return <NothingMatches filters={['q', 'show']} />;
            return (
              <Empty
                icon={kindIcons.flow}
                title="No flows yet"
                action={<NewButton href={routes.newPipe()}>Create the first pipe</NewButton>}
              >
                Flows are found from how the pipes are connected.
              </Empty>
            );
          }}
        </Loaded>
      </Panel>
    </Page>
  );
}
