import { Button } from '@mantine/core';
import { IconPencil, IconPlus, IconVariable } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { IconButton } from '../../design/buttons';
import { type Column, DataTable, RowName, TwoLines } from '../../design/data-table';
import { DeleteButton } from '../../design/delete-button';
import { Dialog } from '../../design/dialog';
import { Quiet } from '../../design/links';
import { Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { configText, withValue } from '../editor/config-text';
import { RemarkFields, Remarks, textIn, TextOption } from './config-fields';
import { describeValues, idFor } from './values';
import { ValuesField } from './values-field';

const WorkingSetsQuery = graphql(
  `
    query WorkingSets {
      workingSets {
        id
        name
        config
        revision
        variables {
          name
          json
        }
        remarks {
          ...Remark
        }
      }
    }
  `,
  [RemarkFields],
);
type WorkingSet = ResultOf<typeof WorkingSetsQuery>['workingSets'][number];

const Save = graphql(`
  mutation SaveWorkingSet($text: String!, $revision: ID) {
    saveWorkingSet(text: $text, revision: $revision) {
      id
    }
  }
`);
const Delete = graphql(`
  mutation DeleteWorkingSet($id: ID!) {
    deleteWorkingSet(id: $id)
  }
`);

function WorkingSetDialog({
  saved,
  all,
  onClose,
}: {
  saved?: WorkingSet;
  all: WorkingSet[];
  onClose: () => void;
}): ReactNode {
  const [config, setConfig] = useState(saved?.config ?? configText({ _id: '', type: 'working-set' }));
  const save = useAction(Save);
  const text = saved ? config : withValue(config, ['_id'], idFor(textIn(config, 'name'), all));
  return (
    <Dialog
      title={saved ? `Change the working set ${saved.id}` : 'New working set'}
      confirm="Save working set"
      onConfirm={() => save.run({ text, revision: saved?.revision })}
      onClose={onClose}
    >
      <Remarks of={saved?.remarks ?? []} />
      <TextOption
        config={config}
        onEdit={setConfig}
        option="name"
        label="Name"
        required={!saved}
        data-autofocus
      />
      <ValuesField
        noun="variable"
        description="For $ENV() in the pipes of a runset. A pipe that gets a new value starts a new cursor."
        config={config}
        onChange={setConfig}
      />
    </Dialog>
  );
}

export function WorkingSetsPanel(): ReactNode {
  const answer = useLiveQuery(WorkingSetsQuery, {});
  const [editing, setEditing] = useState<{ saved?: WorkingSet }>();
  const remove = useAction(Delete);

  const columns: Column<WorkingSet>[] = [
    {
      title: 'Name',
      width: '30%',
      cell: ({ id, name }) => (
        <TwoLines below={name && id}>
          <RowName>{name ?? id}</RowName>
        </TwoLines>
      ),
    },
    {
      title: 'Variables',
      cell: ({ variables, remarks }) => (
        <TwoLines below={remarks[0]?.message}>{describeValues(variables) || <Quiet>None</Quiet>}</TwoLines>
      ),
    },
    {
      title: 'Actions',
      isUntitled: true,
      width: 84,
      align: 'right',
      cell: (saved) => (
        <May to="write_config">
          <IconButton
            icon={IconPencil}
            label={`Change the working set ${saved.id}`}
            onClick={() => setEditing({ saved })}
          />
          <DeleteButton
            isInRow
            kind="working set"
            name={saved.id}
            onDelete={() => remove.run({ id: saved.id })}
          >
            The entities that its runs gave stay, and so do their cursors.
          </DeleteButton>
        </May>
      ),
    },
  ];
  const toolbar = (
    <May to="write_config">
      <Button size="xs" variant="default" leftSection={<IconPlus size={14} />} onClick={() => setEditing({})}>
        New working set
      </Button>
    </May>
  );

  return (
    <Panel fills title="Working sets" toolbar={toolbar}>
      <Loaded answer={answer}>
        {({ workingSets }) => (
          <>
            {workingSets.length > 0 ? (
              <DataTable
                label="Working sets"
                columns={columns}
                rows={workingSets}
                keyOf={({ id }) => id}
                rowHeight={52}
              />
            ) : (
              <Empty icon={IconVariable} title="No working sets yet">
                A working set is a named set of variables, such as one for each region, that a runset runs
                with.
              </Empty>
            )}
            {editing && (
              <WorkingSetDialog {...editing} all={workingSets} onClose={() => setEditing(undefined)} />
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
