import { Box, Group, Progress } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { countOf, formatCount } from '../../design/figures';
import { Notice } from '../../design/notice';
import { Columns, Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { type AnyStatus, Status } from '../../design/status';
import { DeleteIndexButton, RollBackButton, SwitchButton } from './index-actions';
import { UnmappedFields } from './unmapped-fields';

const IndexQuery = graphql(`
  query PipeIndex($pipeId: ID!) {
    pipe(id: $pipeId) {
      id
      searchIndex {
        heldBecause
        indexes {
          name
          role
          documents
          isOwn
          hasConfiguredMapping
        }
      }
    }
  }
`);
type SearchIndex = NonNullable<NonNullable<ResultOf<typeof IndexQuery>['pipe']>['searchIndex']>;
type Index = SearchIndex['indexes'][number];

const roles: Record<Index['role'], { label: string; looksLike: AnyStatus }> = {
  LIVE: { label: 'Live', looksLike: 'SUCCEEDED' },
  NEXT: { label: 'Next', looksLike: 'QUEUED' },
  PREVIOUS: { label: 'Previous', looksLike: 'IDLE' },
  ROLLED_BACK: { label: 'Rolled back', looksLike: 'OFF' },
};

const mappingOf = ({ isOwn, hasConfiguredMapping }: Index): string =>
  hasConfiguredMapping ? 'The configured mapping' : isOwn ? 'An earlier mapping' : 'Its own mapping';

const columnsOf = (pipeId: string, isMigrating: boolean): Column<Index>[] => [
  {
    title: 'Index',
    cell: (index) => (
      <TwoLines below={mappingOf(index)}>
        <span title={index.name}>{index.name}</span>
      </TwoLines>
    ),
  },
  {
    title: 'Role',
    width: 120,
    cell: ({ role }) => <Status of={roles[role].looksLike}>{roles[role].label}</Status>,
  },
  { title: 'Documents', width: 104, align: 'right', cell: ({ documents }) => formatCount(documents) },
  {
    title: 'Actions',
    isUntitled: true,
    width: 200,
    cell: ({ role, name, hasConfiguredMapping }) => (
      <Group gap="xs" justify="flex-end" wrap="nowrap">
        {role === 'PREVIOUS' && !isMigrating && <RollBackButton pipeId={pipeId} name={name} />}
        {role === 'ROLLED_BACK' && !isMigrating && <SwitchButton pipeId={pipeId} name={name} />}
        {(role === 'PREVIOUS' || (role === 'ROLLED_BACK' && !hasConfiguredMapping)) && (
          <DeleteIndexButton pipeId={pipeId} name={name} />
        )}
      </Group>
    ),
  },
];

interface PipeIndexProps {
  pipeId: string;
  indexName: string;
}

function Migration({ pipeId, indexName, indexes, heldBecause }: PipeIndexProps & SearchIndex): ReactNode {
  const [live, next] = (['LIVE', 'NEXT'] as const).map((role) => indexes.find((each) => each.role === role));
  if (!live || !next) {
    return (
      indexes.some(({ role, hasConfiguredMapping }) => role === 'ROLLED_BACK' && hasConfiguredMapping) && (
        <Notice tone="caution" title="Rolled back.">
          Searches use an earlier mapping than the config has, until you switch or change the mapping.
        </Notice>
      )
    );
  }
  if (heldBecause) {
    const replacesPlain = live.name === indexName;
    const action = <SwitchButton {...{ pipeId, heldBecause, replacesPlain }} name={next.name} />;
    return (
      <Notice tone="caution" title="The switch is held." action={action}>
        {heldBecause} Both indexes get every change meanwhile.
      </Notice>
    );
  }
  return (
    <Notice tone="busy" title="Migrating to the new mapping.">
      The new index has {formatCount(next.documents)} of {countOf(live.documents, 'document')}. Searches use
      the live one until it is whole.
      <Box mt={6}>
        <Progress
          aria-label="Migration"
          value={Math.min(100, (100 * next.documents) / (live.documents || 1))}
        />
      </Box>
    </Notice>
  );
}

export function PipeIndex({ pipeId, indexName }: PipeIndexProps): ReactNode {
  const answer = useLiveQuery(IndexQuery, { pipeId }, 2000);
  const state = answer.data?.pipe?.searchIndex;
  const order = Object.keys(roles);
  const indexes = state?.indexes.toSorted((a, b) => order.indexOf(a.role) - order.indexOf(b.role)) ?? [];
  const columns = columnsOf(
    pipeId,
    indexes.some(({ role }) => role === 'NEXT'),
  );
  const title = `Indexes behind ${indexName}`;
  return (
    <>
      {state && <Migration {...state} pipeId={pipeId} indexName={indexName} />}
      <Columns widths="minmax(0, 2fr) minmax(0, 1fr)">
        <Panel title={title}>
          <Loaded answer={answer}>
            {() =>
              indexes.length > 0 ? (
                <DataTable
                  label={title}
                  columns={columns}
                  rows={indexes}
                  keyOf={({ name }) => name}
                  rowHeight={52}
                />
              ) : (
                <Empty icon={IconSearch} title="No index yet">
                  The pipe makes it when it runs.
                </Empty>
              )
            }
          </Loaded>
        </Panel>
        <UnmappedFields pipeId={pipeId} />
      </Columns>
    </>
  );
}
