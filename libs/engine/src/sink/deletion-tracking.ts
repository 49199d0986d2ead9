import type { Catalog } from '@tahini/config';
import { decode, encodeContent, type Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import type { DatasetTarget } from '@tahini/sdk';
import { findUnseen, type OffsetSet, type Queryable } from '@tahini/store';
import type { Alongside, DatasetWriter } from './dataset-writer';

const SMALLEST_HELD_DATASET = 100;

export interface FullRead {
  target: DatasetTarget;
  seen: OffsetSet;
  /** The dataset when the read began. */
  before: { nextOffset: number; liveCount: number };
  /** The user has allowed most of the dataset to go. */
  isConfirmed: boolean;
}

/** Of two pipes that write one dataset, each would delete what the other wrote. */
export const tracksDeletions = (catalog: Catalog, target: DatasetTarget): boolean =>
  target.tracksDeletions && catalog.graph.writersOf(target.id).length === 1;

export function refuseEmptySource(read: number, ifEmpty: 'accept' | 'fail' | undefined): void {
  if (read > 0 || ifEmpty !== 'fail') return;
  throw new Problem('source-empty', {
    problem: 'The source gave no entities, and "if_source_empty" is "fail".',
  });
}

const marked = (body: string): string =>
  encodeContent({ ...(decode(body) as Entity), $deletion_tracked: true });

export const markerOf = (target: DatasetTarget): typeof marked | undefined =>
  target.marksDeletions ? marked : undefined;

export function refuseMassDeletes(target: DatasetTarget, count: number, live: number): void {
  if (!target.holdsMassDeletes || live < SMALLEST_HELD_DATASET || count <= live / 2) return;
  const [gone, all] = [count, live].map((each) => each.toLocaleString('en'));
  throw new Problem('deletes-held', {
    kind: 'conflict',
    problem: `This read would delete ${gone} of the ${all} entities in "${target.id}", so none was deleted.`,
    remedy: 'If they are really gone, run it again with the deletes confirmed.',
  });
}

/** Deletes what a complete, successful full read did not bring. */
export async function deleteUnseen(
  db: Queryable,
  writer: DatasetWriter,
  { target, seen, before, isConfirmed }: FullRead,
  alongside?: Alongside,
): Promise<void> {
  let foreign = 0;
  async function* unseen(): ReturnType<typeof findUnseen> {
    for await (const page of findUnseen(db, writer.dataset, seen, before.nextOffset)) {
      const own = (await writer.options.claims?.withoutForeign(db, page)) ?? page;
      foreign += page.length - own.length;
      yield own;
    }
  }
  if (target.holdsMassDeletes && !isConfirmed && before.liveCount >= SMALLEST_HELD_DATASET) {
    let count = 0;
    for await (const page of unseen()) count += page.length;
    if (count === 0) return;
    refuseMassDeletes(target, count, before.liveCount - foreign);
  }
  for await (const page of unseen()) {
    for (const { id, offset, size } of page) {
      writer.addChange({ id, offset, rewrite: markerOf(target) }, size);
      if (writer.isFull) await writer.flush(alongside);
    }
  }
}
