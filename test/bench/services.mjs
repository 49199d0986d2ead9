// A hub of separate services, on throwaway servers.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compile } from '../../scripts/setup.mjs';
import { planServices } from '../support/services.mjs';
import { client } from './hub.mjs';
import { tahini } from './tahini.mjs';

/** Loads the project, and gives the work services that it is to start, and a client for each gateway. */
export async function withServices(project, options, work) {
  const { openServers } = await import(pathToFileURL(await compile('libs/launcher/src/index.ts')));
  const servers = await openServers({ dataDir: join(project, '.tahini'), say: console.error });
  const env = { DATABASE_URL: servers.databaseUrl, REDIS_URL: servers.redisUrl, TAHINI_KEY: randomUUID() };
  const services = await planServices({ ...env, TAHINI_LOG_LEVEL: 'warn' }, options);
  try {
    await tahini(['prepare', project], { env });
    const token = (await tahini(['token'], { env })).stdout.trim();
    const gateways = services.named('gateway').map(({ url }) => ({ url, ...client(url, token) }));
    return await work({ services, gateways, token });
  } finally {
    await services.stop();
    await servers.close();
  }
}
