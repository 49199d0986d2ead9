import { Button, Checkbox, Menu, Select } from '@mantine/core';
import { IconPlayerPlayFilled } from '@tabler/icons-react';
import Router from 'next/router';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql';
import { useRights } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { Dialog } from '../../design/dialog';
import { DeleteItem, DotsMenu } from '../../design/dots-menu';
import { routes } from '../../routes';
import { setDraft, useDraft } from '../editor/drafts';
import { ScheduleDialog } from '../schedules/schedule-dialog';
import { choicesOf } from './config-fields';
import type { Runset, WorkingSets } from './runset-query';

const Start = graphql(`
  mutation StartRunset($id: ID!, $isDry: Boolean! = false, $workingSetId: ID) {
    run: startRunset(id: $id, isDry: $isDry, workingSetId: $workingSetId) {
      id
    }
  }
`);
const Delete = graphql(`
  mutation DeleteRunset($id: ID!) {
    deleteRunset(id: $id)
  }
`);

export function RunsetActions({
  runset: { id, workingSetId, mayRun },
  workingSets,
}: {
  runset: Runset;
  workingSets: WorkingSets;
}): ReactNode {
  const [dialog, setDialog] = useState<'run' | 'schedule' | 'delete'>();
  const onClose = (): void => setDialog(undefined);
  // A run goes by what is saved, which is not what is on the screen.
  const isUnsaved = useDraft() !== undefined;
  const start = useAction(
    Start,
    ({ run }) => void Router.push(routes.runset(id, { tab: 'runs', run: run.id })),
  );
  const mayEdit = useRights().may('write_config');
  const remove = useAction(Delete, () => {
    setDraft(undefined);
    void Router.replace(routes.runsets());
  });
  return (
    <>
      {mayRun && (
        <>
          <Button
            variant="default"
            disabled={isUnsaved || start.isBusy}
            onClick={() => void start.run({ id, isDry: true })}
          >
            Dry run
          </Button>
          <Button
            disabled={isUnsaved || start.isBusy}
            leftSection={<IconPlayerPlayFilled size={14} />}
            onClick={() => void start.run({ id })}
          >
            Run
          </Button>
        </>
      )}
      <DotsMenu>
        <Menu.Item
          disabled={!mayRun || isUnsaved || workingSets.length === 0}
          onClick={() => setDialog('run')}
        >
          Run with a working set
        </Menu.Item>
        <Menu.Item disabled={!mayEdit} onClick={() => setDialog('schedule')}>
          Add a schedule
        </Menu.Item>
        <Menu.Divider />
        <DeleteItem isAllowed={mayEdit} onClick={() => setDialog('delete')} />
      </DotsMenu>
      {dialog === 'run' && (
        <Dialog
          title="Run with a working set"
          confirm="Start run"
          onConfirm={(fields) => start.run({ id, workingSetId: fields.workingSetId, isDry: !!fields.isDry })}
          onClose={onClose}
        >
          <Select
            name="workingSetId"
            label="Working set"
            data={choicesOf(workingSets)}
            defaultValue={workingSetId ?? workingSets[0]?.id}
            allowDeselect={false}
          />
          <Checkbox name="isDry" label="Only show what the pushers would send" />
        </Dialog>
      )}
      {dialog === 'schedule' && <ScheduleDialog runsetId={id} onClose={onClose} />}
      {dialog === 'delete' && (
        <Dialog
          isDangerous
          title={`Delete the runset ${id}?`}
          confirm="Delete runset"
          onConfirm={() => remove.run({ id })}
          onClose={onClose}
        >
          Its runs are deleted. Its pipes stay, and start to run by their own pumps again: the pushers too,
          with no waiting for the others.
        </Dialog>
      )}
    </>
  );
}
