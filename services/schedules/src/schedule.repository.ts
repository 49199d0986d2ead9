import { Injectable } from '@nestjs/common';
import { prepared, queueRun, Store } from '@tahini/store';
import type { Decision, Entry } from './decide';

export interface PumpSchedule {
  pipeId: string;
  isDisabled: boolean;
  isCaughtUp: boolean;
  isRunning: boolean;
  isQueued: boolean;
  waitingFor: string | null;
  entry?: Entry;
}

/** If a crash undoes a decision it is made again, and the start of its run waits for the disk for both. */
const UNFLUSHED = 'begin; set local synchronous_commit = off';

@Injectable()
export class ScheduleRepository {
  constructor(private readonly store: Store) {}

  /** Those of the pipes, or all. */
  async find(pipeIds?: readonly string[]): Promise<PumpSchedule[]> {
    const { rows } = await this.store.query<PumpSchedule & (Entry | Record<keyof Entry, null>)>(
      prepared(`select pipe_id as "pipeId", is_disabled as "isDisabled", is_caught_up as "isCaughtUp",
         lease_until is not null as "isRunning", queued.id is not null as "isQueued", waiting_for as "waitingFor",
         rule, next_run_at as "nextRunAt", rescan_at as "rescanAt", inputs
       from pump left join schedule using (pipe_id)
       left join (select id, pipe_id, waiting_for from run where status = 'queued') queued using (pipe_id)
       ${pipeIds ? 'where pipe_id = any($1)' : ''}`),
      pipeIds && [pipeIds],
    );
    return rows.map(({ rule, nextRunAt, rescanAt, inputs, ...pump }) => ({
      ...pump,
      entry: rule === null ? undefined : { rule, nextRunAt, rescanAt, inputs },
    }));
  }

  /** Changes with any row that a decision depends on. Null while a run is queued, since that may need waking. */
  async digest(): Promise<string | null> {
    const rowVersions = ['hub', 'dataset', 'pump', 'schedule'].map(
      (table) => `(select concat(count(*), ':', sum(xmin::text::bigint)) from ${table})`,
    );
    const { rows } = await this.store.query<{ digest: string }>(
      `select concat_ws(' ', ${rowVersions.join()}) as digest where not exists (select from run where status = 'queued')`,
    );
    return rows[0]?.digest ?? null;
  }

  /** Does nothing if another scheduler got there first, so that a time fires once however many there are. */
  advance({ pipeId, entry: old }: PumpSchedule, { entry, trigger, isRescan }: Decision): Promise<boolean> {
    return this.store.transaction(async (tx) => {
      const { rowCount } = await tx.query(
        prepared(`insert into schedule select pipe_id, $2, $3, $4, $5 from pump where pipe_id = $1 for key share
         on conflict (pipe_id) do update set rule = $2, next_run_at = $3, rescan_at = $4, inputs = $5
         where (schedule.rule, schedule.next_run_at, schedule.rescan_at, schedule.inputs)
           is not distinct from ($6, $7::timestamptz, $8::timestamptz, $9)`),
        [
          pipeId,
          ...[entry, old].flatMap((each) => [each?.rule, each?.nextRunAt, each?.rescanAt, each?.inputs]),
        ],
      );
      if (rowCount === 0 || !trigger) return false;
      await queueRun(tx, { pipeId, trigger, isRescan });
      return true;
    }, UNFLUSHED);
  }
}
