import { Button, PasswordInput, Stack, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Credentials } from '../../api/auth';
import { fieldsOf } from '../../design/dialog';
import { needed } from '../../design/fields';
import { Notice } from '../../design/notice';
import { passwordsDiffer } from './password-dialog';

interface CredentialsFormProps {
  action: string;
  /** The password to ask for. */
  password: 'current' | 'new' | 'none';
  /** The address, where a link has decided it. */
  email?: string;
  onSubmit: (credentials: Credentials) => Promise<unknown>;
}

export function CredentialsForm({
  action,
  password: asked,
  email,
  onSubmit,
}: CredentialsFormProps): ReactNode {
  const [error, setError] = useState<string>();
  const [isBusy, setIsBusy] = useState(false);

  async function submit({ email = '', password = '', repeated = '' }): Promise<void> {
    if (asked === 'new' && password !== repeated) return setError(passwordsDiffer);
    setIsBusy(true);
    await onSubmit({ email, password }).catch(({ message }: Error) => setError(message));
    setIsBusy(false);
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void submit(fieldsOf(event.currentTarget));
      }}
    >
      <Stack gap="sm">
        {/* A browser's own check of type="email" refuses letters such as å. */}
        <TextInput
          {...needed}
          name="email"
          inputMode="email"
          label="Email"
          autoComplete="username"
          autoCapitalize="none"
          spellCheck={false}
          defaultValue={email}
          readOnly={Boolean(email)}
          autoFocus={!email}
        />
        {asked !== 'none' && (
          <PasswordInput
            {...needed}
            name="password"
            label="Password"
            placeholder={asked === 'new' ? 'At least 8 characters' : undefined}
            autoComplete={`${asked}-password`}
            autoFocus={Boolean(email)}
          />
        )}
        {asked === 'new' && (
          <PasswordInput
            {...needed}
            name="repeated"
            label="Repeat the password"
            autoComplete="new-password"
          />
        )}
        {error && <Notice tone="bad">{error}</Notice>}
        <Button type="submit" mt="xs" h={38} loading={isBusy}>
          {action}
        </Button>
      </Stack>
    </form>
  );
}
