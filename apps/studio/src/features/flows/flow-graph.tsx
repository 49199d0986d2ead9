import { Group } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { IconArrowBarToRight, IconFocusCentered, IconMinus, IconPlus } from '@tabler/icons-react';
import {
  Background,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  useReactFlow,
  type Viewport,
} from '@xyflow/react';
import Link from 'next/link';
import { type FocusEvent, type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { IconButton } from '../../design/buttons';
import { formatRoughly } from '../../design/figures';
import { kindIcons } from '../../design/links';
import { Status, statuses } from '../../design/status';
import { routes } from '../../routes';
import classes from './flow-graph.module.css';
import { type Flow, type FlowNode, flowOf, isLarge, place, type Placed } from './flow-layout';

export const FlowPipeFields = graphql(`
  fragment FlowPipe on Pipe {
    id
    status
    sinkType
    system {
      id
    }
    sinkSystem {
      id
    }
    systemIds
    sourceDatasetIds
    sinkDatasetId
    joinedDatasetIds
    sinkDataset {
      id
      liveCount
    }
    backlog {
      versions
    }
  }
`);
type Pipe = ResultOf<typeof FlowPipeFields>;
type CardNode = Node<Pick<FlowNode, 'kind' | 'id'> & { pipe?: Pipe; isCurrent?: boolean }>;

function CardRow({
  kind,
  id,
  children = id,
}: Pick<FlowNode, 'kind' | 'id'> & { children?: string }): ReactNode {
  const Picture = kindIcons[kind];
  return (
    <Link href={routes[kind](id)} className={classes.row} title={id}>
      <Picture size={14} aria-hidden />
      <span>{children}</span>
    </Link>
  );
}

/** A dataset that has its pipe's name is not named again. */
function SinkRow({ pipe: { id, sinkDatasetId, sinkDataset, sinkType, backlog } }: { pipe: Pipe }): ReactNode {
  const count = sinkDataset?.liveCount ? formatRoughly(sinkDataset.liveCount) : 'No';
  return (
    <div className={classes.sink}>
      {sinkDatasetId ? (
        <CardRow kind="dataset" id={sinkDatasetId}>
          {sinkDatasetId === id ? `${count} ${count === '1' ? 'entity' : 'entities'}` : sinkDatasetId}
        </CardRow>
      ) : (
        <div className={classes.row}>
          <IconArrowBarToRight size={14} aria-hidden />
          <span>{sinkType ?? 'No sink'}</span>
        </div>
      )}
      {!!backlog?.versions && <small>{formatRoughly(backlog.versions)} queued</small>}
    </div>
  );
}

function Card({ id, data }: NodeProps<CardNode>): ReactNode {
  const flow = useReactFlow();
  // The keyboard may reach a card that lies outside the view.
  const reveal = ({ target }: FocusEvent): void => {
    if (target.matches(':focus-visible')) void flow.fitView({ nodes: [{ id }], maxZoom: flow.getZoom() });
  };
  const { pipe, isCurrent } = data;
  return (
    <div
      className={classes.card}
      onFocus={reveal}
      data-current={isCurrent || undefined}
      data-status={pipe?.status}
      data-kind={data.kind}
      data-tone={pipe && statuses[pipe.status].tone}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} />
      {pipe ? (
        <>
          <Link
            href={routes.pipe(pipe.id, { tab: isCurrent === undefined ? undefined : 'graph' })}
            aria-label={`${pipe.id}: ${statuses[pipe.status].word}`}
            className={classes.row}
            title={`${pipe.id}: ${statuses[pipe.status].word}`}
          >
            <Status of={pipe.status}>{''}</Status>
            <span>{pipe.id}</span>
          </Link>
          <SinkRow pipe={pipe} />
        </>
      ) : (
        <CardRow kind={data.kind} id={data.id} />
      )}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
}

const nodeTypes = { card: Card };
const fit = { padding: { x: '18px', top: '18px', bottom: '48px' }, maxZoom: 1 } as const;
const smallestReadable = 0.7;
const margin = 18;
const legendHeight = 30;

export function Zoom(): ReactNode {
  const flow = useReactFlow();
  return (
    <Group gap={0} className={classes.zoom}>
      <IconButton icon={IconPlus} label="Zoom in" onClick={() => void flow.zoomIn()} />
      <IconButton icon={IconMinus} label="Zoom out" onClick={() => void flow.zoomOut()} />
      <IconButton icon={IconFocusCentered} label="Fit" onClick={() => void flow.fitView(fit)} />
    </Group>
  );
}

export interface FlowGraphProps {
  pipes: Pipe[];
  /** The pipe that the picture is about. It opens in view, and the other cards lead to their own graphs. */
  currentId?: string;
}

/** With these given, a card outside the view need not be drawn to be measured. */
const handlesOf = ({ width, height }: Placed): CardNode['handles'] => [
  { type: 'target', position: Position.Left, x: 0, y: height / 2, width: 0, height: 0 },
  { type: 'source', position: Position.Right, x: width, y: height / 2, width: 0, height: 0 },
];

/** All of it if that can be read, and otherwise the current card or the upper left corner. */
function openingView(placed: Placed[], room: { width: number; height: number }, current?: Placed): Viewport {
  const along = (start: 'x' | 'y', size: 'width' | 'height'): { least: number; length: number } => {
    const least = Math.min(...placed.map((card) => card[start]));
    return { least, length: Math.max(...placed.map((card) => card[start] + card[size])) - least };
  };
  const spans = { x: along('x', 'width'), y: along('y', 'height') };
  const inner = { x: room.width - 2 * margin, y: room.height - 2 * margin - legendHeight };
  const zoom = Math.max(smallestReadable, Math.min(1, inner.x / spans.x.length, inner.y / spans.y.length));
  const offset = (start: 'x' | 'y', size: 'width' | 'height'): number => {
    const { least, length } = spans[start];
    const spare = inner[start] - length * zoom;
    const centred = current ? inner[start] / 2 - (current[start] + current[size] / 2 - least) * zoom : 0;
    return margin - least * zoom + (spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, centred)));
  };
  return { x: offset('x', 'width'), y: offset('y', 'height'), zoom };
}

