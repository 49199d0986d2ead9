import { Problem } from '@tahini/problem';
import type { Connectors, PlainConnection, SystemDefinition } from '@tahini/sdk';
import { optionsOf } from './options';
import type { Plugin } from './plugin';

function systemOf({ id, manifest, module, found }: Plugin): SystemDefinition {
  return {
    type: `system:${id}`,
    summary: found.description ?? manifest.title,
    config: optionsOf(manifest.system!, 'its system'),
    example: {},
    connect: (options, context) =>
      module.connect?.(options, context) ??
      ({
        options,
        test: () => Promise.reject(new Problem('no-test', { problem: 'It cannot be tested.' })),
        close: () => Promise.resolve(),
      } as PlainConnection),
  };
}

export function connectorsOf(plugin: Plugin): Promise<Connectors> {
  const { sources = [], transforms = [], sinks = [] } = plugin.module;
  return Promise.resolve({
    systems: plugin.manifest.system ? [systemOf(plugin)] : [],
    sources,
    transforms,
    sinks,
  });
}
