import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { RightsOn, useRights } from '../../api/rights';
import { useLiveQuery } from '../../api/use-live-query';
import { CopyIconButton } from '../../design/buttons';
import { countOf, formatCount, RelativeTime } from '../../design/figures';
import { IdLinks, Quiet, Tag, TextLink } from '../../design/links';
import { Fact, Facts, Page, TabbedViews } from '../../design/page';
import { Loaded, NotFound } from '../../design/states';
import { Status } from '../../design/status';
import { lists, routes } from '../../routes';
import { useAddress } from '../../use-address';
import { SavedConfig } from '../editor/saved-config';
import { ConfigHistory } from '../history/config-history';
import { FailedEntities } from '../failures/failed-entities';
import { FailureCountFields, openFailures } from '../failures/failure-count';
import { PipeGraph } from '../flows/pipe-graph';
import { PipeIndex } from '../indexes/pipe-index';
import { PermissionsPanel } from '../permissions/permissions-panel';
import { PipelineEditor } from '../pipeline/pipeline-editor';
import { PipeRuns } from '../runs/pipe-runs';
import { PipeActions, PipeActionsFields } from './pipe-actions';
import { PipeEndsFields, PipeInput, PipeOutput } from './pipe-ends';
import { OutOfDateNotice, PipeNotice, PipeTroubleFields, troubleOf } from './pipe-notice';
import { PipeSink, PipeSource } from './pipe-route';

const PipeQuery = graphql(
  `
    query Pipe($id: ID!) {
      pipe(id: $id) {
        id
        name
        description
        isOutOfDate
        indexName
        allowed
        endpoint
        sinkDataset {
          id
          liveCount
        }
        waitingReason {
          message
        }
        backlog {
          versions
          since
        }
        schedule {
          description
          nextRunAt
        }
        ...PipeEnds
        ...PipeActions
        ...PipeTrouble
        mappingIds
        ...FailureCount
      }
    }
  `,
  [PipeEndsFields, PipeActionsFields, PipeTroubleFields, FailureCountFields],
);
type Pipe = NonNullable<ResultOf<typeof PipeQuery>['pipe']>;

const firstSteps = {
  PUMP: 'Press Start, and watch the log beside this.',
  RECEIVER: 'POST entities to its endpoint, with a token from "tahini token".',
  PUBLISHER: 'A publisher does its work when its endpoint is read.',
};

const openings = { PUMP: undefined, RECEIVER: 'write_data', PUBLISHER: 'endpoint_read_data' } as const;

