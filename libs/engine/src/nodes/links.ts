import type { Catalog } from '@tahini/config';
import { fillLink } from '@tahini/plugins';
import type { Mirror } from '@tahini/store';
import type { Hub } from '../hub';
import { pluginIdOf, projectIdOf } from './mirror-plan';

/** A page in another system. */
export interface Page {
  systemId: string | undefined;
  /** Undefined for the project's. */
  nodeId?: string;
  title: string;
  url: string;
}

/** Those of a runset's projects and nodes. One whose address needs what has not been created yet is left out. */
export function pagesOf(hub: Hub, catalog: Catalog, runsetId: string, mirrors: readonly Mirror[]): Page[] {
  const pages = new Map<string, Page>();
  for (const node of catalog.all('runset').get(runsetId)?.nodes ?? []) {
    const { systemId } = node;
    const known = hub.plugins.node(node.type);
    if (!known) continue;
    const remoteOf = (nodeId: string): unknown =>
      JSON.parse(
        mirrors.find((each) => each.systemId === (systemId ?? '') && each.nodeId === nodeId)?.remote ??
          'null',
      );
    const projectId = projectIdOf(pluginIdOf(node));
    const values = {
      project: remoteOf(projectId),
      remote: remoteOf(node.id),
      runset: { id: runsetId },
      node: { id: node.id },
    };
    const options = catalog.systems.get(systemId ?? '')?.component?.options ?? {};
    const { title, links } = known.plugin.manifest;
    const add = (key: string, template: string | undefined, nodeId?: string): void => {
      const url = template && fillLink(template, options, values);
      if (url) pages.set(`${systemId}/${key}`, { systemId, nodeId, title, url });
    };
    add(projectId, links.project);
    add(node.id, known.manifest.edit, node.id);
  }
  return [...pages.values()];
}
