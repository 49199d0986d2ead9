import { Switch } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { countOf } from '../../design/figures';
import { kindIcons, TextLink } from '../../design/links';
import { Columns, Panel } from '../../design/page';
import { Empty, Loaded, NothingMatches } from '../../design/states';
import { addressWith, changeAddress, useAddress } from '../../use-address';
import { closeEntity, EntityPanel } from './entity-panel';
import { EntitySearchField, searchHelp } from './entity-search-field';
import { EntityTable, VersionState } from './entity-table';
import { IndexBacklog } from './index-backlog';
import classes from './inspector.module.css';
import { LogPosition } from './log-position';
import { useEntityVersion } from './use-entity-version';
import { offsetIn, useVersionWindow, type VersionFilter, type VersionWindow } from './use-version-window';

const LogQuery = graphql(`
  query DatasetLog($datasetId: ID!) {
    dataset(id: $datasetId) {
      id
      nextOffset
      liveCount
      deletedCount
      versionCount
    }
  }
`);
type Log = NonNullable<ResultOf<typeof LogQuery>['dataset']>;

function Toggle({ label, param }: { label: string; param: string }): ReactNode {
  const isOn = Boolean(useAddress()[param]);
  return (
    <Switch label={label} checked={isOn} onChange={() => changeAddress({ [param]: isOn ? null : 'on' })} />
  );
}

function summaryOf(log: Log, { search, history, deleted }: VersionFilter, window?: VersionWindow): string {
  if (search) {
    if (window?.search !== search) return 'Searching…';
    const count = countOf(window.versions.length, 'match', 'matches');
    return window.hasNewer || window.hasOlder ? `At least ${count}, newest first` : count;
  }
  if (history) return deleted ? countOf(log.versionCount, 'version') : 'All versions but deletions';
  return `${countOf(log.liveCount + (deleted ? log.deletedCount : 0), 'entity', 'entities')}, newest first`;
}

export function EntityBrowser({ datasetId }: { datasetId: string }): ReactNode {
  const address = useAddress();
  const search = address.q?.trim() || undefined;
  const filter = { datasetId, search, history: Boolean(address.history), deleted: Boolean(address.deleted) };
  const top = offsetIn(address.top);
  const answer = useVersionWindow(filter, top);
  const log = useLiveQuery(LogQuery, { datasetId }).data?.dataset;
  const exact = useEntityVersion(datasetId, { entityId: search }).data?.version;
  const chosen = { offset: offsetIn(address.version), entityId: address.entity };
  const open = useEntityVersion(datasetId, chosen);
  const isOpen = chosen.offset !== undefined || Boolean(chosen.entityId);
  // A dialog or a menu that is open has the key first.
  useHotkeys([
    [
      'Escape',
      ({ target }) => (target as Element).closest('[role=dialog], [role=menu]') ?? closeEntity(),
      { preventDefault: false },
    ],
  ]);

  const toolbar = (
    <>
      <EntitySearchField isBusy={!answer.error && answer.data?.search !== search} />
      <Toggle label="Deleted" param="deleted" />
      <Toggle label="History" param="history" />
    </>
  );

  return (
    <Columns widths={isOpen ? 'minmax(0, 1fr) minmax(440px, 0.75fr)' : 'minmax(0, 1fr)'}>
      <Panel toolbar={toolbar}>
        {exact && exact.entityId === search && (
          <p className={classes.exact}>
            <TextLink href={addressWith({ entity: exact.entityId, version: null, older: null })}>
              Open the entity with this _id
            </TextLink>{' '}
            <VersionState {...exact} />
          </p>
        )}
        <div className={classes.body}>
          <Loaded answer={answer}>
            {(window) => {
              if (window.versions.length > 0) {
                const selected = isOpen ? (address.version ?? open.data?.version?.offset) : undefined;
                return (
                  <EntityTable
                    key={datasetId}
                    window={window}
                    end={log?.nextOffset ?? 1}
                    selected={selected}
                  />
                );
              }
              if (window.search) {
                return (
                  <NothingMatches filters={['q', 'top']}>
                    {window.isByElasticsearch
                      ? "It was read as one of Elasticsearch's query strings."
                      : searchHelp}{' '}
                    {!(filter.deleted && filter.history) && 'Deleted and History widen the search.'}
                  </NothingMatches>
                );
              }
              return (
                <Empty icon={kindIcons.dataset} title="No entities">
                  {log?.deletedCount
                    ? 'Every entity here is deleted. Turn on Deleted to see them.'
                    : 'They appear here as soon as a pipe writes them.'}
                </Empty>
              );
            }}
          </Loaded>
        </div>
        <LogPosition datasetId={datasetId} top={top}>
          {log && summaryOf(log, filter, answer.data)}
          {search &&
            (answer.data?.isByElasticsearch ? ' · By Elasticsearch' : <IndexBacklog datasetId={datasetId} />)}
          {search && answer.data?.elasticsearchFailure && (
            <span title={answer.data.elasticsearchFailure}>
              {' '}
              · By the built-in search, since Elasticsearch failed
            </span>
          )}
        </LogPosition>
      </Panel>
      {isOpen && <EntityPanel datasetId={datasetId} answer={open} />}
    </Columns>
  );
}
