// Builds what a package must hold: before "npm pack", and in the clone that npm makes for an install from a git URL.
import { existsSync, realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
// npm also runs this after each install in a checkout, and in an installed package that a plugin links to.
const isOwnInstall = `${realpathSync(process.env.INIT_CWD ?? root)}/`.startsWith(`${root}/`);

if (existsSync(`${root}/libs`) && (process.argv.includes('--always') || !isOwnInstall)) {
  // The settings of the outer install, such as --global, are not meant for the build's own.
  for (const name of ['global', 'location', 'prefix', 'omit', 'dry_run'])
    delete process.env[`npm_config_${name}`];
  await (await import('./setup.mjs')).setUp();
}
