import { Button, SegmentedControl } from '@mantine/core';
import { IconHistory } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable } from '../../design/data-table';
import { Dialog } from '../../design/dialog';
import { formatTime, RelativeTime } from '../../design/figures';
import { Quiet, TextLink } from '../../design/links';
import { Columns, Panel } from '../../design/page';
import { Pager } from '../../design/pager';
import { Empty, Loaded } from '../../design/states';
import { addressWith, changeAddress, useAddress } from '../../use-address';
import { withPlainLines } from '../editor/config-text';
import { Diff } from '../editor/diff';

const PAGE = 50;

const HistoryQuery = graphql(`
  query ConfigHistory($kind: ConfigKind!, $id: ID!, $before: ID, $first: Int!) {
    newest: configChanges(kind: $kind, configId: $id, first: 1) {
      revision
      text
    }
    changes: configChanges(kind: $kind, configId: $id, before: $before, first: $first) {
      id
      kind
      configId
      revision
      origin
      text
      previousText
      changedAt
      changedBy {
        email
      }
    }
  }
`);
const Restore = graphql(`
  mutation RestoreConfig($kind: ConfigKind!, $configId: ID!, $to: ID!, $revision: ID) {
    restoreConfig(kind: $kind, configId: $configId, to: $to, revision: $revision) {
      id
    }
  }
`);
type History = ResultOf<typeof HistoryQuery>;
type Change = History['changes'][number];

const origins = { EDIT: 'A command', UPLOAD: 'An upload', PROJECT: 'The project folder' };
const authorOf = ({ changedBy, origin }: Change): string => changedBy?.email || origins[origin];
const verbOf = ({ text, previousText }: Change): string =>
  text === null ? 'Deleted' : previousText === null ? 'Created' : 'Changed';

const columns: Column<Change>[] = [
  {
    title: 'Change',
    width: 96,
    cell: (change) => (
      <TextLink coversRow href={addressWith({ change: change.id })}>
        {verbOf(change)}
      </TextLink>
    ),
  },
  { title: 'When', width: 104, cell: ({ changedAt }) => <RelativeTime of={changedAt} /> },
  { title: 'By', cell: (change) => <Quiet>{authorOf(change)}</Quiet> },
];

const comparisons = [
  { value: 'before', label: 'What it changed' },
  { value: 'now', label: 'What restoring changes' },
];

function ChangePanel({ change, newest }: { change: Change; newest: History['newest'][number] }): ReactNode {
  const { kind, configId, revision, text, changedAt } = change;
  const restore = useAction(Restore);
  // The revision that the user saw when asked, so that a save in the meantime is not overwritten.
  const [replaced, setReplaced] = useState<string>();
  const canRestore = text !== null && text !== newest.text;
  const against = useAddress().against === 'now' && canRestore ? 'now' : 'before';

  async function confirm(): Promise<boolean> {
    if (await restore.run({ kind, configId, to: revision, revision: replaced }))
      changeAddress({ change: null, before: null });
    return true;
  }
  const toolbar = canRestore ? (
    <>
      <SegmentedControl
        size="xs"
        aria-label="Compare"
        data={comparisons}
        value={against}
        onChange={(value) => changeAddress({ against: value })}
      />
      <May to="write_config">
        <Button size="xs" onClick={() => setReplaced(newest.revision)}>
          Restore
        </Button>
      </May>
    </>
  ) : (
    text !== null && <Quiet>This is what the hub has now</Quiet>
  );
  return (
    <Panel title={formatTime(changedAt)} toolbar={toolbar}>
      <Diff
        label="Difference"
        before={withPlainLines((against === 'now' ? newest.text : change.previousText) ?? '')}
        after={withPlainLines(text ?? '')}
      />
      {replaced && (
        <Dialog
          title="Restore this version?"
          confirm="Restore version"
          onConfirm={confirm}
          onClose={() => setReplaced(undefined)}
        >
          The config of {formatTime(changedAt)} is saved as a new change, and takes effect at once. The
          present one stays in the history.
        </Dialog>
      )}
    </Panel>
  );
}

/** Every saved version of a config. The metadata needs no `id`. */
export function ConfigHistory({ kind, id = 'node' }: { kind: Change['kind']; id?: string }): ReactNode {
  const { change: chosenId, before } = useAddress();
  const answer = useLiveQuery(HistoryQuery, { kind, id, before, first: PAGE + 1 });
  return (
    <Loaded answer={answer}>
      {({ changes: found, newest: [newest] }) => {
        const changes = found.slice(0, PAGE);
        const chosen = changes.find((change) => change.id === chosenId) ?? changes[0];
        if (!chosen || !newest) {
          return (
            <Panel fills>
              <Empty icon={IconHistory} title="No changes yet">
                Each save of this config appears here, and can be restored.
              </Empty>
            </Panel>
          );
        }
        return (
          <Columns widths="400px minmax(0, 1fr)">
            <Panel>
              <DataTable
                label="History"
                columns={columns}
                rows={changes}
                keyOf={(change) => change.id}
                selectedKey={chosen.id}
              />
              <Pager param="before" next={found.length > PAGE ? changes.at(-1)!.id : undefined} />
            </Panel>
            <ChangePanel change={chosen} newest={newest} />
          </Columns>
        );
      }}
    </Loaded>
  );
}
