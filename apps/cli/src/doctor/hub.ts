import { existsSync } from 'node:fs';
import { Vault } from '@tahini/engine';
import {
  compareMigrations,
  HubRow,
  listWorkers,
  readHubState,
  readQueueFigures,
  type Store,
} from '@tahini/store';
import { findHubKey } from '../hub/hub-key';
import { fail, type Finding, ok, troublesOr, warn } from './finding';
import { keyFileTroubles } from './machine';

const LONG_QUEUED_SECONDS = 300;
const NAMED_SECRETS = 5;

export function checkMigrations(applied: string[]): Finding[] {
  const { pending, unknown } = compareMigrations(applied);
  return troublesOr(
    `All ${applied.length} are applied.`,
    unknown.length > 0
      ? fail(
          'The database was written by a newer version of Tahini.',
          'Upgrade Tahini, or restore an earlier backup.',
        )
      : pending.length > 0 &&
          warn(
            `The next start applies ${pending.length} more, and no older version opens the database then.`,
            'Run "tahini backup" first.',
          ),
  );
}

/** Without a store, there is no hub to try the key on. */
export async function checkKey(dataDir: string, store?: Store): Promise<Finding[]> {
  const key = await findHubKey(dataDir);
  const troubles = await keyFileTroubles(dataDir);
  if (!store)
    return troublesOr(key ? 'There is one.' : 'There is none here. A new hub makes one.', ...troubles);
  const remedy = "Name the hub's data folder with --data-dir, or set its TAHINI_KEY.";
  if (!key) return [fail("The hub's key is not here.", remedy)];
  const vault = new Vault(store, key);
  await vault.refuseRetiredKey();
  const { unreadable, total } = await vault.findUnreadable();
  const names = unreadable
    .slice(0, NAMED_SECRETS)
    .map(({ systemId, name }) => [systemId, name].filter(Boolean).join('/'));
  return troublesOr(
    total > 0
      ? `It opens all that is sealed (${total}).`
      : 'There is one, and nothing is sealed with it yet.',
    unreadable.length > 0 &&
      fail(
        `It does not open ${unreadable.length} of ${total} sealed values, among them ${names.join(', ')}.`,
        `${remedy} If that key is lost, set the secrets again.`,
      ),
    ...troubles,
  );
}

export async function checkWorkers(store: Store): Promise<Finding[]> {
  const count = (await listWorkers(store)).filter(({ isSilent }) => !isSilent).length;
  if (count === 0)
    return [warn('No worker reports, so no pipe runs.', 'Start the hub, unless you meant it to be stopped.')];
  const { longestQueuedSeconds: seconds } = (await readQueueFigures(store)).find(
    ({ queue }) => queue === 'pipes',
  )!;
  return troublesOr(
    `${count} at work.`,
    seconds > LONG_QUEUED_SECONDS &&
      warn(
        `A run has been queued for ${Math.round(seconds / 60)} minutes.`,
        'Add workers, and check that they reach Redis.',
      ),
  );
}

export async function checkTrial(store: Store): Promise<Finding[]> {
  const { isTrial } = await readHubState(store);
  const remedy = 'To put it to use, restore a backup of it without --trial.';
  return isTrial ? [warn('The hub is a trial, so nothing in it starts by itself.', remedy)] : [];
}

export async function checkProject(store: Store): Promise<Finding[]> {
  const { projectFolder } = (await store.orm.manager.find(HubRow))[0]!;
  if (projectFolder === null) return [];
  return [
    existsSync(projectFolder)
      ? ok(`It is in ${projectFolder}.`)
      : warn(
          `${projectFolder} is not here, so no source can read its files.`,
          'Start the hub with the folder that the project has now.',
        ),
  ];
}
