import { Checkbox, Radio, Stack, Text, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { Dialog } from '../../design/dialog';
import type { PipeDialogProps } from './pipe-dialogs';

const SliceKeysQuery = graphql(`
  query SliceKeys($id: ID!) {
    pipe(id: $id) {
      id
      sinkDatasetId
      sliceKeys {
        name
        needs
      }
    }
  }
`);
const StartSlice = graphql(`
  mutation StartSlice($pipeId: ID!, $slice: [SliceValueInput!]!, $confirmDeletes: Boolean!) {
    startSlice(pipeId: $pipeId, slice: $slice, confirmDeletes: $confirmDeletes) {
      id
    }
  }
`);
const RemoveSlice = graphql(`
  mutation RemoveSlice($pipeId: ID!, $slice: [SliceValueInput!]!) {
    removeSlice(pipeId: $pipeId, slice: $slice) {
      id
    }
  }
`);

export function SliceDialog({ ids, onClose }: PipeDialogProps): ReactNode {
  const [pipeId = ''] = ids;
  const [start, remove] = [useAction(StartSlice), useAction(RemoveSlice)];
  const [values, setValues] = useState<string[]>([]);
  const [removes, setRemoves] = useState(false);
  const [confirmDeletes, setConfirmDeletes] = useState(false);
  const pipe = useLiveQuery(SliceKeysQuery, { id: pipeId }).data?.pipe;
  if (!pipe) return null;
  const slice = pipe.sliceKeys.flatMap(({ name }, at) =>
    values[at] ? { key: name, value: values[at] } : [],
  );
  const isNeeded = (key: string): boolean =>
    pipe.sliceKeys.some(({ needs }, at) => needs === key && values[at]);
  return (
    <Dialog
      title={`Run a slice of ${pipeId}`}
      confirm={removes ? 'Remove slice' : 'Run slice'}
      isDangerous={removes}
      isBlocked={slice.length === 0}
      onConfirm={() =>
        removes ? remove.run({ pipeId, slice }) : start.run({ pipeId, slice, confirmDeletes })
      }
      onClose={onClose}
    >
      <Text>A slice is the part of the source that has the values that you give here.</Text>
      {pipe.sliceKeys.map(({ name }, at) => (
        <TextInput
          key={name}
          label={name}
          value={values[at] ?? ''}
          onChange={({ currentTarget: { value } }) => setValues(Object.assign([...values], { [at]: value }))}
          required={isNeeded(name)}
          autoComplete="off"
          data-autofocus={at === 0 || undefined}
        />
      ))}
      {pipe.sinkDatasetId && (
        <>
          <Radio.Group
            aria-label="What to do"
            value={removes ? 'remove' : 'read'}
            onChange={(choice) => setRemoves(choice === 'remove')}
          >
            <Stack gap="xs">
              <Radio
                value="read"
                label="Read it"
                description="What has left it is deleted, and nothing outside it."
              />
              <Radio
                value="remove"
                label="Remove it"
                description={`All that came from it is deleted from ${pipe.sinkDatasetId}, until it is read again.`}
              />
            </Stack>
          </Radio.Group>
          <Checkbox
            label="Allow the read to delete most of the dataset"
            disabled={removes}
            checked={confirmDeletes}
            onChange={({ currentTarget }) => setConfirmDeletes(currentTarget.checked)}
          />
        </>
      )}
    </Dialog>
  );
}
