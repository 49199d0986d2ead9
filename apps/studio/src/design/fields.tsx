import { TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';

/** Props for a field that must be filled in. Most are, so it has no asterisk. */
export const needed = { required: true, withAsterisk: false, autoComplete: 'off' };

export const monospace = {
  input: { fontFamily: 'var(--mantine-font-family-monospace)', fontVariantLigatures: 'none' },
};

/** For what is saved by its name alone, where a name in use would replace the value that it has. */
export function NewNameField({ taken }: { taken: readonly { name: string }[] }): ReactNode {
  const [typed, setTyped] = useState('');
  const error = taken.some(({ name }) => name === typed.trim())
    ? 'That name is taken. To replace its value, use the pencil in its row.'
    : '';
  return (
    <TextInput
      ref={(input) => input?.setCustomValidity(error)}
      name="name"
      label="Name"
      value={typed}
      error={error}
      onChange={({ currentTarget }) => setTyped(currentTarget.value)}
      {...needed}
      data-autofocus
    />
  );
}
