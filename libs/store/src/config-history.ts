import type { Queryable } from './store';
import type { ProjectItemRow } from './tables/config-rows';

/** `edit` is a change to one config in the hub, `upload` replaces many, and `project` comes from a loaded folder. */
export type ChangeOrigin = 'edit' | 'upload' | 'project';

export interface RecordedChange {
  /** Orders all changes, also those of one revision. */
  key: number;
  kind: ProjectItemRow['kind'];
  id: string;
  revision: number;
  /** Null for a deletion. */
  text: string | null;
  previousText: string | null;
  origin: ChangeOrigin;
  changedAt: Date;
  changedBy: string | null;
  changedByEmail: string | null;
}

export interface ChangeFilter extends Partial<Pick<RecordedChange, 'kind' | 'id' | 'revision'>> {
  /** In place of `id`. */
  ids?: readonly string[];
  /** Keys are above `after` and below `before`. */
  after?: number;
  before?: number;
  oldestFirst?: boolean;
  limit: number;
}

/** Newest first, by default. */
export async function findConfigChanges(db: Queryable, filter: ChangeFilter): Promise<RecordedChange[]> {
  const {
    kind,
    id,
    ids = id === undefined ? undefined : [id],
    revision,
    after = -1,
    before = Number.MAX_SAFE_INTEGER,
    limit,
  } = filter;
  const { rows } = await db.query<RecordedChange>(
    `select key, kind, id, revision, text, origin, changed_at as "changedAt", changed_by as "changedBy",
       (select email from account where id = changed_by) as "changedByEmail",
       (select text from config_change where (kind, id) = (change.kind, change.id) and revision < change.revision
        order by revision desc limit 1) as "previousText"
     from config_change change
     where ($1::text is null or kind = $1) and ($2::text[] is null or id = any($2)) and ($3::bigint is null or revision = $3)
       and key > $4 and key < $5
     order by key ${filter.oldestFirst ? '' : 'desc'} limit $6`,
    // Postgres refuses a NUL, which no id has.
    [kind, ids?.filter((each) => !each.includes('\0')), revision, after, before, limit],
  );
  return rows;
}
