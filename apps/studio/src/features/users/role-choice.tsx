import { Checkbox, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Quiet } from '../../design/links';
import type { Role } from '../permissions/roles';

export function RoleNames({ ids, roles }: { ids: string[]; roles: Role[] }): ReactNode {
  const names = roles
    .filter(({ id }) => ids.includes(id))
    .map(({ name }) => name)
    .join(', ');
  return names ? <span title={names}>{names}</span> : <Quiet>No role</Quiet>;
}

interface RoleChoiceProps {
  roles: Role[];
  value: string[];
  onChange: (ids: string[]) => void;
}

export function RoleChoice({ roles, value, onChange }: RoleChoiceProps): ReactNode {
  return (
    <Checkbox.Group label="Roles" value={value} onChange={onChange}>
      <Stack gap="xs" mt={6}>
        {roles.map(({ id, name, description }) => (
          <Checkbox key={id} value={id} label={name} description={description} />
        ))}
      </Stack>
    </Checkbox.Group>
  );
}
