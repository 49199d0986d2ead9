import { Field, Float, ID, registerEnumType } from '@nestjs/graphql';
import type { RunStatus, RunTrigger } from '@tahini/store';
import { FederatedType } from '@tahini/subgraph';
import { quotesData } from './pipe-data';
import { registerIn } from './register-in';

export const RunStatuses = {
  QUEUED: 'queued',
  RUNNING: 'running',
  SUCCEEDED: 'succeeded',
  FAILED: 'failed',
  STOPPED: 'stopped',
} as const;
registerEnumType(RunStatuses, { name: 'RunStatus', registerIn });

const RunTriggers = {
  MANUAL: 'manual',
  SCHEDULE: 'schedule',
  CHANGE: 'change',
  PUSH: 'push',
  RECOVERY: 'recovery',
  RUNSET: 'runset',
} as const;
registerEnumType(RunTriggers, { name: 'RunTrigger', registerIn });

@FederatedType('Run', registerIn)
export class Run {
  @Field(() => ID) id!: number;
  @Field(() => ID, { description: 'Give it to `runChanged(after:)` to get what follows.' }) cursor!: number;
  @Field(() => RunStatuses) status!: RunStatus;
  @Field(() => RunTriggers) trigger!: RunTrigger;
  @Field(() => ID, { nullable: true, description: 'A dataset that must be filled first.' }) waitingFor!:
    string | null;
  @Field(() => Date) requestedAt!: Date;
  @Field(() => Date, { nullable: true }) startedAt!: Date | null;
  @Field(() => Date, { nullable: true }) finishedAt!: Date | null;
  @Field(() => Float) entitiesRead!: number;
  @Field(() => Float, { description: 'New versions, deletions included.' }) entitiesWritten!: number;
  @Field(() => Float) entitiesDeleted!: number;
  @Field(() => Float, { description: 'Source entities that could not be transformed or stored.' })
  entitiesFailed!: number;
  @Field(() => Boolean) isRescan!: boolean;
  @Field(() => Boolean, { description: 'It does its slices, and no ordinary read.' }) isSliced!: boolean;
  @Field(() => String, { nullable: true, middleware: [quotesData('pipeId')] }) error!: string | null;
  @Field(() => String, { nullable: true }) errorCode!: string | null;
  pipeId!: string;
  startedBy!: string | null;
}
