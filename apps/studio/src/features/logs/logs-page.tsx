import { Button, Menu } from '@mantine/core';
import { IconDownload, IconPlayerPause, IconPlayerPlay } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { useRights } from '../../api/rights';
import { Page, Panel } from '../../design/page';
import { useAddress } from '../../use-address';
import { downloadOf, filterOf, filterParameters } from './log-address';
import { FieldFilters, KindFilters } from './log-filters';
import { LogView } from './log-view';

const formats = { text: 'As text', jsonl: 'As JSON Lines' };

export function LogsPage(): ReactNode {
  const filter = filterOf(useAddress());
  const seesAudit = useRights().may('read_audit_log');
  const [isPaused, setIsPaused] = useState(false);
  const actions = (
    <>
      <Button
        variant={isPaused ? 'filled' : 'default'}
        leftSection={isPaused ? <IconPlayerPlay size={15} /> : <IconPlayerPause size={15} />}
        onClick={() => setIsPaused(!isPaused)}
      >
        {isPaused ? 'Resume' : 'Pause'}
      </Button>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button variant="default" leftSection={<IconDownload size={15} />}>
            Download
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>Every entry that the filters let through</Menu.Label>
          {Object.entries(formats).map(([format, label]) => (
            <Menu.Item key={format} component="a" download href={downloadOf(filter, format)}>
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </>
  );
  return (
    <Page
      title="Logs"
      description={`What the hub does${seesAudit ? ' and who changed what' : ''}, as it happens.`}
      actions={actions}
    >
      <Panel fills toolbar={<KindFilters filter={filter} seesAudit={seesAudit} />}>
        <FieldFilters filter={filter} />
        <LogView {...filter} isPaused={isPaused} narrowedBy={filterParameters} />
      </Panel>
    </Page>
  );
}
