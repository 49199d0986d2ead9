import { Menu, Switch } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql';
import { useRights } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { Dialog } from '../../design/dialog';
import { DeleteItem, DotsMenu } from '../../design/dots-menu';
import { withValue } from '../editor/config-text';
import { ScheduleDialog } from './schedule-dialog';
import { SaveSchedule, type Schedule } from './schedules-query';

const Trigger = graphql(`
  mutation TriggerSchedule($id: ID!) {
    run: triggerSchedule(id: $id) {
      id
    }
  }
`);
const Delete = graphql(`
  mutation DeleteSchedule($id: ID!) {
    deleteSchedule(id: $id)
  }
`);

export function EnabledSwitch({
  schedule: { id, name, config, revision, isEnabled },
}: {
  schedule: Schedule;
}): ReactNode {
  const save = useAction(SaveSchedule);
  const mayEdit = useRights().may('write_config');
  return (
    <Switch
      aria-label={`${name ?? id} is enabled`}
      checked={isEnabled}
      disabled={!mayEdit}
      onChange={() => void save.run({ text: withValue(config, ['enabled'], !isEnabled), revision })}
    />
  );
}

export function ScheduleMenu({ schedule, mayRun }: { schedule: Schedule; mayRun: boolean }): ReactNode {
  const { id } = schedule;
  const name = schedule.name ?? id;
  // As it was when the editing began, so that a save in the meantime is not overwritten.
  const [edited, setEdited] = useState<Schedule>();
  const [isDeleting, setIsDeleting] = useState(false);
  const trigger = useAction(Trigger, ({ run }) =>
    notifications.show({ message: `Queued run ${run.id} of ${name}.` }),
  );
  const mayEdit = useRights().may('write_config');
  const remove = useAction(Delete);
  return (
    <>
      <DotsMenu rowLabel={`Actions for ${name}`}>
        <Menu.Item disabled={!mayRun} onClick={() => void trigger.run({ id })}>
          Trigger now
        </Menu.Item>
        <Menu.Item disabled={!mayEdit} onClick={() => setEdited(schedule)}>
          Edit
        </Menu.Item>
        <Menu.Divider />
        <DeleteItem isAllowed={mayEdit} onClick={() => setIsDeleting(true)} />
      </DotsMenu>
      {edited && <ScheduleDialog saved={edited} onClose={() => setEdited(undefined)} />}
      {isDeleting && (
        <Dialog
          isDangerous
          title={`Delete the schedule ${name}?`}
          confirm="Delete schedule"
          onConfirm={() => remove.run({ id })}
          onClose={() => setIsDeleting(false)}
        >
          The runset and its runs stay.
        </Dialog>
      )}
    </>
  );
}
