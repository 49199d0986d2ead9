import { notifications } from '@mantine/notifications';
import { configText } from '../editor/config-text';
import { jsonOf } from '../editor/json-edits';
import type { ChainPipe, Place } from './chain';
import { addStep, moveStep, removeStep, withInput } from './parts';
import type { Chain } from './use-chain';

/** Shows a place in the side panel, and may move the focus to it in the graph or into the panel. */
export type Select = (place: Place, focus?: 'graph' | 'panel') => void;

/** What can be done to the graph, by mouse, key or button alike. */
export interface Actions {
  select: Select;
  add: (gap: Place, type: string) => void;
  remove: (part: Place) => void;
  /** Puts a transform on an edge, of its own pipe or another. */
  move: (part: Place, edge: Place) => void;
  /** Undefined when there is no way up (-1) or down (1). */
  shift: (part: Place, by: -1 | 1) => (() => void) | undefined;
  connect: (fromId: string, toId: string) => void;
  create: (id: string, after?: ChainPipe) => void;
}

const STARTS: Partial<Record<string, object>> = {
  dtl: { rules: { default: [['copy', '*']] } },
  conditional: { alternatives: {} },
};

export function actionsOn({ pipes, edit }: Chain, select: Select): Actions {
  const pipeOf = (id: string): ChainPipe => pipes.find((pipe) => pipe.id === id)!;
  const isStep = ({ pipeId, kind, index }: Place): boolean =>
    kind === 'part' && !pipeOf(pipeId).isReadOnly && pipeOf(pipeId).parts[index]?.role === 'transform';

  function move(part: Place, { pipeId, index: after }: Place): void {
    if (!isStep(part)) return;
    const { id, text, parts } = pipeOf(part.pipeId);
    const index = id === pipeId && after >= part.index ? after : after + 1;
    if (id === pipeId) edit([[id, moveStep(text, part.index, index)]]);
    else
      edit([
        [id, removeStep(text, part.index)],
        [pipeId, addStep(pipeOf(pipeId).text, after, jsonOf(text, parts[part.index]!.node!))],
      ]);
    select({ pipeId, kind: 'part', index }, 'graph');
  }

  return {
    select,
    move,
    add({ pipeId, index }, type) {
      edit([[pipeId, addStep(pipeOf(pipeId).text, index, configText({ type, ...STARTS[type] }).trim())]]);
      select({ pipeId, kind: 'part', index: index + 1 }, 'panel');
    },
    remove(part) {
      if (!isStep(part)) return;
      edit([[part.pipeId, removeStep(pipeOf(part.pipeId).text, part.index)]]);
      select({ ...part, index: part.index - 1 }, 'graph');
    },
    shift: (part, by) =>
      isStep(part) && isStep({ ...part, index: part.index + by })
        ? () => move(part, { ...part, index: part.index + (by < 0 ? -2 : 1) })
        : undefined,
    connect(fromId, toId) {
      const { writes } = pipeOf(fromId);
      if (!writes) {
        notifications.show({
          title: 'Not connected',
          message: `"${fromId}" writes no dataset for another pipe to read.`,
        });
        return;
      }
      edit([[toId, withInput(pipeOf(toId).text, writes)]]);
      select({ pipeId: toId, kind: 'part', index: 0 }, 'graph');
    },
    create(id, after) {
      const source = after ? { type: 'dataset', dataset: after.writes } : { type: 'embedded', entities: [] };
      edit([[id, configText({ _id: id, type: 'pipe', source })]]);
      select({ pipeId: id, kind: 'part', index: 0 }, 'graph');
    },
  };
}
