import { hasServers, openPostgres } from '@tahini/launcher';
import { Problem } from '@tahini/problem';
import { Store, type StoreOptions } from '@tahini/store';
import { say } from '../messages';
import { requireHubKey } from './hub-key';

export const noHub = (dataDir: string): Problem =>
  new Problem(
    'no-hub',
    process.env.DATABASE_URL
      ? { problem: 'There is no hub in the database that DATABASE_URL names.' }
      : {
          at: { file: dataDir },
          problem: 'There is no hub in this folder.',
          remedy: 'Name its data folder with --data-dir.',
        },
  );

/** A mistyped folder would otherwise become a new, empty hub. */
export function requireDatabase(dataDir: string): void {
  if (!hasServers(dataDir) && !process.env.DATABASE_URL) throw noHub(dataDir);
}

/** Gives the hub's key. TAHINI_KEY alone does not show that there is a hub. */
export async function requireHub(dataDir: string): Promise<Buffer> {
  const key = await requireHubKey(dataDir);
  requireDatabase(dataDir);
  return key;
}

/** For a command that needs Postgres only. It shares the servers of a hub that is running. */
export async function withStore<Result>(
  dataDir: string,
  work: (store: Store) => Promise<Result>,
  options?: StoreOptions,
): Promise<Result> {
  const postgres = await openPostgres({ dataDir, say });
  try {
    const store = await Store.open(postgres.databaseUrl, { migrates: 'if-unused', ...options });
    return await work(store).finally(() => store.close());
  } finally {
    await postgres.close();
  }
}
