import { Kbd } from '@mantine/core';
import type { ReactNode } from 'react';
import { settings, usePlaces } from './places';
import classes from './shell.module.css';

const shortcuts = [
  ['/', 'Search and run commands'],
  ['Ctrl+K', 'The same, also while typing'],
  ['f', 'Filter the list'],
  ['n', 'Add to the list'],
  ['1–9', 'Go to a tab'],
  ['.', 'Open the page’s menu'],
  ['↑ ↓', 'Move between rows'],
  ['[', 'Fold the sidebar'],
  ['Alt', 'Hold to see the keys on the page'],
  ['?', 'Show this list'],
] as const;

export function ShortcutList(): ReactNode {
  const goingTo = [...usePlaces(), settings].map(
    ({ shortcut, label }) => [shortcut, `Go to ${label}`] as const,
  );
  return (
    <dl className={classes.shortcuts}>
      {[...shortcuts, ...goingTo].map(([keys, meaning]) => (
        <div key={keys}>
          <dt>{meaning}</dt>
          <dd>
            {keys.split(' ').map((key) => (
              <Kbd key={key} size="xs">
                {key}
              </Kbd>
            ))}
          </dd>
        </div>
      ))}
    </dl>
  );
}
