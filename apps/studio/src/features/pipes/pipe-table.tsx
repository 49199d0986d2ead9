import { Checkbox } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { IconButton } from '../../design/buttons';
import { type Column, DataTable, TwoLines, Wrapped } from '../../design/data-table';
import { formatCount, RelativeTime } from '../../design/figures';
import { IdLink, Quiet, TextLink } from '../../design/links';
import { Status, statuses } from '../../design/status';
import { routes } from '../../routes';
import { FailureCount, FailureCountFields, openFailures } from '../failures/failure-count';
import { describeCounts, RunFields, RunTime } from '../runs/run-figures';
import { PipeActionsFields, PipeMenu, pumpIcons } from './pipe-actions';
import { PipeRouteFields, PipeSink, PipeSource } from './pipe-route';
import { applies, isActive, type Pump, pumpWords, useOperate } from './pump';

export const PipeRowFields = graphql(
  `
    fragment PipeRow on Pipe {
      id
      name
      description
      isOutOfDate
      backlog {
        versions
      }
      ...PipeActions
      ...PipeRoute
      ...FailureCount
      lastRun {
        ...RunFields
      }
      schedule {
        description
        nextRunAt
      }
    }
  `,
  [PipeActionsFields, PipeRouteFields, FailureCountFields, RunFields],
);
export type PipeRow = ResultOf<typeof PipeRowFields>;

export function StartOrStop({ pipe }: { pipe: Pump }): ReactNode {
  const operate = useOperate();
  const operation = isActive(pipe) ? 'STOP' : 'START';
  if (!applies(operation, pipe)) return null;
  return (
    <IconButton
      icon={pumpIcons[operation]}
      label={`${pumpWords[operation].verb} ${pipe.id}`}
      onClick={() => void operate(operation, [pipe.id])}
    />
  );
}

const unscheduled = { RECEIVER: 'When data is pushed', PUBLISHER: 'When it is read', PUMP: 'Never' };

export const queueColumn: Column<Pick<PipeRow, 'backlog'>> = {
  title: 'Queue',
  width: 84,
  align: 'right',
  sortKey: ({ backlog }) => backlog?.versions ?? -1,
  cell: ({ backlog }) =>
    backlog?.versions ? formatCount(backlog.versions) : <Quiet>{backlog ? 0 : '–'}</Quiet>,
};

const columns: Column<PipeRow>[] = [
  {
    title: 'Pipe',
    width: '23%',
    sortKey: ({ id }) => id,
    cell: ({ id, name, description }) => (
      <TwoLines below={name ?? description}>
        <IdLink isMain kind="pipe" id={id} />
      </TwoLines>
    ),
  },
  {
    title: 'Status',
    width: 116,
    sortKey: ({ status }) => -Object.keys(statuses).indexOf(status),
    cell: (pipe) => (
      <TwoLines
        below={
          openFailures(pipe) > 0 ? (
            <FailureCount pipe={pipe} />
          ) : (
            pipe.isOutOfDate && (
              <Status of="INVALID" tone="caution">
                Out of date
              </Status>
            )
          )
        }
      >
        <Status of={pipe.status} />
      </TwoLines>
    ),
  },
  {
    title: 'Source → sink',
    cell: (pipe) => (
      <TwoLines
        below={
          pipe.sinkType && (
            <>
              → <PipeSink pipe={pipe} />
            </>
          )
        }
      >
        <PipeSource pipe={pipe} limit={2} />
      </TwoLines>
    ),
  },
  queueColumn,
  {
    title: 'Last run',
    width: '16%',
    sortKey: ({ lastRun }) => (lastRun ? Date.parse(lastRun.startedAt ?? lastRun.requestedAt) : 0),
    cell: ({ id, lastRun }) =>
      lastRun ? (
        <TextLink href={routes.pipe(id, { tab: 'runs', run: lastRun.id })}>
          <TwoLines below={describeCounts(lastRun)}>
            <RunTime run={lastRun} />
          </TwoLines>
        </TextLink>
      ) : (
        <Quiet>None</Quiet>
      ),
  },
  {
    title: 'Next run',
    width: '13%',
    sortKey: ({ schedule }) => schedule?.nextRunAt ?? 'never',
    cell: ({ role, schedule }) =>
      schedule?.nextRunAt ? (
        <TwoLines below={schedule.description}>
          <RelativeTime of={schedule.nextRunAt} />
        </TwoLines>
      ) : (
        <Quiet>
          <Wrapped>{schedule?.description ?? unscheduled[role]}</Wrapped>
        </Quiet>
      ),
  },
  {
    title: 'Actions',
    isUntitled: true,
    width: 80,
    align: 'right',
    cell: (pipe) => (
      <>
        <StartOrStop pipe={pipe} />
        <PipeMenu isInRow pipe={pipe} />
      </>
    ),
  },
];

interface Choice {
  chosen: ReadonlySet<string>;
  setChosen: (ids: ReadonlySet<string>) => void;
}

function choiceColumn(pipes: PipeRow[], { chosen, setChosen }: Choice): Column<PipeRow> {
  const ids = pipes.map(({ id }) => id);
  const count = ids.filter((id) => chosen.has(id)).length;
  const toggle = (id: string): void => {
    const next = new Set(chosen);
    if (!next.delete(id)) next.add(id);
    setChosen(next);
  };
  return {
    title: 'Chosen',
    width: 40,
    header: (
      <Checkbox
        size="xs"
        aria-label="Choose all"
        checked={count === ids.length}
        indeterminate={count > 0 && count < ids.length}
        onChange={() => setChosen(new Set(count === ids.length ? [] : ids))}
      />
    ),
    cell: ({ id }) => (
      <Checkbox size="xs" aria-label={`Choose ${id}`} checked={chosen.has(id)} onChange={() => toggle(id)} />
    ),
  };
}

export function PipeTable({ pipes, choice }: { pipes: PipeRow[]; choice?: Choice }): ReactNode {
  const shown = choice ? [choiceColumn(pipes, choice), ...columns] : columns;
  return <DataTable label="Pipes" columns={shown} rows={pipes} keyOf={({ id }) => id} rowHeight={50} />;
}
