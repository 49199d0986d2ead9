import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { Setup } from '@tahini/auth';
import { serveGateway } from '@tahini/gateway';
import { noteServedUrl } from '@tahini/store';
import type { Resources } from '@tahini/subgraph';
import { subgraphs } from './subgraphs';

export interface ServedHub {
  url: string;
  /** Creates the first account, so there is none once an account exists. */
  setupLink?: string;
  /** Ends open requests and WebSockets. The store, the events and the queue stay open. */
  close(): Promise<void>;
}

/** The build puts these beside the bundle. */
const built = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

export const builtForGateway = async (): Promise<{ supergraph: string; studioFolder: string }> => ({
  supergraph: await readFile(built('supergraph.graphql'), 'utf8'),
  studioFolder: built('studio'),
});

export const invitationWith = (setupLink?: string): string =>
  setupLink ? `\nCreate the first administrator with this one-time link:\n${setupLink}` : '';

export async function serveHub(options: Resources & { host: string; port: number }): Promise<ServedHub> {
  const { host, port, ...resources } = options;
  const { url, application } = await serveGateway({
    resources,
    subgraphs,
    ...(await builtForGateway()),
    host,
    port,
  });
  const close = (): Promise<void> => application.close();
  try {
    // After the port is ours, so that a second start by mistake leaves the running hub's link alone.
    await noteServedUrl(resources.store, url);
    return { url, setupLink: await application.get(Setup).newLink(url), close };
  } catch (error) {
    await close();
    throw error;
  }
}
