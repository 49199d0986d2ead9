import { execFile } from 'node:child_process';
import { chmod, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { findOrInstall, postgresProgram } from '@tahini/launcher';
import { loopbackCertificate } from './certificate';
import { createFolder } from './folder';
import { freePort } from './free-port.mjs';
import { startServer } from './server-process';

const run = promisify(execFile);

/** As `startMariaDb`. Unlike the hub's own Postgres, it listens on a port and asks for a password. */
export async function startPostgres({ hasTls = false } = {}) {
  const account = process.geteuid() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  const postgres = await findOrInstall({ ...postgresProgram(undefined), account }, console.error);
  const tls = hasTls ? await loopbackCertificate() : undefined;
  const login = { host: '127.0.0.1', port: await freePort(), database: 'postgres', password: 'p@ss:/#%41 x' };
  const folder = await createFolder({ ...tls, password: login.password });
  const path = (name) => join(folder.path, name);
  if (tls) await chmod(path('key'), 0o600);
  if (account) await run('chown', ['-R', `${account.uid}:${account.gid}`, folder.path]);

  const options = { ...account, cwd: '/' };
  const cluster = ['--username=hub', `--pwfile=${path('password')}`, '--auth=scram-sha-256', '--no-sync'];
  const initdb = join(dirname(await realpath(postgres)), 'initdb');
  await run(initdb, ['-D', path('data'), ...cluster, '--encoding=UTF8', '--locale=C'], options);

  let client;
  const server = await startServer(
    [
      ...[postgres, '-D', path('data'), '-h', login.host, '-p', String(login.port), '-k', ''],
      ...(tls ? ['--ssl=on', `--ssl_cert_file=${path('cert')}`, `--ssl_key_file=${path('key')}`] : []),
    ],
    async () => {
      client = new pg.Client({ ...login, user: 'hub' });
      await client.connect();
      return true;
    },
    options,
  );
  return {
    system: { type: 'system:postgresql', ...login, username: 'hub', custom_ca_pem_chain: tls?.cert },
    query: async (text) => (await client.query(text)).rows,
    async [Symbol.asyncDispose]() {
      await client.end();
      await server[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}
