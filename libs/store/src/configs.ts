import { type NetworkSettings, OPEN_NETWORK } from '@tahini/network';
import type { ChangeOrigin } from './config-history';
import { prepared } from './prepared';
import type { Queryable, Transaction } from './store';
import type { ConfigRow, ProjectItemRow } from './tables/config-rows';

type ConfigKey = Pick<ConfigRow, 'kind' | 'id'>;

export interface ConfigWrites {
  saved: readonly (ConfigKey & { text: string; file?: string | null })[];
  /** Only their files have changed. */
  moved: readonly (ConfigKey & { file?: string | null })[];
  removed: readonly ConfigKey[];
  /** JSON text, or undefined to remove the variable. */
  variables: ReadonlyMap<string, string | undefined>;
  origin: ChangeOrigin;
  project?: { folder: string; items: readonly ProjectItemRow[] };
}

export interface HubState {
  hubId: string;
  /** Grows with each change of a config or a variable. */
  version: number;
  projectFolder: string | null;
  network: NetworkSettings;
  /** It was restored to be tried beside its original. */
  isTrial: boolean;
}

export async function readHubState(db: Queryable): Promise<HubState> {
  const { rows } = await db.query<HubState>(
    prepared(
      `select id as "hubId", config_version as version, project_folder as "projectFolder", network, is_trial as "isTrial"
       from hub`,
    ),
  );
  return { ...rows[0]!, network: { ...OPEN_NETWORK, ...rows[0]!.network } };
}

const columns = <Row>(rows: readonly Row[], ...keys: (keyof Row)[]): unknown[][] =>
  keys.map((key) => rows.map((row) => row[key]));

/** False if someone else has changed a config since `version`, in which case nothing is written. */
export async function writeConfigs(
  tx: Transaction,
  version: number,
  { saved, moved, removed, variables, origin, project }: ConfigWrites,
  accountId: string | undefined,
): Promise<boolean> {
  const { rowCount } = await tx.query(
    `update hub set config_version = config_version + 1, config_changed_at = clock_timestamp(),
       project_folder = coalesce($2, project_folder)
     where config_version = $1`,
    [version, project?.folder],
  );
  if (rowCount === 0) return false;

  await tx.query(
    `insert into config (kind, id, text, file, updated_by, revision)
     select *, $5, $6 from unnest($1::text[], $2::text[], $3::text[], $4::text[])
     on conflict (kind, id) do update
     set text = excluded.text, file = excluded.file, updated_by = excluded.updated_by, updated_at = now(),
       revision = excluded.revision`,
    [...columns(saved, 'kind', 'id', 'text', 'file'), accountId, version + 1],
  );
  await tx.query(
    'update config set file = moved.file from unnest($1::text[], $2::text[], $3::text[]) moved (kind, id, file) where (config.kind, config.id) = (moved.kind, moved.id)',
    columns(moved, 'kind', 'id', 'file'),
  );
  const changes: { kind: string; id: string; text?: string }[] = [
    ...saved,
    ...removed.map(({ kind, id }) => ({ kind, id })),
    ...Array.from(variables, ([id, text]) => ({ kind: 'variable', id, text })),
  ];
  await tx.query(
    `insert into config_change (kind, id, text, changed_by, revision, origin)
     select *, $4, $5, $6 from unnest($1::text[], $2::text[], $3::text[])`,
    [...columns(changes, 'kind', 'id', 'text'), accountId, version + 1, origin],
  );
  await tx.query(
    'delete from config where (kind, id) in (select * from unnest($1::text[], $2::text[]))',
    columns(removed, 'kind', 'id'),
  );
  await tx.query('delete from variable where name = any($1)', [[...variables.keys()]]);
  await tx.query(
    'insert into variable select * from unnest($1::text[], $2::text[]) given (name, value) where value is not null',
    [[...variables.keys()], [...variables.values()]],
  );
  if (project) {
    await tx.query('delete from project_item');
    await tx.query(
      'insert into project_item select * from unnest($1::text[], $2::text[], $3::text[])',
      columns(project.items, 'kind', 'id', 'text'),
    );
  }
  return true;
}

export async function dropSecretsOf(tx: Transaction, systemIds: readonly string[]): Promise<void> {
  await tx.query('delete from secret where system_id = any($1)', [systemIds]);
  // A plugin's session is kept under its system's id, a slash, and whose it is.
  await tx.query(`delete from system_memory where split_part(system_id, '/', 1) = any($1)`, [systemIds]);
}
