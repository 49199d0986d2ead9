import { Button, Menu } from '@mantine/core';
import {
  type Icon,
  IconBookmark,
  IconCopy,
  IconCornerDownRight,
  IconPlayerPause,
  IconPlayerPlay,
  IconPlayerPlayFilled,
  IconPlayerStop,
  IconPlayerStopFilled,
  IconPower,
  IconRefresh,
  IconSlice,
  IconTrash,
} from '@tabler/icons-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useRights } from '../../api/rights';
import { DeleteItem, DotsMenu } from '../../design/dots-menu';
import { IdLinks, kindIcons } from '../../design/links';
import { routes } from '../../routes';
import { DeleteDialog, LastSeenDialog, RestartDialog } from './pipe-dialogs';
import { applies, isActive, mayOperate, PumpFields, type PumpOperation, pumpWords, useOperate } from './pump';
import { SliceDialog } from './slice-dialog';

export const PipeActionsFields = graphql(
  `
    fragment PipeActions on Pipe {
      ...Pump
      allowsReset
      sliceKeys {
        name
      }
      sinkDatasetId
      sinkSystem {
        id
      }
    }
  `,
  [PumpFields],
);
type Pipe = ResultOf<typeof PipeActionsFields>;

export const pumpIcons: Record<PumpOperation, Icon> = {
  START: IconPlayerPlay,
  STOP: IconPlayerStop,
  RESTART: IconRefresh,
  ENABLE: IconPower,
  DISABLE: IconPlayerPause,
};

const dialogs = {
  restart: RestartDialog,
  slice: SliceDialog,
  lastSeen: LastSeenDialog,
  delete: DeleteDialog,
};

function LinkItem({
  icon: Picture,
  href,
  children,
}: {
  icon: Icon;
  href: string;
  children: string;
}): ReactNode {
  return (
    <Menu.Item leftSection={<Picture size={15} />} component={Link} href={href}>
      {children}
    </Menu.Item>
  );
}

export function PipeMenu({ pipe, isInRow }: { pipe: Pipe; isInRow?: boolean }): ReactNode {
  const [dialog, setDialog] = useState<keyof typeof dialogs>();
  const operate = useOperate();
  const { id, role, sinkDatasetId, sinkSystem, allowsReset } = pipe;
  const mayCreate = useRights().mayOnHub('write_config');
  const Asking = dialog && dialogs[dialog];

  const item = (operation: PumpOperation): ReactNode => {
    const Picture = pumpIcons[operation];
    return (
      <Menu.Item
        leftSection={<Picture size={15} />}
        disabled={!applies(operation, pipe) || (operation === 'RESTART' && !allowsReset)}
        onClick={() => (operation === 'RESTART' ? setDialog('restart') : void operate(operation, [id]))}
      >
        {pumpWords[operation].verb}
      </Menu.Item>
    );
  };

  return (
    <>
      <DotsMenu rowLabel={isInRow ? `Actions for ${id}` : undefined} width={224}>
        {role === 'PUMP' && item(isActive(pipe) ? 'STOP' : 'START')}
        {pipe.sliceKeys.length > 0 && (
          <Menu.Item
            leftSection={<IconSlice size={15} />}
            disabled={!applies('RESTART', pipe)}
            onClick={() => setDialog('slice')}
          >
            Run a slice
          </Menu.Item>
        )}
        {role === 'PUMP' && item('RESTART')}
        {item(pipe.isDisabled ? 'ENABLE' : 'DISABLE')}
        {role === 'PUMP' && (
          <Menu.Item
            leftSection={<IconBookmark size={15} />}
            disabled={!mayOperate(pipe) || !allowsReset}
            onClick={() => setDialog('lastSeen')}
          >
            Update last seen
          </Menu.Item>
        )}
        <Menu.Divider />
        {mayCreate && (
          <LinkItem icon={IconCopy} href={routes.newPipe({ copy: id })}>
            Duplicate
          </LinkItem>
        )}
        {sinkDatasetId && (
          <>
            {mayCreate && (
              <LinkItem icon={IconCornerDownRight} href={routes.newPipe({ dataset: sinkDatasetId })}>
                Create downstream pipe
              </LinkItem>
            )}
            <LinkItem icon={kindIcons.dataset} href={routes.dataset(sinkDatasetId)}>
              Go to sink
            </LinkItem>
          </>
        )}
        {sinkSystem && (
          <LinkItem icon={kindIcons.system} href={routes.system(sinkSystem.id)}>
            Go to sink
          </LinkItem>
        )}
        <Menu.Divider />
        <DeleteItem
          icon={<IconTrash size={15} />}
          isAllowed={pipe.allowed.includes('write_config')}
          onClick={() => setDialog('delete')}
        />
      </DotsMenu>
      {Asking && <Asking ids={[id]} onClose={() => setDialog(undefined)} />}
    </>
  );
}

export function PipeActions({ pipe }: { pipe: Pipe }): ReactNode {
  const operate = useOperate();
  // One button that changes, so that it keeps the keyboard's focus.
  const operation = isActive(pipe) ? 'STOP' : pipe.isDisabled ? 'ENABLE' : 'START';
  const Picture = { STOP: IconPlayerStopFilled, ENABLE: IconPower, START: IconPlayerPlayFilled }[operation];
  return (
    <>
      {pipe.runsetIds.length > 0 && (
        <span>
          Runs with <IdLinks kind="runset" of={pipe.runsetIds} limit={2} />
        </span>
      )}
      {mayOperate(pipe) && (pipe.role === 'PUMP' || pipe.isDisabled) && (
        <Button
          miw={92}
          variant={operation === 'STOP' ? 'default' : 'filled'}
          disabled={!applies(operation, pipe)}
          leftSection={<Picture size={14} />}
          onClick={() => void operate(operation, [pipe.id])}
        >
          {pumpWords[operation].verb}
        </Button>
      )}
      <PipeMenu pipe={pipe} />
    </>
  );
}
