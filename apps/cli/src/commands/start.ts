import { once } from 'node:events';
import { readProject } from '@tahini/config';
import { loadProject, readRetention } from '@tahini/engine';
import { setUpJournal } from '@tahini/journal';
import { openServers, prepareDataDir } from '@tahini/launcher';
import { loadHubKey } from '../hub/hub-key';
import { loadPlugins, sayInitFailures } from '../hub/load-plugins';
import { openHub } from '../hub/open-hub';
import { Parts } from '../hub/parts';
import { removeContainers } from '../hub/remove-containers';
import { invitationWith, serveHub } from '../hub/serve';
import { startWorkerThreads, workerCount } from '../hub/worker-threads';
import { say, sayFindings } from '../messages';
import { stopSignal } from '../stop-signal';

export interface StartOptions {
  port: number;
  host: string;
  dataDir: string;
  profile?: string;
  developerMode?: boolean;
}

export async function start(
  folder: string | undefined,
  { port, host, profile, ...options }: StartOptions,
): Promise<void> {
  setUpJournal({ service: 'hub', format: 'text' });
  const stopping = stopSignal();
  const workers = workerCount();
  // A wrong setting stops the start, rather than each worker.
  readRetention();
  const project = folder === undefined ? undefined : await readProject(folder, profile);
  const plugins = await loadPlugins(folder);
  const dataDir = await prepareDataDir(options.dataDir);
  const key = await loadHubKey(dataDir);

  const parts = new Parts();
  try {
    const servers = parts.add(await openServers({ dataDir, say }));
    const { hub, redis, resources } = await openHub(parts, servers, {
      key,
      dataDir,
      plugins,
      isDeveloperMode: options.developerMode,
    });
    if (project) sayFindings(await loadProject(hub, project, say));
    void plugins.readyAll().then(() => sayInitFailures(plugins));

    // On a shared Postgres, other processes go on. A start that fails may be a second one beside a running hub.
    let hasServed = false;
    parts.add({ close: () => hasServed && !process.env.DATABASE_URL && removeContainers(hub.store) });
    parts.add(
      startWorkerThreads(
        { databaseUrl: servers.databaseUrl, redis, key, dataDir, plugins: plugins.places },
        workers,
      ),
    );
    const { url, setupLink } = parts.add(await serveHub({ ...resources, host, port }));
    hasServed = true;
    console.log(`Tahini is running at ${url}${invitationWith(setupLink)}`);
    if (!stopping.aborted) await once(stopping, 'abort');
  } finally {
    await parts.close();
  }
}
