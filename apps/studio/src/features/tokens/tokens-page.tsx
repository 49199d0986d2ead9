import { Button } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { IconPlus, IconTicket } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { ROLE } from '@tahini/policy';
import { graphql, type ResultOf } from '../../api/graphql';
import { useRights } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { useSubmit } from '../../api/use-submit';
import { type Column, DataTable, RowName } from '../../design/data-table';
import { Dialog } from '../../design/dialog';
import { RelativeTime, useClockText } from '../../design/figures';
import { Quiet, Tag } from '../../design/links';
import { Page, Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { Status } from '../../design/status';
import { type Role, RoleFields } from '../permissions/roles';
import { RoleNames } from '../users/role-choice';
import { ShownOnce } from '../users/shown-once';
import { TokenDialog } from './token-dialog';

const TokensQuery = graphql(
  `
    query Tokens {
      tokens {
        id
        name
        roles
        createdAt
        expiresAt
        lastUsedAt
        owner {
          email
        }
      }
      roles {
        ...RoleFields
      }
    }
  `,
  [RoleFields],
);
type Token = ResultOf<typeof TokensQuery>['tokens'][number];

const RevokeToken = graphql(`
  mutation RevokeToken($id: ID!) {
    revokeToken(id: $id)
  }
`);
const RevokeCommandTokens = graphql(`
  mutation RevokeCommandTokens {
    revokeCommandTokens
  }
`);

function Expiry({ expiresAt }: Token): ReactNode {
  const state = useClockText((now) => (Date.parse(expiresAt) > now ? 'valid' : 'expired'));
  return state === 'valid' ? <RelativeTime of={expiresAt} /> : <Status of="OFF">Expired</Status>;
}

const columnsOf = (roles: Role[], onRevoke: (token: Token) => void): Column<Token>[] => [
  {
    title: 'Name',
    cell: ({ name }) => <RowName>{name}</RowName>,
  },
  { title: 'Roles', cell: (token) => <RoleNames ids={token.roles} roles={roles} /> },
  { title: 'Owner', cell: ({ owner }) => owner?.email ?? <Tag>tahini token</Tag> },
  {
    title: 'Created',
    width: 110,
    cell: ({ createdAt }) => (
      <Quiet>
        <RelativeTime of={createdAt} />
      </Quiet>
    ),
  },
  {
    title: 'Last used',
    width: 110,
    cell: ({ lastUsedAt }) => (lastUsedAt ? <RelativeTime of={lastUsedAt} /> : <Quiet>Never</Quiet>),
  },
  { title: 'Expires', width: 110, cell: (token) => <Expiry {...token} /> },
  {
    title: 'Actions',
    isUntitled: true,
    width: 96,
    align: 'right',
    cell: (token) => (
      <Button
        size="compact-xs"
        variant="default"
        aria-label={`Revoke ${token.name}`}
        onClick={() => onRevoke(token)}
      >
        Revoke
      </Button>
    ),
  },
];

export function TokensPage(): ReactNode {
  const answer = useLiveQuery(TokensQuery, {});
  const [task, setTask] = useState<Token | 'new' | 'command'>();
  const [jwt, setJwt] = useState<string>();
  const revoke = useAction(RevokeToken);
  const revokeAll = useSubmit(RevokeCommandTokens, () =>
    notifications.show({ message: 'The command’s tokens are revoked.' }),
  );
  const close = (): void => setTask(undefined);
  const { isAdministrator } = useRights();

  return (
    <Page
      title="Tokens"
      description={`JWTs for scripts and other systems. ${isAdministrator ? 'As an administrator, you see everyone’s.' : 'These are yours.'}`}
      actions={
        <>
          {isAdministrator && (
            <Button variant="default" onClick={() => setTask('command')}>
              Revoke the command’s tokens
            </Button>
          )}
          <Button leftSection={<IconPlus size={15} />} onClick={() => setTask('new')}>
            New token
          </Button>
        </>
      }
    >
      <Loaded answer={answer}>
        {({ tokens, roles }) => (
          <Panel fills>
            {tokens.length > 0 ? (
              <DataTable
                label="Tokens"
                columns={columnsOf(roles, setTask)}
                rows={tokens}
                keyOf={({ id }) => id}
              />
            ) : (
              <Empty icon={IconTicket} title="No tokens yet">
                Make one for each script or system, so that you can revoke it alone.
              </Empty>
            )}
            {task === 'new' && (
              <TokenDialog
                roles={roles.filter(({ id }) => isAdministrator || id !== ROLE.administrator)}
                onCreated={setJwt}
                onClose={close}
              />
            )}
          </Panel>
        )}
      </Loaded>
      {typeof task === 'object' && (
        <Dialog
          isDangerous
          title={`Revoke the token ${task.name}?`}
          confirm="Revoke token"
          onClose={close}
          onConfirm={() => revoke.run({ id: task.id })}
        >
          Whatever uses it is refused from now on, and its open subscriptions close.
        </Dialog>
      )}
      {task === 'command' && (
        <Dialog
          isDangerous
          title="Revoke the command’s tokens?"
          confirm="Revoke them all"
          error={revokeAll.error}
          onClose={close}
          onConfirm={() => revokeAll.submit({})}
        >
          <div>
            The hub has no list of what <Tag>tahini token</Tag> has printed. This revokes them all, and the
            named tokens that were made with one. New ones will work.
          </div>
        </Dialog>
      )}
      {jwt && (
        <ShownOnce title="Your new token" label="Token" value={jwt} onClose={() => setJwt(undefined)}>
          <div>
            Copy it now: it is not shown again. Send it as <Tag>Authorization: Bearer TOKEN</Tag>.
          </div>
        </ShownOnce>
      )}
    </Page>
  );
}
