import type { PluginFailure } from './places';
import type { Plugin } from './plugin';
import type { Plugins } from './plugins';

export interface ListedNode {
  type: string;
  title: string;
  description?: string;
  icon?: string;
  configSchema: string;
  systemTypes: readonly string[];
  isLong: boolean;
  canCopy: boolean;
}

/** A plugin as the command and the API show it. */
export interface ListedPlugin extends Record<
  'systems' | 'sources' | 'transforms' | 'sinks' | 'functions',
  string[]
> {
  name: string;
  title: string;
  description?: string;
  version?: string;
  icon?: string;
  folder?: string;
  isShipped: boolean;
  health: 'WORKING' | 'NOT_STARTED' | 'NOT_LOADED';
  problem?: string;
  nodes: ListedNode[];
}

/** An SVG runs no script as an image, and a `data:` URL has no origin to run it in otherwise. */
const iconUrl = (svg: string | undefined): string | undefined =>
  svg && `data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}`;

function ofLoaded({ id, folder, manifest, found, nodes, initFailure }: Plugin): ListedPlugin {
  const { title, sources, transforms, sinks, functions } = manifest;
  return {
    name: id,
    title,
    description: found.description,
    version: found.version,
    icon: iconUrl(found.icons.get(manifest.icon ?? '') ?? nodes[0]?.icon),
    folder,
    isShipped: found.place.isShipped,
    health: initFailure ? 'NOT_STARTED' : 'WORKING',
    problem: initFailure?.message,
    nodes: nodes.map(
      ({ manifest: { type, title, description, config, copy }, icon, systems, definition }) => ({
        type,
        title,
        description,
        icon: iconUrl(icon),
        configSchema: JSON.stringify(config),
        systemTypes: systems,
        isLong: 'submit' in definition,
        canCopy: copy,
      }),
    ),
    systems: manifest.system ? [`system:${id}`] : [],
    sources,
    transforms,
    sinks,
    functions,
  };
}

const ofFailed = ({ name, folder, message }: PluginFailure): ListedPlugin => ({
  name,
  title: name,
  folder,
  isShipped: false,
  health: 'NOT_LOADED',
  problem: message,
  nodes: [],
  systems: [],
  sources: [],
  transforms: [],
  sinks: [],
  functions: [],
});

export const listingOf = ({ loaded, failures }: Plugins): ListedPlugin[] => [
  ...loaded.map(ofLoaded),
  ...failures.map(ofFailed),
];
