import { Radio, Stack } from '@mantine/core';
import { IconArrowRight } from '@tabler/icons-react';
import { Fragment, type ReactNode } from 'react';
import { type Mapping, nameOf } from '@tahini/mapping';
import { graphql } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { AskButton } from '../../design/ask-button';
import { countOf } from '../../design/figures';
import { IdLink, kindIcons } from '../../design/links';
import { Notice } from '../../design/notice';
import { Status } from '../../design/status';
import type { SavedMapping } from './saved-mapping';
import type { Warnings } from './warnings';
import classes from './workspace.module.css';

const CreatePipes = graphql(`
  mutation CreateMappingPipes($id: ID!, $isManual: Boolean!) {
    createMappingPipes(id: $id, isManual: $isManual) {
      id
    }
  }
`);

export function MappingPipes({ pipes }: Pick<SavedMapping, 'pipes'>): ReactNode {
  return (
    <div className={classes.pipes} role="group" aria-label="Pipes">
      {pipes.map(({ id, status }, at) => (
        <Fragment key={id}>
          {at > 0 && <IconArrowRight size={13} aria-hidden />}
          <span>
            <IdLink isMain kind="pipe" id={id} />
            <Status of={status} />
          </span>
        </Fragment>
      ))}
    </div>
  );
}

interface CreatePipesProps {
  id: string;
  mapping: Mapping;
  warnings: Warnings;
  isSaved: boolean;
}

export function CreatePipesButton({
  id,
  mapping: { from, to, fields },
  warnings,
  isSaved,
}: CreatePipesProps): ReactNode {
  const create = useAction(CreatePipes);
  const unfinished = warnings.missing.length + warnings.byField.size;
  return (
    <AskButton
      label="Create pipes"
      button={{
        leftSection: <kindIcons.pipe size={14} />,
        disabled: !isSaved || fields.length === 0,
        title: isSaved ? undefined : 'Save the mapping first',
      }}
      title="Carry out this mapping?"
      confirm="Create the pipes"
      onConfirm={({ when }) => create.run({ id, isManual: when === 'manual' })}
    >
      <ol className={classes.steps}>
        {from.table && (
          <li>
            A picker reads {from.table} from {from.system}.
          </li>
        )}
        <li>
          A pipeline maps each record that has changed
          {to.dataset && `, and writes it to the dataset ${to.dataset}`}.
        </li>
        {to.table && (
          <li>
            A pusher adds or updates the row of {to.table} that has the same {to.key?.join(' and ') || 'key'}.
            Other rows, and columns that are not mapped, stay as they are.
          </li>
        )}
      </ol>
      <span>
        What is deleted from {nameOf(from)} is deleted from {nameOf(to)} too.
      </span>
      {unfinished > 0 && (
        <Notice tone="caution">There are warnings about {countOf(unfinished, 'field')}.</Notice>
      )}
      <Radio.Group name="when" label="When they run" defaultValue="manual">
        <Stack gap="xs" mt={6}>
          <Radio value="manual" label="By hand, or in a runset" />
          <Radio
            value="now"
            label={from.table ? 'Now, and every 15 minutes' : 'Now, and whenever the source changes'}
          />
        </Stack>
      </Radio.Group>
    </AskButton>
  );
}