/** Goes back to the opening view when the room gets another width. */
function Refit({ width, view }: { width: number; view: Viewport }): ReactNode {
  const flow = useReactFlow();
  const refit = useEffectEvent(() => void flow.setViewport(view));
  useEffect(() => refit(), [width]);
  return null;
}

function PlacedFlow({ flow, pipes, currentId }: FlowGraphProps & { flow: Flow }): ReactNode {
  const [placed] = useState(() => place(flow));
  const { ref, ...room } = useElementSize();
  const byKey = new Map(pipes.map((pipe) => [`pipe/${pipe.id}`, pipe]));
  const current = placed.find(({ kind, id }) => kind === 'pipe' && id === currentId);

  const nodes = placed.map((card): CardNode => {
    const { key, kind, id, x, y, width, height } = card;
    const data = { kind, id, pipe: byKey.get(key), isCurrent: current && card === current };
    const size = { width, height, measured: { width, height } };
    return { id: key, type: 'card', position: { x, y }, ...size, handles: handlesOf(card), data };
  });
  const edges = flow.edges.map(({ from, to, isJoin }, index) => ({
    id: String(index),
    domAttributes: { 'aria-hidden': true },
    source: from,
    target: to,
    style: {
      strokeDasharray: isJoin ? '3 4' : undefined,
      stroke: byKey.get(to)?.status === 'RUNNING' ? 'var(--busy)' : undefined,
    },
  }));
  const view = openingView(placed, room, current);

  return (
    <div className={classes.graph} ref={ref}>
      {room.width > 0 && (
        <ReactFlow
          nodes={nodes}
          edges={edges}
          nodeTypes={nodeTypes}
          defaultViewport={view}
          onlyRenderVisibleElements={isLarge(flow)}
          panOnScroll
          minZoom={0.15}
          nodesDraggable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          zoomOnScroll={false}
          proOptions={{ hideAttribution: true }}
        >
          <Background gap={18} color="var(--line-strong)" />
          <p className={classes.legend}>
            Each card is a pipe above its dataset. A dashed line is a join or a transform's call.
          </p>
          <Zoom />
          <Refit width={room.width} view={view} />
        </ReactFlow>
      )}
    </div>
  );
}

/** It is laid out anew only when its shape changes, so a change of status moves nothing. */
export function FlowGraph(props: FlowGraphProps): ReactNode {
  const flow = flowOf(props.pipes);
  return <PlacedFlow key={JSON.stringify(flow)} flow={flow} {...props} />;
}
