import {
  Args,
  Float,
  ID,
  Mutation,
  Parent,
  Query,
  ResolveField,
  Resolver,
  ResolveReference,
} from '@nestjs/graphql';
import { onDataset, type Rights } from '@tahini/policy';
import { type Dataset as Stored, heldId, versionCountOf } from '@tahini/store';
import { Batch, Caller, CallerRights, IdArgument, pageSize, parseCursor, Rule } from '@tahini/subgraph';
import { Compacted, Dataset, EntityPage, EntityPageArgs, HeldChanges, shownVersion } from './dataset.types';
import { DatasetsService } from './datasets.service';

const MAX_ENTITIES = 1000;

@Resolver(() => Dataset)
export class DatasetResolver {
  constructor(private readonly service: DatasetsService) {}

  @Query(() => [Dataset])
  @Rule('role')
  async datasets(): Promise<Dataset[]> {
    return [...(await this.service.byIds()).values()];
  }

  @Query(() => Dataset, { nullable: true })
  @Rule('read_config', { dataset: 'id' })
  async dataset(@IdArgument('id') id: string): Promise<Dataset | undefined> {
    return (await this.service.byIds([id])).get(id);
  }

  @ResolveReference()
  @Rule('parent')
  resolveReference(@Parent() { id }: { id: string }, @Batch() batch: Batch): Promise<Dataset | null> {
    return batch(id, (ids) => this.service.byIds(ids));
  }

  @Mutation(() => ID)
  @Rule('write_data', { dataset: 'id' })
  async deleteDataset(@Caller() caller: Caller, @IdArgument('id') id: string): Promise<string> {
    await this.service.delete(caller, id);
    return id;
  }

  @Mutation(() => Compacted, { description: "Removes now what the dataset's compaction options allow." })
  @Rule('write_data', { dataset: 'id' })
  async compactDataset(@Caller() caller: Caller, @IdArgument('id') id: string): Promise<Compacted> {
    const removedVersions = await this.service.compact(caller, id);
    return { removedVersions, dataset: await this.service.get(id) };
  }

  @Mutation(() => Dataset, {
    description: 'Lets through the versions that its tripped circuit breaker holds.',
  })
  @Rule('write_data', { dataset: 'id' })
  commitCircuitBreaker(@Caller() caller: Caller, @IdArgument('id') id: string): Promise<Dataset> {
    return this.service.resetBreaker(caller, id, true);
  }

  @Mutation(() => Dataset, { description: 'Drops the versions that its tripped circuit breaker holds.' })
  @Rule('write_data', { dataset: 'id' })
  rollBackCircuitBreaker(@Caller() caller: Caller, @IdArgument('id') id: string): Promise<Dataset> {
    return this.service.resetBreaker(caller, id, false);
  }

  @ResolveField(() => [String], { description: "The caller's permissions on it." })
  @Rule('parent')
  allowed(@Parent() { id }: Dataset, @CallerRights() rights: Rights): string[] {
    return rights.heldOn(onDataset(id));
  }

  @ResolveField(() => Float)
  @Rule('parent')
  versionCount(@Parent() dataset: Stored): number {
    return versionCountOf(dataset);
  }

  @ResolveField(() => Float, { description: 'What its versions take on disk.' })
  @Rule('parent')
  bytes(@Parent() dataset: Stored, @Batch() batch: Batch): Promise<number | null> {
    return batch(dataset, (datasets) => this.service.sizes(datasets));
  }

  @ResolveField(() => ID, {
    description: 'The offset of the first version that was written after a time, or `nextOffset`.',
  })
  @Rule('parent')
  offsetAfter(@Parent() dataset: Stored, @Args('time') time: Date): Promise<number> {
    return this.service.offsetAfter(dataset, time);
  }

  @ResolveField(() => HeldChanges, { nullable: true, description: 'What its circuit breaker holds back.' })
  @Rule('parent')
  held(@Parent() dataset: Stored, @Batch() batch: Batch): Promise<HeldChanges | null> {
    return batch(heldId(dataset), (ids) => this.service.byIds(ids));
  }

  @ResolveField(() => EntityPage, { description: 'Newest first. For display: read in bulk over REST.' })
  @Rule('read_data', { dataset: 'parent.id' })
  async entities(@Parent() dataset: Stored, @Args() args: EntityPageArgs): Promise<EntityPage> {
    const filter = {
      limit: pageSize('first', args.first, MAX_ENTITIES),
      before: parseCursor('before', args.before),
      after: parseCursor('after', args.after),
      latestOnly: !args.history,
      liveOnly: !args.deleted,
      at: args.at ?? undefined,
    };
    const { versions, ...page } = await this.service.page(dataset, filter, {
      entityId: args.entityId ?? undefined,
      search: args.search ?? undefined,
    });
    return { ...page, versions: versions.map(shownVersion) };
  }
}
