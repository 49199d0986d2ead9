import { Button, Group, Text } from '@mantine/core';
import { IconTrash } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { countOf } from '../../design/figures';
import { pumpIcons } from './pipe-actions';
import { DeleteDialog, RestartDialog } from './pipe-dialogs';
import { applies, mayOperate, type Pump, type PumpOperation, pumpWords, useOperate } from './pump';

const operations = Object.keys(pumpWords) as PumpOperation[];

/** Each action takes those of the chosen pipes that it applies to. */
export function BulkActions({ pipes, onClear }: { pipes: Pump[]; onClear: () => void }): ReactNode {
  const operate = useOperate();
  const deletable = pipes.filter(({ allowed }) => allowed.includes('write_config')).map(({ id }) => id);
  // The ids are fixed when the question is asked, so that a live change cannot alter what is confirmed.
  const [asking, setAsking] = useState<{ Dialog: typeof DeleteDialog; ids: string[] }>();
  return (
    <>
      {pipes.length > 0 && (
        <Group
          role="group"
          aria-label="Chosen pipes"
          gap="xs"
          px={14}
          py={8}
          bg="var(--accent-wash)"
          style={{ borderTop: '1px solid var(--line)' }}
        >
          <Text fz="sm" fw={580} mr="xs" role="status">
            {countOf(pipes.length, 'pipe')} chosen
          </Text>
          {pipes.some(mayOperate) &&
            operations.map((operation) => {
              const ids = pipes.filter((pipe) => applies(operation, pipe)).map(({ id }) => id);
              const Picture = pumpIcons[operation];
              return (
                <Button
                  key={operation}
                  size="xs"
                  variant="default"
                  leftSection={<Picture size={14} />}
                  disabled={ids.length === 0}
                  onClick={() =>
                    operation === 'RESTART'
                      ? setAsking({ Dialog: RestartDialog, ids })
                      : void operate(operation, ids)
                  }
                >
                  {pumpWords[operation].verb}
                  {ids.length > 0 && ids.length < pipes.length && ` ${ids.length}`}
                </Button>
              );
            })}
          {deletable.length > 0 && (
            <Button
              size="xs"
              variant="default"
              c="var(--bad)"
              leftSection={<IconTrash size={14} />}
              onClick={() => setAsking({ Dialog: DeleteDialog, ids: deletable })}
            >
              Delete{deletable.length < pipes.length && ` ${deletable.length}`}
            </Button>
          )}
          <Button size="xs" variant="default" ml="auto" onClick={onClear}>
            Clear
          </Button>
        </Group>
      )}
      {asking && <asking.Dialog ids={asking.ids} onClose={() => setAsking(undefined)} />}
    </>
  );
}
