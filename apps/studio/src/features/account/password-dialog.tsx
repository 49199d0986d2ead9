import { PasswordInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql';
import { useSubmit } from '../../api/use-submit';
import { Dialog } from '../../design/dialog';
import { needed } from '../../design/fields';

const ChangePassword = graphql(`
  mutation ChangePassword($current: String!, $password: String!) {
    changePassword(current: $current, new: $password) {
      id
    }
  }
`);

export const passwordsDiffer = 'The two passwords differ. Type them again.';

export function PasswordDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [differ, setDiffer] = useState(false);
  const { submit, error } = useSubmit(ChangePassword, () =>
    notifications.show({ message: 'Your password is changed.' }),
  );

  async function change({ current = '', password = '', repeated = '' }): Promise<boolean> {
    setDiffer(password !== repeated);
    return password === repeated && submit({ current, password });
  }

  return (
    <Dialog
      title="Change password"
      confirm="Change password"
      error={differ ? passwordsDiffer : error}
      onConfirm={change}
      onClose={onClose}
    >
      <PasswordInput
        {...needed}
        name="current"
        label="Current password"
        autoComplete="current-password"
        data-autofocus
      />
      <PasswordInput {...needed} name="password" label="New password" autoComplete="new-password" />
      <PasswordInput
        {...needed}
        name="repeated"
        label="Repeat the new password"
        autoComplete="new-password"
      />
    </Dialog>
  );
}
