import { NativeSelect, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { ROLE } from '@tahini/policy';
import { graphql } from '../../api/graphql';
import { useSubmit } from '../../api/use-submit';
import { Dialog } from '../../design/dialog';
import { needed } from '../../design/fields';
import { Quiet } from '../../design/links';
import type { Role } from '../permissions/roles';
import { RoleChoice } from '../users/role-choice';

const CreateToken = graphql(`
  mutation CreateToken($name: String!, $roles: [ID!]!, $expiresAt: DateTime!) {
    createToken(name: $name, roles: $roles, expiresAt: $expiresAt) {
      jwt
    }
  }
`);

const lifetimes = Object.entries({
  1: '1 day',
  7: '7 days',
  30: '30 days',
  90: '90 days',
  365: '1 year',
  1095: '3 years',
}).map(([value, label]) => ({ value, label }));

const inDays = (days: number): string => new Date(Date.now() + days * 86_400_000).toISOString();

interface TokenDialogProps {
  roles: Role[];
  onCreated: (jwt: string) => void;
  onClose: () => void;
}

export function TokenDialog({ roles, onCreated, onClose }: TokenDialogProps): ReactNode {
  const [chosen, setChosen] = useState<string[]>([ROLE.viewer]);
  const { submit, error } = useSubmit(CreateToken, ({ createToken }) => onCreated(createToken.jwt));
  return (
    <Dialog
      title="New token"
      confirm="Create token"
      error={error}
      onClose={onClose}
      onConfirm={({ name = '', days }) => submit({ name, roles: chosen, expiresAt: inDays(Number(days)) })}
    >
      <TextInput {...needed} name="name" label="Name" placeholder="What will use it" data-autofocus />
      <NativeSelect name="days" label="Expires in" data={lifetimes} defaultValue="90" />
      <RoleChoice roles={roles} value={chosen} onChange={setChosen} />
      <Quiet>It can never do more than you can at the time.</Quiet>
    </Dialog>
  );
}
