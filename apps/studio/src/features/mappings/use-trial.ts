import { useMemo, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLatest } from '../../api/use-latest';

const TrialQuery = graphql(`
  query MappingTrial($text: String!, $index: Int!, $readAgain: Boolean!) {
    previewMapping(text: $text, index: $index, readAgain: $readAgain) {
      message
      sampled
      name
      failure
      findings {
        severity
        code
        path
        message
      }
      fields {
        field
        inputs
        output
      }
      gaps {
        field
        kind
        count
        examples
      }
    }
  }
`);

export type Preview = ResultOf<typeof TrialQuery>['previewMapping'];

export interface Trial {
  preview?: Preview;
  error?: string;
  /** The answer for the latest edit is still to come. */
  isBusy: boolean;
  values: ReadonlyMap<string, Preview['fields'][number]>;
  index: number;
  show: (index: number) => void;
  readAgain: () => void;
}

/** A date or an exact number reads better without its transit tag. */
const untagged = (json: string): string => json.replace(/^"~[tfur](.*)"$/, '$1');

/** The mapping at work on the start of its source. It follows each edit. */
export function useTrial(text: string): Trial {
  const [index, setIndex] = useState(0);
  const [again, setAgain] = useState({ round: 0, text: '', index });
  const readAgain = again.text === text && again.index === index;
  const { data, error, variables } = useLatest(
    TrialQuery,
    { text, index, readAgain },
    { delayMs: 150, round: again.round },
  );
  const preview = data?.previewMapping;
  return {
    preview,
    error,
    isBusy: variables?.text !== text || variables.index !== index,
    values: useMemo(
      () =>
        new Map(
          preview?.fields.map(({ field, inputs, output }) => [
            field,
            { field, inputs: inputs.map(untagged), output: untagged(output) },
          ]),
        ),
      [preview],
    ),
    index: Math.max(0, Math.min(index, (preview?.sampled ?? 0) - 1)),
    show: (next) => {
      setAgain({ ...again, text: '' });
      setIndex(next);
    },
    readAgain: () => setAgain({ round: again.round + 1, text, index }),
  };
}
