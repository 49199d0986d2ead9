import type { ReactNode } from 'react';
import { useLiveQuery } from '../../api/use-live-query';
import { Page, TabbedViews } from '../../design/page';
import { Loaded, NotFound } from '../../design/states';
import { lists } from '../../routes';
import { useAddress } from '../../use-address';
import { ConfigHistory } from '../history/config-history';
import { SchedulesPanel } from '../schedules/schedules-page';
import { REFRESH_MS, RunStatus } from './run-status';
import { RunsetActions } from './runset-actions';
import { RunsetCursors } from './runset-cursors';
import { RunsetEditor } from './runset-editor';
import { RunsetQuery } from './runset-query';
import { RunsetRuns } from './runset-runs';

export function RunsetPage(): ReactNode {
  const { id = '' } = useAddress();
  return (
    <Loaded answer={useLiveQuery(RunsetQuery, { id }, REFRESH_MS)}>
      {({ runset, workingSets, mirrorChanges: changes }) =>
        runset ? (
          <Page
            key={runset.id}
            title={runset.name ?? runset.id}
            parent={lists.runsets}
            badge={runset.lastRun && <RunStatus isBadge of={runset.lastRun.status} />}
            description={runset.description}
            actions={<RunsetActions {...{ runset, workingSets }} />}
          >
            <TabbedViews
              tabs={[
                { id: 'steps', label: 'Steps', view: <RunsetEditor {...{ runset, workingSets, changes }} /> },
                { id: 'runs', label: 'Runs', view: <RunsetRuns id={runset.id} mayRun={runset.mayRun} /> },
                { id: 'schedules', label: 'Schedules', view: <SchedulesPanel runsetId={runset.id} /> },
                { id: 'cursors', label: 'Cursors', view: <RunsetCursors id={runset.id} /> },
                { id: 'history', label: 'History', view: <ConfigHistory kind="RUNSET" id={runset.id} /> },
              ]}
            />
          </Page>
        ) : (
          <NotFound what={`runset “${id}”`} list={lists.runsets} />
        )
      }
    </Loaded>
  );
}
