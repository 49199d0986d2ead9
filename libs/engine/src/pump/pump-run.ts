import type { Catalog, Pipe } from '@tahini/config';
import type { JoinIndex } from '@tahini/dtl';
import type { Dataset, FailedSlice, Lease, RunCounts, StartedRun } from '@tahini/store';
import type { Flow } from '../flow/flow';
import type { Datasets } from '../flow/inputs';
import type { Hub } from '../hub';
import type { SourceLog } from '../sources/source-log';
import type { Sharing } from './scope';

/** What stays the same throughout one run of a pump. */
export interface PumpRun {
  hub: Hub;
  catalog: Catalog;
  pipe: Pipe;
  flow: Flow;
  request: StartedRun;
  lease: Lease;
  /** These three are as they were when the run began. */
  datasets: Datasets;
  /** Undefined when the sink is outside the hub. */
  sink?: Dataset;
  source?: SourceLog;
  /** Set when runs of the pipe with other values have written to the same sink. */
  sharing?: Sharing;
  counts: RunCounts;
  failedSlices: FailedSlice[];
  signal: AbortSignal;
}

export type DatasetRun = PumpRun & { sink: Dataset };

/** Only a source over datasets can be read again entity by entity, so only then are joins tracked. */
export const trackedIndexes = ({ source, flow }: PumpRun): JoinIndex[] =>
  source
    ? flow.plan.dtlSteps.flatMap(({ compiled }) => compiled.indexes).filter(({ tracked }) => tracked)
    : [];

export const joinedEnds = (run: PumpRun): [dataset: string, nextOffset: number][] =>
  Array.from(new Set(trackedIndexes(run).map(({ dataset }) => dataset)), (id) => [
    id,
    run.datasets.get(id)?.nextOffset ?? 0,
  ]);
