import { Injectable } from '@nestjs/common';
import { Store } from '@tahini/store';
import { type LogSight } from './log-sight';
import type { LogEntry, LogFilterArgs } from './log.types';

export interface LogFilter extends Omit<LogFilterArgs, 'runId' | 'exclude' | 'include'> {
  sight: LogSight | undefined;
  runId?: number;
}

/** From the newest to older ones, or from the oldest to newer ones. */
export type Direction = 'back' | 'on';

const COLUMNS =
  'id, time, kind, change, path, message, pipe_id as "pipeId", run_id as "runId", account_id as "accountId", address';
/** Whether the `LogSight` in a parameter covers the entry. */
const inSight = (parameter: string): string => `(${parameter}::jsonb is null or case
  when kind = 'audit' or path like 'alerts/%' then (${parameter}::jsonb -> 'seesAudit')::boolean
  when pipe_id is not null then pipe_id in (select jsonb_array_elements_text(${parameter}::jsonb -> 'pipeIds'))
  when path like 'systems/%' then (${parameter}::jsonb -> 'systemIds') ? split_part(path, '/', 2)
  else (${parameter}::jsonb -> 'seesOthers')::boolean
    and (quotes is null or (${parameter}::jsonb -> 'quotable') ?& quotes) end)`;
const MATCHING = `select ${COLUMNS} from log_entry
  where ($1::text is null or pipe_id = $1) and ($2::bigint is null or run_id = $2)
    and ($3::text[] is null or kind = any($3)) and id > $4 and id < $5 and ${inSight('$7')}
    and ($8::text[] is null or change = any($8)) and ($9::text is null or starts_with(path || '/', $9 || '/'))
    and ($10::timestamptz is null or time >= $10) and ($11::timestamptz is null or time < $11)
    and ($12::text is null or strpos(lower(path || ' ' || message), lower($12)) > 0)`;

/** Entries commit in the order of their ids, so none can still appear at or below the newest one. */
@Injectable()
export class LogRepository {
  constructor(private readonly store: Store) {}

  async newestId(): Promise<number> {
    const { rows } = await this.store.query<{ id: number }>(
      'select coalesce(max(id), 0) as id from log_entry',
    );
    return rows[0]!.id;
  }

  async lastOfEach(
    owner: 'pipe' | 'run',
    ids: string[],
    count: number,
    sight: LogSight | undefined,
  ): Promise<Map<string, LogEntry[]>> {
    const { rows } = await this.store.query<LogEntry & { owner: string }>(
      `select owner::text, entry.* from unnest($1::${owner === 'run' ? 'bigint' : 'text'}[]) as owner,
       lateral (select ${COLUMNS} from log_entry where ${owner}_id = owner and ${inSight('$3')}
         order by id desc limit $2) as entry
       order by entry.id`,
      [ids, count, sight],
    );
    const entries = new Map(ids.map((id): [string, LogEntry[]] => [id, []]));
    for (const row of rows) entries.get(row.owner)!.push(row);
    return entries;
  }

  /** Entries outlive their pipes and runs. The gateway alone cannot tell, when a query asks only for an id. */
  async stillExisting(owner: 'pipe' | 'run', ids: string[]): Promise<Map<string, { id: string }>> {
    const { rows } = await this.store.query<{ id: string }>(
      owner === 'pipe'
        ? `select id from config where kind = 'pipe' and id = any($1)`
        : 'select id::text from run where id = any($1)',
      [ids],
    );
    return new Map(rows.map((row) => [row.id, row]));
  }

  async between(
    { pipeId, runId, kinds, sight, changes, path, since, until, text }: LogFilter,
    { after, before }: { after: number; before: number },
    direction: Direction,
    count: number,
  ): Promise<LogEntry[]> {
    const folder = path?.split('/').filter(Boolean).join('/') || null;
    const { rows } = await this.store.query<LogEntry>(
      `${MATCHING} order by id ${direction === 'back' ? 'desc' : 'asc'} limit $6`,
      [
        pipeId,
        runId,
        kinds,
        after,
        before,
        count,
        sight,
        changes,
        folder,
        since,
        until,
        text?.trim() || null,
      ],
    );
    return rows;
  }
}
