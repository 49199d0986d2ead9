import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { readProject } from '@tahini/config';
import { Hub, loadProject, readRetention } from '@tahini/engine';
import { setUpJournal } from '@tahini/journal';
import { openServers, prepareDataDir } from '@tahini/launcher';
import { Events, PumpQueue } from '@tahini/queue';
import { HubRow, Store } from '@tahini/store';
import { loadHubKey } from '../hub/hub-key';
import { loadPlugins } from '../hub/load-plugins';
import { removeContainers } from '../hub/remove-containers';
import { serveHub } from '../hub/serve';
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
  // V8 otherwise lets a heap grow fourfold between collections, which a long load turns into resident memory.
  setFlagsFromString('--heap-growing-percent=50');
  setUpJournal({ service: 'hub', format: 'text' });
  const stopping = stopSignal();
  const workers = workerCount();
  // A wrong setting stops the start, rather than each worker.
  readRetention();
  const project = folder === undefined ? undefined : await readProject(folder, profile);
  const plugins = await loadPlugins(folder);
  const dataDir = await prepareDataDir(options.dataDir);
  const key = await loadHubKey(dataDir);

  const opened: { close(): unknown }[] = [];
  const closedLater = <Part extends { close(): unknown }>(part: Part): Part => (opened.unshift(part), part);
  try {
    const { databaseUrl, redisUrl } = closedLater(await openServers({ dataDir, say }));
    const store = closedLater(await Store.open(databaseUrl));
    const redis = { url: redisUrl, hubId: (await store.orm.manager.find(HubRow))[0]!.id };
    const events = closedLater(await Events.open(redis));
    const queue = closedLater(new PumpQueue(redis));
    const hub = new Hub({ store, key, events, dataDir, plugins, isDeveloperMode: options.developerMode });
    await hub.vault.refuseRetiredKey();
    if (project) sayFindings(await loadProject(hub, project, say));

    // On a shared Postgres, other processes go on. A start that fails may be a second one beside a running hub.
    let hasServed = false;
    closedLater({ close: () => hasServed && !process.env.DATABASE_URL && removeContainers(store) });
    closedLater(startWorkerThreads({ databaseUrl, redis, key, dataDir, plugins: plugins.places }, workers));
    const providers = [{ provide: Hub, useValue: hub }];
    const { url, setupLink } = closedLater(
      await serveHub({ store, events, queue, key, providers, host, port }),
    );
    hasServed = true;
    const invitation = setupLink
      ? `\nCreate the first administrator with this one-time link:\n${setupLink}`
      : '';
    console.log(`Tahini is running at ${url}${invitation}`);
    if (!stopping.aborted) await once(stopping, 'abort');
  } finally {
    for (const part of opened) await part.close();
  }
}
