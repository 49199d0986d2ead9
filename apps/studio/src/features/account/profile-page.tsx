import { Button, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable } from '../../design/data-table';
import { Dialog } from '../../design/dialog';
import { RelativeTime } from '../../design/figures';
import { Quiet, Tag, TextLink } from '../../design/links';
import { Fact, Facts, Page, Panel } from '../../design/page';
import { Loaded } from '../../design/states';
import { routes } from '../../routes';
import { RoleFields } from '../permissions/roles';
import { RoleNames } from '../users/role-choice';
import { browserName } from './browser-name';
import { PasswordDialog } from './password-dialog';

const ProfileQuery = graphql(
  `
    query Profile {
      profile {
        email
        name
        roles
        hasPassword
        providers
      }
      logins {
        id
        method
        address
        browser
        isCurrent
        createdAt
        lastUsedAt
      }
      roles {
        ...RoleFields
      }
    }
  `,
  [RoleFields],
);
type Login = ResultOf<typeof ProfileQuery>['logins'][number];

const ChangeName = graphql(`
  mutation ChangeName($name: String!) {
    changeName(name: $name) {
      id
    }
  }
`);
const EndLogin = graphql(`
  mutation EndLogin($id: ID!) {
    endLogin(id: $id)
  }
`);

function EndButton({ id, browser }: Login): ReactNode {
  const end = useAction(EndLogin);
  return (
    <Button
      size="compact-xs"
      variant="default"
      aria-label={`End the login in ${browserName(browser)}`}
      loading={end.isBusy}
      onClick={() => void end.run({ id })}
    >
      End
    </Button>
  );
}

const columns: Column<Login>[] = [
  { title: 'Browser', cell: ({ browser }) => <span title={browser}>{browserName(browser)}</span> },
  { title: 'From', cell: ({ address }) => address && <Tag>{address}</Tag> },
  { title: 'With', cell: ({ method }) => method },
  { title: 'Began', width: 120, cell: ({ createdAt }) => <RelativeTime of={createdAt} /> },
  { title: 'Last used', width: 120, cell: ({ lastUsedAt }) => <RelativeTime of={lastUsedAt} /> },
  {
    title: 'Actions',
    isUntitled: true,
    width: 120,
    align: 'right',
    cell: (login) => (login.isCurrent ? <Quiet>This login</Quiet> : <EndButton {...login} />),
  },
];

export function ProfilePage(): ReactNode {
  const answer = useLiveQuery(ProfileQuery, {});
  const changeName = useAction(ChangeName);
  const [changing, setChanging] = useState<'name' | 'password'>();
  const close = (): void => setChanging(undefined);
  return (
    <Loaded answer={answer}>
      {({ profile, logins, roles }) => (
        <Page
          title="Profile"
          description="Your account, and the browsers that are logged in to it."
          actions={
            <>
              <Button variant="default" onClick={() => setChanging('name')}>
                Change name
              </Button>
              {profile.hasPassword && (
                <Button variant="default" onClick={() => setChanging('password')}>
                  Change password
                </Button>
              )}
            </>
          }
        >
          <Facts>
            <Fact label="Email">{profile.email}</Fact>
            <Fact label="Name">{profile.name || <Quiet>None</Quiet>}</Fact>
            <Fact label="Roles">
              <RoleNames ids={profile.roles} roles={roles} />
            </Fact>
            <Fact label="Logs in with">
              {[...(profile.hasPassword ? ['Password'] : []), ...profile.providers].join(', ')}
            </Fact>
            <Fact label="For scripts">
              <TextLink standsAlone href={routes.tokens}>
                Tokens
              </TextLink>
            </Fact>
          </Facts>
          <Panel title="Logins">
            <DataTable label="Logins" columns={columns} rows={logins} keyOf={({ id }) => id} />
          </Panel>
          {changing === 'password' && <PasswordDialog onClose={close} />}
          {changing === 'name' && (
            <Dialog
              title="Change name"
              confirm="Save name"
              onClose={close}
              onConfirm={({ name = '' }) => changeName.run({ name })}
            >
              <TextInput
                name="name"
                label="Name"
                autoComplete="name"
                defaultValue={profile.name}
                data-autofocus
              />
            </Dialog>
          )}
        </Page>
      )}
    </Loaded>
  );
}
