import { Group } from '@mantine/core';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { RelativeTime } from '../../design/figures';
import { Quiet } from '../../design/links';
import { Status } from '../../design/status';
import { routes } from '../../routes';

export const RunsetRunFields = graphql(`
  fragment RunsetRun on RunsetRun {
    id
    runsetId
    scheduleId
    workingSetId
    status
    isDry
    isByHand
    requestedAt
    startedAt
    finishedAt
  }
`);
export type Run = ResultOf<typeof RunsetRunFields>;

/** A run of a runset can also end, or start, between two runs of pipes, which no subscription tells of. */
export const REFRESH_MS = 2000;

export function RunStatus({ of, isBadge }: { of: Run['status']; isBadge?: boolean }): ReactNode {
  return of === 'CANCELLED' ? (
    <Status of="STOPPED" isBadge={isBadge}>
      Cancelled
    </Status>
  ) : (
    <Status of={of} isBadge={isBadge} />
  );
}

export function LastRun({ run }: { run: Run | null }): ReactNode {
  if (!run) return <Quiet>Never</Quiet>;
  return (
    <Link href={routes.runset(run.runsetId, { tab: 'runs', run: run.id })} style={{ position: 'relative' }}>
      <Group gap={8} wrap="nowrap">
        <RunStatus of={run.status} />
        <Quiet>
          <RelativeTime of={run.startedAt ?? run.requestedAt} />
        </Quiet>
      </Group>
    </Link>
  );
}
