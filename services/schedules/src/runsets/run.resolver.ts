import { Args, Float, ID, Int, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Hub, maySee, readValues } from '@tahini/engine';
import { onPipe, type Rights } from '@tahini/policy';
import {
  findRehearsal,
  findResults,
  findRunsetRun,
  findSteps,
  type NodeResult as StoredResult,
  type RunsetRun as StoredRun,
  type StepRun,
  Store,
} from '@tahini/store';
import {
  accountReference,
  Batch,
  Caller,
  CallerRights,
  IdArgument,
  parseCursor,
  Rule,
} from '@tahini/subgraph';
import { NodeResult } from '../nodes/types';
import { listed, RunsetsService } from './runsets.service';
import { Account, NamedValue, RunsetRun, RunsetStepRun, Unsent } from './types';

const ConfirmsDeletes = (): ParameterDecorator =>
  Args('confirmsDeletes', {
    type: () => Boolean,
    defaultValue: false,
    description: 'Lets a full read delete most of a dataset.',
  });

/** Starting, cancelling and resuming need `run_pump_operation` on each pipe, which the service sees to. */
@Resolver(() => RunsetRun)
@Rule('read_config')
export class RunsetRunResolver {
  constructor(
    private readonly hub: Hub,
    private readonly service: RunsetsService,
  ) {}

  @Query(() => RunsetRun, { nullable: true })
  runsetRun(@IdArgument('id') id: string): Promise<StoredRun | undefined> {
    return findRunsetRun(this.hub.store, parseCursor('id', id)!);
  }

  @Mutation(() => RunsetRun, {
    description: 'Queues a run. In a dry one, the pushers only tell what they would send.',
  })
  startRunset(
    @Caller() caller: Caller,
    @IdArgument('id') runsetId: string,
    @Args('isDry', { defaultValue: false }) isDry: boolean,
    @ConfirmsDeletes() confirmsDeletes: boolean,
    @Args('workingSetId', { type: () => ID, nullable: true }) workingSetId?: string,
  ): Promise<StoredRun> {
    return this.service.start(caller, { runsetId, workingSetId, isDry, confirmsDeletes });
  }

  @Mutation(() => RunsetRun)
  cancelRunsetRun(@Caller() caller: Caller, @IdArgument('id') id: string): Promise<StoredRun> {
    return this.service.cancel(caller, parseCursor('id', id)!);
  }

  @Mutation(() => RunsetRun, { description: 'Goes on from the step that failed or was cancelled.' })
  resumeRunsetRun(
    @Caller() caller: Caller,
    @IdArgument('id') id: string,
    @ConfirmsDeletes() confirmsDeletes: boolean,
  ): Promise<StoredRun> {
    return this.service.resume(caller, parseCursor('id', id)!, confirmsDeletes);
  }

  @ResolveField(() => [RunsetStepRun])
  async steps(@Parent() { id }: StoredRun, @Batch() batch: Batch): Promise<StepRun[] | null> {
    return batch(id, async (ids) => {
      const steps = new Map(ids.map((each) => [each, [] as StepRun[]]));
      for (const step of await findSteps(this.hub.store, ids)) steps.get(step.runId)!.push(step);
      return steps;
    });
  }

  @ResolveField(() => RunsetStepRun, { nullable: true })
  async step(
    @Parent() { id }: StoredRun,
    @Args('position', { type: () => Int }) position: number,
  ): Promise<StepRun | undefined> {
    return (await findSteps(this.hub.store, [id])).find((step) => step.position === position);
  }

  @ResolveField(() => [NamedValue], { description: 'From its working set and the parameters.' })
  values(@Parent() { variables }: StoredRun): NamedValue[] {
    return listed(readValues(variables));
  }

  @ResolveField(() => Boolean)
  isByHand(@Parent() { trigger }: StoredRun): boolean {
    return trigger === 'manual';
  }

  @ResolveField(() => Account, { nullable: true })
  startedBy(@Parent() { startedBy }: StoredRun): Account | null {
    return accountReference(startedBy);
  }
}

const isInSight = ({ pipeId, task }: StepRun, rights: Rights): boolean =>
  pipeId === null ? maySee(rights, task?.quotes ?? []) : rights.may('read_data', onPipe(pipeId));

const shown = (error: string | null, step: StepRun, rights: Rights): string | null =>
  error === null || isInSight(step, rights) ? error : 'The error may quote data that you cannot read.';

@Resolver(() => RunsetStepRun)
export class StepResolver {
  constructor(private readonly store: Store) {}

  @ResolveField(() => String, { nullable: true })
  @Rule('parent')
  error(@Parent() step: StepRun, @CallerRights() rights: Rights): string | null {
    return shown(step.error, step, rights);
  }

  @ResolveField(() => String, {
    nullable: true,
    description: "Why a node's system does not answer just now.",
  })
  @Rule('parent')
  trouble(@Parent() step: StepRun, @CallerRights() rights: Rights): string | null {
    return shown(step.task?.trouble ?? null, step, rights);
  }

  @ResolveField(() => Float, { nullable: true, description: 'Of a node that tells it, from 0 to 1.' })
  @Rule('parent')
  progress(@Parent() { task }: StepRun): number | null {
    return task?.progress ?? null;
  }

  @ResolveField(() => [NodeResult], {
    description: 'Empty for whoever may not read all that the node has read.',
  })
  @Rule('parent')
  async results(
    @Parent() step: StepRun,
    @CallerRights() rights: Rights,
    @Batch() batch: Batch,
  ): Promise<StoredResult[] | null> {
    if (!step.task || !isInSight(step, rights)) return [];
    return batch(step.task.key, async (keys) => {
      const results = await findResults(this.store, keys);
      return new Map(keys.map((key) => [key, results.filter(({ taskKey }) => taskKey === key)]));
    });
  }

  @ResolveField(() => Unsent, { nullable: true })
  @Rule('read_data', { pipe: 'parent.pipeId', orHub: true })
  async unsent(@Parent() step: StepRun): Promise<Unsent | null> {
    return JSON.parse((await findRehearsal(this.store, step)) ?? 'null') as Unsent | null;
  }
}
