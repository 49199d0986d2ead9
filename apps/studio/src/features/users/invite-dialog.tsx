import { TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { ROLE } from '@tahini/policy';
import { graphql } from '../../api/graphql';
import { useSubmit } from '../../api/use-submit';
import { Dialog } from '../../design/dialog';
import { needed } from '../../design/fields';
import type { Role } from '../permissions/roles';
import { type HandedLink, LinkFields } from './account-link';
import { RoleChoice } from './role-choice';

const Invite = graphql(
  `
    mutation Invite($email: String!, $roles: [ID!]!) {
      inviteAccount(email: $email, roles: $roles) {
        ...AccountLink
      }
    }
  `,
  [LinkFields],
);

interface InviteDialogProps {
  roles: Role[];
  onLink: (link: HandedLink) => void;
  onClose: () => void;
}

export function InviteDialog({ roles, onLink, onClose }: InviteDialogProps): ReactNode {
  const [chosen, setChosen] = useState<string[]>([ROLE.viewer]);
  const { submit, error } = useSubmit(Invite, ({ inviteAccount }, { email }) =>
    onLink({ ...inviteAccount, email }),
  );
  return (
    <Dialog
      title="Invite someone"
      confirm="Create invitation"
      error={error}
      onClose={onClose}
      onConfirm={({ email = '' }) => submit({ email, roles: chosen })}
    >
      <TextInput {...needed} name="email" inputMode="email" label="Email" data-autofocus />
      <RoleChoice roles={roles} value={chosen} onChange={setChosen} />
    </Dialog>
  );
}
