import { Button, NativeSelect, PasswordInput, SimpleGrid, Textarea, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { useSubmit } from '../../api/use-submit';
import { DeleteButton } from '../../design/delete-button';
import { needed } from '../../design/fields';
import { Quiet } from '../../design/links';
import { Panel } from '../../design/page';
import { Loaded } from '../../design/states';
import { NeedsHubUrl, SettingsForm } from './settings-form';

const MailQuery = graphql(`
  query MailSettings {
    me {
      email
    }
    loginPolicy {
      hubUrl
    }
    mailServer {
      host
      port
      security
      username
      sender
      authorities
    }
  }
`);
type Server = NonNullable<ResultOf<typeof MailQuery>['mailServer']>;

const SetServer = graphql(`
  mutation SetMailServer(
    $host: String!
    $port: Int!
    $security: MailSecurity!
    $username: String!
    $password: String
    $sender: String!
    $authorities: String!
  ) {
    setMailServer(
      host: $host
      port: $port
      security: $security
      username: $username
      password: $password
      sender: $sender
      authorities: $authorities
    ) {
      host
    }
  }
`);
const RemoveServer = graphql(`
  mutation RemoveMailServer {
    removeMailServer
  }
`);
const SendTest = graphql(`
  mutation SendTestMail($to: String!) {
    sendTestMail(to: $to)
  }
`);

const securities: { value: Server['security']; label: string }[] = [
  { value: 'STARTTLS', label: 'STARTTLS' },
  { value: 'TLS', label: 'TLS from the start' },
  { value: 'NONE', label: 'None' },
];

function ServerForm({ server, to }: { server: Server | null; to: string }): ReactNode {
  const { submit, error } = useSubmit(SetServer);
  const test = useAction(SendTest);

  async function sendTest(): Promise<void> {
    if (await test.run({ to })) notifications.show({ message: `A mail is on its way to ${to}.` });
  }

  return (
    <SettingsForm
      error={error}
      onSave={({ host = '', port, security, username = '', password, sender = '', authorities = '' }) =>
        submit({
          host: host.trim(),
          port: Number(port),
          security: security as Server['security'],
          username: username.trim(),
          password,
          sender: sender.trim(),
          authorities: authorities.trim(),
        })
      }
      actions={
        server && (
          <Button variant="default" loading={test.isBusy} onClick={() => void sendTest()}>
            Send me a test
          </Button>
        )
      }
    >
      <Quiet>
        For invitations, verification and password resets. Without it, an administrator copies each link.
      </Quiet>
      <SimpleGrid cols={3}>
        <TextInput
          name="host"
          label="Server"
          placeholder="smtp.example.org"
          defaultValue={server?.host}
          {...needed}
        />
        <TextInput
          name="port"
          label="Port"
          type="number"
          min={1}
          max={65535}
          defaultValue={server?.port ?? 587}
          {...needed}
        />
        <NativeSelect name="security" label="Encryption" data={securities} defaultValue={server?.security} />
      </SimpleGrid>
      <SimpleGrid cols={2}>
        <TextInput name="username" label="User name" autoComplete="off" defaultValue={server?.username} />
        <PasswordInput
          name="password"
          label="Password"
          autoComplete="new-password"
          placeholder={server?.username && 'Unchanged'}
        />
      </SimpleGrid>
      <TextInput
        name="sender"
        label="Sender"
        placeholder="tahini@example.org"
        defaultValue={server?.sender}
        {...needed}
      />
      <Textarea
        name="authorities"
        label="Private certificate authority"
        description="In PEM form. Leave it empty to trust the public ones."
        rows={3}
        defaultValue={server?.authorities}
      />
    </SettingsForm>
  );
}

export function MailSettings(): ReactNode {
  const remove = useAction(RemoveServer);
  return (
    <Loaded answer={useLiveQuery(MailQuery, {})}>
      {({ me, loginPolicy, mailServer }) => (
        <>
          {!loginPolicy.hubUrl && <NeedsHubUrl />}
          <Panel
            title="Mail server"
            toolbar={
              mailServer && (
                <DeleteButton
                  isInRow
                  kind="mail server"
                  name={mailServer.host}
                  onDelete={() => remove.run({})}
                >
                  The hub then sends no mail, and people cannot reset their own passwords.
                </DeleteButton>
              )
            }
          >
            <ServerForm server={mailServer} to={me.email} />
          </Panel>
        </>
      )}
    </Loaded>
  );
}
