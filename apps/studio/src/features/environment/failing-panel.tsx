import { Button } from '@mantine/core';
import { IconCircleCheck } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { RelativeTime } from '../../design/figures';
import { IdLink, Tag } from '../../design/links';
import { Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { PipeTroubleFields, troubleOf } from '../pipes/pipe-notice';
import { applies, PumpFields, useOperate } from '../pipes/pump';

const FailingQuery = graphql(
  `
    query Failing($seesRunsets: Boolean!) {
      pipes(statuses: [FAILED, INVALID]) {
        ...Pump
        ...PipeTrouble
        lastRun {
          finishedAt
        }
        schedule {
          nextRunAt
        }
      }
      runsets @include(if: $seesRunsets) {
        id
        mayRun
        steps {
          pipeId
        }
        runs(first: 10) {
          id
          status
          isDry
          error
          finishedAt
        }
      }
    }
  `,
  [PumpFields, PipeTroubleFields],
);

const ResumeRun = graphql(`
  mutation RetryRunset($id: ID!) {
    resumeRunsetRun(id: $id) {
      id
    }
  }
`);

interface Failure {
  key: string;
  name: ReactNode;
  trouble: ReactNode;
  failedAt?: string | null;
  nextRunAt?: string | null;
  /** What to start again: a pipe, or a runset's run from its failed step. */
  retry?: { id: string; runId?: string };
}

function failuresOf({ pipes, runsets = [] }: ResultOf<typeof FailingQuery>): Failure[] {
  const owned = new Set(runsets.flatMap(({ steps }) => steps.map(({ pipeId }) => pipeId)));
  const ofRunsets = runsets.flatMap(({ id, runs, mayRun }): Failure[] => {
    const run = runs.find(({ isDry }) => !isDry);
    if (run?.status !== 'FAILED') return [];
    const name = (
      <>
        <IdLink isMain kind="runset" id={id} /> <Tag>runset</Tag>
      </>
    );
    return [
      {
        key: `runset ${id}`,
        name,
        trouble: run.error,
        failedAt: run.finishedAt,
        retry: mayRun ? { id, runId: run.id } : undefined,
      },
    ];
  });
  const ofPipes = pipes.map((pipe): Failure => {
    const mayStart = applies('START', pipe) && !owned.has(pipe.id);
    return {
      key: `pipe ${pipe.id}`,
      name: <IdLink isMain kind="pipe" id={pipe.id} />,
      trouble: troubleOf(pipe),
      failedAt: pipe.status === 'FAILED' ? pipe.lastRun?.finishedAt : null,
      nextRunAt: pipe.schedule?.nextRunAt,
      retry: mayStart ? { id: pipe.id } : undefined,
    };
  });
  return [...ofRunsets, ...ofPipes];
}

function RetryButton({
  label,
  targets,
}: {
  label: string;
  targets: NonNullable<Failure['retry']>[];
}): ReactNode {
  const operate = useOperate({ tellsSuccess: true });
  const resume = useAction(ResumeRun);
  async function retry(): Promise<void> {
    const pipeIds = targets.filter(({ runId }) => !runId).map(({ id }) => id);
    if (pipeIds.length > 0) await operate('START', pipeIds);
    for (const { runId } of targets) if (runId) await resume.run({ id: runId });
  }
  return (
    <Button size="xs" variant="default" aria-label={label} onClick={() => void retry()}>
      {targets.length > 1 ? label : 'Retry'}
    </Button>
  );
}

const columns: Column<Failure>[] = [
  {
    title: 'What failed',
    cell: ({ name, trouble }) => (
      <TwoLines below={<span title={typeof trouble === 'string' ? trouble : undefined}>{trouble}</span>}>
        {name}
      </TwoLines>
    ),
  },
  {
    title: 'When',
    width: 140,
    align: 'right',
    cell: ({ failedAt, nextRunAt }) => (
      <TwoLines
        below={
          nextRunAt && (
            <>
              Tries again <RelativeTime of={nextRunAt} />
            </>
          )
        }
      >
        {failedAt && <RelativeTime of={failedAt} />}
      </TwoLines>
    ),
  },
  {
    title: 'Actions',
    width: 90,
    align: 'right',
    cell: ({ retry }) => retry && <RetryButton label={`Retry ${retry.id}`} targets={[retry]} />,
  },
];

export function FailingPanel({ seesRunsets }: { seesRunsets: boolean }): ReactNode {
  const { data, error } = useLiveQuery(FailingQuery, { seesRunsets }, 5000);
  const failures = data && failuresOf(data);
  const targets = failures?.flatMap(({ retry }) => retry ?? []) ?? [];
  return (
    <Panel
      title="Failing"
      toolbar={targets.length > 1 && <RetryButton label="Retry all" targets={targets} />}
    >
      <Loaded answer={{ data: failures, error }}>
        {(rows) =>
          rows.length > 0 ? (
            <DataTable
              hidesTitles
              label="Failing"
              columns={columns}
              rows={rows}
              keyOf={({ key }) => key}
              rowHeight={51}
            />
          ) : (
            <Empty icon={IconCircleCheck} title="Nothing is failing" />
          )
        }
      </Loaded>
    </Panel>
  );
}
