// Builds what a package must hold: before "npm pack", and in the clone that npm makes for an install from a git URL.
import { cpSync, existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
const { INIT_CWD = root, npm_config_global_prefix: prefix = '', npm_package_name: name = '' } = process.env;
// npm also runs this after each install in a checkout, and in an installed package that a plugin links to.
const isOwnInstall = `${realpathSync(INIT_CWD)}/`.startsWith(`${root}/`);

/**
 * npm passes --global on to the install that it runs in its clone. That one puts a link to the clone, which is about to
 * be deleted, in place of the package's folder and the dependencies that were in it.
 */
async function mendGlobalFolder(run) {
  const folder = join(prefix, 'lib/node_modules', name);
  const isLink = lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!/\/git-clone[^/]*$/.test(root) || !isLink || !existsSync(folder) || realpathSync(folder) !== root)
    return;
  rmSync(folder);
  mkdirSync(folder);
  for (const file of ['package.json', 'package-lock.json']) cpSync(join(root, file), join(folder, file));
  process.exitCode = await run('npm', ['ci', '--omit=dev', '--ignore-scripts'], { cwd: folder });
  rmSync(join(folder, 'package-lock.json'));
}

if (existsSync(join(root, 'libs')) && (process.argv.includes('--always') || !isOwnInstall)) {
  // The settings of the outer command are not meant for the build's own installs.
  for (const key of ['global', 'location', 'prefix', 'omit', 'dry_run'])
    delete process.env[`npm_config_${key}`];
  const { run, setUp } = await import('./setup.mjs');
  await setUp();
  await mendGlobalFolder(run);
}
