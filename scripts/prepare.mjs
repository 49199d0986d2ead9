// Builds what a package must hold: before "npm pack", and in the clone that npm makes for an install from a git URL.
import { cpSync, existsSync, mkdirSync, realpathSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
const { INIT_CWD = root, npm_config_global_prefix: prefix = '', npm_package_name: name = '' } = process.env;
// npm also runs this after each install in a checkout, and in an installed package that a plugin links to.
const isOwnInstall = `${realpathSync(INIT_CWD)}/`.startsWith(`${root}/`);

const globalFolder = join(prefix, 'lib/node_modules', name);

/**
 * npm passes --global on to the install that it runs in its clone. That one puts a link to the clone, which is about to
 * be deleted, in place of the package's folder and the dependencies that are being unpacked there.
 */
const isLinkedByMistake =
  /\/git-clone[^/]*$/.test(root) && existsSync(globalFolder) && realpathSync(globalFolder) === root;

async function refillGlobalFolder(run) {
  for (const file of ['package.json', 'package-lock.json'])
    cpSync(join(root, file), join(globalFolder, file));
  process.exitCode = await run('npm', ['ci', '--omit=dev', '--ignore-scripts'], { cwd: globalFolder });
  rmSync(join(globalFolder, 'package-lock.json'));
}

if (existsSync(join(root, 'libs')) && (process.argv.includes('--always') || !isOwnInstall)) {
  // The settings of the outer command are not meant for the build's own installs.
  for (const key of ['global', 'location', 'prefix', 'omit', 'dry_run'])
    delete process.env[`npm_config_${key}`];
  // Before the build, or npm goes on unpacking into the clone.
  if (isLinkedByMistake) {
    unlinkSync(globalFolder);
    mkdirSync(globalFolder);
  }
  const { run, setUp } = await import('./setup.mjs');
  await setUp();
  if (isLinkedByMistake) await refillGlobalFolder(run);
}
