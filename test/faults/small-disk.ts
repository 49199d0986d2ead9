import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { open, rm } from 'node:fs/promises';
import { createFolder } from '@tahini/testing';

const UNSHARE = process.geteuid?.() === 0 ? ['--mount'] : ['--mount', '--map-root-user'];

export const canMount =
  spawnSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']).status === 0;

/** A real file system, in the mount namespace of a process that ends with this one. So no crash leaves it behind. */
export async function mountSmallDisk(megabytes) {
  const folder = await createFolder();
  const script = `mount -t tmpfs -o size=${megabytes}m tmpfs "$1" && echo && exec cat`;
  const holder = spawn('unshare', [...UNSHARE, 'sh', '-c', script, 'sh', folder.path]);
  await once(holder.stdout, 'data');
  const path = `/proc/${holder.pid}/root${folder.path}`;
  return {
    path,
    async fill() {
      await using file = await open(`${path}/filler`, 'a');
      await file.appendFile(Buffer.alloc(megabytes << 20)).catch((error) => {
        if (error.code !== 'ENOSPC') throw error;
      });
    },
    free: () => rm(`${path}/filler`),
    async [Symbol.asyncDispose]() {
      holder.stdin.end();
      await once(holder, 'close');
      await folder[Symbol.asyncDispose]();
    },
  };
}
