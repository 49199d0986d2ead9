import { ActionIcon, Menu } from '@mantine/core';
import { IconDots, IconGripVertical, IconPlus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import classes from './stage-board.module.css';
import { type Place, type Stage, stageIds } from './stages';

export interface Moving {
  /** JSON text. */
  step: string;
  /** Undefined for one that is not in the runset yet. */
  from?: Place;
}

export interface Face {
  name: string;
  icon?: ReactNode;
  title: ReactNode;
  below?: string;
  status?: ReactNode;
  button?: ReactNode;
  /** First in its menu. */
  actions?: Record<string, (() => void) | false | undefined>;
  onOpen?: () => void;
}

interface CardProps extends Moving {
  face: Face;
  counts: Record<Stage, number>;
  /** It has just been moved here by its menu, which takes the keyboard along. */
  hasFocus: boolean;
  isDropPlace?: boolean;
  isReadOnly: boolean;
  onDrag: (moving?: Moving) => void;
  onMove: (moving: Moving, to?: Place) => void;
}

export function StepCard({
  step,
  from,
  face,
  counts,
  hasFocus,
  isDropPlace,
  isReadOnly,
  onDrag,
  onMove,
}: CardProps): ReactNode {
  const { name, icon, title, below, status, button, actions = {}, onOpen } = face;
  const item = (label: string, to: Place | undefined, isPossible = true): ReactNode => (
    <Menu.Item key={label} disabled={isReadOnly || !isPossible} onClick={() => onMove({ step, from }, to)}>
      {label}
    </Menu.Item>
  );
  return (
    <li
      className={classes.card}
      draggable={!isReadOnly}
      aria-label={name}
      data-drop-place={isDropPlace || undefined}
      onDragStart={({ dataTransfer }) => {
        dataTransfer.setData('text/plain', name);
        onDrag({ step, from });
      }}
      onDragEnd={() => onDrag()}
      onDoubleClick={({ target }) => (target as Element).closest('button') ?? onOpen?.()}
    >
      {!isReadOnly && <IconGripVertical size={14} aria-hidden />}
      {from && <span className={classes.number}>{from.index + 1}</span>}
      {icon}
      <div className={classes.text}>
        {title}
        <div title={below}>{below}</div>
        {status && <div>{status}</div>}
      </div>
      {button}
      <Menu>
        <Menu.Target>
          <ActionIcon
            variant="subtle"
            color="gray"
            c="dimmed"
            autoFocus={hasFocus}
            aria-label={`${from ? 'Move' : 'Add'} ${name}`}
          >
            {from ? <IconDots size={16} /> : <IconPlus size={16} />}
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {Object.entries(actions).map(
            ([label, act]) =>
              act && (
                <Menu.Item key={label} onClick={act}>
                  {label}
                </Menu.Item>
              ),
          )}
          {Object.values(actions).some(Boolean) && <Menu.Divider />}
          {from && item('Up', { ...from, index: from.index - 1 }, from.index > 0)}
          {from && item('Down', { ...from, index: from.index + 2 }, from.index < counts[from.stage] - 1)}
          {stageIds
            .filter((stage) => stage !== from?.stage)
            .map((stage) => item(`To ${stage}`, { stage, index: counts[stage] }))}
          {from && item('Take out', undefined)}
        </Menu.Dropdown>
      </Menu>
    </li>
  );
}
