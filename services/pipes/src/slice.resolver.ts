import { Args, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Hub, sliceKeysOf } from '@tahini/engine';
import type { Rights } from '@tahini/policy';
import type { SliceRequest } from '@tahini/store';
import { Batch, Caller, CallerRights, IdArgument, Rule } from '@tahini/subgraph';
import { shownTo } from './pipe-data';
import { Pipe } from './pipe.type';
import { PumpService } from './pump.service';
import { RunRepository } from './run.repository';
import { Run } from './run.type';
import { FailedSlice, RunSlice, SliceKey, SliceValue } from './slice.types';

/** The values are those of entities. */
const valuesOf = (rights: Rights, { pipeId }: Run, slice: SliceRequest['slice']): SliceValue[] =>
  Object.entries(slice).map(([key, value]) => ({ key, value: shownTo(rights, pipeId, value) }));

@Resolver(() => Pipe)
export class PipeSliceResolver {
  constructor(
    private readonly hub: Hub,
    private readonly pumps: PumpService,
  ) {}

  @ResolveField(() => [SliceKey], { description: 'Empty if its source can only be read whole.' })
  @Rule('parent')
  async sliceKeys(@Parent() { id }: Pipe, @Batch() batch: Batch): Promise<readonly SliceKey[]> {
    const keys = await batch(id, async (ids) => {
      const { pipes } = await this.hub.catalog();
      return new Map(ids.map((each) => [each, pipes.has(each) ? sliceKeysOf(pipes.get(each)!) : []]));
    });
    return keys ?? [];
  }

  @Mutation(() => Run, {
    description: 'Reads one part of the source, and deletes only what has left that part.',
  })
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  startSlice(
    @Caller() caller: Caller,
    @IdArgument('pipeId') pipeId: string,
    @Args('slice', { type: () => [SliceValue] }) slice: SliceValue[],
    @Args('confirmDeletes', { defaultValue: false }) confirmDeletes: boolean,
  ): Promise<Run> {
    return this.pumps.startSlice(caller, pipeId, slice, { confirmsDeletes: confirmDeletes });
  }

  @Mutation(() => Run, {
    description: "Deletes from the pipe's dataset what came from one part of the source.",
  })
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  removeSlice(
    @Caller() caller: Caller,
    @IdArgument('pipeId') pipeId: string,
    @Args('slice', { type: () => [SliceValue] }) slice: SliceValue[],
  ): Promise<Run> {
    return this.pumps.startSlice(caller, pipeId, slice, { removes: true });
  }
}

@Resolver(() => Run)
export class RunSliceResolver {
  constructor(private readonly runs: RunRepository) {}

  @ResolveField(() => [RunSlice], { description: 'Those that it was asked for, in their order.' })
  @Rule('parent')
  async slices(
    @CallerRights() rights: Rights,
    @Parent() run: Run,
    @Batch() batch: Batch,
  ): Promise<RunSlice[]> {
    const row = await batch(String(run.id), (ids) => this.runs.slicesOf(ids));
    return (row?.slices ?? []).map(({ slice, removes }) => ({
      values: valuesOf(rights, run, slice),
      isRemoval: !!removes,
    }));
  }

  @ResolveField(() => [FailedSlice], {
    description: 'Parts of the source that could not be read. Nothing of them was deleted.',
  })
  @Rule('parent')
  async failedSlices(
    @CallerRights() rights: Rights,
    @Parent() run: Run,
    @Batch() batch: Batch,
  ): Promise<FailedSlice[]> {
    const row = await batch(String(run.id), (ids) => this.runs.slicesOf(ids));
    return (row?.failedSlices ?? []).map(({ slice, code, error }) => ({
      values: valuesOf(rights, run, slice),
      errorCode: code,
      error: shownTo(rights, run.pipeId, error),
    }));
  }
}
