import { readProject } from '@tahini/config';
import { Hub, loadProject } from '@tahini/engine';
import { Store } from '@tahini/store';
import { loadPlugins } from '../hub/load-plugins';
import { sharedKey, sharedSetting } from '../hub/service-settings';
import { say, sayFindings } from '../messages';

export async function prepare(folder: string | undefined, { profile }: { profile?: string }): Promise<void> {
  const [databaseUrl, key] = [sharedSetting('DATABASE_URL'), sharedKey()];
  const project = folder === undefined ? undefined : await readProject(folder, profile);
  const store = await Store.open(databaseUrl);
  try {
    const hub = new Hub({ store, key, plugins: await loadPlugins(folder) });
    await hub.vault.refuseRetiredKey();
    if (project) sayFindings(await loadProject(hub, project, say));
    say('The database is up to date.');
  } finally {
    await store.close();
  }
}
