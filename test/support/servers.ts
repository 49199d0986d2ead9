import { administer, createScratchDatabase, type ScratchDatabase } from '@tahini/launcher';

export type TestDatabase = ScratchDatabase;

/** The Postgres that all tests share. Keep apart with a database of your own. */
export const postgresUrl = (): string => process.env.TAHINI_TEST_DATABASE_URL!;

/** The Redis that all tests share. Keep apart with a key prefix, and never flush it. */
export const redisUrl = (): string => process.env.TAHINI_TEST_REDIS_URL!;

export const createDatabase = (): Promise<TestDatabase> => createScratchDatabase(postgresUrl());

async function makeTemplate(name: string): Promise<void> {
  const { Store } = await import('@tahini/store');
  const database = await createDatabase();
  await (await Store.open(database.url)).close();
  const rename = `alter database ${new URL(database.url).pathname.slice(1)} rename to ${name}`;
  // Another test file may have been first.
  await administer(postgresUrl(), rename).catch(() => database[Symbol.asyncDispose]());
}

/** With a hub's tables. Copying them takes a quarter of the time that the migrations do. */
export async function createHubDatabase(): Promise<TestDatabase> {
  const template = process.env.TAHINI_TEST_TEMPLATE!;
  const copy = (): Promise<TestDatabase> =>
    createScratchDatabase(postgresUrl(), `template ${template} strategy file_copy`);
  const database = await copy().catch(() => makeTemplate(template).then(copy));
  // The id keeps hubs apart in Redis.
  await administer(database.url, 'update hub set id = gen_random_uuid()');
  return database;
}
