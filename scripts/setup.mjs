// Gets a checkout ready to run. Nothing that npm installs may be imported at the top of this file.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const readJson = (file) => JSON.parse(readFileSync(join(root, file), 'utf8'));

/** Checks Node, installs the dependencies and builds, each only when needed. Exits if a step fails. */
export async function setUp() {
  checkNode();
  endWithParent();
  if (!isInstalled()) await npm('Installing dependencies.', ['ci', '--include=dev', '--include=optional']);

  const stamp = join(root, 'dist/.stamp');
  const sources = digest(sourceFiles());
  // The command counts too, so that a bundle made by hand from other sources is noticed.
  const state = () => `${sources} ${digest(['dist/tahini.js'])}`;
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === state()) return;
  rmSync(stamp, { force: true });
  await npm('Building.', ['run', 'build']);
  writeFileSync(stamp, state());
}

/** Runs a command in the checkout and gives its status. Signals that end this process reach it too. */
export async function run(command, args, options) {
  const child = spawn(command, args, { cwd: root, stdio: 'inherit', ...options });
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  const pass = (signal) => child.kill(signal);
  signals.forEach((signal) => process.on(signal, pass));
  const [status] = await once(child, 'exit');
  signals.forEach((signal) => process.off(signal, pass));
  return status ?? 1;
}

/** Compiles a TypeScript file of the checkout for plain Node, and gives the path of the result. */
export async function compile(file) {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [file],
    tsconfig: 'tsconfig.base.json',
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    write: false,
  });
  const compiled = join(root, 'node_modules/.cache/tahini', file.replace(/\.ts$/, '.mjs'));
  mkdirSync(dirname(compiled), { recursive: true });
  // Another test run may be reading the old one.
  writeFileSync(`${compiled}.${process.pid}`, outputFiles[0].contents);
  renameSync(`${compiled}.${process.pid}`, compiled);
  return compiled;
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

function checkNode() {
  const needed = readJson('package.json').engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(needed, 'en', { numeric: true }) < 0) {
    fail(
      `Tahini needs Node.js ${needed} or later, and this is ${process.versions.node}. See https://nodejs.org.`,
    );
  }
}

/** npm cannot pass on a kill -9, and does not pass on a hang-up. */
function endWithParent() {
  if (!process.env.npm_lifecycle_event) return;
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, 100).unref();
}

/** npm ends every install by listing what it installed, so one done by hand counts, and an interrupted one does not. */
function isInstalled() {
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(join(root, record))) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson('package-lock.json').packages).every(([path, wanted]) =>
    installed[path] ? installed[path].version === wanted.version : path === '' || wanted.optional,
  );
}

async function npm(message, args) {
  console.error(message);
  const status = await run('npm', args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) fail(`"npm ${args.join(' ')}" did not finish.`);
}

function sourceFiles() {
  const notSource = /^(\..*|node_modules|out|next-env\.d\.ts|.*\.(test\.ts|tsbuildinfo))$/;
  const walk = (folder) =>
    readdirSync(join(root, folder), { withFileTypes: true })
      .filter(({ name }) => !notSource.test(name))
      .flatMap((entry) => (entry.isDirectory() ? walk(join(folder, entry.name)) : join(folder, entry.name)));
  const settings = ['.swcrc', 'nx.json', 'package.json', 'package-lock.json', 'tsconfig.base.json'];
  const folders = ['apps', 'libs', 'plugins', 'scripts', 'services'];
  return [...settings, ...folders.filter((folder) => existsSync(join(root, folder))).flatMap(walk)];
}

function digest(files) {
  const hash = createHash('sha256');
  for (const file of files.filter((each) => existsSync(join(root, each)))) {
    hash.update(`\0${file}\0`).update(readFileSync(join(root, file)));
  }
  return hash.digest('hex');
}
