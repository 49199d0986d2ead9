import { Problem } from '@tahini/problem';
import { outageOf } from '@tahini/store';

/** Unlike the hub, a command does not go on by itself afterwards. */
export function explainOutage(error: unknown): never {
  const outage = outageOf(error);
  if (!outage) throw error;
  const { code, kind, problem } = outage;
  throw new Problem(code, { kind, problem, remedy: 'Put that right, and run the command again.' });
}
