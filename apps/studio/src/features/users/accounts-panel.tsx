import { Button } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { RelativeTime } from '../../design/figures';
import { matches, SearchField } from '../../design/filters';
import { Quiet } from '../../design/links';
import { Panel } from '../../design/page';
import { Loaded, NothingMatches } from '../../design/states';
import { Status } from '../../design/status';
import { useAddress } from '../../use-address';
import { type Role, RoleFields } from '../permissions/roles';
import {
  type Account,
  AccountDialog,
  AccountFields,
  AccountRowMenu,
  type AccountTask,
} from './account-actions';
import { type HandedLink, LinkDialog } from './account-link';
import { InviteDialog } from './invite-dialog';
import { RoleNames } from './role-choice';

const AccountsQuery = graphql(
  `
    query Accounts {
      accounts {
        ...UserRow
      }
      roles {
        ...RoleFields
      }
      loginPolicy {
        hubUrl
      }
      mailServer {
        host
      }
    }
  `,
  [AccountFields, RoleFields],
);

function Standing({ isVerified, lastLoginAt }: Account): ReactNode {
  if (isVerified) return <Status of="SUCCEEDED">Verified</Status>;
  return lastLoginAt ? <Status of="WAITING">Not verified</Status> : <Status of="QUEUED">Invited</Status>;
}

const columnsOf = (roles: Role[], onChoose: (task: AccountTask) => void): Column<Account>[] => [
  { title: 'Account', width: '30%', cell: ({ email, name }) => <TwoLines below={name}>{email}</TwoLines> },
  { title: 'Address', width: 140, cell: (account) => <Standing {...account} /> },
  {
    title: 'Roles',
    cell: ({ roles: ids, isVerified }) => (
      <TwoLines below={!isVerified && ids.length > 0 && 'once the address is verified'}>
        <RoleNames ids={ids} roles={roles} />
      </TwoLines>
    ),
  },
  {
    title: 'Logs in with',
    cell: ({ hasPassword, providers }) =>
      [...(hasPassword ? ['Password'] : []), ...providers].join(', ') || <Quiet>Nothing yet</Quiet>,
  },
  {
    title: 'Last login',
    width: 120,
    cell: ({ lastLoginAt }) => <Quiet>{lastLoginAt ? <RelativeTime of={lastLoginAt} /> : 'Never'}</Quiet>,
  },
  {
    title: 'Actions',
    isUntitled: true,
    width: 64,
    align: 'right',
    cell: (account) => <AccountRowMenu account={account} onChoose={onChoose} />,
  },
];

export function AccountsPanel(): ReactNode {
  const { q } = useAddress();
  const answer = useLiveQuery(AccountsQuery, {});
  const [task, setTask] = useState<AccountTask | 'invite'>();
  const [link, setLink] = useState<HandedLink>();
  const dialog = { onLink: setLink, onClose: () => setTask(undefined) };
  return (
    <>
      <Loaded answer={answer}>
        {({ accounts, roles, mailServer }) => {
          const shown = accounts.filter(({ email, name }) => matches(q, email, name));
          return (
            <Panel
              fills
              title="Accounts"
              toolbar={
                <>
                  <SearchField label="Search accounts" />
                  <Button size="xs" leftSection={<IconPlus size={14} />} onClick={() => setTask('invite')}>
                    Invite
                  </Button>
                </>
              }
            >
              {shown.length > 0 ? (
                <DataTable
                  label="Accounts"
                  rowHeight={52}
                  columns={columnsOf(roles, setTask)}
                  rows={shown}
                  keyOf={({ id }) => id}
                />
              ) : (
                <NothingMatches filters={['q']} />
              )}
              {task === 'invite' ? (
                <InviteDialog roles={roles} {...dialog} />
              ) : (
                task && <AccountDialog {...task} roles={roles} sendsMail={Boolean(mailServer)} {...dialog} />
              )}
            </Panel>
          );
        }}
      </Loaded>
      {link && (
        <LinkDialog
          link={link}
          hubUrl={answer.data?.loginPolicy.hubUrl ?? ''}
          onClose={() => setLink(undefined)}
        />
      )}
    </>
  );
}
