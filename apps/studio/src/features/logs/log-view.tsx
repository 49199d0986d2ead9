import { useDebouncedValue } from '@mantine/hooks';
import { IconFilterX, IconLogs } from '@tabler/icons-react';
import { type ReactNode, useEffect, useState, useSyncExternalStore } from 'react';
import { useClient } from 'urql';
import { Empty, Loaded, NothingMatches } from '../../design/states';
import { LogLines } from './log-lines';
import type { LogFilter } from './log-queries';
import { LogWindow } from './log-window';

const typingMs = 200;

interface LogViewProps {
  isPaused?: boolean;
  /** The parameters of the address that the user has narrowed it with. */
  narrowedBy?: string[];
}

function FilteredLog({
  filter,
  isPaused = false,
  narrowedBy,
}: LogViewProps & { filter: LogFilter }): ReactNode {
  const client = useClient();
  const [log] = useState(() => new LogWindow(client, filter));
  const state = useSyncExternalStore(log.subscribe, log.read);
  const { entries, before, isLoading, error, refusal } = state;
  const isSearching = entries?.length === 0 && before !== null;
  useEffect(() => log.setPaused(isPaused), [log, isPaused]);
  useEffect(() => {
    if (isSearching && !isLoading) log.showOlder();
  }, [log, isSearching, isLoading, before]);

  if (refusal) {
    return (
      <Empty icon={IconFilterX} title="This filter cannot be used">
        <span role="alert">{refusal}</span>
      </Empty>
    );
  }
  return (
    <Loaded answer={{ data: isSearching ? undefined : entries, error }}>
      {(entries) => {
        if (entries.length > 0)
          return <LogLines {...{ log, state, entries, isPaused }} showsPath={!filter.pipeId} />;
        if (narrowedBy && Object.keys(filter).length > 0) return <NothingMatches filters={narrowedBy} />;
        return (
          <Empty icon={IconLogs} title="Nothing logged yet">
            Lines appear here as they are written.
          </Empty>
        );
      }}
    </Loaded>
  );
}

export function LogView({ isPaused, narrowedBy, ...filter }: LogViewProps & LogFilter): ReactNode {
  const [question] = useDebouncedValue(JSON.stringify(filter), typingMs);
  return (
    <FilteredLog key={question} filter={JSON.parse(question) as LogFilter} {...{ isPaused, narrowedBy }} />
  );
}
