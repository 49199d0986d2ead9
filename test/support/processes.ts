import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The processes that run now. One that is exiting, and so shows in brackets, or that is not reaped yet does not count. */
export const processes = () =>
  execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state, program]) => state && !state.startsWith('Z') && !program?.startsWith('['))
    .map(([pid, parent, , ...args]) => ({ pid: +pid, parent: +parent, args }));

export const running = (pids) => processes().filter(({ pid }) => pids.includes(pid));

export const serverPids = (folder) =>
  ['postgres', 'redis'].map((name) => Number(readFileSync(join(folder, `servers/${name}.pid`), 'utf8')));
