import { Checkbox, Menu } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf, type VariablesOf } from '../../api/graphql';
import { useSubmit } from '../../api/use-submit';
import { Dialog } from '../../design/dialog';
import { DotsMenu } from '../../design/dots-menu';
import { Notice } from '../../design/notice';
import type { Role } from '../permissions/roles';
import { type HandedLink, LinkFields } from './account-link';
import { RoleChoice } from './role-choice';

export const AccountFields = graphql(`
  fragment UserRow on Profile {
    id
    email
    name
    roles
    isVerified
    hasPassword
    providers
    lastLoginAt
  }
`);
export type Account = ResultOf<typeof AccountFields>;

const SetRoles = graphql(`
  mutation SetAccountRoles($id: ID!, $roles: [ID!]!) {
    setAccountRoles(id: $id, roles: $roles) {
      id
    }
  }
`);
const CreateLink = graphql(
  `
    mutation CreateAccountLink($id: ID!, $purpose: LinkPurpose!, $mail: Boolean!) {
      createAccountLink(id: $id, purpose: $purpose, mail: $mail) {
        ...AccountLink
      }
    }
  `,
  [LinkFields],
);
const EndLogins = graphql(`
  mutation EndAccountLogins($id: ID!) {
    endAccountLogins(id: $id)
  }
`);
const DeleteAccount = graphql(`
  mutation DeleteAccount($id: ID!) {
    deleteAccount(id: $id)
  }
`);

type Purpose = VariablesOf<typeof CreateLink>['purpose'];
type Task = Purpose | 'roles' | 'logins' | 'delete';

export interface AccountTask {
  account: Account;
  task: Task;
}

const links: Record<Purpose, { label: string; effect: string }> = {
  INVITATION: {
    label: 'Invite again',
    effect: 'Whoever uses the link chooses a password, and gets the account’s roles.',
  },
  VERIFICATION: {
    label: 'Verify the address',
    effect:
      'The link works only for someone who can log in to the account. Send it to the address itself, or it proves nothing.',
  },
  RESET: {
    label: 'Reset the password',
    effect:
      'Whoever uses the link chooses a new password, which ends the account’s logins. Until then the old one works.',
  },
};

export function AccountRowMenu({
  account,
  onChoose,
}: {
  account: Account;
  onChoose: (task: AccountTask) => void;
}): ReactNode {
  const { email, isVerified, lastLoginAt } = account;
  const item = (task: Task, label: string, color?: string): ReactNode => (
    <Menu.Item key={task} c={color} onClick={() => onChoose({ account, task })}>
      {label}
    </Menu.Item>
  );
  const purposes: Purpose[] = isVerified
    ? ['RESET']
    : lastLoginAt
      ? ['VERIFICATION', 'RESET']
      : ['INVITATION'];
  return (
    <DotsMenu rowLabel={`Manage ${email}`}>
      {item('roles', 'Change roles')}
      {purposes.map((purpose) => item(purpose, links[purpose].label))}
      {lastLoginAt && item('logins', 'End logins')}
      <Menu.Divider />
      {item('delete', 'Delete account', 'var(--bad)')}
    </DotsMenu>
  );
}

interface AccountDialogProps extends AccountTask {
  roles: Role[];
  sendsMail: boolean;
  onLink: (link: HandedLink) => void;
  onClose: () => void;
}

export function AccountDialog({
  account,
  task,
  roles,
  sendsMail,
  onLink,
  onClose,
}: AccountDialogProps): ReactNode {
  const { id, email } = account;
  const [chosen, setChosen] = useState(account.roles);
  const setRoles = useSubmit(SetRoles);
  const createLink = useSubmit(CreateLink, ({ createAccountLink }) =>
    onLink({ ...createAccountLink, email }),
  );
  const endLogins = useSubmit(EndLogins, () =>
    notifications.show({ message: `The logins of ${email} have ended.` }),
  );
  const remove = useSubmit(DeleteAccount);
  const shared = { onClose, error: setRoles.error ?? createLink.error ?? endLogins.error ?? remove.error };

  if (task === 'roles') {
    return (
      <Dialog
        {...shared}
        title={`Roles of ${email}`}
        confirm="Save roles"
        onConfirm={() => setRoles.submit({ id, roles: chosen })}
      >
        {!account.isVerified && (
          <Notice tone="caution">They count only once someone has proved that the address is theirs.</Notice>
        )}
        <RoleChoice roles={roles} value={chosen} onChange={setChosen} />
      </Dialog>
    );
  }
  if (task === 'logins') {
    return (
      <Dialog
        {...shared}
        isDangerous
        title={`End the logins of ${email}?`}
        confirm="End logins"
        onConfirm={() => endLogins.submit({ id })}
      >
        Every browser but this one must log in again. The account’s tokens keep working.
      </Dialog>
    );
  }
  if (task === 'delete') {
    return (
      <Dialog
        {...shared}
        isDangerous
        title={`Delete the account ${email}?`}
        confirm="Delete account"
        onConfirm={() => remove.submit({ id })}
      >
        Its logins, links and tokens end at once, so scripts that use one of its tokens stop working.
      </Dialog>
    );
  }
  return (
    <Dialog
      {...shared}
      title={links[task].label}
      confirm="Create link"
      onConfirm={({ mail }) => createLink.submit({ id, purpose: task, mail: Boolean(mail) })}
    >
      <div>
        {links[task].effect} It replaces any earlier link for {email}.
      </div>
      {sendsMail && <Checkbox name="mail" label={`Mail it to ${email}`} defaultChecked />}
    </Dialog>
  );
}
