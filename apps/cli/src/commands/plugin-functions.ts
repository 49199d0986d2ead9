import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** The nearest folder that has a config under its pipes/. */
export function projectOf(config: string): string | undefined {
  for (let path = resolve(config); path !== dirname(path); path = dirname(path))
    if (path === join(dirname(path), 'pipes')) return dirname(path);
  return undefined;
}

/** For the commands that only run DTL. Without plugins, they load none of what those need. */
export async function loadPluginFunctions(project?: string): Promise<void> {
  if (!process.env.TAHINI_PLUGINS && !(project && existsSync(join(project, 'plugins')))) return;
  const plugins = await (await import('../hub/load-plugins')).loadPlugins(project);
  // A function whose plugin cannot start says so when it is called.
  await Promise.allSettled(plugins.loaded.map(({ manifest }) => plugins.readyFunctions(manifest.functions)));
}
