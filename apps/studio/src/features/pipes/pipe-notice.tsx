import { Button } from '@mantine/core';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { AskButton } from '../../design/ask-button';
import { IdLink } from '../../design/links';
import { Notice } from '../../design/notice';
import { routes } from '../../routes';
import { BreakerNotice } from '../datasets/breaker-notice';
import type { CountedPipe } from '../failures/failure-count';
import { RestartDialog } from './pipe-dialogs';

export const PipeTroubleFields = graphql(`
  fragment PipeTrouble on Pipe {
    id
    status
    findings {
      severity
      message
    }
    sinkDataset {
      id
      isTripped
    }
    lastRun {
      id
      status
      waitingFor
      error
      errorCode
    }
  }
`);
type Pipe = ResultOf<typeof PipeTroubleFields>;

/** What keeps the pipe from doing its work, if anything does. */
export function troubleOf({ status, findings, sinkDataset, lastRun }: Pipe): ReactNode {
  if (status === 'INVALID') return findings.find(({ severity }) => severity !== 'WARNING')?.message;
  if (sinkDataset?.isTripped) return 'The circuit breaker of its dataset has tripped.';
  if (lastRun?.errorCode === 'breaker-tripped')
    return 'The circuit breaker that stopped it has been reset, so it can run again.';
  if (lastRun?.status === 'FAILED') return lastRun.error;
  if (status === 'WAITING' && lastRun?.waitingFor) {
    return (
      <>
        It runs as soon as <IdLink kind="dataset" id={lastRun.waitingFor} /> has been filled.
      </>
    );
  }
  return null;
}

const StartDeleting = graphql(`
  mutation StartDeleting($pipeId: ID!) {
    startPump(pipeId: $pipeId, confirmDeletes: true) {
      id
    }
  }
`);

function ConfirmDeletes({ pipeId, reason }: { pipeId: string; reason: ReactNode }): ReactNode {
  const start = useAction(StartDeleting);
  return (
    <May to="run_pump_operation">
      <AskButton
        label="Confirm the deletions"
        isDangerous
        title="Let this pipe delete?"
        confirm="Run and delete"
        onConfirm={() => start.run({ pipeId })}
      >
        <Notice tone="caution">{reason}</Notice>
        The pipe reads its source again, and marks every entity that is gone as deleted. Pipes downstream get
        those deletions.
      </AskButton>
    </May>
  );
}

export function PipeNotice({ pipe }: { pipe: Pipe & CountedPipe }): ReactNode {
  const trouble = troubleOf(pipe);
  if (!trouble) return null;
  if (pipe.status === 'INVALID')
    return (
      <Notice tone="bad" title="This pipe cannot run.">
        {trouble}
      </Notice>
    );
  const { sinkDataset, lastRun } = pipe;
  const metBreaker = lastRun?.errorCode === 'breaker-tripped';
  if (sinkDataset?.isTripped)
    return <BreakerNotice datasetId={sinkDataset.id} reason={metBreaker ? lastRun.error : null} />;
  if (metBreaker) return <Notice tone="busy">{trouble}</Notice>;
  if (pipe.status === 'WAITING')
    return (
      <Notice tone="caution" title="Waiting for its input.">
        {trouble}
      </Notice>
    );
  const action =
    lastRun?.errorCode === 'deletes-held' ? (
      <ConfirmDeletes pipeId={pipe.id} reason={trouble} />
    ) : (
      pipe.failureCounts.blocking > 0 && (
        <Button size="xs" variant="default" component={Link} href={routes.pipe(pipe.id, { tab: 'failed' })}>
          Show failed entities
        </Button>
      )
    );
  return (
    <Notice tone="bad" title="The last run failed." action={action}>
      {trouble}
    </Notice>
  );
}

export function OutOfDateNotice({ id, allowsReset }: { id: string; allowsReset: boolean }): ReactNode {
  const [isAsking, setIsAsking] = useState(false);
  const restart = (
    <May to="run_pump_operation">
      <Button size="xs" variant="default" onClick={() => setIsAsking(true)}>
        Restart…
      </Button>
    </May>
  );
  return (
    <>
      <Notice tone="caution" title="Out of date." action={allowsReset && restart}>
        What it delivered before its config changed stays as it was until the pipe is restarted
        {allowsReset ? '.' : ', which its "disable_set_last_seen" forbids.'}
      </Notice>
      {isAsking && <RestartDialog ids={[id]} onClose={() => setIsAsking(false)} />}
    </>
  );
}
