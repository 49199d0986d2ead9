import { Button, Group, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { fieldsOf } from '../../design/dialog';
import { TextLink } from '../../design/links';
import { Notice } from '../../design/notice';
import { routes } from '../../routes';

interface SettingsFormProps {
  error?: string;
  /** More buttons, after Save. */
  actions?: ReactNode;
  onSave: (fields: Partial<Record<string, string>>) => Promise<boolean>;
  children: ReactNode;
}

export function SettingsForm({ error, actions, onSave, children }: SettingsFormProps): ReactNode {
  const [state, setState] = useState<'busy' | 'saved'>();
  return (
    <form
      onChange={() => setState(undefined)}
      onSubmit={(event) => {
        event.preventDefault();
        setState('busy');
        void onSave(fieldsOf(event.currentTarget)).then((isSaved) => setState(isSaved ? 'saved' : undefined));
      }}
    >
      <Stack p={14} gap="sm" maw={640}>
        {children}
        {error && <Notice tone="bad">{error}</Notice>}
        {state === 'saved' && <Notice tone="good">Saved.</Notice>}
        <Group gap="xs" mt={4}>
          <Button type="submit" loading={state === 'busy'}>
            Save
          </Button>
          {actions}
        </Group>
      </Stack>
    </form>
  );
}

export function NeedsHubUrl(): ReactNode {
  return (
    <Notice tone="caution" action={<TextLink href={routes.users('login')}>Go to Login</TextLink>}>
      Save the hub’s address first. The links in its mail begin with that.
    </Notice>
  );
}
