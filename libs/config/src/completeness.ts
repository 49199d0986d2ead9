import { z } from '@tahini/sdk';
import type { InputPlan } from './dataset-input';
import type { Section } from './section';

export const completenessOptions = z.object({
  include_completeness: z.array(z.string()).optional(),
  exclude_completeness: z.array(z.string()).default([]),
});

export const COMPLETENESS_KEYS = Object.keys(completenessOptions.shape);

export interface CompletenessPlan {
  /** The datasets whose completeness the sink inherits. By default the pipe's inputs. */
  included?: readonly string[];
  excluded: readonly string[];
  /** Its source or its DTL looks at completeness. */
  isUsed: boolean;
}

export function readCompleteness(pipe: Section, input: InputPlan | undefined): CompletenessPlan {
  const read = pipe.read(completenessOptions);
  const isCalled = JSON.stringify(pipe.at('transform').plain ?? null).includes('["completeness",');
  return {
    included: read?.include_completeness,
    excluded: read?.exclude_completeness ?? [],
    isUsed: isCalled || !!input?.completeness || !!input?.initialCompleteness?.length,
  };
}
