import { Button } from '@mantine/core';
import { IconKey, IconPencil, IconPlus } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { IconButton } from '../../design/buttons';
import { type Column, DataTable, RowName } from '../../design/data-table';
import { DeleteButton } from '../../design/delete-button';
import { RelativeTime } from '../../design/figures';
import { Quiet, Tag } from '../../design/links';
import { Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { Usage, UsageFields } from '../settings/usage';
import { SecretDialog } from './secret-dialog';

export const SecretFields = graphql(`
  fragment SecretFields on Secret {
    name
    updatedAt
  }
`);
type Secret = ResultOf<typeof SecretFields>;

const DeleteSecret = graphql(`
  mutation DeleteSecret($systemId: ID, $name: String!) {
    deleteSecret(systemId: $systemId, name: $name)
  }
`);

const HubSecretsQuery = graphql(
  `
    query HubSecrets {
      secrets {
        ...SecretFields
      }
    }
  `,
  [SecretFields],
);
const SecretUsageQuery = graphql(
  `
    query SecretUsage($systemId: ID, $name: String!) {
      usage: secretUsage(systemId: $systemId, name: $name) {
        ...UsageFields
      }
    }
  `,
  [UsageFields],
);

function SecretUsage({ systemId, name }: { systemId?: string; name: string }): ReactNode {
  return <Usage answer={useLiveQuery(SecretUsageQuery, { systemId, name })} />;
}

export function SecretsPanel({ systemId, secrets }: { systemId?: string; secrets: Secret[] }): ReactNode {
  const [editing, setEditing] = useState<string>();
  const deleteSecret = useAction(DeleteSecret);
  const users = systemId ? 'this system' : 'any system';

  const columns: Column<Secret>[] = [
    {
      title: 'Name',
      cell: ({ name }) => <RowName>{name}</RowName>,
    },
    { title: 'In a config', cell: ({ name }) => <Tag>$SECRET({name})</Tag> },
    {
      title: 'Changed',
      width: 120,
      cell: ({ updatedAt }) => (
        <Quiet>
          <RelativeTime of={updatedAt} />
        </Quiet>
      ),
    },
    {
      title: 'Actions',
      isUntitled: true,
      width: 84,
      align: 'right',
      cell: ({ name }) => (
        <May to="manage_secrets">
          <IconButton
            icon={IconPencil}
            label={`Replace the secret ${name}`}
            onClick={() => setEditing(name)}
          />
          <DeleteButton
            isInRow
            kind="secret"
            name={name}
            onDelete={() => deleteSecret.run({ systemId, name })}
          >
            Its value cannot be brought back. Where {users} needs it, pipes fail until it is set again.
            <SecretUsage systemId={systemId} name={name} />
          </DeleteButton>
        </May>
      ),
    },
  ];

  return (
    <Panel
      fills
      title="Secrets"
      toolbar={
        <May to="manage_secrets">
          <Button
            size="xs"
            variant="default"
            leftSection={<IconPlus size={14} />}
            onClick={() => setEditing('')}
          >
            Add secret
          </Button>
        </May>
      }
    >
      {secrets.length > 0 ? (
        <DataTable label="Secrets" columns={columns} rows={secrets} keyOf={({ name }) => name} />
      ) : (
        <Empty icon={IconKey} title="No secrets yet">
          Add a password or a key, and {users} can use it as $SECRET(name).
        </Empty>
      )}
      {editing !== undefined && (
        <SecretDialog
          systemId={systemId}
          name={editing}
          taken={secrets}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Panel>
  );
}

export function HubSecrets(): ReactNode {
  return (
    <Loaded answer={useLiveQuery(HubSecretsQuery, {})}>
      {({ secrets }) => <SecretsPanel secrets={secrets} />}
    </Loaded>
  );
}
