import { Button, type ButtonProps } from '@mantine/core';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { Dialog } from './dialog';

interface AskButtonProps extends Omit<ComponentProps<typeof Dialog>, 'onClose'> {
  label: string;
  button?: ButtonProps & { title?: string; 'aria-label'?: string };
}

/** A small button that opens a dialog. All but `label` and `button` is the dialog's. */
export function AskButton({ label, button, ...dialog }: AskButtonProps): ReactNode {
  const [isAsking, setIsAsking] = useState(false);
  return (
    <>
      <Button size="xs" variant="default" flex="none" {...button} onClick={() => setIsAsking(true)}>
        {label}
      </Button>
      {isAsking && <Dialog {...dialog} onClose={() => setIsAsking(false)} />}
    </>
  );
}
