import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import type { Answer } from '../../api/use-live-query';
import { IdLinks } from '../../design/links';
import { Loaded } from '../../design/states';

export const UsageFields = graphql(`
  fragment UsageFields on Usage {
    systemIds
    pipeIds
  }
`);

/** The configs that the loss of a secret or a variable would reach. */
export function Usage({ answer }: { answer: Answer<{ usage: ResultOf<typeof UsageFields> }> }): ReactNode {
  return (
    <Loaded answer={answer}>
      {({ usage: { systemIds, pipeIds } }) => (
        <>
          {systemIds.length + pipeIds.length === 0 && <Text>No system or pipe names it.</Text>}
          {systemIds.length > 0 && (
            <Text>
              These systems name it: <IdLinks kind="system" of={systemIds} />
            </Text>
          )}
          {pipeIds.length > 0 && (
            <Text>
              These pipes depend on it: <IdLinks kind="pipe" of={pipeIds} />
            </Text>
          )}
        </>
      )}
    </Loaded>
  );
}
