import { setTimeout as sleep } from 'node:timers/promises';
import { CallersModule, Setup } from '@tahini/auth';
import { type Hub, readRetention } from '@tahini/engine';
import { serveAlone, serveGateway } from '@tahini/gateway';
import { setUpJournal } from '@tahini/journal';
import { deriveKey } from '@tahini/keys';
import { Problem } from '@tahini/problem';
import { noteServedUrl } from '@tahini/store';
import { loadPlugins, logLoadFailures } from '../hub/load-plugins';
import { openHub } from '../hub/open-hub';
import { Parts } from '../hub/parts';
import { builtForGateway, invitationWith } from '../hub/serve';
import { sharedKey, sharedSetting, subgraphUrl } from '../hub/service-settings';
import { subgraphs } from '../hub/subgraphs';
import { say } from '../messages';
import { stopSignal } from '../stop-signal';

export interface ServeOptions {
  port: number;
  host: string;
  project?: string;
}

const DRAIN_MS = 20_000;
const WATCH_MS = 5000;
const OUTDATED = ['database-newer', 'key-retired'];
/** A gateway only looks up callers, and a worker's runs have a pool of their own. */
const CONNECTIONS: Record<string, number> = { gateway: 5, worker: 2 };

/** Throws once a newer version has migrated the database or the key is rotated, since this process could then do harm. */
async function watchUntilStopped({ store, vault }: Hub, signal: AbortSignal): Promise<void> {
  while (await sleep(WATCH_MS, true, { signal }).catch(() => false)) {
    await Promise.race([
      Promise.all([store.refuseNewerDatabase(), vault.refuseRetiredKey()]),
      sleep(WATCH_MS, undefined, { signal, ref: false }),
    ]).catch((error: unknown) => {
      if (error instanceof Problem && OUTDATED.includes(error.code)) throw error;
    });
  }
}

export async function serve(name: string, { project, ...address }: ServeOptions): Promise<void> {
  setUpJournal({ service: name, format: 'json' });
  const stopping = stopSignal();
  const [databaseUrl, redisUrl, key] = [
    sharedSetting('DATABASE_URL'),
    sharedSetting('REDIS_URL'),
    sharedKey(),
  ];
  const remote =
    name === 'gateway' && subgraphs.map((subgraph) => ({ subgraph, url: subgraphUrl(subgraph.name) }));
  readRetention();
  const plugins = await loadPlugins(project);
  if (process.env.TAHINI_WORKERS !== undefined)
    say('TAHINI_WORKERS has no effect here. For more workers, run "tahini serve worker" more times.');

  const parts = new Parts();
  try {
    const opened = await openHub(
      parts,
      { databaseUrl, redisUrl, connections: CONNECTIONS[name] },
      { key, plugins },
    );
    const { hub, redis } = opened;
    await logLoadFailures(hub, name);
    const resources = { ...opened.resources, modules: [CallersModule] };
    // Before the probes answer, so that a worker that is ready is at work.
    if (name === 'worker') {
      const { startWorker } = await import('@tahini/worker');
      parts.add(await startWorker({ databaseUrl, redis, key, plugins: plugins.places }));
    }
    const subgraph = subgraphs.find((each) => each.name === name);
    const listening = await (remote
      ? serveGateway({ resources, subgraphs: [], remote, ...(await builtForGateway()), ...address })
      : serveAlone(resources, address, subgraph));
    const { url, application } = listening;
    parts.add(application);
    // A gateway that listens on every address cannot tell by which one others reach it.
    if (remote) await noteServedUrl(hub.store, ['0.0.0.0', '::'].includes(address.host) ? null : url);
    // Every replica prints the same link, or the last one to start would void those of the others.
    const token = deriveKey(key, `set-up link of ${redis.hubId}`).toString('base64url');
    const link = remote ? await application.get(Setup).newLink(url, token) : undefined;
    console.log(`Tahini's ${name} service is running at ${url}${invitationWith(link)}`);
    await watchUntilStopped(hub, stopping);
    await listening.drain(AbortSignal.timeout(DRAIN_MS));
  } finally {
    await parts.close();
  }
}
