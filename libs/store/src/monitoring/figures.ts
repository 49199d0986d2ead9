import type { Queryable } from '../store';

/** The counts are of all the pipe's runs, pruned ones too. */
export interface PipeFigures {
  id: string;
  position: string | null;
  isDisabled: boolean;
  succeeded: number;
  failed: number;
  stopped: number;
  seconds: number;
  entitiesRead: number;
  entitiesWritten: number;
  entitiesDeleted: number;
  entitiesFailed: number;
  succeededAt: Date | null;
  isFailing: boolean;
  /** Entities that have failed, and are neither mended nor dismissed. */
  setAside: number;
}

export async function readPipeFigures(db: Queryable): Promise<PipeFigures[]> {
  const { rows } = await db.query<PipeFigures>(
    `select pipe_id as id, position, is_disabled as "isDisabled", coalesce(succeeded, 0) as succeeded,
       coalesce(failed, 0) as failed, coalesce(stopped, 0) as stopped, coalesce(seconds, 0) as seconds,
       coalesce(entities_read, 0) as "entitiesRead", coalesce(entities_written, 0) as "entitiesWritten",
       coalesce(entities_deleted, 0) as "entitiesDeleted", coalesce(entities_failed, 0) as "entitiesFailed",
       succeeded_at as "succeededAt", coalesce(failed_at > coalesce(succeeded_at, '-infinity'), false) as "isFailing",
       (select count(*) from failed_entity where pipe_id = pump.pipe_id and state <> 'dismissed') as "setAside"
     from pump left join run_total using (pipe_id) order by pipe_id`,
  );
  return rows;
}

export interface QueueFigures {
  queue: 'pipes' | 'runsets';
  /** These wait only for a worker. */
  queued: number;
  /** These wait for an input, or for the pipe's run before. */
  waiting: number;
  running: number;
  longestQueuedSeconds: number;
}

export async function readQueueFigures(db: Queryable): Promise<QueueFigures[]> {
  const { rows } = await db.query<QueueFigures>(
    `with running as (select pipe_id from run where status = 'running'), open (queue, state, requested_at) as (
       select 'pipes', 'running', null::timestamptz from running
       union all select 'pipes',
         case when waiting_for is null and pipe_id not in (table running) then 'queued' else 'waiting' end, requested_at
       from run where status = 'queued'
       union all select 'runsets', status, requested_at from runset_run where finished_at is null)
     select queue, count(*) filter (where state = 'queued') as queued,
       count(*) filter (where state = 'waiting') as waiting, count(*) filter (where state = 'running') as running,
       greatest(0, extract(epoch from now() - min(requested_at) filter (where state = 'queued')))::float8
         as "longestQueuedSeconds"
     from unnest(array['pipes', 'runsets']) queue left join open using (queue) group by queue order by queue`,
  );
  return rows;
}
