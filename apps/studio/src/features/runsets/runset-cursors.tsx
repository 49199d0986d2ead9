import { Text } from '@mantine/core';
import { IconBookmark } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { AskButton } from '../../design/ask-button';
import { type Column, DataTable } from '../../design/data-table';
import { RelativeTime } from '../../design/figures';
import { IdLink, Quiet } from '../../design/links';
import { Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { Status } from '../../design/status';
import { describeValues } from './values';

const CursorsQuery = graphql(`
  query RunsetCursors($id: ID!) {
    runset(id: $id) {
      cursors {
        pipeId
        scope
        usedAt
        isUnused
        mayForget
        unfinishedRunId
        values {
          name
          json
        }
      }
    }
  }
`);
type Cursor = NonNullable<ResultOf<typeof CursorsQuery>['runset']>['cursors'][number];

const Forget = graphql(`
  mutation ForgetCursor($pipeId: ID!, $scope: String!) {
    forgetCursor(pipeId: $pipeId, scope: $scope)
  }
`);

function ForgetButton({ cursor: { pipeId, scope, values } }: { cursor: Cursor }): ReactNode {
  const forget = useAction(Forget);
  const which = `${pipeId} with ${describeValues(values) || 'its own values'}`;
  return (
    <AskButton
      label="Forget"
      button={{ size: 'compact-xs', 'aria-label': `Forget ${which}` }}
      isDangerous
      title={`Forget ${which}?`}
      confirm="Forget cursor"
      onConfirm={() => forget.run({ pipeId, scope })}
    >
      <Text>
        A later run with these values starts from the beginning, and a pusher then sends everything again.
      </Text>
      <Text>The next full read with other values deletes the entities that only these gave.</Text>
    </AskButton>
  );
}

const columns: Column<Cursor>[] = [
  { title: 'Pipe', cell: ({ pipeId }) => <IdLink kind="pipe" id={pipeId} isMain /> },
  { title: 'Values', cell: ({ values }) => describeValues(values) || <Quiet>Its own</Quiet> },
  {
    title: 'State',
    width: 240,
    cell: ({ unfinishedRunId, isUnused }) =>
      unfinishedRunId ? (
        <Status of="FAILED">{`Broke off in run ${unfinishedRunId}`}</Status>
      ) : (
        <Quiet>{isUnused ? 'Nothing gives these values now' : 'In use'}</Quiet>
      ),
  },
  { title: 'Last run', width: 120, cell: ({ usedAt }) => <RelativeTime of={usedAt} /> },
  {
    title: 'Actions',
    isUntitled: true,
    width: 90,
    align: 'right',
    cell: (cursor) => cursor.mayForget && <ForgetButton cursor={cursor} />,
  },
];

export function RunsetCursors({ id }: { id: string }): ReactNode {
  return (
    <Panel fills>
      <Loaded answer={useLiveQuery(CursorsQuery, { id })}>
        {({ runset }) =>
          runset?.cursors.length ? (
            <DataTable
              label="Cursors"
              columns={columns}
              rows={runset.cursors}
              keyOf={({ pipeId, scope }) => `${pipeId}/${scope}`}
            />
          ) : (
            <Empty icon={IconBookmark} title="No cursors yet">
              Each pipe remembers how far it has come with each set of values that it is run with.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
