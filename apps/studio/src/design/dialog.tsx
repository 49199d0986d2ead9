import { Button, Group, Modal, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Notice } from './notice';
import classes from './theme.module.css';

interface DialogProps {
  title: string;
  confirm: string;
  isDangerous?: boolean;
  isWide?: boolean;
  error?: string;
  /** The dialog's text says what must be done first. */
  isBlocked?: boolean;
  /** Gets the values of the dialog's fields by name. The dialog closes if this gives true. */
  onConfirm: (fields: Partial<Record<string, string>>) => Promise<boolean>;
  onClose: () => void;
  children: ReactNode;
}

export const fieldsOf = (form: HTMLFormElement): Partial<Record<string, string>> =>
  Object.fromEntries(new FormData(form)) as Record<string, string>;

/** A question or a short form. It is open for as long as it is rendered, and a stray click loses nothing typed in it. */
export function Dialog({
  title,
  confirm,
  isDangerous,
  isWide,
  error,
  isBlocked,
  onConfirm,
  onClose,
  children,
}: DialogProps): ReactNode {
  const [isBusy, setIsBusy] = useState(false);
  const [opener] = useState(() => document.activeElement as HTMLElement | null);

  function close(): void {
    onClose();
    opener?.focus();
  }

  async function submit(form: HTMLFormElement): Promise<void> {
    setIsBusy(true);
    const isDone = await onConfirm(fieldsOf(form));
    setIsBusy(false);
    if (isDone) close();
  }

  return (
    <Modal opened size={isWide ? 'xl' : undefined} title={title} closeOnClickOutside={false} onClose={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <Stack gap="sm" style={{ overflowWrap: 'anywhere' }}>
          {children}
          <Stack gap="sm" className={classes.modalFoot}>
            {error && <Notice tone="bad">{error}</Notice>}
            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={close} data-autofocus={isDangerous}>
                Cancel
              </Button>
              <Button
                type="submit"
                variant={isDangerous ? 'danger' : 'filled'}
                loading={isBusy}
                disabled={isBlocked}
              >
                {confirm}
              </Button>
            </Group>
          </Stack>
        </Stack>
      </form>
    </Modal>
  );
}
