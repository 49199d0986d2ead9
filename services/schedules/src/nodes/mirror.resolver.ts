import { Args, ID, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { discardMirrorChange, Hub, isProject, pagesOf, refreshMirrors } from '@tahini/engine';
import { onSystem, type Rights } from '@tahini/policy';
import { findMirrorChanges, findMirrors, type MirrorPlace } from '@tahini/store';
import { Caller, CallerRights, IdArgument, parseCursor, Rule } from '@tahini/subgraph';
import { RunsetScheduler } from '../runsets/scheduler';
import { Runset } from '../runsets/types';
import { Mirror, MirrorChange, RemotePage } from './types';

const placeOf = (place: MirrorPlace): Pick<Mirror, 'systemId' | 'nodeId'> => ({
  systemId: place.systemId || null,
  nodeId: isProject(place) ? null : place.nodeId,
});

@Resolver(() => Runset)
export class MirrorResolver {
  constructor(
    private readonly hub: Hub,
    private readonly scheduler: RunsetScheduler,
  ) {}

  @Query(() => [MirrorChange], {
    description: 'In the order in which they are sent. Also of runsets that are deleted.',
  })
  @Rule('read_config')
  async mirrorChanges(
    @CallerRights() rights: Rights,
    @Args('runsetId', { type: () => ID, nullable: true }) runsetId?: string,
  ): Promise<MirrorChange[]> {
    return (await findMirrorChanges(this.hub.store, runsetId)).map((change) => ({
      ...change,
      ...placeOf(change),
      nextTryAt: change.lease === null ? change.dueAt : null,
      error:
        change.error === null || rights.may('read_data', onSystem(change.systemId))
          ? change.error
          : 'The error may quote data that you cannot read.',
    }));
  }

  @Mutation(() => ID, {
    description:
      'Tries at once what is waiting. With nothing waiting, it creates again what is gone from the other systems.',
  })
  @Rule('write_config')
  async refreshMirrors(@Caller() caller: Caller, @IdArgument('runsetId') runsetId: string): Promise<string> {
    await refreshMirrors(this.hub, caller, runsetId);
    this.scheduler.wake();
    return runsetId;
  }

  @Mutation(() => ID, { description: 'Gives up a change that the other system will never take.' })
  @Rule('write_config')
  async discardMirrorChange(@Caller() caller: Caller, @IdArgument('id') id: string): Promise<string> {
    await discardMirrorChange(this.hub, caller, parseCursor('id', id)!);
    return id;
  }

  @ResolveField(() => [Mirror])
  @Rule('parent')
  async mirrors(@Parent() { id }: Runset): Promise<Mirror[]> {
    const mirrors = (await findMirrors(this.hub.store, id)).filter(({ wanted }) => wanted !== null);
    return mirrors.map((each) => ({ ...placeOf(each), isCreated: each.remote !== null }));
  }

  @ResolveField(() => [RemotePage], { description: 'In the systems whose configs the caller may see.' })
  @Rule('parent')
  async pages(@Parent() { id, steps }: Runset, @CallerRights() rights: Rights): Promise<RemotePage[]> {
    if (!steps.some(({ node }) => node)) return [];
    return pagesOf(this.hub, await this.hub.catalog(), id, await findMirrors(this.hub.store, id)).filter(
      ({ systemId }) => systemId === undefined || rights.may('read_config', onSystem(systemId)),
    );
  }
}
