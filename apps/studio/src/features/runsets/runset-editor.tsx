import { Button, Fieldset, Group, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useClient } from 'urql';
import { useRights } from '../../api/rights';
import { Quiet } from '../../design/links';
import { SaveObstacles } from '../editor/save-obstacles';
import { useEditing } from '../editor/use-editing';
import { type Change, FailedChanges, MirroredSystems } from '../nodes/mirroring';
import { ChoiceOption, choicesOf, Remarks, TextOption } from './config-fields';
import { type Runset, SaveRunset, type WorkingSets } from './runset-query';
import { StageBoard } from './stage-board';
import { ValuesField } from './values-field';

export function RunsetEditor({
  runset,
  workingSets,
  changes,
}: {
  runset: Runset;
  workingSets: WorkingSets;
  changes: Change[];
}): ReactNode {
  const client = useClient();
  const editing = useEditing({
    config: runset.config,
    revision: runset.revision,
    save: (text, revision) => client.mutation(SaveRunset, { text, revision }).toPromise(),
    revisionOf: ({ saveRunset }) => saveRunset.revision,
  });
  const { text: config, saved, draft, edit: onEdit } = editing;
  const isReadOnly = !useRights().may('write_config');
  const [discards, setDiscards] = useState(0);
  const mirroring = { ...runset, changes };

  function discard(): void {
    editing.rebase(saved);
    setDiscards(discards + 1);
  }

  return (
    <>
      <SaveObstacles editing={editing} />
      {!draft && <Remarks of={runset.remarks} />}
      <FailedChanges of={changes} />
      <Group align="flex-start" gap="md" wrap="nowrap">
        <Fieldset variant="unstyled" disabled={isReadOnly} display="contents">
          <TextOption
            {...{ config, onEdit }}
            option="name"
            label="Name"
            description="Shown in place of its id."
            placeholder={runset.id}
            w={200}
          />
          <ChoiceOption
            {...{ config, onEdit }}
            option="working_set"
            label="Intended working set"
            description="A schedule may name another."
            placeholder="None"
            data={choicesOf(workingSets)}
            clearable
            w={200}
          />
          <Stack flex={1} maw={460}>
            <ValuesField
              key={`${discards} ${draft?.base ?? saved}`}
              noun="parameter"
              description="For $ENV() in its pipes, on top of the working set."
              config={config}
              onChange={onEdit}
            />
          </Stack>
        </Fieldset>
        <Group gap="xs" ml="auto" mt={42} wrap="nowrap">
          {isReadOnly ? (
            <Quiet>Read only</Quiet>
          ) : (
            <>
              <Button variant="default" disabled={!draft} onClick={discard}>
                Discard
              </Button>
              <Button
                disabled={!editing.canSave}
                loading={editing.isSaving}
                onClick={() => editing.submit(config)}
              >
                Save
              </Button>
            </>
          )}
        </Group>
      </Group>
      <MirroredSystems of={mirroring} />
      <StageBoard {...{ config, mirroring, isReadOnly, onEdit }} />
    </>
  );
}
