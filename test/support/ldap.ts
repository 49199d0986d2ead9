import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findOrInstall, type Program } from '@tahini/launcher';
import { loopbackCertificate } from './certificate';
import { createFolder } from './folder';
import { freePort } from './free-port.mjs';
import { isListening, startServer } from './server-process';

const program: Program = {
  title: 'OpenLDAP',
  commands: ['slapd'],
  folders: ['/usr/sbin'],
  versionArgument: '-VV',
  accepts: (version) => /Debian|Ubuntu/.test(version),
  packages: { apt: 'slapd' },
  otherwise: "The tests need Debian's layout of its schemas and modules.",
};

const ldifOf = (entry) =>
  Object.entries(entry)
    .flatMap(([name, values]) =>
      [values].flat().map((each) => `${name}:: ${Buffer.from(each).toString('base64')}\n`),
    )
    .join('') + '\n';

/**
 * A directory under dc=example,dc=org, which holds `entries` and can be read with `login`. Like Active Directory, it
 * gives at most 1,000 entries without paging. `port` offers StartTLS, and `securePort` speaks TLS.
 */
export async function startLdap(entries) {
  const slapd = await findOrInstall(program, console.error);
  const { key, cert } = await loopbackCertificate();
  const login = { username: 'cn=hub,dc=example,dc=org', password: 'p@ss:/#%41 ø' };
  const folder = await createFolder({ key, cert, 'data/.keep': '' });
  const path = (name) => join(folder.path, name);
  const config = [
    ...['core', 'cosine', 'inetorgperson'].map((name) => `include /etc/ldap/schema/${name}.schema`),
    'modulepath /usr/lib/ldap',
    'moduleload back_mdb',
    `TLSCertificateFile ${path('cert')}`,
    `TLSCertificateKeyFile ${path('key')}`,
    'sizelimit size.soft=1000 size.hard=1000 size.prtotal=unlimited',
    'database mdb',
    'suffix dc=example,dc=org',
    `directory ${path('data')}`,
    'maxsize 4000000000',
    'access to * by users read by anonymous auth',
  ];
  function* ldif() {
    yield ldifOf({ dn: 'dc=example,dc=org', objectClass: 'domain', dc: 'example' });
    const objectClass = ['applicationProcess', 'simpleSecurityObject'];
    yield ldifOf({ dn: login.username, objectClass, cn: 'hub', userPassword: login.password });
    for (const entry of entries) yield ldifOf(entry);
  }
  await folder.write({ 'slapd.conf': config.join('\n') + '\n', 'entries.ldif': [...ldif()].join('') });
  await promisify(execFile)(slapd, ['-T', 'add', '-q', '-f', path('slapd.conf'), '-l', path('entries.ldif')]);
  const [port, securePort] = [await freePort(), await freePort()];
  const urls = `ldap://127.0.0.1:${port} ldaps://127.0.0.1:${securePort}`;
  const server = await startServer([slapd, '-d', '0', '-f', path('slapd.conf'), '-h', urls], () =>
    isListening(securePort),
  );
  return {
    port,
    securePort,
    certificate: cert,
    login,
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}
