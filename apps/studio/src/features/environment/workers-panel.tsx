import { IconCpu } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { formatBytes, RelativeTime } from '../../design/figures';
import { IdLinks } from '../../design/links';
import { Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { Status } from '../../design/status';

const WorkersQuery = graphql(`
  query Workers {
    workers {
      id
      name
      slots
      pipeIds
      memoryBytes
      startedAt
      seenAt
      isSilent
    }
  }
`);

const renewMs = 5000;

const columns: Column<ResultOf<typeof WorkersQuery>['workers'][number]>[] = [
  {
    title: 'Worker',
    cell: ({ name, pipeIds, startedAt, isSilent }) => (
      <TwoLines
        below={
          pipeIds.length > 0 && !isSilent ? (
            <IdLinks kind="pipe" of={pipeIds} limit={2} />
          ) : (
            <>
              Started <RelativeTime of={startedAt} />
            </>
          )
        }
      >
        <span title={name}>{name}</span>
      </TwoLines>
    ),
  },
  {
    title: 'Status',
    width: 170,
    align: 'right',
    cell: ({ isSilent, seenAt, pipeIds, slots, memoryBytes }) =>
      isSilent ? (
        <TwoLines
          below={
            <>
              Last seen <RelativeTime of={seenAt} />
            </>
          }
        >
          <Status of="FAILED">Not answering</Status>
        </TwoLines>
      ) : (
        <TwoLines below={`${pipeIds.length} of ${slots} runs, ${formatBytes(memoryBytes)}`}>
          <Status of={pipeIds.length > 0 ? 'RUNNING' : 'IDLE'} />
        </TwoLines>
      ),
  },
];

export function WorkersPanel(): ReactNode {
  return (
    <Panel title="Workers">
      <Loaded answer={useLiveQuery(WorkersQuery, {}, renewMs)}>
        {({ workers }) =>
          workers.length > 0 ? (
            <DataTable
              hidesTitles
              label="Workers"
              columns={columns}
              rows={workers}
              keyOf={({ id }) => id}
              rowHeight={51}
            />
          ) : (
            <Empty icon={IconCpu} title="No worker is running">
              Runs stay queued until one starts. The hub’s own output tells why it does not.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
