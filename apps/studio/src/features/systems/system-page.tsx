import { Button } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { May, RightsOn } from '../../api/rights';
import { useLiveQuery } from '../../api/use-live-query';
import { Notice } from '../../design/notice';
import { Columns, Page, TabbedViews } from '../../design/page';
import { Loaded, NotFound } from '../../design/states';
import { lists } from '../../routes';
import { useAddress } from '../../use-address';
import { SavedConfig } from '../editor/saved-config';
import { ConfigHistory } from '../history/config-history';
import { FlowPanel } from '../flows/flow-panel';
import { PermissionsPanel } from '../permissions/permissions-panel';
import { SecretDialog } from '../secrets/secret-dialog';
import { SecretsPanel } from '../secrets/secrets-panel';
import { useConnectionTest } from './connection-test';
import { StatusTab } from './status-tab';
import { SystemActions } from './system-actions';
import { NoPipes, SystemOverview } from './system-overview';
import { type System, SystemQuery } from './system-query';
import { conditionOf, SystemStatus, useFreshStatus } from './system-status';

const logRestMs = 2000;

function MissingSecret({ systemId, name }: { systemId: string; name: string }): ReactNode {
  const [isSetting, setIsSetting] = useState(false);
  return (
    <>
      <Notice
        tone="caution"
        title={`The secret ${name} has no value.`}
        action={
          <May to="manage_secrets">
            <Button size="xs" onClick={() => setIsSetting(true)}>
              Set {name}
            </Button>
          </May>
        }
      >
        Pipes that use this system fail until it has one.
      </Notice>
      {isSetting && <SecretDialog systemId={systemId} name={name} onClose={() => setIsSetting(false)} />}
    </>
  );
}

function SystemGraph({ system: { id, pipes } }: { system: System }): ReactNode {
  if (pipes.length === 0) return <NoPipes id={id} />;
  return (
    <Columns widths="minmax(0, 1fr)">
      <FlowPanel pipes={pipes} />
    </Columns>
  );
}

function SystemView({ system }: { system: System }): ReactNode {
  const { tab = 'overview' } = useAddress();
  const { id, config, status } = system;
  const test = useConnectionTest(config, id);
  useFreshStatus([system], tab === 'status' && system.hasContainer ? logRestMs : undefined);
  const condition = conditionOf(system);
  const showsFailure =
    (condition === 'FAILED' && tab !== 'status') || (condition === 'INVALID' && tab === 'overview');
  return (
    <Page
      title={id}
      parent={lists.systems}
      badge={<SystemStatus isBadge system={system} />}
      description={system.description ?? system.name}
      actions={
        <>
          <May to="run_pump_operation">{test.button}</May>
          <SystemActions system={system} />
        </>
      }
    >
      {system.missingSecrets.map((name) => (
        <MissingSecret key={name} systemId={id} name={name} />
      ))}
      {test.notice || (showsFailure && <Notice tone="bad">{status?.message}</Notice>)}
      <TabbedViews
        tabs={[
          { id: 'overview', label: 'Overview', view: <SystemOverview system={system} /> },
          { id: 'config', label: 'Config', view: <SavedConfig kind="system" id={id} /> },
          { id: 'secrets', label: 'Secrets', view: <SecretsPanel systemId={id} secrets={system.secrets} /> },
          { id: 'status', label: 'Status', view: <StatusTab system={system} /> },
          { id: 'graph', label: 'Graph', view: <SystemGraph system={system} /> },
          { id: 'history', label: 'History', view: <ConfigHistory kind="SYSTEM" id={id} /> },
          { id: 'permissions', label: 'Permissions', view: <PermissionsPanel kind="system" id={id} /> },
        ]}
      />
    </Page>
  );
}

export function SystemPage(): ReactNode {
  const { id = '' } = useAddress();
  return (
    <Loaded answer={useLiveQuery(SystemQuery, { id })}>
      {({ system }) =>
        system ? (
          <RightsOn of={system}>
            <SystemView key={system.id} system={system} />
          </RightsOn>
        ) : (
          <NotFound what={`system “${id}”`} list={lists.systems} />
        )
      }
    </Loaded>
  );
}
