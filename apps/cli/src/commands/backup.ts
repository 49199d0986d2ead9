import { keyFits } from '@tahini/engine';
import { Problem } from '@tahini/problem';
import { dumpDatabase, readAppliedMigrations } from '@tahini/store';
import { describeContents } from '../backup/contents';
import { backupTarget, STANDARD, writeBackup } from '../backup/file';
import { encodeBackup } from '../backup/format';
import { explainOutage } from '../backup/outage';
import { findHubKey } from '../hub/hub-key';
import { noHub, requireDatabase, withStore } from '../hub/open-store';
import { say } from '../messages';
import { stopSignal } from '../stop-signal';

export interface BackupOptions {
  dataDir: string;
  withoutKey?: boolean;
}

const keyNeeded = (problem: string): Problem =>
  new Problem('backup-key', {
    problem: `${problem} A restore would not bring the secrets back.`,
    remedy:
      "Name the hub's data folder with --data-dir, or set its TAHINI_KEY. If you keep the key elsewhere, use --without-key.",
  });

export async function backup(file: string, { dataDir, withoutKey }: BackupOptions): Promise<void> {
  requireDatabase(dataDir);
  const signal = stopSignal();
  const target = await backupTarget(file);
  const key = withoutKey ? undefined : await findHubKey(dataDir);
  // Whoever gives the key as a variable has chosen to keep it off the disk.
  const savedKey = process.env.TAHINI_KEY === undefined ? key?.toString() : undefined;
  const contents = await withStore(
    dataDir,
    async (store) => {
      if (!(await readAppliedMigrations(store))) throw noHub(dataDir);
      const { tx, layout, rows } = await dumpDatabase(store, signal);
      if (!withoutKey && !(await keyFits(store, key, tx)))
        throw keyNeeded(key ? "The key is not this hub's." : "The hub's key is not here.");
      const contents = await describeContents(tx);
      const manifest = {
        version: process.env.TAHINI_VERSION!,
        takenAt: new Date().toISOString(),
        key: savedKey,
        layout,
      };
      await writeBackup(target, encodeBackup(manifest, rows), signal);
      return contents;
    },
    { migrates: false },
  ).catch(explainOutage);
  say(`Saved ${contents}${file === STANDARD ? '' : ` in ${file}`}.`);
  say(
    savedKey
      ? "The backup holds the hub's key: whoever reads it has every secret, and can act as an administrator. Guard it as you do the data folder, or use --without-key."
      : "The backup does not hold the hub's key. Keep the key safe: a restore needs it as TAHINI_KEY.",
  );
}
