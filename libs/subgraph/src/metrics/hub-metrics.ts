import pLimit from 'p-limit';
import { Registry } from 'prom-client';
import { backlogsOf, type Hub, readPosition } from '@tahini/engine';
import type { Rights } from '@tahini/policy';
import {
  findDatasets,
  listWorkers,
  type PipeFigures,
  readHubUsage,
  readPipeFigures,
  readQueueFigures,
  versionCountOf,
} from '@tahini/store';
import { addFigure, type Sample } from './figure';

type Add = (name: string, help: string, samples: Sample[] | number) => void;

/** Leaves most connections to the API. */
const QUERIES_AT_ONCE = 3;

function addPipes(add: Add, pipes: PipeFigures[]): void {
  const each = (valueOf: (pipe: PipeFigures) => number | boolean): Sample[] =>
    pipes.map((pipe) => [{ pipe: pipe.id }, Number(valueOf(pipe))]);
  const of = (key: Exclude<keyof PipeFigures, 'id' | 'position' | 'succeededAt'>): Sample[] =>
    each((pipe) => pipe[key]);
  add(
    'tahini_runs_total',
    'Runs that have ended. A push is a run.',
    pipes.flatMap((pipe) =>
      (['succeeded', 'failed', 'stopped'] as const).map((status): Sample => [
        { pipe: pipe.id, status },
        pipe[status],
      ]),
    ),
  );
  add('tahini_run_seconds_total', 'How long those runs took.', of('seconds'));
  add('tahini_entities_read_total', 'Source entities read.', of('entitiesRead'));
  add('tahini_entities_written_total', 'Entities written or sent, deletions too.', of('entitiesWritten'));
  add('tahini_entities_deleted_total', 'Deletions written or sent.', of('entitiesDeleted'));
  add('tahini_entities_failed_total', 'Failures of single entities.', of('entitiesFailed'));
  add('tahini_pipe_failed_entities', 'Entities that are set aside now.', of('setAside'));
  add('tahini_pipe_failing', '1 if a run has failed since the last that succeeded.', of('isFailing'));
  add('tahini_pipe_disabled', '1 if the pump is disabled.', of('isDisabled'));
  add(
    'tahini_pipe_last_success_timestamp_seconds',
    'When a run last succeeded, or 0.',
    each(({ succeededAt }) => Number(succeededAt) / 1000),
  );
}

async function addLag(add: Add, hub: Hub, pipes: PipeFigures[]): Promise<void> {
  const catalog = await hub.catalog();
  const pumps = pipes.flatMap(({ id, position }) => {
    const pipe = catalog.pipes.get(id);
    return pipe ? { pipe, position: readPosition(position) } : [];
  });
  const backlogs = [...(await backlogsOf(hub.store, pumps))];
  add(
    'tahini_pipe_lag_versions',
    'Versions that a pipe over datasets has yet to follow.',
    backlogs.map(([pipe, { versions }]) => [{ pipe }, versions]),
  );
  const limit = pLimit(QUERIES_AT_ONCE);
  const ages = backlogs.map(async ([pipe, backlog]): Promise<Sample> => {
    const since = await limit(() => backlog.since());
    return [{ pipe }, since ? Math.max(0, Date.now() - since.getTime()) / 1000 : 0];
  });
  add('tahini_pipe_lag_seconds', 'The age of the oldest of those versions.', await Promise.all(ages));
}

async function addDatasets(add: Add, { store }: Hub, rights: Rights): Promise<void> {
  const datasets = rights.among('read_data', 'dataset', (await findDatasets(store)).values());
  add(
    'tahini_dataset_entities',
    'Live entities.',
    datasets.map(({ id, liveCount }) => [{ dataset: id }, liveCount]),
  );
  add(
    'tahini_dataset_versions',
    'Versions that are kept.',
    datasets.map((dataset) => [{ dataset: dataset.id }, versionCountOf(dataset)]),
  );
  add('tahini_database_bytes', "The database's size.", (await readHubUsage(store)).databaseBytes);
}

async function addQueues(add: Add, { store }: Hub): Promise<void> {
  const queues = await readQueueFigures(store);
  add(
    'tahini_queue_runs',
    'Runs that have not ended.',
    queues.flatMap(({ queue, ...counts }) =>
      (['queued', 'waiting', 'running'] as const).map((state): Sample => [{ queue, state }, counts[state]]),
    ),
  );
  add(
    'tahini_queue_oldest_seconds',
    'The age of the oldest queued run.',
    queues.map(({ queue, longestQueuedSeconds }) => [{ queue }, longestQueuedSeconds]),
  );
  const workers = (await listWorkers(store)).filter(({ isSilent }) => !isSilent);
  add('tahini_workers', 'Workers that report.', workers.length);
  add(
    'tahini_worker_slots',
    'How many runs they take at once.',
    workers.reduce((sum, { slots }) => sum + slots, 0),
  );
}

/** Read from Postgres for each scrape, so every replica gives the same, whichever process or thread did the work. */
export async function hubMetrics(hub: Hub, rights: Rights): Promise<Registry> {
  const registry = new Registry();
  const add = addFigure.bind(undefined, registry);
  const pipes = rights.among('read_config', 'pipe', await readPipeFigures(hub.store));
  addPipes(add, pipes);
  await addLag(add, hub, pipes);
  await addDatasets(add, hub, rights);
  await addQueues(add, hub);
  return registry;
}
