import { messageOf, Problem, type ProblemKind } from '@tahini/problem';
import { z } from '@tahini/sdk';

/**
 * A plugin may have its own copies of classes, so its errors are told by their shape. `kind` is for those that are no
 * Problem.
 */
export function problemOf(
  id: string,
  what: string,
  error: unknown,
  kind: ProblemKind = 'unavailable',
): Problem {
  if (error instanceof Problem) return error;
  const own = Object(error) as Partial<Problem>;
  if (own.code && own.problem && own.kind)
    return new Problem(own.code, { problem: own.problem, remedy: own.remedy, kind: own.kind });
  const said =
    error instanceof z.core.$ZodError ? z.prettifyError(error).replace(/\s+/g, ' ') : messageOf(error);
  // fetch() says only "fetch failed".
  const cause =
    own.cause === undefined || said.includes(messageOf(own.cause)) ? '' : ` (${messageOf(own.cause)})`;
  return new Problem('plugin-failed', {
    kind,
    problem: `The plugin "${id}" failed in ${what}: ${said}${cause}`,
  });
}
