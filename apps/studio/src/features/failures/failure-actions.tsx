import { Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { AskButton } from '../../design/ask-button';
import { countOf } from '../../design/figures';

const RetryFailures = graphql(`
  mutation RetryFailures($pipeId: ID!, $keys: [ID!]) {
    retryFailedEntities(pipeId: $pipeId, keys: $keys)
  }
`);
const DismissFailures = graphql(`
  mutation DismissFailures($pipeId: ID!, $keys: [ID!]) {
    dismissFailedEntities(pipeId: $pipeId, keys: $keys)
  }
`);

interface FailureActionsProps {
  pipeId: string;
  failure: { key: string; state: string };
}

export function FailureActions({ pipeId, failure: { key, state } }: FailureActionsProps): ReactNode {
  const retry = useAction(RetryFailures);
  const dismiss = useAction(DismissFailures);
  const chosen = { pipeId, keys: [key] };
  return (
    <May to="run_pump_operation">
      <Button size="xs" variant="default" onClick={() => void retry.run(chosen)}>
        Retry
      </Button>
      <Button
        size="xs"
        variant="default"
        disabled={state === 'DISMISSED'}
        onClick={() => void dismiss.run(chosen)}
      >
        Dismiss
      </Button>
    </May>
  );
}

/** For the `count` failed entities that are not dismissed, on every page. */
export function AllFailuresActions({ pipeId, count }: { pipeId: string; count: number }): ReactNode {
  const retry = useAction(RetryFailures);
  const dismiss = useAction(DismissFailures);
  return (
    <May to="run_pump_operation">
      <Group gap="xs" ml="auto">
        <Button size="xs" variant="default" onClick={() => void retry.run({ pipeId })}>
          Retry all
        </Button>
        <AskButton
          label="Dismiss all"
          isDangerous
          title={`Dismiss ${countOf(count, 'failed entity', 'failed entities')}?`}
          confirm="Dismiss"
          onConfirm={() => dismiss.run({ pipeId })}
        >
          The pipe goes on without them until they change.
        </AskButton>
      </Group>
    </May>
  );
}
