import { Button, Group, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { Notice } from '../../design/notice';
import { setDraft, settleDraft, useDraft } from '../editor/drafts';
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
  const draft = useDraft();
  // What was just saved, until the hub's answer has caught up with it.
  const [saved, setSaved] = useState<{ over: string; config: string }>();
  const [discards, setDiscards] = useState(0);
  const current = saved?.over === runset.revision ? saved.config : runset.config;
  const config = draft?.text ?? current;
  const mirroring = { ...runset, changes };
  const isOutdated = draft !== undefined && draft.base !== current;
  const save = useAction(SaveRunset, ({ saveRunset }, { text }) => {
    setSaved({ over: runset.revision, config: saveRunset.config });
    settleDraft(text, saveRunset.config);
  });
  const onEdit = (text: string): void =>
    setDraft(text === current ? undefined : { path: location.pathname, text, base: draft?.base ?? current });

  function discard(): void {
    setDraft(undefined);
    setDiscards(discards + 1);
  }

  return (
    <>
      {isOutdated && (
        <Notice tone="caution" title="Someone has saved this runset since you began.">
          Saving replaces their change, which stays in the history.
        </Notice>
      )}
      {!draft && <Remarks of={runset.remarks} />}
      <FailedChanges of={changes} />
      <Group align="flex-start" gap="md" wrap="nowrap">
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
            key={`${discards} ${draft?.base ?? current}`}
            noun="parameter"
            description="For $ENV() in its pipes, on top of the working set."
            config={config}
            onChange={onEdit}
          />
        </Stack>
        <Group gap="xs" ml="auto" mt={42} wrap="nowrap">
          <Button variant="default" disabled={!draft} onClick={discard}>
            Discard
          </Button>
          <May to="write_config">
            <Button
              disabled={!draft}
              loading={save.isBusy}
              onClick={() => void save.run({ text: config, revision: runset.revision })}
            >
              Save
            </Button>
          </May>
        </Group>
      </Group>
      <MirroredSystems of={mirroring} />
      <StageBoard {...{ config, mirroring, onEdit }} />
    </>
  );
}
