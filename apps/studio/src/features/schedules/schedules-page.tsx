import { Button, VisuallyHidden } from '@mantine/core';
import { IconCalendarTime, IconPlus } from '@tabler/icons-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { May } from '../../api/rights';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable, RowName, TwoLines } from '../../design/data-table';
import { RelativeTime } from '../../design/figures';
import { matches, SearchField } from '../../design/filters';
import { Quiet, TextLink } from '../../design/links';
import { Page, Panel } from '../../design/page';
import { Empty, Loaded, NothingMatches } from '../../design/states';
import { routes } from '../../routes';
import { useAddress } from '../../use-address';
import { LastRun, REFRESH_MS } from '../runsets/run-status';
import { describeValues } from '../runsets/values';
import { EnabledSwitch, ScheduleMenu } from './schedule-controls';
import { ScheduleDialog } from './schedule-dialog';
import { type Schedule, SchedulesQuery } from './schedules-query';

type Row = Schedule & { runsetName: string; mayRun: boolean; leadsGroup?: boolean };

const runsetColumn: Column<Row> = {
  title: 'Runset',
  width: '16%',
  cell: ({ runsetId, runsetName, leadsGroup }) =>
    leadsGroup && runsetId ? (
      <TextLink href={routes.runset(runsetId)}>{runsetName}</TextLink>
    ) : (
      <VisuallyHidden>{runsetName}</VisuallyHidden>
    ),
};

const columns: Column<Row>[] = [
  {
    title: 'Name',
    cell: ({ id, name, workingSetId, parameters, remarks }) => (
      <TwoLines
        below={remarks[0]?.message ?? [workingSetId, describeValues(parameters)].filter(Boolean).join(' · ')}
      >
        <RowName>{name ?? id}</RowName>
      </TwoLines>
    ),
  },
  {
    title: 'Scheduled',
    width: '25%',
    cell: ({ inWords, cronExpression, timeZone }) => (
      <TwoLines
        below={
          <>
            <code>{cronExpression}</code> · {timeZone}
          </>
        }
      >
        <span title={inWords ?? undefined}>{inWords?.replace(` (${timeZone})`, '')}</span>
      </TwoLines>
    ),
  },
  { title: 'Last run', width: 184, cell: ({ lastRun }) => <LastRun run={lastRun} /> },
  {
    title: 'Next run',
    width: 86,
    cell: ({ nextRunAt }) => (nextRunAt ? <RelativeTime of={nextRunAt} /> : <Quiet>Never</Quiet>),
  },
  { title: 'Enabled', width: 66, cell: (schedule) => <EnabledSwitch schedule={schedule} /> },
  {
    title: 'Actions',
    isUntitled: true,
    width: 52,
    align: 'right',
    cell: (schedule) => <ScheduleMenu schedule={schedule} mayRun={schedule.mayRun} />,
  },
];

/** Those of one runset, or all, grouped by runset. */
export function SchedulesPanel({ runsetId }: { runsetId?: string }): ReactNode {
  const answer = useLiveQuery(SchedulesQuery, {}, REFRESH_MS);
  const { q } = useAddress();
  const [isAdding, setIsAdding] = useState(false);
  const { runsets = [], schedules = [] } = answer.data ?? {};
  const byId = new Map(runsets.map((runset) => [runset.id, runset]));
  const own = schedules.filter((each) => runsetId === undefined || each.runsetId === runsetId);
  const rows = own
    .map((each) => {
      const { name, mayRun = false } = byId.get(each.runsetId ?? '') ?? {};
      return { ...each, runsetName: name ?? each.runsetId ?? '', mayRun };
    })
    .filter(({ id, name, runsetName }) => matches(q, id, name, runsetName))
    .sort((a, b) => `${a.runsetName} ${a.runsetId}`.localeCompare(`${b.runsetName} ${b.runsetId}`))
    .map((each, index, all): Row => ({ ...each, leadsGroup: each.runsetId !== all[index - 1]?.runsetId }));

  const toolbar = (
    <>
      <SearchField label="Find a schedule" />
      <May to="write_config">
        <Button
          size="xs"
          ml="auto"
          leftSection={<IconPlus size={14} />}
          data-shortcut="n"
          disabled={runsets.length === 0}
          onClick={() => setIsAdding(true)}
        >
          New schedule
        </Button>
      </May>
    </>
  );
  const toRunsets = runsets.length === 0 && (
    <Button variant="default" component={Link} href={routes.runsets()}>
      Create a runset first
    </Button>
  );
  return (
    <Panel fills toolbar={toolbar}>
      <Loaded answer={answer}>
        {() =>
          own.length === 0 ? (
            <Empty icon={IconCalendarTime} title="No schedules yet" action={toRunsets}>
              A schedule runs a runset at set times, with parameters of its own.
            </Empty>
          ) : rows.length === 0 ? (
            <NothingMatches filters={['q']} />
          ) : (
            <DataTable
              label="Schedules"
              columns={runsetId ? columns : [runsetColumn, ...columns]}
              rows={rows}
              keyOf={({ id }) => id}
              rowHeight={52}
            />
          )
        }
      </Loaded>
      {isAdding && (
        <ScheduleDialog runsetId={runsetId ?? runsets[0]?.id} onClose={() => setIsAdding(false)} />
      )}
    </Panel>
  );
}

export function SchedulesPage(): ReactNode {
  return (
    <Page title="Schedules" description="When each runset runs, and with which values.">
      <SchedulesPanel />
    </Page>
  );
}
