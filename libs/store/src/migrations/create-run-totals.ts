import type { MigrationInterface, QueryRunner } from 'typeorm';

// Runs are pruned, and a counter must not go back. There is no foreign key, with which a change to a run
// would take the pump's lock after the runs' own.
const TOTALS = `
  create table run_total (
    pipe_id text primary key,
    succeeded bigint not null,
    failed bigint not null,
    stopped bigint not null,
    seconds float8 not null,
    entities_read bigint not null,
    entities_written bigint not null,
    entities_deleted bigint not null,
    entities_failed bigint not null,
    succeeded_at timestamptz,
    failed_at timestamptz
  ) with (fillfactor = 50);
  create function count_run_totals() returns trigger language plpgsql as $$
    declare
      ending text = case when new.finished_at is not null and old.finished_at is null then new.status else '' end;
    begin
      insert into run_total as sums values (
        new.pipe_id, (ending = 'succeeded')::integer, (ending = 'failed')::integer, (ending = 'stopped')::integer,
        case when ending = '' then 0 else greatest(0, extract(epoch from new.finished_at - new.started_at)) end,
        greatest(0, new.entities_read - coalesce(old.entities_read, 0)),
        greatest(0, new.entities_written - coalesce(old.entities_written, 0)),
        greatest(0, new.entities_deleted - coalesce(old.entities_deleted, 0)),
        greatest(0, new.entities_failed - coalesce(old.entities_failed, 0)),
        case when ending = 'succeeded' then new.finished_at end, case when ending = 'failed' then new.finished_at end
      ) on conflict (pipe_id) do update set
        succeeded = sums.succeeded + excluded.succeeded,
        failed = sums.failed + excluded.failed,
        stopped = sums.stopped + excluded.stopped,
        seconds = sums.seconds + excluded.seconds,
        entities_read = sums.entities_read + excluded.entities_read,
        entities_written = sums.entities_written + excluded.entities_written,
        entities_deleted = sums.entities_deleted + excluded.entities_deleted,
        entities_failed = sums.entities_failed + excluded.entities_failed,
        succeeded_at = coalesce(excluded.succeeded_at, sums.succeeded_at),
        failed_at = coalesce(excluded.failed_at, sums.failed_at);
      return null;
    end $$;
  create trigger count_run_totals after insert or update on run for each row
    when (new.finished_at is not null or new.entities_read + new.entities_written > 0)
    execute function count_run_totals();

  insert into run_total
  select pipe_id, count(*) filter (where status = 'succeeded'), count(*) filter (where status = 'failed'),
    count(*) filter (where status = 'stopped'), sum(greatest(0, extract(epoch from finished_at - started_at))),
    sum(entities_read), sum(entities_written), sum(entities_deleted), sum(entities_failed),
    max(finished_at) filter (where status = 'succeeded'), max(finished_at) filter (where status = 'failed')
  from run group by pipe_id`;

export class CreateRunTotals implements MigrationInterface {
  readonly name: string = 'CreateRunTotals1798878700000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(TOTALS);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop function count_run_totals cascade; drop table run_total');
  }
}
