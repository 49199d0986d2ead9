import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { findOrInstall, type Program } from '@tahini/launcher';
import { loopbackCertificate } from './certificate';
import { createFolder } from './folder';
import { freePort } from './free-port.mjs';
import { startServer } from './server-process';

const program: Program = {
  title: 'MariaDB',
  commands: ['mariadbd'],
  folders: ['/usr/sbin'],
  accepts: (version) => version.includes('MariaDB'),
  packages: { apt: 'mariadb-server', brew: 'mariadb' },
  otherwise: 'Or put the folder of mariadbd on the PATH.',
};

/**
 * A server with the empty database `shop`. `system` is the config of a system whose account may do anything, and
 * `query` runs statements as that account, giving rows as objects. With `hasTls` it offers TLS, which `system` trusts.
 */
export async function startMariaDb({ hasTls = false } = {}) {
  const mariadbd = await findOrInstall(program, console.error);
  const { createConnection } = await import('mysql2/promise');
  const tls = hasTls ? await loopbackCertificate() : undefined;
  const login = { host: '127.0.0.1', port: await freePort(), database: 'shop', password: 'p@ss:/#%41 x' };
  const folder = await createFolder({
    ...tls,
    init: `create database shop character set utf8mb4;
      create user hub@'127.0.0.1' identified by '${login.password}';
      grant all on *.* to hub@'127.0.0.1' with grant option;`,
  });
  const path = (name) => join(folder.path, name);
  const options = [
    '--no-defaults',
    `--datadir=${path('data')}`,
    '--skip-name-resolve',
    '--innodb-log-file-size=32M',
    ...(process.geteuid() === 0 ? ['--user=root'] : []),
  ];
  const install = join(dirname(mariadbd), '../bin/mariadb-install-db');
  await promisify(execFile)(install, [...options, '--skip-test-db']);

  let client;
  const server = await startServer(
    [
      mariadbd,
      ...options,
      ...['--bind-address=127.0.0.1', `--port=${login.port}`, `--socket=${path('socket')}`],
      `--init-file=${path('init')}`,
      ...(tls ? [`--ssl-cert=${path('cert')}`, `--ssl-key=${path('key')}`] : ['--skip-ssl']),
    ],
    async () => (client = await createConnection({ ...login, user: 'hub', multipleStatements: true })),
  );
  return {
    system: { type: 'system:mysql', ...login, username: 'hub', custom_ca_pem_chain: tls?.cert },
    query: async (text) => (await client.query(text))[0],
    async [Symbol.asyncDispose]() {
      await client.end();
      await server[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}
