import { Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Quiet } from '../../design/links';
import { Notice } from '../../design/notice';
import { prettyEntities } from '../datasets/entity-text';
import { Code } from '../editor/code';
import { Picker } from '../editor/templates/picker';
import { Help } from '../schema-form/schema-form';
import type { ChainPipe } from './chain';
import classes from './pipeline.module.css';
import type { Passing, Trials } from './use-trials';

interface SampleProps {
  pipes: ChainPipe[];
  pipe: ChainPipe;
  index: number;
  trials: Trials;
}

/** All that passes on an edge. The entity is chosen at the start of the chain. */
export function SamplePanel({ pipes, pipe, index, trials }: SampleProps): ReactNode {
  const trial = trials.of.get(pipe.id);
  const { entities, brief = 'Loading…', message, hasFailed }: Passing = trial?.edges[index] ?? {};
  const origin = pipes.reduce(
    (from) => pipes.find(({ id }) => id === trials.of.get(from.id)?.fedBy) ?? from,
    pipe,
  );
  const { names = [], name } = trials.of.get(origin.id) ?? {};
  return (
    <>
      <div className={classes.head}>
        <Group gap="xs" align="flex-end">
          {names.length > 0 && (
            <Picker
              label={`Entity of ${origin.id}`}
              choices={names}
              value={name}
              onChoose={(chosen) => trials.choose(origin.id, chosen)}
            />
          )}
          {!origin.isReadOnly && (
            <Button
              size="xs"
              variant="default"
              loading={trials.isReading}
              onClick={() => trials.read(origin)}
            >
              {names.length > 0 ? 'Read again' : 'Read a sample'}
            </Button>
          )}
        </Group>
        {trial?.notes.map((note) => (
          <Help key={note}>{note}</Help>
        ))}
        {message ? (
          <Notice tone={hasFailed ? 'bad' : 'busy'}>{message}</Notice>
        ) : (
          !entities?.length && <Quiet>{entities ? 'The entity is filtered out by now.' : brief}</Quiet>
        )}
      </div>
      {!!entities?.length && <Code label="Sample" text={prettyEntities(entities)} />}
    </>
  );
}
