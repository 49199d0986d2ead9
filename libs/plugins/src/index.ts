export type { Place, PluginFailure } from './places';
export type { Host, Plugin, PluginNode } from './plugin';
export { Plugins } from './plugins';
