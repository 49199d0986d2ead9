import { Text, TextInput } from '@mantine/core';
import Router from 'next/router';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { Dialog } from '../../design/dialog';
import { needed } from '../../design/fields';
import { countOf } from '../../design/figures';
import { IdLink, IdLinks } from '../../design/links';
import { Notice } from '../../design/notice';
import { Loaded } from '../../design/states';
import { routes } from '../../routes';
import { discardDrafts } from '../editor/drafts';
import { PipeRouteFields, PipeSink } from './pipe-route';
import { useOperate } from './pump';

const ConsequencesQuery = graphql(
  `
    query Consequences($ids: [ID!]!) {
      pipes(ids: $ids) {
        id
        endpoint
        lastSeen
        actsOutside
        resetWarning
        ...PipeRoute
        sourceDatasets {
          id
          liveCount
          deletedCount
        }
        sinkDataset {
          id
          readers {
            id
          }
        }
      }
    }
  `,
  [PipeRouteFields],
);
type Pipe = ResultOf<typeof ConsequencesQuery>['pipes'][number];

const DeletePipes = graphql(`
  mutation DeletePipes($ids: [ID!]!) {
    deletePipes(ids: $ids)
  }
`);
const UpdateLastSeen = graphql(`
  mutation UpdateLastSeen($pipeId: ID!, $lastSeen: String!) {
    updateLastSeen(pipeId: $pipeId, lastSeen: $lastSeen) {
      id
    }
  }
`);

export interface PipeDialogProps {
  ids: string[];
  onClose: () => void;
}

const mostDescribed = 5;

const unique = <Item extends { id: string }>(items: Item[]): Item[] => [
  ...new Map(items.map((item) => [item.id, item])).values(),
];

function describeInput({ sourceDatasets, sourceDatasetIds }: Pipe): string {
  if (sourceDatasetIds.length === 0) return 'all that its source has';
  const sum = (count: 'liveCount' | 'deletedCount'): number =>
    sourceDatasets.reduce((total, dataset) => total + dataset[count], 0);
  const deleted = sum('deletedCount') > 0 ? ` and ${countOf(sum('deletedCount'), 'deletion')}` : '';
  return countOf(sum('liveCount'), 'entity', 'entities') + deleted;
}

function Resending({ pipe }: { pipe: Pipe }): ReactNode {
  return (
    <Notice tone={pipe.resetWarning ? 'bad' : 'caution'}>
      <strong>{pipe.id}</strong> reads {describeInput(pipe)} again, and{' '}
      {pipe.sinkDatasetId ? (
        <>
          repeats the calls of its transforms to <IdLinks kind="system" of={pipe.systemIds} />, which may
          change something there
        </>
      ) : (
        <>
          sends the result to <PipeSink pipe={pipe} />, also what it has sent before
        </>
      )}
      . {pipe.resetWarning}
    </Notice>
  );
}

