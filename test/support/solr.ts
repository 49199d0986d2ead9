import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { findOrInstall, type Program } from '@tahini/launcher';
import { createFolder } from './folder';
import { freePort } from './free-port.mjs';
import { QUICK_JAVA, startServer } from './server-process';

const program: Program = {
  title: 'Solr',
  // Solr's own script needs a Java on the PATH, so this looks for the Java that conda-forge puts beside it.
  commands: ['../lib/jvm/bin/java'],
  folders: [],
  accepts: (version) => version.includes('openjdk'),
  packages: { conda: 'apache-solr=9.10.1' },
  otherwise: 'The tests install it with micromamba, mamba or conda, if one is on the PATH.',
};

/** Solr's folder, and a command that starts the Java beside it quickly. */
export async function findSolr() {
  const file = await findOrInstall(program, console.error);
  const java = [file, '-Xmx512m', ...QUICK_JAVA];
  return { home: join(file, '../../../../libexec/apache-solr'), java };
}

/** A Solr with one core, which guesses the types of new fields. `url` is the core's. */
export async function startSolr() {
  const { home, java } = await findSolr();
  const folder = await createFolder({ 'docks/core.properties': '', 'logs/.keep': '' });
  await cp(join(home, 'server/solr/configsets/_default/conf'), join(folder.path, 'docks/conf'), {
    recursive: true,
  });
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/solr/docks`;
  const settings = {
    'jetty.port': port,
    'solr.jetty.host': '127.0.0.1',
    host: '127.0.0.1',
    'solr.solr.home': folder.path,
    'solr.install.dir': home,
    'solr.log.dir': join(folder.path, 'logs'),
    'java.io.tmpdir': folder.path,
  };
  const properties = Object.entries(settings).map(([name, value]) => `-D${name}=${value}`);
  const server = await startServer(
    [...java, ...properties, '-jar', 'start.jar', '--module=http'],
    async () => (await fetch(`${url}/select?q=*:*`)).ok,
    { cwd: join(home, 'server') },
  );
  return {
    url,
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}
