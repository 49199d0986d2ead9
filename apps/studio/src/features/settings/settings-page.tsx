import type { ReactNode } from 'react';
import { Page, TabbedViews } from '../../design/page';
import { SavedConfig } from '../editor/saved-config';
import { ConfigHistory } from '../history/config-history';
import { LicencePanel } from '../licence/licence-panel';
import { NetworkPanel } from '../network/network-panel';
import { PermissionsPanel } from '../permissions/permissions-panel';
import { PluginsPanel } from '../plugins/plugins-panel';
import { HubSecrets } from '../secrets/secrets-panel';
import { AppearancePanel } from './appearance-panel';
import { LogSettings } from './log-settings';
import { QueuesPanel } from './queues-panel';
import { type Section, useSections } from './sections';
import { VariablesPanel } from './variables-panel';

const views: Record<Section, ReactNode> = {
  variables: <VariablesPanel />,
  secrets: <HubSecrets />,
  metadata: <SavedConfig kind="metadata" />,
  history: <ConfigHistory kind="METADATA" />,
  queues: <QueuesPanel />,
  logs: <LogSettings />,
  network: <NetworkPanel />,
  plugins: <PluginsPanel />,
  licence: <LicencePanel />,
  permissions: <PermissionsPanel kind="hub" />,
  appearance: <AppearancePanel />,
};

export function SettingsPage(): ReactNode {
  return (
    <Page
      title="Settings"
      description="These apply to the whole hub, except Appearance, which is kept in this browser."
    >
      <TabbedViews tabs={useSections().map(([id, label]) => ({ id, label, view: views[id] }))} />
    </Page>
  );
}
