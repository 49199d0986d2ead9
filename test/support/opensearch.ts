import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findOrInstall, type Program } from '@tahini/launcher';
import { createFolder } from './folder';
import { freePort } from './free-port.mjs';
import { QUICK_JAVA, startServer } from './server-process';

const homeBeside = (java) => join(java, '../../../../libexec/opensearch');

const program: Program = {
  title: 'OpenSearch',
  // Its own script starts Java several times to work out the options, so this looks for the Java beside it.
  commands: ['../lib/jvm/bin/java'],
  folders: [],
  accepts: (version, file) => version.includes('openjdk') && existsSync(homeBeside(file)),
  packages: { conda: 'opensearch=3.5.0' },
  otherwise: 'Or set TAHINI_TEST_ELASTICSEARCH_URL to a server that the tests may fill.',
};

const modules = ['transport-netty4', 'reindex', 'analysis-common', 'lang-painless'];

async function launch(javaOptions) {
  const java = await findOrInstall(program, console.error);
  const installed = homeBeside(java);
  const folder = await createFolder({
    'config/opensearch.yml': '',
    'config/log4j2.properties': [
      'appender.console.type = Console',
      'appender.console.name = console',
      'rootLogger.level = warn',
      'rootLogger.appenderRef.console.ref = console',
    ].join('\n'),
  });
  const home = folder.path;
  for (const name of ['plugins', 'logs', 'tmp']) await mkdir(join(home, name));
  await symlink(join(installed, 'lib'), join(home, 'lib'));
  for (const name of modules)
    await cp(join(installed, 'modules', name), join(home, 'modules', name), { recursive: true });
  const account = process.geteuid() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  if (account) await promisify(execFile)('chown', ['-hR', `${account.uid}:${account.gid}`, home]);

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const settings = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': port,
    'transport.port': await freePort(),
    'cluster.routing.allocation.disk.threshold_enabled': false,
    'bootstrap.system_call_filter': false,
  };
  const server = await startServer(
    [
      ...[java, '-Xms512m', '-Xmx512m', ...javaOptions, '-cp', join(installed, 'lib/*')],
      `-Xbootclasspath/a:${join(installed, 'agent/opensearch-agent-bootstrap-3.5.0-SNAPSHOT.jar')}`,
      `-Dopensearch.path.home=${home}`,
      `-Dopensearch.path.conf=${join(home, 'config')}`,
      `-Djava.io.tmpdir=${join(home, 'tmp')}`,
      ...['-Dopensearch.distribution.type=tar', '-Dlog4j2.disable.jmx=true'],
      'org.opensearch.bootstrap.OpenSearch',
      ...Object.entries(settings).map(([name, value]) => `-E${name}=${value}`),
    ],
    async () => (await fetch(`${url}/_cluster/health?wait_for_status=yellow`)).ok,
    { ...account, cwd: home },
  );
  return {
    url,
    async stop() {
      await server[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}

/** One node, or the server without a login that TAHINI_TEST_ELASTICSEARCH_URL names. */
export async function startOpenSearch({ javaOptions = QUICK_JAVA } = {}) {
  const given = process.env.TAHINI_TEST_ELASTICSEARCH_URL?.replace(/\/$/, '');
  const { url, stop } = given ? { url: given, stop: async () => {} } : await launch(javaOptions);

  /** Gives the JSON of a success, and throws otherwise. */
  async function call(method, path, body?) {
    const response = await fetch(`${url}/${path}`, {
      method,
      headers: { 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }
  return {
    url,
    call,
    /** Tests run side by side, and a given server may have been used before. */
    newName: (stem) => `${stem}-${randomUUID().slice(0, 8)}`,
    /** All that the index holds by now, as entities in the order of their ids. */
    async documents(index) {
      await call('POST', `${index}/_refresh`);
      const { hits } = await call('POST', `${index}/_search`, { size: 10_000 });
      return hits.hits
        .map(({ _id, _source }) => ({ _id, ..._source }))
        .sort((a, b) => (a._id < b._id ? -1 : 1));
    },
    [Symbol.asyncDispose]: stop,
  };
}
