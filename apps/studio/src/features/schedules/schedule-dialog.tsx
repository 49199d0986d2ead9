import { List, SimpleGrid, Stack, Switch, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { Dialog } from '../../design/dialog';
import { monospace } from '../../design/fields';
import { RelativeTime } from '../../design/figures';
import { Quiet } from '../../design/links';
import { configText, nodeAt, withValue } from '../editor/config-text';
import { ChoiceOption, choicesOf, Remarks, textIn, TextOption } from '../runsets/config-fields';
import { idFor } from '../runsets/values';
import { ValuesField } from '../runsets/values-field';
import { SaveSchedule, type Schedule, SchedulesQuery } from './schedules-query';

const CronQuery = graphql(`
  query CronTimes($expression: String!, $timeZone: String!) {
    cronTimes(expression: $expression, timeZone: $timeZone) {
      inWords
      times
    }
  }
`);

function NextTimes({ expression, timeZone }: { expression: string; timeZone: string }): ReactNode {
  const { data, error, question = '{}' } = useLiveQuery(CronQuery, { expression, timeZone }, 30_000);
  // The times of an earlier answer are shown in their own zone.
  const zone = (JSON.parse(question) as { timeZone?: string }).timeZone;
  return (
    <Stack gap={4} p="sm" mih={170} bg="var(--sunken)" bdrs="md" aria-live="polite">
      <Text fz="sm" fw={580} c={error && 'var(--bad)'}>
        {error ?? data?.cronTimes.inWords}
      </Text>
      {data?.cronTimes.times.length === 0 && <Text fz="sm">No such time is to come.</Text>}
      <List fz="sm" type="ordered" aria-label="Next times">
        {data?.cronTimes.times.map((time) => (
          <List.Item key={time}>
            {new Date(time).toLocaleString('en-GB', {
              timeZone: zone,
              weekday: 'short',
              day: 'numeric',
              month: 'short',
              year: 'numeric',
              hour: '2-digit',
              minute: '2-digit',
            })}{' '}
            <Quiet>
              <RelativeTime of={time} />
            </Quiet>
          </List.Item>
        ))}
      </List>
    </Stack>
  );
}

const newSchedule = (runset: string | undefined): string =>
  configText({
    _id: '',
    type: 'schedule',
    runset,
    cron_expression: '0 6 * * *',
    time_zone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
  });

export function ScheduleDialog({
  saved,
  runsetId,
  onClose,
}: {
  saved?: Schedule;
  runsetId?: string;
  onClose: () => void;
}): ReactNode {
  const { schedules = [], runsets = [], workingSets = [] } = useLiveQuery(SchedulesQuery, {}).data ?? {};
  const [config, onEdit] = useState(() => saved?.config ?? newSchedule(runsetId));
  const save = useAction(SaveSchedule);
  const timeZone = textIn(config, 'time_zone') || 'UTC';
  const text = saved
    ? config
    : withValue(config, ['_id'], idFor(textIn(config, 'name') || textIn(config, 'runset'), schedules));
  const bound = { config, onEdit };
  return (
    <Dialog
      isWide
      title={saved ? `Change the schedule ${saved.name ?? saved.id}` : 'New schedule'}
      confirm="Save schedule"
      onConfirm={() => save.run({ text, revision: saved?.revision })}
      onClose={onClose}
    >
      <Remarks of={saved?.remarks ?? []} />
      <SimpleGrid cols={2} spacing="lg" verticalSpacing="sm">
        <TextOption
          {...bound}
          option="name"
          label="Name"
          placeholder="Such as Nightly orders"
          data-autofocus
        />
        <ChoiceOption
          {...bound}
          option="runset"
          label="Runset"
          data={choicesOf(runsets)}
          required
          searchable
          allowDeselect={false}
        />
        <Stack gap="sm">
          <TextOption
            {...bound}
            option="cron_expression"
            label="Cron string"
            description="Minute, hour, day of month, month, day of week."
            required
            styles={monospace}
          />
          <ChoiceOption
            {...bound}
            option="time_zone"
            label="Time zone"
            placeholder="UTC"
            data={[...new Set(['UTC', timeZone, ...Intl.supportedValuesOf('timeZone')])]}
            searchable
            allowDeselect={false}
          />
          <Switch
            label="Enabled"
            checked={nodeAt(config, ['enabled'])?.value !== false}
            onChange={({ currentTarget }) => onEdit(withValue(config, ['enabled'], currentTarget.checked))}
          />
        </Stack>
        <NextTimes expression={textIn(config, 'cron_expression')} timeZone={timeZone} />
        <ChoiceOption
          {...bound}
          option="working_set"
          label="Working set"
          description="In place of the one that the runset is meant for."
          placeholder="The runset's"
          data={choicesOf(workingSets)}
          clearable
        />
        <ValuesField
          noun="parameter"
          description="On top of the runset's."
          config={config}
          onChange={onEdit}
        />
      </SimpleGrid>
    </Dialog>
  );
}
