import { hasServers, openPostgres } from '@tahini/launcher';
import { Problem } from '@tahini/problem';
import { Store } from '@tahini/store';
import { say } from '../messages';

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

/** For a command that only reads, and so must not make a hub where there is none. */
export function requireDatabase(dataDir: string): void {
  if (!hasServers(dataDir) && !process.env.DATABASE_URL) throw noHub(dataDir);
}

/** For a command that needs Postgres only. It shares the servers of a hub that is running. */
export async function withStore<Result>(
  dataDir: string,
  work: (store: Store) => Promise<Result>,
  options?: { name?: string; migrates?: boolean },
): Promise<Result> {
  const postgres = await openPostgres({ dataDir, say });
  try {
    const store = await Store.open(postgres.databaseUrl, options);
    return await work(store).finally(() => store.close());
  } finally {
    await postgres.close();
  }
}
