import { Box, Group } from '@mantine/core';
import { IconCircleCheck } from '@tabler/icons-react';
import { type ReactNode, useMemo } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { CopyIconButton } from '../../design/buttons';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { countOf, RelativeTime } from '../../design/figures';
import { ChoiceFilter } from '../../design/filters';
import { TextLink } from '../../design/links';
import { Notice } from '../../design/notice';
import { Columns, Panel } from '../../design/page';
import { Pager } from '../../design/pager';
import { Empty, Loaded, NothingMatches } from '../../design/states';
import { type AnyStatus, Status } from '../../design/status';
import { addressWith, useAddress } from '../../use-address';
import { prettyJson } from '../datasets/entity-text';
import { Code } from '../editor/code';
import { AllFailuresActions, FailureActions } from './failure-actions';
import { type CountedPipe, openFailures } from './failure-count';

const pageSize = 50;

const FailuresQuery = graphql(`
  query Failures($pipeId: ID!, $state: FailureState, $first: Int!, $after: ID) {
    pipe(id: $pipeId) {
      id
      failedEntities(state: $state, first: $first, after: $after) {
        key
        entityId
        state
        attempts
        error
        failedAt
        json
      }
    }
  }
`);
type Failure = NonNullable<ResultOf<typeof FailuresQuery>['pipe']>['failedEntities'][number];

const states: Record<Failure['state'], { label: string; looksLike: AnyStatus; meaning: string }> = {
  BLOCKING: {
    label: 'Blocking',
    looksLike: 'FAILED',
    meaning: 'Each run fails when it reaches this entity.',
  },
  RETRYING: {
    label: 'Retrying',
    looksLike: 'WAITING',
    meaning: 'It is set aside, and each run tries it again.',
  },
  DEAD: { label: 'Given up', looksLike: 'INVALID', meaning: 'It is set aside, with no retries left.' },
  DISMISSED: {
    label: 'Dismissed',
    looksLike: 'OFF',
    meaning: 'The pipe goes on without it until it changes.',
  },
};
const stateNames = Object.keys(states) as Failure['state'][];

const nameOf = ({ entityId }: Failure): string => entityId ?? 'No _id';

/** An error of DTL starts with its place and its entity, which would fill a row. */
function gistOf({ entityId, error }: Failure): string {
  const label = `Entity "${entityId}": `;
  return error.includes(label) ? error.slice(error.indexOf(label) + label.length) : error;
}

const columns: Column<Failure>[] = [
  {
    title: 'Entity',
    cell: (failure) => (
      <TwoLines below={gistOf(failure)}>
        <TextLink coversRow href={addressWith({ failure: failure.key })}>
          {nameOf(failure)}
        </TextLink>
      </TwoLines>
    ),
  },
  {
    title: 'State',
    width: 116,
    cell: ({ state }) => <Status of={states[state].looksLike}>{states[state].label}</Status>,
  },
  {
    title: 'Failed',
    width: 104,
    align: 'right',
    cell: ({ failedAt, attempts }) => (
      <TwoLines below={attempts > 0 && countOf(attempts, 'attempt')}>
        <RelativeTime of={failedAt} />
      </TwoLines>
    ),
  },
];

function FailurePanel({ pipeId, failure }: { pipeId: string; failure: Failure }): ReactNode {
  const pretty = useMemo(() => prettyJson(failure.json), [failure.json]);
  return (
    <Panel
      title={nameOf(failure)}
      toolbar={
        <Group gap="xs" wrap="nowrap" flex="none">
          <CopyIconButton label="Copy the JSON" text={pretty} />
          <FailureActions pipeId={pipeId} failure={failure} />
        </Group>
      }
    >
      <Box p="sm">
        <Notice tone="caution" title={states[failure.state].meaning}>
          <div>{failure.error}</div>
        </Notice>
      </Box>
      <Code label="Source entity" text={pretty} />
    </Panel>
  );
}

export function FailedEntities({ pipe }: { pipe: CountedPipe }): ReactNode {
  const { state: filter, after, failure: key } = useAddress();
  const state = stateNames.find((name) => name.toLowerCase() === filter);
  const answer = useLiveQuery(FailuresQuery, { pipeId: pipe.id, state, first: pageSize + 1, after });
  const fetched = answer.data?.pipe?.failedEntities ?? [];
  const failures = fetched.slice(0, pageSize);
  const shown = failures.find((failure) => failure.key === key) ?? failures[0];
  const open = openFailures(pipe);
  const total = open + pipe.failureCounts.dismissed;

  if (total === 0) {
    return (
      <Panel fills>
        <Empty icon={IconCircleCheck} title="No failed entities">
          An entity that this pipe cannot transform or store is kept here, with its error.
        </Empty>
      </Panel>
    );
  }
  const choices = stateNames.map((name) => {
    const value = name.toLowerCase() as Lowercase<typeof name>;
    return { value, label: states[name].label, count: pipe.failureCounts[value] };
  });
  const toolbar = (
    <>
      <ChoiceFilter
        label="State"
        param="state"
        resets={{ after: null }}
        choices={[
          { value: '', label: 'All', count: total },
          ...choices.filter(({ value, count }) => count > 0 || value === filter),
        ]}
      />
      {open > 1 && <AllFailuresActions pipeId={pipe.id} count={open} />}
    </>
  );

  return (
    <Columns widths={shown ? 'minmax(0, 3fr) minmax(380px, 2fr)' : 'minmax(0, 1fr)'}>
      <Panel toolbar={toolbar}>
        <Loaded answer={answer}>
          {() =>
            shown ? (
              <DataTable
                key={after}
                label="Failed entities"
                columns={columns}
                rows={failures}
                keyOf={(failure) => failure.key}
                selectedKey={shown.key}
                rowHeight={52}
              />
            ) : (
              <NothingMatches filters={['state', 'after']} />
            )
          }
        </Loaded>
        <Pager
          param="after"
          labels={['First', 'Next']}
          next={fetched.length > pageSize ? failures.at(-1)?.key : undefined}
        />
      </Panel>
      {shown && <FailurePanel pipeId={pipe.id} failure={shown} />}
    </Columns>
  );
}
