import { Button } from '@mantine/core';
import { IconPlayerPlay } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { RelativeTime } from '../../design/figures';
import { TextLink } from '../../design/links';
import { Columns, Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { addressWith, changeAddress, useAddress } from '../../use-address';
import { REFRESH_MS, type Run, RunsetRunFields, RunStatus } from './run-status';
import { causeOf, RunTimeline } from './run-timeline';

const RunsQuery = graphql(
  `
    query RunsetRuns($id: ID!, $first: Int!, $before: ID) {
      runset(id: $id) {
        runs(first: $first, before: $before) {
          ...RunsetRun
        }
      }
    }
  `,
  [RunsetRunFields],
);

const first = 100;

const columns: Column<Run>[] = [
  {
    title: 'Run',
    cell: (run) => (
      <TwoLines below={[causeOf(run), run.workingSetId].filter(Boolean).join(' · ')}>
        <TextLink coversRow href={addressWith({ run: run.id })}>
          {run.isDry ? 'Dry run' : 'Run'} {run.id}
        </TextLink>
      </TwoLines>
    ),
  },
  {
    title: 'Status',
    width: 124,
    cell: ({ status, startedAt, requestedAt }) => (
      <TwoLines below={<RelativeTime of={startedAt ?? requestedAt} />}>
        <RunStatus of={status} />
      </TwoLines>
    ),
  },
];

export function RunsetRuns({ id, mayRun }: { id: string; mayRun: boolean }): ReactNode {
  const { run: chosen, before } = useAddress();
  return (
    <Loaded answer={useLiveQuery(RunsQuery, { id, first, before }, REFRESH_MS)}>
      {({ runset }) => {
        const runs = runset?.runs ?? [];
        const shown = chosen ?? runs[0]?.id;
        if (shown === undefined && !before) {
          return (
            <Empty icon={IconPlayerPlay} title="No runs yet">
              {mayRun && 'Run it, or try a dry run to see what the pushers would send.'}
            </Empty>
          );
        }
        const turn = (label: string, to: string | null): ReactNode => (
          <Button size="xs" variant="default" onClick={() => changeAddress({ before: to, run: null })}>
            {label}
          </Button>
        );
        const toolbar = (
          <>
            {before && turn('Newest', null)}
            {runs.length === first && turn('Older', runs.at(-1)!.id)}
          </>
        );
        return (
          <Columns widths="300px minmax(0, 1fr)">
            <Panel title="Runs" toolbar={toolbar}>
              <DataTable
                hidesTitles
                label="Runs"
                columns={columns}
                rows={runs}
                keyOf={(run) => run.id}
                selectedKey={shown}
                rowHeight={52}
              />
            </Panel>
            {shown && <RunTimeline key={shown} id={shown} mayRun={mayRun} />}
          </Columns>
        );
      }}
    </Loaded>
  );
}
