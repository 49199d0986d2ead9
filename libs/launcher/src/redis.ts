import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { connect } from 'node:net';
import { findOrInstall } from './install';
import type { ServerKind } from './private-server';
import type { Program } from './program';

export const OLDEST_REDIS = '6.2';

export const redisProgram: Program = {
  title: `Redis ${OLDEST_REDIS} or later`,
  commands: ['redis-server'],
  folders: [],
  accepts: (version) => Number(/v=(\d+\.\d)/.exec(version)?.[1]) >= Number(OLDEST_REDIS),
  packages: { conda: 'redis-server', apt: 'redis-server', brew: 'redis' },
  otherwise: 'Or set REDIS_URL to use an existing server.',
};

const settings = {
  port: '0',
  unixsocket: 'redis.sock',
  unixsocketperm: '700',
  // Postgres is the truth: the queues are rebuilt from it.
  save: '',
  appendonly: 'no',
  'maxmemory-policy': 'noeviction',
};

export const redis: ServerKind = {
  name: 'Redis',
  variable: 'REDIS_URL',
  url: (socketDir) => `${socketDir}/${settings.unixsocket}`,

  async connect(path) {
    const socket = connect(path).on('error', () => undefined);
    await once(socket, 'connect');
    return socket.resume();
  },

  async prepare(folder, _lock, say) {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const options = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
    return { command: [await findOrInstall(redisProgram, say), ...options], cwd: folder };
  },
};
