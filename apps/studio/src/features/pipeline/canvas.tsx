import { useElementSize } from '@mantine/hooks';
import {
  Background,
  ConnectionLineType,
  type Edge,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  type XYPosition,
} from '@xyflow/react';
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { Zoom } from '../flows/flow-graph';
import look from '../flows/flow-graph.module.css';
import type { Actions } from './actions';
import { type CardNode, cardTypes } from './cards';
import { type ChainPipe, feeds, type Place, placeKey } from './chain';
import { type Box, edgeAt, layOut, neighbourOf } from './layout';
import classes from './pipeline.module.css';
import type { Trial } from './use-trials';

interface CanvasProps {
  pipes: ChainPipe[];
  trials: Map<string, Trial>;
  selected: Place;
  /** A new number moves the focus to what is selected. */
  focusRound?: number;
  actions: Actions;
}

const MARGIN = 16;
/** What of a pipe's frame must be in view. */
const HEADER = 90;
const SMALLEST_READABLE = 0.75;

const partKey = ({ id }: ChainPipe, index: number): string => placeKey({ pipeId: id, kind: 'part', index });

function edgesOf(pipes: ChainPipe[]): Edge[] {
  const drawn = pipes.filter(({ parts }) => parts.length > 0);
  const edges = drawn.flatMap((pipe) => [
    ...pipe.parts.slice(1).map((_, at) => ({
      source: partKey(pipe, at),
      sourceHandle: 'out',
      target: partKey(pipe, at + 1),
      targetHandle: 'in',
      type: 'straight',
    })),
    ...drawn
      .filter((other) => feeds(pipe, other))
      .map((other) => ({
        source: partKey(pipe, pipe.parts.length - 1),
        sourceHandle: 'writes',
        target: partKey(other, 0),
        targetHandle: 'reads',
        type: 'smoothstep',
      })),
  ]);
  return edges.map((edge) => ({
    ...edge,
    id: `${edge.source} ${edge.target}`,
    domAttributes: { 'aria-hidden': true },
  }));
}

