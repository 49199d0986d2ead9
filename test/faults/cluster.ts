import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { Redis } from 'ioredis';
import pg from 'pg';
import { openServers } from '@tahini/launcher';
import { LOCK } from '@tahini/store';
import { configFiles, createFolder, eventually, running, serverPids, startHub } from '@tahini/testing';

/** Hubs that share a Postgres and a Redis which no other test uses. A server that ends is started again. */
export async function startCluster(configs, size = 1) {
  const folder = await createFolder(configFiles(...configs));
  const dataDir = join(folder.path, '.tahini');
  const servers = await openServers({ dataDir, say: () => undefined });
  const env = {
    DATABASE_URL: servers.databaseUrl,
    REDIS_URL: servers.redisUrl,
    TAHINI_KEY: randomBytes(32).toString('base64'),
    TAHINI_WORKERS: '1',
  };
  const pool = new pg.Pool({ connectionString: servers.databaseUrl }).on('error', () => undefined);
  pool.on('connect', (client) => client.on('error', () => undefined));
  const redis = new Redis(servers.redisUrl, { maxRetriesPerRequest: null }).on('error', () => undefined);
  const sql = async (text, ...values) => (await pool.query(text, values)).rows;
  const hubs = [];

  async function endServer(index, signal, ping) {
    const pid = serverPids(dataDir)[index];
    expect(pid).toBeGreaterThan(1);
    process.kill(pid, signal);
    await eventually(() => expect(running([pid])).toEqual([]));
    await eventually(ping, 60_000);
  }

  const cluster = {
    hubs,
    redis,
    sql,
    async addHub() {
      hubs.push(await startHub({ project: folder.path, privateServers: true, env }));
      return hubs.at(-1);
    },
    /** SIGINT is a fast shutdown. */
    restartPostgres: (signal = 'SIGINT') => endServer(0, signal, () => sql('select')),
    killRedis: () => endServer(1, 'SIGKILL', () => redis.ping()),
    runs: (pipeId) =>
      sql('select status, trigger, error_code from run where pipe_id = $1 order by id', pipeId),
    /** Holds up the writing of a dataset's versions, or their reading too, until it is disposed of. */
    async hold(datasetId, { reads = false } = {}) {
      const [{ key }] = await sql('select key from dataset where id = $1', datasetId);
      const client = await pool.connect();
      await client.query('begin');
      // So that whoever waits for the table is a run.
      for (const lock of [LOCK.searchIndex, LOCK.upkeep])
        await client.query('select pg_advisory_xact_lock_shared($1)', [lock]);
      await client.query(`lock table entity_version_${key} in ${reads ? 'access exclusive' : 'share'} mode`);
      return {
        reached: () =>
          eventually(async () =>
            expect(
              await sql(
                'select from pg_locks where relation = $1::regclass and not granted',
                `entity_version_${key}`,
              ),
            ).not.toEqual([]),
          ),
        [Symbol.dispose]: () => client.release(true),
      };
    },
    async [Symbol.asyncDispose]() {
      for (const hub of hubs) hub.signal('SIGKILL');
      await Promise.all(hubs.map((hub) => hub[Symbol.asyncDispose]()));
      redis.disconnect();
      await pool.end();
      await servers.close();
      await folder[Symbol.asyncDispose]();
    },
  };
  try {
    while (hubs.length < size) await cluster.addHub();
  } catch (error) {
    await cluster[Symbol.asyncDispose]();
    throw error;
  }
  return cluster;
}

/** Every version of a dataset, oldest first. */
export async function history(hub, datasetId) {
  const { status, body } = await hub.request('GET', `/api/datasets/${datasetId}/entities`);
  expect(status).toBe(200);
  return body;
}
