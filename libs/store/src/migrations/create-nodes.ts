import type { MigrationInterface, QueryRunner } from 'typeorm';

const TASKS = `
  alter table runset_run add acts_as json;
  alter table runset_step add node json, add task_key uuid;
  alter table log_entry add quotes text[];
  alter table hub add served_url text;
  create table node_task (
    key uuid primary key default gen_random_uuid(),
    run_id bigint not null,
    position integer not null,
    plugin_id text not null,
    spec json not null,
    phase text not null default 'ready',
    handle text,
    progress real,
    trouble text,
    failures integer not null default 0,
    quotes text[] not null,
    is_stopped boolean not null default false,
    is_nudged boolean not null default false,
    lease uuid,
    due_at timestamptz default now(),
    started_at timestamptz not null default clock_timestamp(),
    foreign key (run_id, position) references runset_step on delete cascade
  );
  create index on node_task (run_id, position);
  create index on node_task (due_at) where due_at is not null;
  create table node_result (
    id bigserial primary key,
    task_key uuid not null references node_task on delete cascade,
    name text not null,
    kind text not null,
    media_type text not null,
    size bigint,
    columns json,
    row_count bigint
  );
  create index on node_result (task_key);
  create table node_result_piece (
    result_id bigint not null references node_result on delete cascade,
    reach bigint not null,
    bytes bytea not null,
    primary key (result_id, reach)
  );`;

const MIRRORS = `
  create table mirror (
    runset_id text not null,
    system_id text not null,
    node_id text not null,
    wanted text,
    remote text,
    primary key (runset_id, system_id, node_id)
  );
  create table mirror_change (
    id bigserial primary key,
    key uuid not null default gen_random_uuid(),
    runset_id text not null,
    system_id text not null,
    node_id text not null,
    plugin_id text not null,
    action text not null,
    spec text not null,
    author json not null,
    tries integer not null default 0,
    error text,
    failed_at timestamptz,
    lease uuid,
    due_at timestamptz not null default now(),
    queued_at timestamptz not null default now()
  );
  create index on mirror_change (runset_id, system_id, id);`;

export class CreateNodes implements MigrationInterface {
  readonly name: string = 'CreateNodes1798879130000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(TASKS + MIRRORS);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this would forget what plugins have made in other systems.'));
  }
}
