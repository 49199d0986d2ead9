import { Button, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { AskButton } from '../../design/ask-button';
import { countOf, formatDuration, formatTime, useClockText } from '../../design/figures';
import { Quiet, TextLink } from '../../design/links';
import { Notice } from '../../design/notice';
import { Fact, Facts, Panel } from '../../design/page';
import { Loaded, NotFound } from '../../design/states';
import { Status } from '../../design/status';
import { lists, routes } from '../../routes';
import { LogView } from '../logs/log-view';
import { NodeResult, ResultFields } from '../nodes/node-result';
import { NodeIcon, useNodeTypes } from '../nodes/node-types';
import { describeCounts } from '../runs/run-figures';
import classes from './run-timeline.module.css';
import { REFRESH_MS, RunsetRunFields, RunStatus } from './run-status';
import { type Stage, stages } from './stages';
import { UnsentEntities } from './unsent-entities';
import { describeValues } from './values';

const TimelineQuery = graphql(
  `
    query RunsetTimeline($id: ID!) {
      run: runsetRun(id: $id) {
        ...RunsetRun
        attempt
        error
        errorCode
        values {
          name
          json
        }
        steps {
          position
          stage
          pipeId
          pipeRunId
          node {
            id
            type
            name
          }
          progress
          trouble
          results {
            ...NodeResult
          }
          status
          startedAt
          finishedAt
          error
          counts {
            entitiesRead: read
            entitiesWritten: written
            entitiesDeleted: deleted
            entitiesFailed: failed
          }
        }
      }
    }
  `,
  [ResultFields, RunsetRunFields],
);
type Run = NonNullable<ResultOf<typeof TimelineQuery>['run']>;
type Step = Run['steps'][number];

const Cancel = graphql(`
  mutation CancelRunsetRun($id: ID!) {
    cancelRunsetRun(id: $id) {
      id
    }
  }
`);
const Resume = graphql(`
  mutation ResumeRunsetRun($id: ID!, $confirmsDeletes: Boolean!) {
    resumeRunsetRun(id: $id, confirmsDeletes: $confirmsDeletes) {
      id
    }
  }
`);

const msOf = ({ startedAt, finishedAt }: Step, now: number): number =>
  startedAt ? Math.max(0, (finishedAt ? Date.parse(finishedAt) : now) - Date.parse(startedAt)) : 0;

function StepStatus({ step: { status, startedAt }, isOver }: { step: Step; isOver: boolean }): ReactNode {
  if (status === 'SUCCEEDED' && !startedAt) return <Status of="IDLE">Left out</Status>;
  return status === 'WAITING' ? (
    <Status of="IDLE">{isOver ? 'Not run' : 'Waiting'}</Status>
  ) : (
    <RunStatus of={status} />
  );
}

/** The line that tells of its end is written a moment before that. */
function NodeLog({
  runsetId,
  step: { node, startedAt, finishedAt },
}: {
  runsetId: string;
  step: Step;
}): ReactNode {
  const until = finishedAt ? new Date(Date.parse(finishedAt) + 1).toISOString() : undefined;
  return (
    <div className={classes.log}>
      <LogView path={`runsets/${runsetId}/${node!.id}`} since={startedAt} until={until} />
    </div>
  );
}

/** The bars lie end to end, so the wait before a run was resumed takes no room. */
function Steps({ run }: { run: Run }): ReactNode {
  const now = Number(useClockText((time) => (run.finishedAt ? '0' : String(time))));
  const times = run.steps.map((step) => msOf(step, now));
  const nodeTypes = useNodeTypes();
  const [logged, setLogged] = useState<Record<number, boolean>>({});
  const sumOf = (some: number[]): number => some.reduce((sum, ms) => sum + ms, 0);
  const share = (ms: number): string => `${(100 * ms) / Math.max(1, sumOf(times))}%`;
  return (
    <ol className={classes.steps} aria-label="Timeline">
      {run.steps.map((step, index) => {
        const {
          position,
          stage,
          pipeId,
          pipeRunId,
          status,
          startedAt,
          counts,
          error,
          node,
          progress,
          trouble,
        } = step;
        const showsLog = !!node && !!startedAt && (logged[position] ?? status === 'RUNNING');
        return (
          <li key={position} aria-label={pipeId ?? node?.name}>
            {stage !== run.steps[index - 1]?.stage && <h3>{stages[stage.toLowerCase() as Stage].title}</h3>}
            <div className={classes.step}>
              {node ? (
                <span className={classes.node} title={node.type}>
                  <NodeIcon of={nodeTypes.find(({ type }) => type === node.type)} size={16} />
                  <span>{node.name}</span>
                </span>
              ) : (
                <TextLink href={routes.pipe(pipeId!, pipeRunId ? { tab: 'runs', run: pipeRunId } : {})}>
                  {pipeId}
                </TextLink>
              )}
              <StepStatus step={step} isOver={!!run.finishedAt} />
              <div className={classes.track}>
                {startedAt && (
                  <div
                    data-status={status}
                    style={{
                      left: `min(${share(sumOf(times.slice(0, index)))}, 100% - 4px)`,
                      width: share(times[index]!),
                    }}
                  />
                )}
              </div>
              <Quiet>{startedAt && formatDuration(times[index]!)}</Quiet>
              {node && startedAt ? (
                <span className={classes.node}>
                  <Button
                    size="compact-xs"
                    variant="default"
                    aria-label={`Log of ${node.name}`}
                    aria-expanded={showsLog}
                    onClick={() => setLogged({ ...logged, [position]: !showsLog })}
                  >
                    Log
                  </Button>
                  <Quiet>
                    {status === 'RUNNING' && progress !== null && `${Math.floor(100 * progress)}% done`}
                  </Quiet>
                </span>
              ) : (
                <Quiet>{counts && describeCounts({ startedAt, ...counts })}</Quiet>
              )}
            </div>
            {error && <Notice tone="bad">{error}</Notice>}
            {trouble && (
              <Notice
                tone="caution"
                title={status === 'RUNNING' ? 'The hub goes on asking.' : 'Its task is not cancelled yet.'}
              >
                {trouble}
              </Notice>
            )}
            {showsLog && <NodeLog runsetId={run.runsetId} step={step} />}
            {step.results.map((result) => (
              <NodeResult key={result.id} of={result} />
            ))}
            {run.isDry && pipeId !== null && stage === 'PUSHERS' && status === 'SUCCEEDED' && (
              <UnsentEntities runId={run.id} position={position} pipeId={pipeId} />
            )}
          </li>
        );
      })}
    </ol>
  );
}

function RunActions({ run: { id, status, finishedAt, errorCode, steps } }: { run: Run }): ReactNode {
  const [cancel, resume] = [useAction(Cancel), useAction(Resume)];
  if (status === 'SUCCEEDED') return null;
  if (!finishedAt) {
    return (
      <Button size="xs" variant="default" loading={cancel.isBusy} onClick={() => void cancel.run({ id })}>
        Cancel run
      </Button>
    );
  }
  return (
    <>
      {errorCode === 'deletes-held' && (
        <AskButton
          label="Confirm deletes"
          isDangerous
          title="Delete them, and go on?"
          confirm="Delete and resume"
          onConfirm={() => resume.run({ id, confirmsDeletes: true })}
        >
          <Text>{steps.find(({ error }) => error)?.error}</Text>
          <Text>The later steps may then delete as much, and the pushers send the deletions on.</Text>
        </AskButton>
      )}
      <Button
        size="xs"
        loading={resume.isBusy}
        onClick={() => void resume.run({ id, confirmsDeletes: false })}
      >
        Resume
      </Button>
    </>
  );
}

export const causeOf = ({ isByHand, scheduleId }: Pick<Run, 'isByHand' | 'scheduleId'>): string =>
  scheduleId === null ? 'By hand' : `${scheduleId}${isByHand ? ', by hand' : ''}`;

export function RunTimeline({ id, mayRun }: { id: string; mayRun: boolean }): ReactNode {
  const answer = useLiveQuery(TimelineQuery, { id }, REFRESH_MS);
  const run = answer.data?.run;
  const toolbar = run && (
    <>
      <RunStatus of={run.status} />
      {mayRun && <RunActions run={run} />}
    </>
  );
  return (
    <Panel title={`${run?.isDry ? 'Dry run' : 'Run'} ${id}`} toolbar={toolbar}>
      <Loaded answer={answer}>
        {({ run }) =>
          run ? (
            <div className={classes.body}>
              <Facts>
                <Fact label={run.startedAt ? 'Started' : 'Requested'}>
                  {formatTime(run.startedAt ?? run.requestedAt)}
                </Fact>
                <Fact label="Cause">{causeOf(run)}</Fact>
                <Fact label="Working set">{run.workingSetId ?? <Quiet>None</Quiet>}</Fact>
                {run.values.length > 0 && <Fact label="Values">{describeValues(run.values)}</Fact>}
                {run.attempt > 1 && <Fact label="Resumed">{countOf(run.attempt - 1, 'time')}</Fact>}
              </Facts>
              {run.status === 'QUEUED' && (
                <Notice tone="busy">It starts when no other run uses its pipes or datasets.</Notice>
              )}
              {run.error && !run.steps.some(({ error }) => error) && <Notice tone="bad">{run.error}</Notice>}
              <Steps run={run} />
            </div>
          ) : (
            <NotFound what={`run ${id}`} list={lists.runsets} />
          )
        }
      </Loaded>
    </Panel>
  );
}
