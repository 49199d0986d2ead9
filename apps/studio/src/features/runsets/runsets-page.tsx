import { Button, TextInput } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import Router from 'next/router';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { Dialog } from '../../design/dialog';
import { needed } from '../../design/fields';
import { countOf, RelativeTime } from '../../design/figures';
import { matches, SearchField } from '../../design/filters';
import { kindIcons, Quiet, TextLink } from '../../design/links';
import { Page, Panel, TabbedViews } from '../../design/page';
import { Empty, Loaded, NothingMatches } from '../../design/states';
import { routes } from '../../routes';
import { useAddress } from '../../use-address';
import { configText } from '../editor/config-text';
import { ChangeFields, FailedChanges } from '../nodes/mirroring';
import { RemarkFields } from './config-fields';
import { LastRun, REFRESH_MS, RunsetRunFields } from './run-status';
import { SaveRunset } from './runset-query';
import { stageIds } from './stages';
import { idFor } from './values';
import { WorkingSetsPanel } from './working-sets-panel';

const RunsetsQuery = graphql(
  `
    query Runsets {
      runsets {
        id
        name
        description
        workingSetId
        steps {
          stage
        }
        remarks {
          ...Remark
        }
        lastRun {
          ...RunsetRun
        }
      }
      mirrorChanges {
        ...MirrorChange
      }
      runsetSchedules {
        runsetId
        nextRunAt
      }
    }
  `,
  [ChangeFields, RemarkFields, RunsetRunFields],
);
type Answer = ResultOf<typeof RunsetsQuery>;
type Runset = Answer['runsets'][number];

const describeSteps = ({ steps }: Runset): string =>
  stageIds
    .map((id) => countOf(steps.filter(({ stage }) => stage.toLowerCase() === id).length, id.slice(0, -1)))
    .join(' → ');

function RunsetTable({ runsets, runsetSchedules, onCreate }: Answer & { onCreate: () => void }): ReactNode {
  const { q } = useAddress();
  const rows = runsets.filter(({ id, name }) => matches(q, id, name));
  const columns: Column<Runset>[] = [
    {
      title: 'Runset',
      sortKey: ({ id, name }) => name ?? id,
      cell: ({ id, name, description }) => (
        <TwoLines below={name ? id : description}>
          <TextLink coversRow href={routes.runset(id)}>
            {name ?? id}
          </TextLink>
        </TwoLines>
      ),
    },
    {
      title: 'Steps',
      width: '32%',
      cell: (runset) => <TwoLines below={runset.remarks[0]?.message}>{describeSteps(runset)}</TwoLines>,
    },
    { title: 'Working set', width: 130, cell: ({ workingSetId }) => workingSetId ?? <Quiet>None</Quiet> },
    { title: 'Last run', width: 200, cell: ({ lastRun }) => <LastRun run={lastRun} /> },
    {
      title: 'Next run',
      width: 110,
      cell: ({ id }) => {
        const [next] = runsetSchedules
          .flatMap(({ runsetId, nextRunAt }) => (runsetId === id && nextRunAt) || [])
          .sort();
        return next ? <RelativeTime of={next} /> : <Quiet>By hand</Quiet>;
      },
    },
  ];
  if (runsets.length === 0) {
    return (
      <Empty
        icon={kindIcons.runset}
        title="No runsets yet"
        action={
          <May to="write_config">
            <Button variant="default" onClick={onCreate}>
              Create the first
            </Button>
          </May>
        }
      >
        A runset runs pickers, pipelines and pushers as one unit, so that nothing half-finished is sent.
      </Empty>
    );
  }
  return (
    <Panel fills toolbar={<SearchField label="Find a runset" />}>
      {rows.length > 0 ? (
        <DataTable label="Runsets" columns={columns} rows={rows} keyOf={({ id }) => id} rowHeight={52} />
      ) : (
        <NothingMatches filters={['q']} />
      )}
    </Panel>
  );
}

export function RunsetsPage(): ReactNode {
  const answer = useLiveQuery(RunsetsQuery, {}, REFRESH_MS);
  const [isNaming, setIsNaming] = useState(false);
  const onCreate = (): void => setIsNaming(true);
  const save = useAction(SaveRunset, ({ saveRunset }) => void Router.push(routes.runset(saveRunset.id)));
  const create = (name: string): Promise<boolean> =>
    save.run({
      text: configText({
        _id: idFor(name, answer.data?.runsets ?? []),
        type: 'runset',
        name,
        pickers: [],
        pipelines: [],
        pushers: [],
      }),
    });
  return (
    <Page
      title="Runsets"
      description="Each runs its pipes as one unit: it fetches, reshapes, and only then sends."
      actions={
        <May to="write_config">
          <Button leftSection={<IconPlus size={15} />} data-shortcut="n" onClick={onCreate}>
            New runset
          </Button>
        </May>
      }
    >
      <FailedChanges of={answer.data?.mirrorChanges ?? []} namesRunset />
      <TabbedViews
        tabs={[
          {
            id: 'runsets',
            label: 'Runsets',
            view: <Loaded answer={answer}>{(data) => <RunsetTable {...data} onCreate={onCreate} />}</Loaded>,
          },
          { id: 'working-sets', label: 'Working sets', view: <WorkingSetsPanel /> },
        ]}
      />
      {isNaming && (
        <Dialog
          title="New runset"
          confirm="Create runset"
          onConfirm={({ name = '' }) => create(name)}
          onClose={() => setIsNaming(false)}
        >
          <TextInput {...needed} name="name" label="Name" data-autofocus />
        </Dialog>
      )}
    </Page>
  );
}
