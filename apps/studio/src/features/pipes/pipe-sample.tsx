import { Box, Button } from '@mantine/core';
import { IconFlask } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { May, useRights } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { useLatest } from '../../api/use-latest';
import { type Column, DataTable } from '../../design/data-table';
import { RelativeTime } from '../../design/figures';
import { Quiet, TextLink } from '../../design/links';
import { Notice } from '../../design/notice';
import { Columns, Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { addressWith, useAddress } from '../../use-address';
import { prettyEntities } from '../datasets/entity-text';
import { Code } from '../editor/code';
import { PreviewQuery, ReadSample } from '../preview/use-preview';

const columns: Column<string>[] = [
  {
    title: 'Source entity',
    cell: (name) => (
      <TextLink coversRow href={addressWith({ sample: name })}>
        {name}
      </TextLink>
    ),
  },
];

interface PipeSampleProps {
  config: string;
  end: 'input' | 'output';
  /** What the entity on the right is. */
  title: string;
}

/** For an end that the hub does not store. It is not asked again on each change, since that may call a system. */
export function PipeSample({ config: text, end, title }: PipeSampleProps): ReactNode {
  const [round, setRound] = useState(0);
  const mayRead = useRights().may('write_config');
  const answer = useLatest(PreviewQuery, { text, mayRead, name: useAddress().sample }, { round });
  const read = useAction(ReadSample, () => setRound(round + 1));
  const readButton = (label: string): ReactNode => (
    <May to="write_config">
      <Button size="xs" variant="default" loading={read.isBusy} onClick={() => void read.run({ text })}>
        {label}
      </Button>
    </May>
  );
  return (
    <Loaded isAskedOnce answer={answer}>
      {({ preview: { state, message, names, name, readAt, input, output, notes, failure } }) => {
        if (!names?.length) {
          return (
            <Panel fills>
              <Empty
                icon={IconFlask}
                title="No sample to show"
                action={state !== 'INVALID' && readButton('Read a sample')}
              >
                {message}
              </Empty>
            </Panel>
          );
        }
        const entities = end === 'input' ? [input ?? 'null'] : (output ?? []);
        const trouble = end === 'output' ? (failure?.message ?? message) : undefined;
        const remarks =
          end === 'output' && !trouble
            ? [...(entities.length === 0 ? ['This entity gives no output.'] : []), ...(notes ?? [])]
            : [];
        return (
          <Columns widths="minmax(280px, 1fr) minmax(0, 2.4fr)">
            <Panel title="Sample" toolbar={readButton('Read again')}>
              <DataTable
                hidesTitles
                label="Sample"
                columns={columns}
                rows={names}
                keyOf={(each) => each}
                selectedKey={name ?? undefined}
                rowHeight={34}
              />
            </Panel>
            <Panel
              title={title}
              toolbar={
                readAt && (
                  <Quiet>
                    Read <RelativeTime of={readAt} />
                  </Quiet>
                )
              }
            >
              {(trouble ?? remarks[0]) && (
                <Box p="sm">
                  <Notice tone={trouble ? 'bad' : 'busy'}>{trouble ?? remarks.join(' ')}</Notice>
                </Box>
              )}
              <Code label={title} text={prettyEntities(entities)} />
            </Panel>
          </Columns>
        );
      }}
    </Loaded>
  );
}
