import { type FlowJob, FlowProducer, Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { consume, type Consumer } from './consume';
import { prefixOf, type RedisAddress } from './redis';

const QUEUE = 'runsets';

export interface StageJob<Stage extends string> {
  runId: number;
  stage: Stage;
}

/** A run is a flow with a job for each stage, which waits for the one before. What the steps have done is in Postgres. */
export class RunsetQueue {
  private readonly flows: FlowProducer;
  private readonly queue: Queue;

  constructor(address: RedisAddress, connection: Redis) {
    const options = { connection, prefix: prefixOf(address) };
    this.flows = new FlowProducer(options).on('error', () => undefined);
    this.queue = new Queue(QUEUE, options).on('error', () => undefined);
  }

  /** Adds the run's flow unless Redis has it. It does not wait: the scheduler asks again until the run has ended. */
  wake(runId: number, round: string, stages: readonly string[]): void {
    const last = stages.reduce<FlowJob | undefined>(
      (before, stage) => ({
        name: stage,
        queueName: QUEUE,
        data: { runId, stage },
        children: before && [before],
        // A job that throws lets the flow run out, and the next flow goes on where Postgres says.
        opts: {
          jobId: `${stage}-${runId}-${round}`,
          removeOnComplete: true,
          removeOnFail: true,
          removeDependencyOnFailure: true,
        },
      }),
      undefined,
    )!;
    this.queue
      .getJob(last.opts!.jobId!)
      .then((known) => (known ? undefined : this.flows.add(last)))
      .catch(() => undefined);
  }

  async close(): Promise<void> {
    await Promise.all([this.flows.close(), this.queue.close()]);
  }
}

export const consumeStageJobs = <Stage extends string>(
  address: RedisAddress,
  concurrency: number,
  runStage: (job: StageJob<Stage>) => Promise<void>,
): Consumer => consume(address, QUEUE, concurrency, runStage);
