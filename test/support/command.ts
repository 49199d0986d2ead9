import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { atFileEnd } from './file-end';

const built = fileURLToPath(new URL('../../dist/tahini.js', import.meta.url));

/** A test's hub lives too short a time for optimized code, or a heap that grows by steps, to earn back what they cost. */
export const HUB_FLAGS = ['--no-opt', '--min-semi-space-size=16', '--initial-old-space-size=200'];

/** Starts the built command. `ended` gives its status and all that it printed. */
export function spawnTahini(args, { env = {}, cwd = undefined, program = built } = {}) {
  const flags = ['start', 'serve'].includes(args[0]) ? HUB_FLAGS : [];
  const child = spawn(process.execPath, [...flags, program, ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  atFileEnd(() => child.kill());
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const ended = once(child, 'close').then(([status]) => ({ status, ...output }));
  return { child, output, ended };
}

export function tahini(args, { input = '', ...options } = {}) {
  const { child, ended } = spawnTahini(args, options);
  child.stdin.on('error', () => undefined).end(input);
  return ended;
}

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
