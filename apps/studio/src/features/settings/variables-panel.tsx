import { Button, Text, Textarea } from '@mantine/core';
import { IconPencil, IconPlus, IconVariable } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { IconButton } from '../../design/buttons';
import { type Column, DataTable, RowName } from '../../design/data-table';
import { DeleteButton } from '../../design/delete-button';
import { Dialog } from '../../design/dialog';
import { monospace, needed, NewNameField } from '../../design/fields';
import { Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { Usage, UsageFields } from './usage';

const VariablesQuery = graphql(`
  query Variables {
    variables {
      name
      json
    }
  }
`);
type Variable = ResultOf<typeof VariablesQuery>['variables'][number];

const VariableUsageQuery = graphql(
  `
    query VariableUsage($name: String!) {
      usage: variableUsage(name: $name) {
        ...UsageFields
      }
    }
  `,
  [UsageFields],
);

function VariableUsage({ name }: { name: string }): ReactNode {
  return <Usage answer={useLiveQuery(VariableUsageQuery, { name })} />;
}

const SetVariable = graphql(`
  mutation SetVariable($name: String!, $json: String!) {
    setVariable(name: $name, json: $json) {
      name
    }
  }
`);
const DeleteVariable = graphql(`
  mutation DeleteVariable($name: String!) {
    deleteVariable(name: $name)
  }
`);

function VariableDialog({
  variable: { name, json },
  taken,
  onClose,
}: {
  variable: Variable;
  taken: Variable[];
  onClose: () => void;
}): ReactNode {
  const setVariable = useAction(SetVariable);
  return (
    <Dialog
      title={name ? `Change the variable ${name}` : 'Add a variable'}
      confirm="Save variable"
      onClose={onClose}
      onConfirm={(fields) => setVariable.run({ name: fields.name ?? name, json: fields.json ?? '' })}
    >
      {!name && <NewNameField taken={taken} />}
      <Textarea
        {...needed}
        name="json"
        label="Value"
        description={'As JSON: text in quotes, such as "north", or a number, a list or an object.'}
        defaultValue={json}
        rows={4}
        styles={monospace}
        data-autofocus={Boolean(name) || undefined}
      />
    </Dialog>
  );
}

export function VariablesPanel(): ReactNode {
  const answer = useLiveQuery(VariablesQuery, {});
  const [editing, setEditing] = useState<Variable>();
  const deleteVariable = useAction(DeleteVariable);

  const columns: Column<Variable>[] = [
    {
      title: 'Name',
      cell: ({ name }) => <RowName>{name}</RowName>,
    },
    {
      title: 'Value',
      cell: ({ json }) => (
        <Text span ff="monospace" fz="xs">
          {json}
        </Text>
      ),
    },
    {
      title: 'Actions',
      isUntitled: true,
      width: 84,
      align: 'right',
      cell: (variable) => (
        <May to="write_config">
          <IconButton
            icon={IconPencil}
            label={`Change the variable ${variable.name}`}
            onClick={() => setEditing(variable)}
          />
          <DeleteButton
            isInRow
            kind="variable"
            name={variable.name}
            onDelete={() => deleteVariable.run({ name: variable.name })}
          >
            A config that says $ENV({variable.name}) cannot run until it is set again.
            <VariableUsage name={variable.name} />
          </DeleteButton>
        </May>
      ),
    },
  ];

  return (
    <Panel
      fills
      title="Variables"
      toolbar={
        <May to="write_config">
          <Button
            size="xs"
            variant="default"
            leftSection={<IconPlus size={14} />}
            onClick={() => setEditing({ name: '', json: '' })}
          >
            Add variable
          </Button>
        </May>
      }
    >
      <Loaded answer={answer}>
        {({ variables }) =>
          variables.length > 0 ? (
            <DataTable label="Variables" columns={columns} rows={variables} keyOf={({ name }) => name} />
          ) : (
            <Empty icon={IconVariable} title="No variables yet">
              Add what differs between hubs, and any config can use it as $ENV(name).
            </Empty>
          )
        }
      </Loaded>
      {editing && (
        <VariableDialog
          variable={editing}
          taken={answer.data?.variables ?? []}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Panel>
  );
}
