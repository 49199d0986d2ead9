// Starts the Postgres and Redis that all tests of a run share.
import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compile } from '../../scripts/setup.mjs';

export default async function startServers() {
  // Jest maps no module names here, so it cannot load the launcher itself.
  const { administer, openServers } = await import(
    pathToFileURL(await compile('libs/launcher/src/index.ts'))
  );
  const dataDir = await mkdtemp(join(tmpdir(), 'tahini-test-'));
  const servers = await openServers({ dataDir, say: console.error });

  const { DATABASE_URL = '', REDIS_URL = '' } = process.env;
  if (!DATABASE_URL) {
    // Each test drops a database, which waits for the disk. Tests of crashes have servers of their own.
    await administer(servers.databaseUrl, 'alter system set fsync = off');
    await administer(servers.databaseUrl, 'select pg_reload_conf()');
  }
  const template = `tahini_test_${randomBytes(8).toString('hex')}`;
  process.env.TAHINI_TEST_TEMPLATE = template;
  process.env.TAHINI_TEST_DATABASE_URL = servers.databaseUrl;
  process.env.TAHINI_TEST_REDIS_URL = servers.redisUrl;
  // Or a command that a test runs on a data folder of its own would write to the developer's database.
  delete process.env.DATABASE_URL;
  delete process.env.REDIS_URL;

  globalThis.stopServers = async () => {
    Object.assign(process.env, { DATABASE_URL, REDIS_URL });
    await administer(servers.databaseUrl, `drop database if exists ${template}`);
    await servers.close();
    await rm(dataDir, { recursive: true });
  };
}
