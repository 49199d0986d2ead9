import { PasswordInput, Textarea } from '@mantine/core';
import { type ClipboardEvent, type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { Dialog } from '../../design/dialog';
import { monospace, needed, NewNameField } from '../../design/fields';

const SetSecret = graphql(`
  mutation SetSecret($systemId: ID, $name: String!, $value: String!) {
    setSecret(systemId: $systemId, name: $name, value: $value) {
      name
    }
  }
`);

/** A password field drops line breaks, which would ruin a private key, so pasted lines get a field of their own. */
function ValueField({ hasFocus }: { hasFocus: boolean }): ReactNode {
  const [lines, setLines] = useState<string>();
  const field = {
    ...needed,
    name: 'value',
    label: 'Value',
    description: 'It is stored encrypted, and never shown again.',
  };

  function paste(event: ClipboardEvent): void {
    const text = event.clipboardData.getData('text/plain');
    if (!text.trim().includes('\n')) return;
    event.preventDefault();
    setLines(text);
  }

  return lines === undefined ? (
    <PasswordInput
      {...field}
      autoComplete="new-password"
      data-autofocus={hasFocus || undefined}
      onPaste={paste}
    />
  ) : (
    <Textarea {...field} defaultValue={lines} rows={6} spellCheck={false} styles={monospace} autoFocus />
  );
}

interface SecretDialogProps {
  /** Without it, the secret is the hub's. */
  systemId?: string;
  /** Empty for a new secret, whose name must be none of those `taken`. */
  name: string;
  taken?: readonly { name: string }[];
  onClose: () => void;
}

export function SecretDialog({ systemId, name, taken = [], onClose }: SecretDialogProps): ReactNode {
  const setSecret = useAction(SetSecret);
  return (
    <Dialog
      title={name ? `Set the secret ${name}` : 'Add a secret'}
      confirm="Save secret"
      onClose={onClose}
      onConfirm={(fields) =>
        setSecret.run({ systemId, name: fields.name ?? name, value: fields.value ?? '' })
      }
    >
      {!name && <NewNameField taken={taken} />}
      <ValueField hasFocus={Boolean(name)} />
    </Dialog>
  );
}
