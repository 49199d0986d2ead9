import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { AskButton } from '../../design/ask-button';
import { Notice } from '../../design/notice';

const SwitchIndex = graphql(`
  mutation SwitchIndex($pipeId: ID!) {
    switchIndex(pipeId: $pipeId) {
      id
    }
  }
`);
const RollBackIndex = graphql(`
  mutation RollBackIndex($pipeId: ID!) {
    rollBackIndex(pipeId: $pipeId) {
      id
    }
  }
`);
const DeleteSpareIndex = graphql(`
  mutation DeleteSpareIndex($pipeId: ID!) {
    deleteSpareIndex(pipeId: $pipeId) {
      id
    }
  }
`);

interface IndexActionProps {
  pipeId: string;
  /** The index that it acts on. */
  name: string;
}

export function SwitchButton({
  pipeId,
  name,
  heldBecause,
  replacesPlain,
}: IndexActionProps & { heldBecause?: string | null; replacesPlain?: boolean }): ReactNode {
  const { run } = useAction(SwitchIndex);
  return (
    <May to="run_pump_operation">
      <AskButton
        isDangerous
        label="Switch…"
        title="Switch to this index?"
        confirm="Switch"
        onConfirm={() => run({ pipeId })}
      >
        {heldBecause && <Notice tone="caution">{heldBecause}</Notice>}
        <Text>Searches go to {name} at once. The live index is kept, so you can roll back.</Text>
        {replacesPlain && (
          <Text>
            The live index has the name that the alias needs. It is cloned, and then deleted in the same step
            as the switch. Writes to it fail meanwhile, and so may a search that is under way.
          </Text>
        )}
      </AskButton>
    </May>
  );
}

export function RollBackButton({ pipeId, name }: IndexActionProps): ReactNode {
  const { run } = useAction(RollBackIndex);
  return (
    <May to="run_pump_operation">
      <AskButton
        isDangerous
        label="Roll back…"
        title="Roll the index back?"
        confirm="Roll back"
        onConfirm={() => run({ pipeId })}
      >
        <Text>
          Searches go to {name} at once. It has had every change that its mapping takes. The live index is
          kept, so you can switch again.
        </Text>
      </AskButton>
    </May>
  );
}

export function DeleteIndexButton({ pipeId, name }: IndexActionProps): ReactNode {
  const { run } = useAction(DeleteSpareIndex);
  return (
    <May to="write_config">
      <AskButton
        isDangerous
        label="Delete…"
        title="Delete this index?"
        confirm="Delete index"
        onConfirm={() => run({ pipeId })}
      >
        <Text>{name} is deleted with its documents, and cannot be switched to again.</Text>
      </AskButton>
    </May>
  );
}
