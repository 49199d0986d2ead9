import { existsSync } from 'node:fs';
import { type ListedPlugin, listingOf } from '@tahini/plugins';
import { Problem } from '@tahini/problem';
import { findPlugins } from '../hub/load-plugins';
import { writeOutput } from '../output';

function linesOf(plugin: ListedPlugin): string[] {
  const { name, version, title, problem, isShipped, folder, systems, sources, transforms, sinks, functions } =
    plugin;
  const adds = {
    nodes: plugin.nodes.map(({ type }) => type),
    systems,
    sources,
    transforms,
    sinks,
    functions,
  };
  const details = [
    isShipped ? 'comes with Tahini' : folder,
    ...Object.entries(adds).map(([kind, names]) => names.length > 0 && `${kind}: ${names.join(', ')}`),
  ];
  return [
    problem ? `FAIL ${name}: ${problem}` : `ok ${name}${version ? ` ${version}` : ''}: ${title}`,
    ...details.flatMap((line) => (line ? `    ${line}` : [])),
  ];
}

export async function listPlugins(project: string | undefined, { json }: { json?: boolean }): Promise<void> {
  if (project !== undefined && !existsSync(project))
    throw new Problem('no-project', { at: { file: project }, problem: 'There is no such folder.' });
  const plugins = await findPlugins(project);
  plugins.serve({ log: () => undefined });
  await Promise.allSettled(
    plugins.loaded.filter((plugin) => !plugin.needsHub).map((plugin) => plugin.ready()),
  );
  const listed = listingOf(plugins);
  const lines = json
    ? [JSON.stringify(listed, (key, value: unknown) => (key === 'icon' ? undefined : value), 2)]
    : listed.flatMap(linesOf);
  await writeOutput(lines.map((line) => `${line}\n`));
  if (listed.some(({ problem }) => problem)) process.exitCode = 1;
}
