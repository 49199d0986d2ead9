import { Button, Radio, Select } from '@mantine/core';
import { IconArrowRight } from '@tabler/icons-react';
import Router from 'next/router';
import type { ReactNode } from 'react';
import { nameOf } from '@tahini/mapping';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { NewButton } from '../../design/buttons';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { countOf, formatCount, RelativeTime } from '../../design/figures';
import { matches, SearchField } from '../../design/filters';
import { IdLink, IdLinks, kindIcons, Quiet, Tag, TextLink } from '../../design/links';
import { Page, Panel, TabbedViews } from '../../design/page';
import { Empty, Loaded, NothingMatches } from '../../design/states';
import { Status } from '../../design/status';
import { routes } from '../../routes';
import { changeAddress, useAddress } from '../../use-address';
import {
  endOf,
  HUB,
  type MappingSummary,
  MappingSummaryFields,
  systemLabel,
  systemsOf,
} from './saved-mapping';
import classes from './workspace.module.css';

const MappingsQuery = graphql(
  `
    query Mappings {
      mappings {
        ...MappingSummary
      }
      pipes {
        id
        status
        mappingIds
        sourceDatasetIds
        sinkDatasetId
      }
      systems {
        id
        type
        name
      }
    }
  `,
  [MappingSummaryFields],
);
type Data = ResultOf<typeof MappingsQuery>;

const ROLES = ['from', 'to'] as const;
const titles = { from: 'From', to: 'To' };

function PairPicker({ systems }: Pick<Data, 'systems'>): ReactNode {
  const address = useAddress();
  const { from, to } = address;
  const data = [
    ...systems.map(({ id }) => ({ value: id, label: id })),
    { value: HUB, label: 'The hub’s datasets' },
  ];
  const select = (role: 'from' | 'to'): ReactNode => (
    <Select
      w={170}
      searchable
      selectFirstOptionOnChange
      aria-label={`${titles[role]} system`}
      placeholder={`${titles[role]} system`}
      data={data}
      value={address[role] ?? null}
      onChange={(id) => changeAddress({ [role]: id })}
    />
  );
  return (
    <div className={classes.pair}>
      {select('from')}
      <IconArrowRight size={16} aria-hidden />
      {select('to')}
      <Button disabled={!from || !to} onClick={() => void Router.push(routes.mappingsBetween(from!, to!))}>
        Map
      </Button>
    </div>
  );
}

interface ListProps<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  textsOf: (row: Row) => (string | null | undefined)[];
  /** For when there are no rows at all. */
  children: ReactNode;
}

function List<Row extends { id: string }>({
  label,
  rows,
  columns,
  textsOf,
  children,
}: ListProps<Row>): ReactNode {
  const { q } = useAddress();
  const shown = rows.filter((row) => matches(q, row.id, ...textsOf(row)));
  const empty = rows.length > 0 ? <NothingMatches filters={['q']} /> : children;
  return (
    <Panel fills toolbar={<SearchField label={`Search ${label.toLowerCase()}`} />}>
      {shown.length > 0 ? (
        <DataTable label={label} columns={columns} rows={shown} keyOf={({ id }) => id} rowHeight={50} />
      ) : (
        empty
      )}
    </Panel>
  );
}

const mappingColumns: Column<MappingSummary>[] = [
  {
    title: 'Mapping',
    cell: ({ id, name, description }) => (
      <TwoLines below={name ?? description}>
        <IdLink isMain kind="mapping" id={id} />
      </TwoLines>
    ),
  },
  ...ROLES.map((role): Column<MappingSummary> => ({
    title: titles[role],
    width: '16%',
    cell: (mapping) => {
      const systems = systemsOf(mapping);
      return (
        <TwoLines below={mapping[role] && nameOf(endOf(mapping[role]))}>
          <TextLink href={routes.mappingsBetween(systems.from, systems.to, mapping.id)}>
            {systemLabel(systems[role])}
          </TextLink>
        </TwoLines>
      );
    },
  })),
  { title: 'Fields', width: 70, cell: ({ fieldCount }) => formatCount(fieldCount) },
  {
    title: 'Runs in',
    cell: ({ id, pipes }) => (
      <IdLinks kind="pipe" limit={2} of={pipes.filter(({ mappingIds }) => mappingIds.includes(id))} />
    ),
  },
  {
    title: 'Changed',
    width: 110,
    align: 'right',
    cell: ({ updatedAt }) => (
      <Quiet>
        <RelativeTime of={updatedAt} />
      </Quiet>
    ),
  },
];

