// Exports the studio to dist/studio. Next writes only inside its own project, so the export is moved afterwards.
import { spawnSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { writeLicences } from '../../scripts/licences.mjs';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
const next = fileURLToPath(import.meta.resolve('next/dist/bin/next'));
console.log('Building the studio.');
const { status, stdout } = spawnSync(process.execPath, [next, 'build'], {
  env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1' },
  // What Next prints for a good build is of no use to whoever starts a hub.
  stdio: ['ignore', 'pipe', 'inherit'],
});
if (status !== 0) {
  console.error(String(stdout));
  process.exit(status ?? 1);
}

rmSync('../../dist/studio', { recursive: true, force: true });
cpSync('out', '../../dist/studio', { recursive: true });
writeLicences('../..', '../../dist/studio/licences.json');
rmSync('out', { recursive: true });
