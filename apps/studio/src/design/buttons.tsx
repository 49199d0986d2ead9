import { ActionIcon, Button, Tooltip } from '@mantine/core';
import { type Icon, IconCheck, IconCopy, IconPlus } from '@tabler/icons-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useRights } from '../api/rights';
import { useCopy } from './use-copy';

interface IconButtonProps {
  icon: Icon;
  label: string;
  isDisabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon: Picture, label, isDisabled, onClick }: IconButtonProps): ReactNode {
  return (
    <Tooltip label={label}>
      <ActionIcon
        variant="subtle"
        color="gray"
        c="dimmed"
        aria-label={label}
        aria-disabled={isDisabled}
        onClick={isDisabled ? undefined : onClick}
        style={{ verticalAlign: 'middle', opacity: isDisabled ? 0.4 : undefined }}
      >
        <Picture size={16} />
      </ActionIcon>
    </Tooltip>
  );
}

export function CopyIconButton({ text, label }: { text: string; label: string }): ReactNode {
  const { isCopied, copy } = useCopy(text);
  return <IconButton icon={isCopied ? IconCheck : IconCopy} label={label} onClick={copy} />;
}

/** Leads to a new config, for those who may make one. */
export function NewButton({
  href,
  isQuiet,
  children,
}: {
  href: string;
  isQuiet?: boolean;
  children: string;
}): ReactNode {
  if (!useRights().mayOnHub('write_config')) return null;
  return (
    <Button
      component={Link}
      href={href}
      data-shortcut={isQuiet ? undefined : 'n'}
      variant={isQuiet ? 'default' : 'filled'}
      leftSection={<IconPlus size={15} />}
    >
      {children}
    </Button>
  );
}
