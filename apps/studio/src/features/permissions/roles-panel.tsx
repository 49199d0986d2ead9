import { Button, TextInput } from '@mantine/core';
import { IconPencil, IconPlus } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { IconButton } from '../../design/buttons';
import { type Column, DataTable, RowName } from '../../design/data-table';
import { DeleteButton } from '../../design/delete-button';
import { Dialog } from '../../design/dialog';
import { needed } from '../../design/fields';
import { countOf, formatCount } from '../../design/figures';
import { Quiet, Tag, TextLink } from '../../design/links';
import { Panel } from '../../design/page';
import { Loaded } from '../../design/states';
import { routes } from '../../routes';
import { type Role, RoleFields } from './roles';

const RolesQuery = graphql(
  `
    query RolesInUse {
      roles {
        ...RoleFields
      }
      accounts {
        roles
      }
    }
  `,
  [RoleFields],
);
const CreateRole = graphql(`
  mutation CreateRole($id: ID, $name: String!, $description: String!) {
    createRole(id: $id, name: $name, description: $description) {
      id
    }
  }
`);
const UpdateRole = graphql(`
  mutation UpdateRole($id: ID!, $name: String!, $description: String!) {
    updateRole(id: $id, name: $name, description: $description) {
      id
    }
  }
`);
const DeleteRole = graphql(`
  mutation DeleteRole($id: ID!) {
    deleteRole(id: $id)
  }
`);

function RoleDialog({ role, onClose }: { role?: Role; onClose: () => void }): ReactNode {
  const [create, update] = [useAction(CreateRole), useAction(UpdateRole)];
  return (
    <Dialog
      title={role ? `Change the role ${role.name}` : 'Add a role'}
      confirm="Save role"
      onClose={onClose}
      onConfirm={({ id, name = '', description = '' }) =>
        role
          ? update.run({ id: role.id, name, description })
          : create.run({ id: id?.trim() || undefined, name, description })
      }
    >
      <TextInput {...needed} name="name" label="Name" defaultValue={role?.name} data-autofocus />
      <TextInput name="description" label="Description" defaultValue={role?.description} autoComplete="off" />
      {!role && (
        <TextInput
          name="id"
          label="Id"
          description="What configs call it. It cannot change."
          placeholder="group:Name"
          autoComplete="off"
        />
      )}
    </Dialog>
  );
}

type Row = Role & { holders: number };

export function RolesPanel(): ReactNode {
  const answer = useLiveQuery(RolesQuery, {});
  const [editing, setEditing] = useState<{ role?: Role }>();
  const deleteRole = useAction(DeleteRole);

  const actionsFor = (role: Row): ReactNode => (
    <>
      <IconButton
        icon={IconPencil}
        label={`Change the role ${role.name}`}
        onClick={() => setEditing({ role })}
      />
      <DeleteButton
        isInRow
        kind="role"
        name={role.name}
        isBlocked={role.holders > 0}
        onDelete={() => deleteRole.run({ id: role.id })}
      >
        {role.holders > 0
          ? `First take it from the ${countOf(role.holders, 'account')} with it.`
          : 'It is taken out of the permissions set in the hub. Those in configs stay as they are.'}
      </DeleteButton>
    </>
  );
  const columns: Column<Row>[] = [
    {
      title: 'Name',
      width: 160,
      cell: ({ name }) => <RowName>{name}</RowName>,
    },
    { title: 'In a config', width: 180, cell: ({ id }) => <Tag>{id}</Tag> },
    { title: 'Description', cell: ({ description }) => description },
    { title: 'Accounts', width: 96, align: 'right', cell: ({ holders }) => formatCount(holders) },
    {
      title: 'Actions',
      isUntitled: true,
      width: 96,
      align: 'right',
      cell: (role) => (role.isBuiltIn ? <Quiet>Built in</Quiet> : actionsFor(role)),
    },
  ];

  const toolbar = (
    <>
      <TextLink standsAlone href={routes.setting('permissions')}>
        What each role may do
      </TextLink>
      <Button size="xs" variant="default" leftSection={<IconPlus size={14} />} onClick={() => setEditing({})}>
        Add role
      </Button>
    </>
  );
  return (
    <Panel fills title="Roles" toolbar={toolbar}>
      <Loaded answer={answer}>
        {({ roles, accounts }) => (
          <DataTable
            label="Roles"
            columns={columns}
            rows={roles.map((role) => ({
              ...role,
              holders: accounts.filter((each) => each.roles.includes(role.id)).length,
            }))}
            keyOf={({ id }) => id}
          />
        )}
      </Loaded>
      {editing && <RoleDialog role={editing.role} onClose={() => setEditing(undefined)} />}
    </Panel>
  );
}
