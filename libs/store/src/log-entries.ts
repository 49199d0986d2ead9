import { isJournaled, journal } from '@tahini/journal';
import { afterCommit } from './after-commit';
import { currentAuditScope } from './audit-scope';
import { prepared } from './prepared';
import type { Queryable } from './store';
import type { LogChange, LogKind } from './tables/log-entry-row';

export interface NewLogEntry {
  kind: LogKind;
  /** What was done to the thing that the entry is about. */
  change?: LogChange;
  path: string;
  message: string;
  pipeId?: string;
  runId?: number;
  accountId?: string;
  /** Whoever may not read one of these, as in `dataset/orders` or `system/erp`, does not see it. */
  quotes?: readonly string[];
}

/** Postgres text holds neither NUL nor half of a surrogate pair, and a message may quote any data. */
export const storable = (text: string): string => Buffer.from(text).toString().replaceAll('\0', '\\u0000');

export async function appendLogEntry(db: Queryable, entry: NewLogEntry): Promise<void> {
  const scope = entry.kind === 'audit' ? currentAuditScope() : undefined;
  await db.query(
    prepared(`insert into log_entry (time, kind, path, message, pipe_id, run_id, account_id, address, change, quotes)
     values (now(), $1, $2, $3, $4, $5, $6, $7, $8, $9)`),
    [
      entry.kind,
      entry.path,
      storable(entry.message),
      entry.pipeId,
      entry.runId,
      entry.accountId,
      scope?.address,
      entry.change,
      entry.quotes,
    ],
  );
  if (scope) scope.hasEntry = true;
  // A journal of troubles alone leaves out the hub's log, which the studio shows.
  if (!isJournaled('info')) return;
  const { message, quotes, ...about } = entry;
  const fields = { ...about, requestId: currentAuditScope()?.requestId };
  afterCommit(db, () => journal(entry.kind === 'audit' ? 'info' : entry.kind, message, fields));
}

/** The latest error of the last day at each of these paths. It looks at the last 100,000 entries, to stay quick. */
export async function findLatestErrors(
  db: Queryable,
  paths: readonly string[],
): Promise<{ path: string; time: Date; message: string }[]> {
  const { rows } = await db.query<{ path: string; time: Date; message: string }>(
    `select distinct on (path) path, time, message from log_entry
     where id > (select max(id) - 100000 from log_entry)
       and kind = 'error' and path = any($1) and time > now() - interval '1 day'
     order by path, id desc`,
    [paths],
  );
  return rows;
}

export interface AuditRecord {
  id: number;
  time: Date;
  accountId: string | null;
  email: string | null;
  address: string | null;
  path: string;
  message: string;
}

/** Oldest first. */
export async function* readAudit(db: Queryable): AsyncGenerator<AuditRecord[]> {
  for (let after = 0; ;) {
    const { rows } = await db.query<AuditRecord>(
      `select entry.id, time, account_id as "accountId", (select email from account where id::text = account_id),
         address, path, message
       from log_entry entry where kind = 'audit' and id > $1 order by id limit 1000`,
      [after],
    );
    if (rows.length === 0) return;
    yield rows;
    after = rows.at(-1)!.id;
  }
}
