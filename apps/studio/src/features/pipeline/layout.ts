import { type ChainPipe, columnsOf, type Place } from './chain';

export interface Box {
  place: Place;
  x: number;
  y: number;
  width: number;
  height: number;
}

const FRAME = { width: 260, header: 38, padding: 12, gapX: 40, gapY: 28 };
const PART_HEIGHT = 50;
const EDGE = { length: 78, height: 50, inset: 12 };
const PITCH = PART_HEIGHT + EDGE.length;

function boxesOf({ id: pipeId, parts }: ChainPipe, x: number, y: number): Box[] {
  const { width, header, padding } = FRAME;
  const inner = (kind: Place['kind'], index: number, inset: number, top: number, height: number): Box => ({
    place: { pipeId, kind, index },
    x: x + inset,
    y: y + header + index * PITCH + top,
    width: width - 2 * inset,
    height,
  });
  const height = header + Math.max(parts.length * PITCH - EDGE.length, PART_HEIGHT) + padding;
  return [
    { place: { pipeId, kind: 'pipe', index: 0 }, x, y, width, height },
    ...parts.flatMap(({ role }, index) => [
      inner('part', index, padding, 0, PART_HEIGHT),
      ...(role === 'sink'
        ? []
        : [inner('edge', index, padding + EDGE.inset, (PITCH + PART_HEIGHT - EDGE.height) / 2, EDGE.height)]),
    ]),
  ];
}

/** A pipe runs downwards in its frame, and the chain from left to right. The boxes come in reading order. */
export function layOut(pipes: ChainPipe[]): Box[] {
  return columnsOf(pipes).flatMap((column, number) => {
    let y = 0;
    return column.flatMap((pipe) => {
      const boxes = boxesOf(pipe, number * (FRAME.width + FRAME.gapX), y);
      y += boxes[0]!.height + FRAME.gapY;
      return boxes;
    });
  });
}

/** The edge that a transform is dropped on: the nearest in the frame that holds the point. */
export function edgeAt(boxes: Box[], x: number, y: number): Place | undefined {
  const frame = boxes.find(
    (box) =>
      box.place.kind === 'pipe' &&
      x >= box.x &&
      x <= box.x + box.width &&
      y >= box.y &&
      y <= box.y + box.height,
  );
  const distance = (box: Box): number => Math.abs(box.y + box.height / 2 - y);
  return boxes
    .filter(({ place }) => place.kind === 'edge' && place.pipeId === frame?.place.pipeId)
    .sort((a, b) => distance(a) - distance(b))[0]?.place;
}

/** Up and down go along a column, and left and right to the box at about the same height in the next. */
export function neighbourOf(boxes: Box[], from: Box, key: string): Place | undefined {
  const columnOf = ({ x }: Box): number => Math.floor(x / (FRAME.width + FRAME.gapX));
  const side = { ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0;
  const column = boxes.filter((box) => columnOf(box) === columnOf(from) + side);
  if (side === 0) return column[column.indexOf(from) + (key === 'ArrowUp' ? -1 : 1)]?.place;
  return column.sort((a, b) => Math.abs(a.y - from.y) - Math.abs(b.y - from.y))[0]?.place;
}
