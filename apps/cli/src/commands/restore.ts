import { existsSync } from 'node:fs';
import { keyFits } from '@tahini/engine';
import { COMMAND_CALLER_ID } from '@tahini/keys';
import { Problem } from '@tahini/problem';
import {
  appendLogEntry,
  HubRow,
  refuseNewerBackup,
  restoreDatabase,
  type Store,
  type Transaction,
} from '@tahini/store';
import { describeContents } from '../backup/contents';
import { readBackup, STANDARD, verifyBackup } from '../backup/file';
import type { Manifest } from '../backup/format';
import { explainOutage } from '../backup/outage';
import { findHubKey, installHubKey, loadHubKey } from '../hub/hub-key';
import { withStore } from '../hub/open-store';
import { say } from '../messages';

export interface RestoreOptions {
  dataDir: string;
  keepId?: boolean;
  trial?: boolean;
  withoutKey?: boolean;
}

/** Leaves the hub with a key that opens its secrets, or refuses. Gives what the user should know. */
async function settleKey(
  store: Store,
  tx: Transaction,
  { key: saved }: Manifest,
  { dataDir, withoutKey, hadHub }: RestoreOptions & { hadHub: boolean },
): Promise<string | undefined> {
  const isGiven = process.env.TAHINI_KEY !== undefined;
  const present = await findHubKey(dataDir);
  const key = saved === undefined || isGiven ? present : Buffer.from(saved);
  const fits = await keyFits(store, key, tx);
  if (!fits && !withoutKey) {
    throw new Problem('backup-key', {
      problem: `The backup's secrets are sealed with a key that ${key ? 'is not the one given' : 'it does not hold'}.`,
      remedy: saved
        ? 'Unset TAHINI_KEY, and the key in the backup is used.'
        : 'Set TAHINI_KEY to the key that the hub had. If it is lost, use --without-key, and set each secret again.',
    });
  }
  if (!key) await loadHubKey(dataDir);
  if (!fits) return 'The secrets cannot be read. Set each again.';
  if (!key || present?.equals(key)) return undefined;
  if (present && process.env.DATABASE_URL && !hadHub) {
    throw new Problem('backup-key', {
      kind: 'conflict',
      at: { file: dataDir },
      problem: 'This folder has the key of another hub.',
      remedy: 'Name a new folder with --data-dir.',
    });
  }
  return installHubKey(dataDir, key);
}

export async function restore(file: string, options: RestoreOptions): Promise<void> {
  // So that a bad file is refused before a server starts. From a pipe, the transaction alone guards against one.
  if (file !== STANDARD) await verifyBackup(file);
  await readBackup(file, async (manifest, reader) => {
    refuseNewerBackup(manifest.layout, manifest.version);
    const work = async (store: Store): Promise<void> => {
      let keyNote: string | undefined;
      await restoreDatabase(store, manifest.layout, {
        keepsId: options.keepId,
        isTrial: options.trial,
        nextRows: () => reader.part(),
        async beforeCommit(tx, replaced) {
          await reader.end();
          const message = `Restored the backup of ${manifest.takenAt}${options.trial ? ', as a trial' : ''}.`;
          await appendLogEntry(tx, { kind: 'audit', path: 'hub', message, accountId: COMMAND_CALLER_ID });
          keyNote = await settleKey(store, tx, manifest, { ...options, ...replaced });
        },
      });
      say(`Restored ${await describeContents(store)}, as of ${manifest.takenAt}.`);
      if (keyNote) say(keyNote);
      const { projectFolder } = (await store.orm.manager.find(HubRow))[0]!;
      if (projectFolder !== null && !existsSync(projectFolder))
        say(
          `The project was in ${projectFolder}. If pipes read its files, start the hub with its new folder.`,
        );
      say(
        options.trial
          ? 'Nothing in this hub starts by itself. What you start by hand sends to the same systems as the original.'
          : 'Once the hub starts, its pipes go on, and send to the same systems as those of the original.',
      );
    };
    await withStore(options.dataDir, work, { name: 'tahini restore', migrates: false }).catch(explainOutage);
  });
}
