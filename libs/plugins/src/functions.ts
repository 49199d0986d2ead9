import type { FunctionDefinition as DtlFunction } from '@tahini/dtl';
import { Problem } from '@tahini/problem';
import type { FunctionDefinition } from '@tahini/sdk';
import type { Plugin } from './plugin';
import { problemOf } from './problems';
import { valueOf } from './values';

export function functionOf(plugin: Plugin, definition: FunctionDefinition, revision: string): DtlFunction {
  const { name, summary, params, examples, isPure } = definition;
  return {
    name,
    summary,
    params,
    examples,
    origin: { title: plugin.manifest.title, revision },
    impurity: isPure ? undefined : () => 'reads-outside',
    evaluate(...args) {
      if (!isPure && !plugin.isReady) {
        const problem = `"${name}" cannot be used here, before the init of its plugin.`;
        throw plugin.initFailure ?? new Problem('plugin-not-ready', { kind: 'unavailable', problem });
      }
      try {
        return valueOf(definition.evaluate(...args));
      } catch (error) {
        // Like a built-in function's, its error is about the entity.
        throw problemOf(plugin.id, `"${name}"`, error, 'invalid');
      }
    },
  };
}
