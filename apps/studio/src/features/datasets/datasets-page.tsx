import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { NewButton } from '../../design/buttons';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { ChoiceFilter, matches, SearchField } from '../../design/filters';
import { IdLink, kindIcons } from '../../design/links';
import { Page, Panel } from '../../design/page';
import { Empty, Loaded, NothingMatches } from '../../design/states';
import { Status } from '../../design/status';
import { routes } from '../../routes';
import { useAddress } from '../../use-address';
import { type Dataset, datasetFacts, DatasetFields } from './dataset-facts';
import { EntityHits } from './entity-hits';

const DatasetsQuery = graphql(
  `
    query Datasets {
      datasets {
        ...DatasetFields
      }
    }
  `,
  [DatasetFields],
);

const figures = {
  Entities: ({ liveCount }) => liveCount,
  Deleted: ({ deletedCount }) => deletedCount,
  Versions: ({ versionCount }) => versionCount,
  Size: ({ bytes }) => bytes,
  Changed: ({ updatedAt }) => (updatedAt ? Date.parse(updatedAt) : 0),
} satisfies Record<string, (dataset: Dataset) => number>;

const columns: Column<Dataset>[] = [
  {
    title: 'Dataset',
    sortKey: ({ id }) => id,
    cell: ({ id, isTripped }) => (
      <TwoLines below={isTripped && <Status of="FAILED">Breaker tripped</Status>}>
        <IdLink isMain kind="dataset" id={id} />
      </TwoLines>
    ),
  },
  { title: 'Written by', cell: (dataset) => datasetFacts['Written by'](dataset, 1) },
  { title: 'Read by', width: '18%', cell: (dataset) => datasetFacts['Read by'](dataset, 1) },
  ...(Object.keys(figures) as (keyof typeof figures)[]).map((title) => ({
    title,
    width: title === 'Changed' ? 104 : 92,
    align: 'right' as const,
    sortKey: figures[title],
    cell: datasetFacts[title],
  })),
];

const scopes = [
  { value: '', label: 'Datasets' },
  { value: 'entities', label: 'Entities' },
];

function DatasetList({ toolbar }: { toolbar: ReactNode }): ReactNode {
  const { q } = useAddress();
  const answer = useLiveQuery(DatasetsQuery, {});
  return (
    <Panel
      fills
      toolbar={
        <>
          {toolbar}
          <SearchField label="Search datasets" />
        </>
      }
    >
      <Loaded answer={answer}>
        {({ datasets }) => {
          const shown = datasets.filter(({ id }) => matches(q, id));
          if (shown.length > 0)
            return (
              <DataTable
                label="Datasets"
                columns={columns}
                rows={shown}
                rowHeight={44}
                keyOf={({ id }) => id}
              />
            );
          if (datasets.length > 0) return <NothingMatches filters={['q']} />;
          return (
            <Empty
              icon={kindIcons.dataset}
              title="No datasets yet"
              action={<NewButton href={routes.newPipe()}>New pipe</NewButton>}
            >
              A pipe makes its dataset when it first runs.
            </Empty>
          );
        }}
      </Loaded>
    </Panel>
  );
}

export function DatasetsPage(): ReactNode {
  const List = useAddress().find === 'entities' ? EntityHits : DatasetList;
  return (
    <Page title="Datasets" description="Each keeps every version of the entities written to it.">
      <List toolbar={<ChoiceFilter label="Find" param="find" choices={scopes} />} />
    </Page>
  );
}
