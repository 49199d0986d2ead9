import { Anchor, Button, Group, Text } from '@mantine/core';
import { IconExternalLink, IconRefresh } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { AskButton } from '../../design/ask-button';
import { IconButton } from '../../design/buttons';
import { countOf } from '../../design/figures';
import { Notice } from '../../design/notice';
import { Status } from '../../design/status';

export const ChangeFields = graphql(`
  fragment MirrorChange on MirrorChange {
    id
    runsetId
    systemId
    pluginId
    nodeId
    action
    tries
    error
  }
`);
export type Change = ResultOf<typeof ChangeFields>;

export const MirrorFields = graphql(`
  fragment Mirrors on Runset {
    id
    mirrors {
      systemId
      nodeId
      isCreated
    }
    pages {
      systemId
      nodeId
      title
      url
    }
  }
`);
export type Mirroring = ResultOf<typeof MirrorFields> & { changes: Change[] };

const Refresh = graphql(`
  mutation RefreshMirrors($runsetId: ID!) {
    refreshMirrors(runsetId: $runsetId)
  }
`);
const Discard = graphql(`
  mutation DiscardMirrorChange($id: ID!) {
    discardMirrorChange(id: $id)
  }
`);

const VERBS = {
  CREATE: 'create',
  UPDATE: 'change',
  PROTECT: 'change',
  REFRESH: 'look for',
  DELETE: 'delete',
};

const describe = ({ action, nodeId }: Change): string =>
  `${VERBS[action]} ${nodeId === null ? 'the project' : `the task of “${nodeId}”`}`;

/** Of a node, or with null of the projects. Nothing for one that has no twin in another system. */
export function MirrorStatus({
  of,
  nodeId,
  systemId,
}: {
  of: Mirroring;
  nodeId: string | null;
  systemId?: string;
}): ReactNode {
  const isOwn = (each: Pick<Change, 'nodeId' | 'systemId'>): boolean =>
    systemId === undefined ? each.nodeId === nodeId : each.systemId === systemId;
  const [mirrors, changes] = [of.mirrors.filter(isOwn), of.changes.filter(isOwn)];
  if (changes.some(({ error }) => error)) return <Status of="FAILED">Not in step</Status>;
  if (changes.length > 0) return <Status of="WAITING">Not yet in step</Status>;
  if (mirrors.some(({ isCreated }) => !isCreated)) return <Status of="INVALID">Not created</Status>;
  return mirrors.length > 0 && <Status of="SUCCEEDED">In step</Status>;
}

function FailedChange({
  change,
  behind,
  namesRunset,
}: {
  change: Change;
  behind: number;
  namesRunset?: boolean;
}): ReactNode {
  const { id, runsetId, systemId, pluginId, tries, error } = change;
  const [refresh, discard] = [useAction(Refresh), useAction(Discard)];
  const what = `${describe(change)}${namesRunset ? ` of “${runsetId}”` : ''} in “${systemId ?? pluginId}”`;
  const actions = (
    <May to="write_config">
      <Group gap="xs" wrap="nowrap" flex="none">
        <Button
          size="xs"
          variant="default"
          loading={refresh.isBusy}
          onClick={() => void refresh.run({ runsetId })}
        >
          Try now
        </Button>
        <AskButton
          label="Give up"
          isDangerous
          title="Give up this change?"
          confirm="Give it up"
          onConfirm={() => discard.run({ id })}
        >
          <Text>The hub stops trying to {what}, and sends the changes that wait behind it.</Text>
        </AskButton>
      </Group>
    </May>
  );

  return (
    <Notice tone="bad" title={`Could not ${what}.`} action={actions}>
      {error} The hub has tried {countOf(tries, 'time')}, and goes on.
      {behind > 0 && ` Behind it ${behind === 1 ? 'waits' : 'wait'} ${countOf(behind, 'more change')}.`}
    </Notice>
  );
}

export function FailedChanges({
  of,
  namesRunset,
}: {
  of: readonly Change[];
  namesRunset?: boolean;
}): ReactNode {
  return of
    .filter(({ error }) => error !== null)
    .map((change) => {
      const queue = of.filter(
        ({ runsetId, systemId }) => runsetId === change.runsetId && systemId === change.systemId,
      );
      return <FailedChange key={change.id} {...{ change, namesRunset }} behind={queue.length - 1} />;
    });
}

/** The other systems that a runset has a project or tasks in. */
export function MirroredSystems({ of }: { of: Mirroring }): ReactNode {
  const refresh = useAction(Refresh);
  const projects = of.pages.filter(({ nodeId }) => nodeId === null);
  const systemIds = new Set(
    [...of.mirrors, ...of.changes, ...projects].flatMap(({ systemId }) => systemId ?? []),
  );
  if (systemIds.size === 0) return null;
  return (
    <Group gap="lg" fz="sm" role="group" aria-label="Other systems">
      {Array.from(systemIds, (systemId) => {
        const page = projects.find((each) => each.systemId === systemId);
        return (
          <Group key={systemId} gap="xs">
            {page ? (
              <Anchor inherit href={page.url} target="_blank" rel="noopener noreferrer">
                Project in {systemId} <IconExternalLink size={13} aria-hidden />
              </Anchor>
            ) : (
              systemId
            )}
            <MirrorStatus {...{ of, systemId }} nodeId={null} />
          </Group>
        );
      })}
      <May to="write_config">
        <IconButton
          icon={IconRefresh}
          label="Check the other systems"
          onClick={() => void refresh.run({ runsetId: of.id })}
        />
      </May>
    </Group>
  );
}