export function RestartDialog({ ids, onClose }: PipeDialogProps): ReactNode {
  const operate = useOperate();
  const answer = useLiveQuery(ConsequencesQuery, { ids });
  const senders = (answer.data?.pipes ?? [])
    .filter(({ actsOutside }) => actsOutside)
    .sort((a, b) => Number(!!b.resetWarning) - Number(!!a.resetWarning));
  return (
    <Dialog
      isDangerous={senders.length > 0}
      isBlocked={!answer.data}
      title={`Restart ${ids.length === 1 ? ids[0] : countOf(ids.length, 'pipe')}?`}
      confirm={senders.length > 0 ? 'Restart and send again' : 'Restart'}
      onConfirm={() => operate('RESTART', ids)}
      onClose={onClose}
    >
      <Text>
        {ids.length === 1 ? 'It' : 'Each'} forgets how far it has read, and takes its whole source from the
        beginning.
      </Text>
      <Loaded answer={answer}>
        {({ pipes }) => (
          <>
            {senders.slice(0, mostDescribed).map((pipe) => (
              <Resending key={pipe.id} pipe={pipe} />
            ))}
            {senders.length > mostDescribed && (
              <Text>
                These send everything again too: <IdLinks kind="pipe" of={senders.slice(mostDescribed)} />
              </Text>
            )}
            {pipes.some(({ sinkDatasetId }) => sinkDatasetId) && (
              <Text>
                In a dataset, only an entity that comes out different gets a new version and goes on
                downstream.
              </Text>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Losses({ pipes }: { pipes: Pipe[] }): ReactNode {
  const ids = new Set(pipes.map(({ id }) => id));
  const datasets = unique(pipes.flatMap(({ sinkDataset }) => sinkDataset ?? []));
  const readers = unique(datasets.flatMap((dataset) => dataset.readers)).filter(({ id }) => !ids.has(id));
  const systems = unique(pipes.flatMap(({ sinkSystem }) => sinkSystem ?? []));
  const endpoints = pipes.flatMap(({ endpoint }) => endpoint ?? []);
  return (
    <>
      {pipes.length === 1 ? (
        <Text>Its config and its runs are deleted.</Text>
      ) : (
        <Text>
          The configs and runs of these are deleted: <IdLinks kind="pipe" of={pipes} />
        </Text>
      )}
      {endpoints.length > 0 && (
        <Text>
          {endpoints.length === 1 ? `${endpoints[0]} stops` : `${countOf(endpoints.length, 'endpoint')} stop`}{' '}
          answering.
        </Text>
      )}
      {systems.length > 0 && (
        <Text>
          What was sent to <IdLinks kind="system" of={systems} /> stays there, and is no longer kept up to
          date.
        </Text>
      )}
      {datasets.length === 1 && (
        <Text>
          The dataset <IdLink kind="dataset" id={datasets[0]!.id} /> stays, but gets nothing more from{' '}
          {pipes.length === 1 ? 'this pipe' : 'them'}.
        </Text>
      )}
      {datasets.length > 1 && (
        <Text>Their {countOf(datasets.length, 'dataset')} stay, but get nothing more from them.</Text>
      )}
      {readers.length > 0 && (
        <Text>
          These pipes read from there: <IdLinks kind="pipe" of={readers} />
        </Text>
      )}
    </>
  );
}

export function DeleteDialog({ ids, onClose }: PipeDialogProps): ReactNode {
  const deletePipes = useAction(DeletePipes);
  const answer = useLiveQuery(ConsequencesQuery, { ids });
  async function confirm(): Promise<boolean> {
    if (!(await deletePipes.run({ ids }))) return false;
    if (Router.pathname !== '/pipes/[id]' || !ids.includes(String(Router.query.id))) return true;
    discardDrafts();
    return Router.replace(routes.pipes());
  }
  return (
    <Dialog
      isDangerous
      isBlocked={!answer.data}
      title={`Delete ${ids.length === 1 ? `the pipe ${ids[0]}` : countOf(ids.length, 'pipe')}?`}
      confirm={ids.length === 1 ? 'Delete pipe' : 'Delete pipes'}
      onConfirm={confirm}
      onClose={onClose}
    >
      <Loaded answer={answer}>{({ pipes }) => <Losses pipes={pipes} />}</Loaded>
    </Dialog>
  );
}

export function LastSeenDialog({ ids, onClose }: PipeDialogProps): ReactNode {
  const [pipeId = ''] = ids;
  const update = useAction(UpdateLastSeen);
  const pipe = useLiveQuery(ConsequencesQuery, { ids }).data?.pipes[0];
  if (!pipe) return null;
  return (
    <Dialog
      title={`Update last seen of ${pipeId}`}
      confirm="Update last seen"
      onConfirm={({ lastSeen = '' }) => update.run({ pipeId, lastSeen })}
      onClose={onClose}
    >
      <TextInput
        {...needed}
        name="lastSeen"
        label="Last seen"
        description={
          pipe.sourceDatasetIds.length > 0
            ? 'The _updated of an entity in its source dataset.'
            : 'The value that its source is asked to go on from.'
        }
        defaultValue={pipe.lastSeen ?? ''}
        data-autofocus
      />
      <Text>
        The next run goes on after it, and one that is going on now is stopped. A later value skips the
        entities in between, and an earlier one {pipe.actsOutside ? 'sends' : 'reads'} them again.
      </Text>
    </Dialog>
  );
}
