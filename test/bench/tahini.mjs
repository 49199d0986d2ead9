// Runs and measures the built command.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { summaryOfLines } from './summary.mjs';

const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const command = ['--require', path('peak-memory.cjs'), path('../../dist/tahini.js')];

/** Ends the commands that run, and refuses new ones. */
export const stopping = new AbortController();

/** `ended` gives the wall time and the peak memory, or throws if the command failed. */
export function spawnTahini(args, { env, stdin = 'ignore', stdout = 'pipe' } = {}) {
  stopping.signal.throwIfAborted();
  const start = performance.now();
  const child = spawn(process.execPath, [...command, ...args], {
    env: { ...process.env, ...env },
    stdio: [stdin, stdout, 'pipe', 'pipe'],
  });
  const stop = () => child.kill();
  stopping.signal.addEventListener('abort', stop);
  const ended = Promise.all([once(child, 'close'), text(child.stderr), text(child.stdio[3])]).then(
    ([[status, signal], stderr, kibibytes]) => {
      stopping.signal.removeEventListener('abort', stop);
      if (status !== 0) throw new Error(`tahini ${args[0]} ended with ${status ?? signal}. ${stderr}`);
      return { wall: (performance.now() - start) / 1000, memory: kibibytes * 1024 };
    },
  );
  return { child, ended };
}

export async function tahini(args, options) {
  const { child, ended } = spawnTahini(args, options);
  const printed = text(child.stdout);
  const figures = await ended.catch(async (error) =>
    Promise.reject(new Error(error.message + (await printed))),
  );
  return { ...figures, stdout: await printed };
}

export async function tahiniToFile(args, file) {
  const output = await open(file, 'w');
  return spawnTahini(args, { stdout: output.fd }).ended.finally(() => output.close());
}

/** `tahini run` on these pipes. `figures.tahini` is the sum of the times that it prints for them. */
export async function runPipes(project, ids, { dataDir, env }) {
  const args = ['run', project, '--data-dir', dataDir, ...ids.flatMap((id) => ['--pipe', id])];
  const { stdout, ...whole } = await tahini(args, { env });
  const line = /^ok +(\S+): read (\d+), wrote (\d+)(?: \((\d+) deleted\))?.* in ([\d.]+) (m?s)$/gm;
  const figures = { tahini: 0, ...whole };
  const counts = {};
  for (const [, id, read, written, deleted = 0, time, unit] of stdout
    .replace(/,(?=\d)/g, '')
    .matchAll(line)) {
    figures.tahini += unit === 's' ? Number(time) : time / 1000;
    counts[id] = { read: Number(read), written: Number(written), deleted: Number(deleted) };
  }
  if (!ids.every((id) => counts[id])) throw new Error(`tahini run printed no time for a pipe:\n${stdout}`);
  return { figures, counts };
}

/** The summary of every version that a dataset holds. */
export async function summaryOfDataset(id, { dataDir, env }) {
  const { child, ended } = spawnTahini(['export', id, '--history', '--deleted', '--data-dir', dataDir], {
    env,
  });
  const [summary] = await Promise.all([summaryOfLines(child.stdout), ended]);
  return summary;
}
