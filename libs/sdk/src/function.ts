import type { FunctionDefinition as BuiltIn, FunctionParam } from '@tahini/dtl';

export interface FunctionDefinition<
  Params extends readonly FunctionParam[] = readonly FunctionParam[],
> extends Pick<Required<BuiltIn<Params>>, 'name' | 'summary' | 'params' | 'examples' | 'evaluate'> {
  /**
   * Its result follows from its arguments alone: not from the time, a file or the plugin's properties. The hub then
   * skips records that have not changed, and can join and merge on it.
   */
  isPure?: boolean;
}

export const defineFunction = <const Params extends readonly FunctionParam[]>(
  definition: FunctionDefinition<Params>,
): FunctionDefinition => definition;
