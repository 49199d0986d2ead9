import { hostname } from 'node:os';
import { fileURLToPath } from 'node:url';
import type { Hub } from '@tahini/engine';
import { tell } from '@tahini/journal';
import { hasForeignCode, Plugins } from '@tahini/plugins';
import { Problem } from '@tahini/problem';
import { endWithCommand } from '../ending';

function loadMs(): number | undefined {
  const { TAHINI_PLUGIN_LOAD_SECONDS: text } = process.env;
  if (text === undefined) return undefined;
  if (Number(text) > 0 && Number(text) <= 600) return 1000 * Number(text);
  throw new Problem('invalid-setting', {
    problem: 'TAHINI_PLUGIN_LOAD_SECONDS is not valid.',
    remedy: 'Give a number above 0 and up to 600.',
  });
}

/** Only the command line and the environment say where code is. Nothing that the hub stores does. */
export async function findPlugins(project?: string): Promise<Plugins> {
  const shipped = fileURLToPath(new URL('plugins', import.meta.url));
  const plugins = await Plugins.find(
    { shipped, project, named: process.env.TAHINI_PLUGINS },
    { loadMs: loadMs(), probeScript: new URL('probe-thread.js', import.meta.url) },
  );
  if (plugins.failures.length > 0 || hasForeignCode(plugins.places)) endWithCommand();
  return plugins;
}

/** Names those that fail, and goes on without them. */
export async function loadPlugins(project?: string): Promise<Plugins> {
  const plugins = await findPlugins(project);
  for (const { name, message } of plugins.failures)
    tell('error', `The plugin "${name}" is not loaded. ${message}`, { plugin: name });
  return plugins;
}

export function sayInitFailures({ loaded }: Plugins): void {
  for (const { id, initFailure } of loaded)
    if (initFailure) tell('error', initFailure.message, { plugin: id });
}

/** The studio lists the plugins of one replica only, so each of the others tells of its own in the hub's log. */
export async function logLoadFailures(hub: Hub, service: string): Promise<void> {
  for (const { name, message } of hub.plugins.failures) {
    await hub.log({
      kind: 'error',
      path: `plugins/${name}`,
      message: `The plugin "${name}" is not loaded in the ${service} service on ${hostname()}. ${message}`,
    });
  }
}
