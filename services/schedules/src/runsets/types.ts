import { Field, Float, ID, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import type { Stage } from '@tahini/config';
import type { RunsetRun as StoredRun, StepRun } from '@tahini/store';
import { FederatedType } from '@tahini/subgraph';
import { registerIn } from '../register-in';

const Stages = { PICKERS: 'pickers', PIPELINES: 'pipelines', PUSHERS: 'pushers' } as const;
registerEnumType(Stages, { name: 'RunsetStage', registerIn });

const Endings = {
  RUNNING: 'running',
  SUCCEEDED: 'succeeded',
  FAILED: 'failed',
  CANCELLED: 'cancelled',
} as const;
const RunStatuses = { QUEUED: 'queued', ...Endings } as const;
registerEnumType(RunStatuses, { name: 'RunsetRunStatus', registerIn });
const StepStatuses = { WAITING: 'waiting', ...Endings } as const;
registerEnumType(StepStatuses, { name: 'StepStatus', registerIn });

@FederatedType('Account', registerIn)
export class Account {
  @Field(() => ID) id!: string;
}

@ObjectType({ registerIn })
export class NamedValue {
  @Field(() => String) name!: string;
  @Field(() => String) json!: string;
}

@ObjectType({
  registerIn,
  description: 'What `checkConfig` finds in a saved runset, schedule or working set.',
})
export class Remark {
  @Field(() => Boolean, { description: 'It keeps the runset from running.' }) isObstacle!: boolean;
  @Field(() => String) path!: string;
  @Field(() => String) message!: string;
}

@ObjectType({ registerIn, isAbstract: true })
export class SavedConfig {
  @Field(() => ID) id!: string;
  @Field(() => String, { nullable: true }) name?: string;
  @Field(() => String, { nullable: true }) description?: string;
  @Field(() => String, { description: 'JSON text, as it was written.' }) config!: string;
  @Field(() => ID, { description: 'Of its config. Pass it when you save.' }) revision!: number;
  @Field(() => [Remark]) remarks!: Remark[];
}

@ObjectType({ registerIn })
export class WorkingSet extends SavedConfig {
  @Field(() => [NamedValue]) variables!: NamedValue[];
}

@ObjectType({ registerIn, description: 'A step that a plugin runs.' })
export class StepNode {
  @Field(() => ID, { description: 'Unique in its runset.' }) id!: string;
  @Field(() => String) type!: string;
  @Field(() => String) name!: string;
  @Field(() => ID, { nullable: true }) systemId?: string | null;
}

@ObjectType({ registerIn, description: 'It has a `pipeId` or a `node`.' })
export class RunsetStep {
  @Field(() => Stages) stage!: Stage;
  @Field(() => ID, { nullable: true }) pipeId?: string | null;
  @Field(() => StepNode, { nullable: true }) node?: StepNode | null;
}

@ObjectType({ registerIn })
export class Runset extends SavedConfig {
  @Field(() => ID, { nullable: true, description: 'The one it runs with unless told otherwise.' })
  workingSetId?: string;
  @Field(() => [RunsetStep], { description: 'In the order in which they run.' })
  steps!: readonly RunsetStep[];
}

@ObjectType({ registerIn })
export class CronTimes {
  @Field(() => String, { description: 'Such as "At 06:00 (Europe/Oslo)".' }) inWords!: string;
  @Field(() => [Date], { description: 'The next five.' }) times!: Date[];
}

@ObjectType({ registerIn })
export class RunsetSchedule extends SavedConfig {
  @Field(() => ID, { nullable: true }) runsetId?: string;
  @Field(() => String, { nullable: true }) cronExpression?: string;
  @Field(() => String) timeZone!: string;
  @Field(() => String, { nullable: true }) inWords?: string;
  @Field(() => Boolean) isEnabled!: boolean;
  @Field(() => Date, { nullable: true }) nextRunAt!: Date | null;
  @Field(() => ID, { nullable: true, description: "Takes the place of the runset's." }) workingSetId?: string;
  @Field(() => [NamedValue]) parameters!: NamedValue[];
}

@ObjectType({ registerIn })
export class RunsetRun {
  @Field(() => ID) id!: number;
  @Field(() => ID) runsetId!: string;
  @Field(() => ID, { nullable: true }) scheduleId!: string | null;
  @Field(() => ID, { nullable: true }) workingSetId!: string | null;
  @Field(() => RunStatuses) status!: StoredRun['status'];
  @Field(() => Boolean) isDry!: boolean;
  @Field(() => Int, { description: 'One more for each time that it was resumed.' }) attempt!: number;
  @Field(() => Date) requestedAt!: Date;
  @Field(() => Date, { nullable: true }) startedAt!: Date | null;
  @Field(() => Date, { nullable: true }) finishedAt!: Date | null;
  @Field(() => String, { nullable: true }) error!: string | null;
  @Field(() => String, { nullable: true }) errorCode!: string | null;
}

@ObjectType({ registerIn })
export class StepCounts {
  @Field(() => Float) read!: number;
  @Field(() => Float) written!: number;
  @Field(() => Float) deleted!: number;
  @Field(() => Float, { description: 'Entities that were set aside.' }) failed!: number;
}

@ObjectType({ registerIn })
export class RunsetStepRun extends RunsetStep {
  @Field(() => Int) position!: number;
  @Field(() => StepStatuses) status!: StepRun['status'];
  @Field(() => ID, { nullable: true }) pipeRunId!: number | null;
  @Field(() => Date, { nullable: true }) startedAt!: Date | null;
  @Field(() => Date, { nullable: true }) finishedAt!: Date | null;
  @Field(() => StepCounts, { nullable: true }) counts!: StepCounts | null;
}

@ObjectType({ registerIn, description: 'What a pusher would have sent in a dry run.' })
export class Unsent {
  @Field(() => Float) count!: number;
  @Field(() => Float, { description: 'How many of them are deletions.' }) deleted!: number;
  @Field(() => [String], { description: 'The first 100, or 1 MB, in transit JSON.' }) entities!: string[];
}

@ObjectType({ registerIn, description: 'How far a pipe has come with one set of values.' })
export class Cursor {
  @Field(() => ID) pipeId!: string;
  @Field(() => String) scope!: string;
  @Field(() => [NamedValue], { description: 'Those that the pipe uses, and that differ from its own.' })
  values!: NamedValue[];
  @Field(() => Date) usedAt!: Date;
  @Field(() => ID, { nullable: true, description: 'The run in which it broke off halfway.' })
  unfinishedRunId!: number | null;
  @Field(() => Boolean, { description: 'No runset, working set or schedule gives these values any more.' })
  isUnused!: boolean;
  @Field(() => Boolean, { description: 'The caller has `run_pump_operation` on the pipe.' })
  mayForget!: boolean;
}
