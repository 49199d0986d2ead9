import { join } from 'node:path';
import { findOrInstall, type Program } from '@tahini/launcher';
import { loopbackCertificate } from './certificate';
import { createFolder } from './folder';
import { freePort } from './free-port.mjs';
import { isListening, startServer } from './server-process';

const program: Program = {
  title: 'Mailpit',
  commands: ['mailpit'],
  folders: [],
  // Its "version" command asks the internet for the latest release.
  versionArgument: '--help',
  accepts: (help) => help.includes('--disable-version-check'),
  packages: { conda: 'mailpit', brew: 'mailpit' },
  otherwise: 'The tests install it with micromamba, mamba or conda, if one is on the PATH.',
};

/**
 * An SMTP server at 127.0.0.1 that keeps what it is sent. With `hasTls` it offers STARTTLS with `certificate`.
 * With `login` it asks for that. `flags` are Mailpit's own.
 */
export async function startMailpit({ hasTls = false, login = undefined, flags = [] } = {}) {
  const file = await findOrInstall(program, console.error);
  const [port, webPort] = [await freePort(), await freePort()];
  const tls = hasTls ? await loopbackCertificate() : undefined;
  const folder = await createFolder({
    ...tls,
    ...(login && { users: `${login.username}:${login.password}` }),
  });
  const path = (name) => join(folder.path, name);
  const api = (route, init?) => fetch(`http://127.0.0.1:${webPort}/api/v1/${route}`, init);
  const server = await startServer(
    [
      file,
      ...['--smtp', `127.0.0.1:${port}`, '--listen', `127.0.0.1:${webPort}`, '--database', path('mail.db')],
      ...['--disable-version-check', '--smtp-disable-rdns', '--quiet'],
      ...(tls ? ['--smtp-tls-cert', path('cert'), '--smtp-tls-key', path('key')] : []),
      ...(login ? ['--smtp-auth-file', path('users'), ...(tls ? [] : ['--smtp-auth-allow-insecure'])] : []),
      ...flags,
    ],
    async () => (await api('messages')).ok && isListening(port),
  );
  const get = async (route) => (await api(route)).json();
  return {
    port,
    certificate: tls?.cert,
    api,
    /** Oldest first, with Mailpit's `From`, `To`, `Bcc`, `Subject`, `Text` and `HTML`, and all `headers`. */
    async messages() {
      const { messages } = await get('messages?limit=500');
      const whole = async ({ ID }) => ({
        ...(await get(`message/${ID}`)),
        headers: await get(`message/${ID}/headers`),
      });
      return Promise.all(messages.reverse().map(whole));
    },
    clear: () => api('messages', { method: 'DELETE' }),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}