function Graph({ pipes, trials, selected, focusRound, actions }: CanvasProps): ReactNode {
  const flow = useReactFlow();
  const { ref: room, width: clientWidth, height: clientHeight } = useElementSize();
  const [dragged, setDragged] = useState<{ id: string; position: XYPosition }>();
  const boxes = layOut(pipes);
  const boxOf = (key: string | undefined): Box | undefined =>
    boxes.find(({ place }) => placeKey(place) === key);
  const selectedKey = placeKey(selected.kind === 'gap' ? { ...selected, kind: 'edge' } : selected);

  function dropTarget({ id, position: { x, y } }: { id: string; position: XYPosition }): Place | undefined {
    const box = boxOf(id);
    return box && edgeAt(boxes, x + box.width / 2, y + box.height / 2);
  }
  const target = dragged && dropTarget(dragged);

  /** Pans no further than it must. */
  function reveal(box: Box | undefined, { x, y, zoom } = flow.getViewport()): void {
    if (!box || clientWidth === 0) return;
    const within = (offset: number, start: number, length: number, size: number): number =>
      Math.max(MARGIN - start * zoom, Math.min(offset, size - MARGIN - (start + length) * zoom));
    const height = Math.min(box.height, HEADER);
    void flow.setViewport({
      x: within(x, box.x, box.width, clientWidth),
      y: within(y, box.y, height, clientHeight - 2 * MARGIN),
      zoom,
    });
  }
  const selectedBox = boxOf(selectedKey);
  const revealSelected = useEffectEvent(() => reveal(selectedBox));
  // An edit that connects or parts two pipes moves the card that is being edited.
  useEffect(() => revealSelected(), [selectedKey, selectedBox?.x, selectedBox?.y, focusRound, clientHeight]);

  function open(): void {
    const width = Math.max(...boxes.map((box) => box.x + box.width));
    const height = Math.max(...boxes.map((box) => box.y + box.height));
    const zoom = Math.max(
      SMALLEST_READABLE,
      Math.min(1, (clientWidth - 2 * MARGIN) / width, (clientHeight - 4 * MARGIN) / height),
    );
    const centred = (size: number, length: number): number => Math.max(MARGIN, (size - length * zoom) / 2);
    reveal(selectedBox, {
      x: centred(clientWidth, width),
      y: centred(clientHeight - 2 * MARGIN, height),
      zoom,
    });
  }

  const reopen = useEffectEvent(open);
  useEffect(() => reopen(), [clientWidth, flow.viewportInitialized]);

  function press(event: KeyboardEvent): void {
    const box = boxOf((event.target as HTMLElement).dataset.place);
    if (!box || event.ctrlKey || event.metaKey) return;
    const { place } = box;
    const { key, altKey } = event;
    if (altKey && (key === 'ArrowUp' || key === 'ArrowDown'))
      actions.shift(place, key === 'ArrowUp' ? -1 : 1)?.();
    else if (!altKey && key.startsWith('Arrow'))
      actions.select(neighbourOf(boxes, box, key) ?? place, 'graph');
    else if (key === 'Delete' || key === 'Backspace') actions.remove(place);
    else if (key === '+' || key === 'Insert') {
      const last = pipes.find(({ id }) => id === place.pipeId)!.parts.length - 2;
      if (last >= 0) actions.select({ ...place, kind: 'gap', index: Math.min(place.index, last) }, 'panel');
    } else return;
    event.preventDefault();
  }

  const nodes = boxes.map(({ place, x, y, width, height }): CardNode => {
    const id = placeKey(place);
    const pipe = pipes.find((each) => each.id === place.pipeId)!;
    const isSelected = id === selectedKey;
    return {
      id,
      type: place.kind,
      position: dragged?.id === id ? dragged.position : { x, y },
      width,
      height,
      measured: { width, height },
      zIndex: place.kind === 'pipe' ? -1 : dragged?.id === id ? 2 : 1,
      draggable: place.kind === 'part' && !pipe.isReadOnly && pipe.parts[place.index]!.role === 'transform',
      data: {
        place,
        pipe,
        trial: trials.get(pipe.id),
        isSelected,
        focusRound: isSelected ? focusRound : undefined,
        isTarget: place === target,
        select: actions.select,
      },
    };
  });
  const pipeAt = (key: string): string => boxOf(key)!.place.pipeId;

  return (
    <div
      ref={room}
      className={`${look.graph} ${classes.canvas}`}
      onKeyDown={press}
      onFocus={({ target: focused }) =>
        focused.matches(':focus-visible') &&
        reveal(boxOf(focused.closest<HTMLElement>('[data-id]')?.dataset.id))
      }
    >
      <ReactFlow
        aria-label="Pipeline"
        nodes={nodes}
        edges={edgesOf(pipes)}
        nodeTypes={cardTypes}
        onNodeDrag={(_, node) => setDragged(node)}
        onNodeDragStop={(_, node) => {
          setDragged(undefined);
          const edge = dropTarget(node);
          if (edge) actions.move(node.data.place, edge);
        }}
        isValidConnection={({ source, target: to }) => pipeAt(source) !== pipeAt(to)}
        onConnect={({ source, target: to }) => actions.connect(pipeAt(source), pipeAt(to))}
        connectionLineType={ConnectionLineType.SmoothStep}
        connectionRadius={70}
        nodeDragThreshold={4}
        panOnScroll
        minZoom={0.25}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        disableKeyboardA11y
        deleteKeyCode={null}
        panActivationKeyCode={null}
        zoomOnScroll={false}
        zoomOnDoubleClick={false}
        proOptions={{ hideAttribution: true }}
      >
        <Background gap={18} color="var(--line-strong)" />
        <p className={look.legend}>Drag a transform to move it, or a sink's dot to another pipe's source.</p>
        <Zoom />
      </ReactFlow>
    </div>
  );
}

export function Canvas(props: CanvasProps): ReactNode {
  return (
    <ReactFlowProvider>
      <Graph {...props} />
    </ReactFlowProvider>
  );
}
