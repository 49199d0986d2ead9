export { hasForeignCode, type Place, type PluginFailure } from './places';
export type { Host, Plugin, PluginNode } from './plugin';
export { Plugins } from './plugins';
export { type ListedPlugin, listingOf } from './listing';
export { fillLink } from './links';