function PipeFacts({ pipe }: { pipe: Pipe }): ReactNode {
  const { schedule, sinkDataset, joinedDatasetIds, endpoint, backlog, waitingReason } = pipe;
  const called = pipe.systemIds.filter((id) => id !== pipe.system?.id && id !== pipe.sinkSystem?.id);
  const warnings = pipe.findings.filter(({ severity }) => severity === 'WARNING').length;
  return (
    <Facts>
      {pipe.sourceType && (
        <Fact label="Source">
          <PipeSource pipe={pipe} limit={4} rest={routes.pipe(pipe.id, { tab: 'input' })} />
        </Fact>
      )}
      {joinedDatasetIds.length > 0 && (
        <Fact label="Joins">
          <IdLinks kind="dataset" of={joinedDatasetIds} />
        </Fact>
      )}
      {pipe.mappingIds.length > 0 && (
        <Fact label="Mapping">
          <IdLinks kind="mapping" of={pipe.mappingIds} />
        </Fact>
      )}
      {called.length > 0 && (
        <Fact label="Calls">
          <IdLinks kind="system" of={called} />
        </Fact>
      )}
      {pipe.sinkType && (
        <Fact label="Sink">
          <PipeSink pipe={pipe} />
          {sinkDataset && (
            <TextLink href={routes.dataset(sinkDataset.id)}>
              <Quiet>{countOf(sinkDataset.liveCount, 'entity', 'entities')}</Quiet>
            </TextLink>
          )}
        </Fact>
      )}
      {schedule && (
        <Fact label="Schedule">
          {schedule.description}
          {schedule.nextRunAt && (
            <Quiet>
              next <RelativeTime of={schedule.nextRunAt} />
            </Quiet>
          )}
        </Fact>
      )}
      {backlog && (
        <Fact label="Queue">
          {backlog.versions > 0 ? countOf(backlog.versions, 'version') : <Quiet>None</Quiet>}
          {backlog.since && (
            <Quiet>
              oldest <RelativeTime of={backlog.since} />
            </Quiet>
          )}
        </Fact>
      )}
      {waitingReason && !troubleOf(pipe) && <Fact label="Why it waits">{waitingReason.message}</Fact>}
      {endpoint && (
        <Fact label="Endpoint">
          <Tag>
            {pipe.role === 'RECEIVER' ? 'POST' : 'GET'} {location.origin + endpoint}
          </Tag>
          <CopyIconButton label="Copy the address" text={location.origin + endpoint} />
        </Fact>
      )}
      {warnings > 0 && (
        <Fact label="Config">
          <TextLink href={routes.pipe(pipe.id, { tab: 'config' })}>
            <Status of="INVALID" tone="caution">
              {countOf(warnings, 'warning')}
            </Status>
          </TextLink>
        </Fact>
      )}
    </Facts>
  );
}

function PipeView({ pipe }: { pipe: Pipe }): ReactNode {
  const { id, role, indexName } = pipe;
  const mayRead = useRights().may('read_data');
  const failed = openFailures(pipe);
  return (
    <Page
      title={id}
      parent={lists.pipes}
      badge={<Status isBadge of={pipe.status} />}
      description={pipe.description ?? pipe.name}
      actions={<PipeActions pipe={pipe} />}
    >
      <PipeFacts pipe={pipe} />
      <PipeNotice pipe={pipe} />
      {pipe.isOutOfDate && <OutOfDateNotice id={id} allowsReset={pipe.allowsReset} />}
      <TabbedViews
        tabs={[
          { id: 'runs', label: 'Runs', view: <PipeRuns pipeId={id} firstStep={firstSteps[role]} /> },
          { id: 'config', label: 'Config', view: <SavedConfig kind="pipe" id={id} /> },
          { id: 'pipeline', label: 'Pipeline', view: <PipelineEditor key={id} id={id} /> },
          mayRead && { id: 'input', label: 'Input', view: <PipeInput pipe={pipe} /> },
          mayRead && { id: 'output', label: 'Output', view: <PipeOutput pipe={pipe} /> },
          mayRead &&
            role === 'PUMP' && {
              id: 'failed',
              label: `Failed entities${failed > 0 ? ` (${formatCount(failed)})` : ''}`,
              view: <FailedEntities pipe={pipe} />,
            },
          mayRead &&
            !!indexName && {
              id: 'index',
              label: 'Index',
              view: <PipeIndex pipeId={id} indexName={indexName} />,
            },
          { id: 'graph', label: 'Graph', view: <PipeGraph id={id} /> },
          { id: 'history', label: 'History', view: <ConfigHistory kind="PIPE" id={id} /> },
          {
            id: 'permissions',
            label: 'Permissions',
            view: <PermissionsPanel kind="pipe" id={id} opening={openings[role]} />,
          },
        ]}
      />
    </Page>
  );
}

export function PipePage(): ReactNode {
  const { id = '' } = useAddress();
  return (
    <Loaded answer={useLiveQuery(PipeQuery, { id })}>
      {({ pipe }) =>
        pipe ? (
          <RightsOn of={pipe}>
            <PipeView pipe={pipe} />
          </RightsOn>
        ) : (
          <NotFound what={`pipe “${id}”`} list={lists.pipes} />
        )
      }
    </Loaded>
  );
}
