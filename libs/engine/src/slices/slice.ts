import type { Pipe } from '@tahini/config';
import { didYouMean, Problem } from '@tahini/problem';
import type { Slice, SliceKey } from '@tahini/sdk';
import type { SliceRequest } from '@tahini/store';

const MAX_VALUE_LENGTH = 1000;

export function sliceKeysOf({ plan }: Pipe): readonly SliceKey[] {
  return plan?.source.definition.sliceKeys?.(plan.source.options) ?? [];
}

export const describeSlice = (slice: Slice): string =>
  Object.entries(slice)
    .map(([name, value]) => `${name} ${JSON.stringify(value)}`)
    .join(', ');

/** Equal for requests that ask the same. */
export const identityOf = ({ slice, removes = false }: SliceRequest): string =>
  JSON.stringify([removes, Object.entries(slice).sort(([a], [b]) => (a < b ? -1 : 1))]);

const invalid = (problem: string, remedy?: string): Problem =>
  new Problem('invalid-slice', { problem, remedy });

export function checkSlice(pipe: Pipe, { slice, removes }: SliceRequest): void {
  const keys = sliceKeysOf(pipe);
  const names = keys.map(({ name }) => name);
  if (keys.length === 0) {
    throw new Problem('no-slices', {
      problem: `The source of "${pipe.id}" can only be read whole.`,
      remedy: pipe.sourceType === 'sql' ? 'Give it "slice_columns".' : undefined,
    });
  }
  const choices = `Its keys are: ${names.join(', ')}.`;
  if (Object.keys(slice).length === 0) throw invalid('The slice has no value.', choices);
  for (const [name, value] of Object.entries(slice)) {
    const key = keys.find((each) => each.name === name);
    if (!key) throw invalid(`The source has no key "${name}".`, didYouMean(name, names) ?? choices);
    if (key.needs !== undefined && !Object.hasOwn(slice, key.needs))
      throw invalid(`A slice by "${name}" needs "${key.needs}" too.`);
    if (value === '' || value.length > MAX_VALUE_LENGTH || /[\0\p{Cs}]/u.test(value))
      throw invalid(`"${name}" must be text of 1 to ${MAX_VALUE_LENGTH} characters, with no NUL.`);
  }
  if (removes && !pipe.target) {
    throw invalid(
      `The pipe "${pipe.id}" writes no dataset, so the hub does not know what a slice has given.`,
      'Put a dataset between its source and its sink.',
    );
  }
}
