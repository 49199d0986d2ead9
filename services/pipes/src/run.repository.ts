import { Injectable } from '@nestjs/common';
import { type RunProgress, type RunStatus, Store } from '@tahini/store';
import type { Page } from '@tahini/subgraph';
import type { Run } from './run.type';

const CHANGES_PER_READ = 200;

const COLUMNS = `id, pipe_id as "pipeId", revision as cursor, status, trigger, started_by as "startedBy",
  waiting_for as "waitingFor", requested_at as "requestedAt", started_at as "startedAt", finished_at as "finishedAt",
  entities_read as "entitiesRead", entities_written as "entitiesWritten", entities_deleted as "entitiesDeleted",
  entities_failed as "entitiesFailed", is_rescan as "isRescan", is_sliced as "isSliced", error,
  error_code as "errorCode"`;

@Injectable()
export class RunRepository {
  constructor(private readonly store: Store) {}

  async byIds(ids: readonly (number | string)[]): Promise<Map<string, Run>> {
    const runs = await this.select(`select ${COLUMNS} from run where id = any($1)`, [ids]);
    return new Map(runs.map((run) => [String(run.id), run]));
  }

  async slicesOf(ids: readonly string[]): Promise<Map<string, Pick<RunProgress, 'slices' | 'failedSlices'>>> {
    const { rows } = await this.store.query<RunProgress>(
      'select id, slices, failed_slices as "failedSlices" from run where id = any($1)',
      [ids],
    );
    return new Map(rows.map((row) => [String(row.id), row]));
  }

  /** Without `pipeIds`, of all pipes. */
  newest(
    pipeIds: string[] | undefined,
    status: RunStatus | undefined,
    count: number,
    before = Number.MAX_SAFE_INTEGER,
  ): Promise<Run[]> {
    return this.select(
      `select ${COLUMNS} from run where ($1::text is null or status = $1) and id < $2
       and ($4::text[] is null or pipe_id = any($4)) order by id desc limit $3`,
      [status, before, count, pipeIds],
    );
  }

  async newestOfEach(
    pipeIds: readonly string[],
    count: number,
    before = Number.MAX_SAFE_INTEGER,
  ): Promise<Map<string, Run[]>> {
    const runs = await this.select(
      `select newest.* from unnest($1::text[]) as pipe, lateral (
         select ${COLUMNS} from run where pipe_id = pipe and id < $2 order by id desc limit $3
       ) newest`,
      [pipeIds, before, count],
    );
    const byPipe = new Map(pipeIds.map((id): [string, Run[]] => [id, []]));
    for (const run of runs) byPipe.get(run.pipeId)!.push(run);
    return byPipe;
  }

  async cursor(): Promise<number> {
    const { rows } = await this.store.query<{ cursor: number }>(
      'select coalesce(max(revision), 0) as cursor from run',
    );
    return rows[0]!.cursor;
  }

  /** Each run that has changed since the cursor, as it is now. */
  async changedAfter(after: number, pipeId: string | undefined): Promise<Page<Run>> {
    const newest = await this.cursor();
    const items = await this.select(
      `select ${COLUMNS} from run where revision > $1 and revision <= $2 and ($3::text is null or pipe_id = $3)
       order by revision limit ${CHANGES_PER_READ}`,
      [after, newest, pipeId],
    );
    return {
      items,
      cursor: items.length === CHANGES_PER_READ ? items.at(-1)!.cursor : Math.max(after, newest),
    };
  }

  private async select(text: string, values: unknown[]): Promise<Run[]> {
    return (await this.store.query<Run>(text, values)).rows;
  }
}
