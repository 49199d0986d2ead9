import { Button, Group, Switch, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { IconPencil, IconActivity, IconPlus, IconShieldLock } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { useSubmit } from '../../api/use-submit';
import { IconButton } from '../../design/buttons';
import { type Column, DataTable } from '../../design/data-table';
import { DeleteButton } from '../../design/delete-button';
import { needed } from '../../design/fields';
import { Quiet, Tag } from '../../design/links';
import { Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { ProviderIcon } from '../account/ways-in';
import { type Provider, ProviderDialog, ProviderFields } from './provider-dialog';
import { SettingsForm } from './settings-form';

const LoginSettingsQuery = graphql(
  `
    query LoginSettings {
      loginPolicy {
        hubUrl
        allowsSignUp
        allowsPasswords
      }
      loginProviders {
        ...LoginProvider
      }
    }
  `,
  [ProviderFields],
);
type Policy = ResultOf<typeof LoginSettingsQuery>['loginPolicy'];

const SetPolicy = graphql(`
  mutation SetLoginPolicy($hubUrl: String!, $allowsSignUp: Boolean!, $allowsPasswords: Boolean!) {
    setLoginPolicy(hubUrl: $hubUrl, allowsSignUp: $allowsSignUp, allowsPasswords: $allowsPasswords) {
      hubUrl
    }
  }
`);
const TestProvider = graphql(`
  mutation TestLoginProvider($id: ID!) {
    testLoginProvider(id: $id)
  }
`);
const DeleteProvider = graphql(`
  mutation DeleteLoginProvider($id: ID!) {
    deleteLoginProvider(id: $id)
  }
`);

function PolicyPanel({ hubUrl, allowsSignUp, allowsPasswords }: Policy): ReactNode {
  const { submit, error } = useSubmit(SetPolicy);
  return (
    <Panel title="Ways in">
      <SettingsForm
        error={error}
        onSave={({ url = '', signUp, passwords }) =>
          submit({ hubUrl: url, allowsSignUp: Boolean(signUp), allowsPasswords: Boolean(passwords) })
        }
      >
        <TextInput
          name="url"
          label="The hub’s address"
          description={`Where people reach it. Links and providers lead there.${hubUrl ? '' : ' It is not saved yet.'}`}
          defaultValue={hubUrl || location.origin}
          {...needed}
        />
        <Switch
          name="signUp"
          label="Anyone who reaches the hub may sign up, and gets no role"
          defaultChecked={allowsSignUp}
        />
        <Switch name="passwords" label="People may log in with a password" defaultChecked={allowsPasswords} />
      </SettingsForm>
    </Panel>
  );
}

function ProvidersPanel({ hubUrl, providers }: { hubUrl: string; providers: Provider[] }): ReactNode {
  const [editing, setEditing] = useState<Provider | 'new'>();
  const test = useAction(TestProvider);
  const remove = useAction(DeleteProvider);

  async function tryOut({ id, name }: Provider): Promise<void> {
    if (await test.run({ id }))
      notifications.show({ message: `${name} answers. Log in with it to try the client’s ID and secret.` });
  }

  const columns: Column<Provider>[] = [
    {
      title: 'Name',
      width: '22%',
      cell: ({ name, kind }) => (
        <Group gap={8} wrap="nowrap">
          <ProviderIcon kind={kind} />
          {name}
        </Group>
      ),
    },
    { title: 'Issuer', cell: ({ issuer }) => <Tag>{issuer}</Tag> },
    { title: 'Domains', width: '20%', cell: ({ domains }) => domains.join(', ') || <Quiet>Any</Quiet> },
    {
      title: 'Actions',
      isUntitled: true,
      width: 116,
      align: 'right',
      cell: (provider) => (
        <>
          <IconButton
            icon={IconActivity}
            label={`Test ${provider.name}`}
            onClick={() => void tryOut(provider)}
          />
          <IconButton
            icon={IconPencil}
            label={`Edit ${provider.name}`}
            onClick={() => setEditing(provider)}
          />
          <DeleteButton
            isInRow
            kind="provider"
            name={provider.name}
            onDelete={() => remove.run({ id: provider.id })}
          >
            The logins made with it end. The accounts stay, but one that has no other way in needs a password
            link.
          </DeleteButton>
        </>
      ),
    },
  ];

  return (
    <Panel
      title="OpenID Connect providers"
      toolbar={
        <Button
          size="xs"
          variant="default"
          disabled={!hubUrl}
          leftSection={<IconPlus size={14} />}
          onClick={() => setEditing('new')}
        >
          Add provider
        </Button>
      }
    >
      {providers.length > 0 ? (
        <DataTable label="Providers" columns={columns} rows={providers} keyOf={({ id }) => id} />
      ) : (
        <Empty icon={IconShieldLock} title="No providers yet">
          {hubUrl ? 'Add' : 'Save the hub’s address above. Then add'} Google, Microsoft or your company’s own,
          and people can log in with it.
        </Empty>
      )}
      {editing && (
        <ProviderDialog
          hubUrl={hubUrl}
          taken={providers.map(({ id }) => id)}
          provider={editing === 'new' ? undefined : editing}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Panel>
  );
}

export function LoginSettings(): ReactNode {
  return (
    <Loaded answer={useLiveQuery(LoginSettingsQuery, {})}>
      {({ loginPolicy, loginProviders }) => (
        <>
          <PolicyPanel {...loginPolicy} />
          <ProvidersPanel hubUrl={loginPolicy.hubUrl} providers={loginProviders} />
        </>
      )}
    </Loaded>
  );
}
