import { Group } from '@mantine/core';
import { IconHistory } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { useRights } from '../../api/rights';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { Quiet, TextLink } from '../../design/links';
import { Pager } from '../../design/pager';
import { Columns, Panel } from '../../design/page';
import { Denied, Empty, Loaded } from '../../design/states';
import { Status } from '../../design/status';
import { addressWith, useAddress } from '../../use-address';
import { LogView } from '../logs/log-view';
import { describeCounts, type Run, RunDuration, RunFields, RunTime, triggers } from './run-figures';
import { RunProgress } from './run-progress';

const pageSize = 50;

const PipeRunsQuery = graphql(
  `
    query PipeRuns($pipeId: ID!, $first: Int!, $before: ID) {
      pipe(id: $pipeId) {
        id
        lastSeen
        backlog {
          versions
        }
        runs(first: $first, before: $before) {
          ...RunFields
          error
          isSliced
        }
      }
    }
  `,
  [RunFields],
);

const columns: Column<Run & { error: string | null; isSliced: boolean }>[] = [
  {
    title: 'Run',
    cell: (run) => (
      <TwoLines below={run.error && run.status === 'FAILED' ? run.error : describeCounts(run)}>
        <TextLink coversRow href={addressWith({ run: run.id })}>
          <Status of={run.status} />{' '}
          <Quiet>
            #{run.id}
            {run.isSliced && ' · slice'}
          </Quiet>
        </TextLink>
      </TwoLines>
    ),
  },
  {
    title: 'Started',
    width: 172,
    align: 'right',
    cell: (run) => (
      <TwoLines
        below={
          <>
            {triggers[run.trigger]}
            {run.startedAt && ' · '}
            <RunDuration run={run} />
          </>
        }
      >
        <RunTime run={run} />
      </TwoLines>
    ),
  },
];

/** `firstStep` says how this pipe gets its first run. */
export function PipeRuns({ pipeId, firstStep }: { pipeId: string; firstStep: string }): ReactNode {
  const mayRead = useRights().may('read_data');
  const { run: runId, older } = useAddress();
  const answer = useLiveQuery(PipeRunsQuery, { pipeId, first: pageSize + 1, before: older });
  const fetched = answer.data?.pipe?.runs ?? [];
  const runs = fetched.slice(0, pageSize);
  const running = runs.find(({ status }) => status === 'RUNNING');
  const { backlog, lastSeen } = answer.data?.pipe ?? {};
  // A read that cannot be resumed stores no place, so its queue shrinks only when it ends.
  const total = backlog ? backlog.versions + (lastSeen ? (running?.entitiesRead ?? 0) : 0) : undefined;

  return (
    <Columns widths="minmax(420px, 1fr) minmax(0, 2.2fr)">
      <Panel>
        <Loaded answer={answer}>
          {() =>
            runs.length === 0 ? (
              <Empty icon={IconHistory} title="No runs yet">
                {firstStep}
              </Empty>
            ) : (
              <DataTable
                label="Runs"
                columns={columns}
                rows={runs}
                keyOf={({ id }) => id}
                selectedKey={runId}
                rowHeight={52}
              />
            )
          }
        </Loaded>
        <Pager param="older" next={fetched.length > pageSize ? runs.at(-1)?.id : undefined} />
      </Panel>
      <Panel
        title={runId ? `Log of run #${runId}` : 'Live log'}
        toolbar={
          <Group gap="sm" fz="sm">
            {running && <RunProgress run={running} total={total} />}
            {runId && <TextLink href={addressWith({ run: null })}>Show all runs</TextLink>}
          </Group>
        }
      >
        {mayRead ? (
          <LogView pipeId={pipeId} runId={runId} />
        ) : (
          <Denied>Its log needs the permission read_data, on it and on its datasets.</Denied>
        )}
      </Panel>
    </Columns>
  );
}