const pipelineColumns: Column<Data['pipes'][number]>[] = [
  { title: 'Pipeline', cell: ({ id }) => <IdLink isMain kind="pipe" id={id} /> },
  { title: 'Status', width: 130, cell: ({ status }) => <Status of={status} /> },
  { title: 'Reads', cell: (pipe) => <IdLinks kind="dataset" limit={2} of={pipe.sourceDatasetIds} /> },
  { title: 'Mappings', cell: (pipe) => <IdLinks kind="mapping" limit={2} of={pipe.mappingIds} /> },
  {
    title: 'Writes',
    cell: (pipe) => <IdLinks kind="dataset" of={pipe.sinkDatasetId ? [pipe.sinkDatasetId] : []} />,
  },
];

function Lists({ mappings, pipes, systems }: Data): ReactNode {
  const address = useAddress();
  const systemColumns: Column<Data['systems'][number]>[] = [
    ...ROLES.map((role): Column<{ id: string }> => ({
      title: titles[role],
      width: 60,
      cell: ({ id }) => (
        <Radio
          size="xs"
          name={role}
          aria-label={`Map ${role} ${id}`}
          checked={address[role] === id}
          onChange={() => changeAddress({ [role]: id })}
        />
      ),
    })),
    {
      title: 'System',
      cell: ({ id, name }) => (
        <TwoLines below={name}>
          <IdLink isMain kind="system" id={id} />
        </TwoLines>
      ),
    },
    { title: 'Type', cell: ({ type }) => type && <Tag>{type}</Tag> },
    {
      title: 'Mappings',
      width: 140,
      cell: ({ id }) => (
        <TextLink href={`${routes.mappings}?${new URLSearchParams({ q: id }).toString()}`}>
          {countOf(
            mappings.filter(({ from, to }) => from?.system === id || to?.system === id).length,
            'mapping',
          )}
        </TextLink>
      ),
    },
  ];
  const pipelines = pipes.filter(
    (pipe) => pipe.mappingIds.length > 0 || (pipe.sourceDatasetIds.length > 0 && pipe.sinkDatasetId),
  );
  const ofMappings = (
    <List
      label="Mappings"
      rows={mappings}
      columns={mappingColumns}
      textsOf={({ name, from, to }) => [
        name,
        ...Object.values(endOf(from)).flat(),
        ...Object.values(endOf(to)).flat(),
      ]}
    >
      <Empty icon={kindIcons.mapping} title="No mappings yet">
        Choose two systems above, and drag fields from one to the other. It takes no DTL.
      </Empty>
    </List>
  );
  const ofPipelines = (
    <List
      label="Pipelines"
      rows={pipelines}
      columns={pipelineColumns}
      textsOf={({ mappingIds }) => mappingIds}
    >
      <Empty icon={kindIcons.pipe} title="No pipelines yet">
        A pipeline is a pipe from one dataset to another. A finished mapping makes its own.
      </Empty>
    </List>
  );
  const ofSystems = (
    <List label="Systems" rows={systems} columns={systemColumns} textsOf={({ name, type }) => [name, type]}>
      <Empty
        icon={kindIcons.system}
        title="No systems yet"
        action={<NewButton href={routes.newSystem}>Add the first system</NewButton>}
      >
        A mapping takes its types and fields from two systems.
      </Empty>
    </List>
  );
  return (
    <TabbedViews
      tabs={[
        { id: 'mappings', label: 'Mappings', view: ofMappings },
        { id: 'pipelines', label: 'Pipelines', view: ofPipelines },
        { id: 'systems', label: 'Systems', view: ofSystems },
      ]}
    />
  );
}

export function MappingsPage(): ReactNode {
  const answer = useLiveQuery(MappingsQuery, {});
  return (
    <Page
      title="Mappings"
      description="Keep two systems in step, field by field."
      actions={<PairPicker systems={answer.data?.systems ?? []} />}
    >
      <Loaded answer={answer}>{(data) => <Lists {...data} />}</Loaded>
    </Page>
  );
}
