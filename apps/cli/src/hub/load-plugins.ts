import { fileURLToPath } from 'node:url';
import { Plugins } from '@tahini/plugins';
import { say } from '../messages';

/** Only the command line and the environment say where code is. Nothing that the hub stores does. */
export const findPlugins = (project?: string): Promise<Plugins> =>
  Plugins.find({
    shipped: fileURLToPath(new URL('plugins', import.meta.url)),
    project,
    named: process.env.TAHINI_PLUGINS,
  });

/** Names those that fail, and goes on without them. */
export async function loadPlugins(project?: string): Promise<Plugins> {
  const plugins = await findPlugins(project);
  for (const { name, message } of plugins.failures) say(`The plugin "${name}" is not loaded. ${message}`);
  return plugins;
}
