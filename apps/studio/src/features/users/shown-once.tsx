import { Button, Group, Modal, Stack, Textarea } from '@mantine/core';
import { IconCheck, IconCopy } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { monospace } from '../../design/fields';
import { useCopy } from '../../design/use-copy';

interface ShownOnceProps {
  title: string;
  label: string;
  value: string;
  onClose: () => void;
  children: ReactNode;
}

/** A token or a link that the hub does not keep. A stray click does not close it. */
export function ShownOnce({ title, label, value, onClose, children }: ShownOnceProps): ReactNode {
  const { isCopied, copy } = useCopy(value);
  return (
    <Modal opened size="lg" title={title} closeOnClickOutside={false} onClose={onClose}>
      <Stack gap="sm" style={{ overflowWrap: 'anywhere' }}>
        {children}
        <Textarea
          label={label}
          value={value}
          readOnly
          autosize
          spellCheck={false}
          styles={{ input: { ...monospace.input, wordBreak: 'break-all' } }}
          onFocus={({ target }) => target.select()}
          data-autofocus
        />
        <Group justify="flex-end" gap="xs" mt="xs">
          <Button variant="default" onClick={onClose}>
            Done
          </Button>
          <Button leftSection={isCopied ? <IconCheck size={15} /> : <IconCopy size={15} />} onClick={copy}>
            {isCopied ? 'Copied' : 'Copy'}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
