import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable } from '../../design/data-table';
import { IdLink } from '../../design/links';
import { Panel } from '../../design/page';
import { LastRun, RunsetRunFields } from '../runsets/run-status';

const RunsetsQuery = graphql(
  `
    query EnvironmentRunsets {
      runsets {
        id
        lastRun {
          ...RunsetRun
        }
      }
    }
  `,
  [RunsetRunFields],
);
type Runset = ResultOf<typeof RunsetsQuery>['runsets'][number];

const columns: Column<Runset>[] = [
  { title: 'Runset', cell: ({ id }) => <IdLink isMain kind="runset" id={id} /> },
  { title: 'Last run', width: 200, cell: ({ lastRun }) => <LastRun run={lastRun} /> },
];

const newestFirst = (a: Runset, b: Runset): number => Number(b.lastRun?.id ?? 0) - Number(a.lastRun?.id ?? 0);

export function RunsetsPanel(): ReactNode {
  const runsets = useLiveQuery(RunsetsQuery, {}, 5000).data?.runsets;
  if (!runsets?.length) return null;
  return (
    <Panel title="Runsets">
      <DataTable
        hidesTitles
        label="Runsets"
        columns={columns}
        rows={runsets.toSorted(newestFirst)}
        keyOf={({ id }) => id}
      />
    </Panel>
  );
}
