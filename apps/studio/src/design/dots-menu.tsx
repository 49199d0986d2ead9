import { ActionIcon, Menu } from '@mantine/core';
import { IconDots } from '@tabler/icons-react';
import type { ReactNode } from 'react';

interface DotsMenuProps {
  /** For the menu of a row. Without it, the menu is the page's own. */
  rowLabel?: string;
  width?: number;
  children: ReactNode;
}

export function DotsMenu({ rowLabel, width, children }: DotsMenuProps): ReactNode {
  return (
    <Menu width={width}>
      <Menu.Target>
        {rowLabel ? (
          <ActionIcon
            variant="subtle"
            color="gray"
            c="dimmed"
            aria-label={rowLabel}
            style={{ verticalAlign: 'middle' }}
          >
            <IconDots size={16} />
          </ActionIcon>
        ) : (
          <ActionIcon variant="default" size={34} aria-label="More actions" data-shortcut=".">
            <IconDots size={17} />
          </ActionIcon>
        )}
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}

export function DeleteItem({
  isAllowed,
  icon,
  onClick,
}: {
  isAllowed: boolean;
  icon?: ReactNode;
  onClick: () => void;
}): ReactNode {
  return (
    <Menu.Item
      leftSection={icon}
      c={isAllowed ? 'var(--bad)' : undefined}
      disabled={!isAllowed}
      onClick={onClick}
    >
      Delete
    </Menu.Item>
  );
}
