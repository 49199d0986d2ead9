import {
  Args,
  ID,
  Int,
  Mutation,
  Parent,
  Query,
  ResolveField,
  Resolver,
  ResolveReference,
} from '@nestjs/graphql';
import { identify } from '@tahini/config';
import { onPipe, type Rights } from '@tahini/policy';
import { findDatasets, Store } from '@tahini/store';
import {
  Batch,
  Caller,
  CallerRights,
  IdArgument,
  pageSize,
  parseCursor,
  RevisionArgument,
  Rule,
} from '@tahini/subgraph';
import { Dataset } from './neighbour.types';
import { Pipe, PipeStatus } from './pipe.type';
import { PipesService } from './pipes.service';
import { RunRepository } from './run.repository';
import { Run } from './run.type';

const MAX_RUNS_PER_PIPE = 200;
const MAX_PIPES_PER_PAGE = 1000;

@Resolver(() => Pipe)
export class PipeResolver {
  constructor(
    private readonly service: PipesService,
    private readonly runRepository: RunRepository,
    private readonly store: Store,
  ) {}

  @Query(() => [Pipe], { description: 'In the order of `ids`, or else by id. Without `first`, all.' })
  @Rule('role')
  async pipes(
    @CallerRights() rights: Rights,
    @Args('ids', { type: () => [ID], nullable: true }) ids?: string[] | null,
    @Args('statuses', { type: () => [PipeStatus], nullable: true }) statuses?: PipeStatus[] | null,
    @Args('first', { type: () => Int, nullable: true }) first?: number | null,
    @Args('after', { type: () => ID, nullable: true, description: 'Only ids that sort after this one.' })
    after?: string | null,
  ): Promise<Pipe[]> {
    const count = typeof first === 'number' ? pageSize('first', first, MAX_PIPES_PER_PAGE) : Infinity;
    const pipes = await this.service.select(({ pipes: all }) =>
      (ids ? [...new Set(ids)].flatMap((id) => all.get(id) ?? []) : [...all.values()])
        .filter(({ id }) => id > (after ?? '') && rights.may('read_config', onPipe(id)))
        .slice(0, statuses ? Infinity : count),
    );
    return statuses ? pipes.filter(({ status }) => statuses.includes(status)).slice(0, count) : pipes;
  }

  @Query(() => Pipe, { nullable: true })
  @Rule('read_config', { pipe: 'id' })
  async pipe(@IdArgument('id') id: string): Promise<Pipe | undefined> {
    return (await this.service.byIds([id])).get(id);
  }

  @ResolveReference()
  @Rule('parent')
  resolveReference(@Parent() { id }: { id: string }, @Batch() batch: Batch): Promise<Pipe | null> {
    return batch(id, (ids) => this.service.byIds(ids));
  }

  @Mutation(() => Pipe)
  @Rule('role')
  async createPipe(@Caller() caller: Caller, @Args('text') text: string): Promise<Pipe> {
    return (await this.service.create(caller, identify({ text }).text))[0]!;
  }

  @Mutation(() => Pipe)
  @Rule('write_config', { pipe: 'id' })
  updatePipe(
    @Caller() caller: Caller,
    @IdArgument('id') id: string,
    @Args('text') text: string,
    @RevisionArgument() revision?: number,
  ): Promise<Pipe> {
    return this.service.update(caller, id, text, { revision });
  }

  @Mutation(() => ID, { description: 'Its dataset stays.' })
  @Rule('write_config', { pipe: 'id' })
  async deletePipe(
    @Caller() caller: Caller,
    @IdArgument('id') id: string,
    @RevisionArgument() revision?: number,
  ): Promise<string> {
    await this.service.delete(caller, id, { revision });
    return id;
  }

  @ResolveField(() => [String], { description: "The caller's permissions on it." })
  @Rule('parent')
  allowed(@Parent() { id }: Pipe, @CallerRights() rights: Rights): string[] {
    return rights.heldOn(onPipe(id));
  }

  @ResolveField(() => Dataset, { nullable: true, description: 'Null until it exists.' })
  @Rule('parent')
  sinkDataset(@Parent() { sinkDatasetId }: Pipe, @Batch() batch: Batch): Promise<Dataset | null> | null {
    return sinkDatasetId === undefined ? null : batch(sinkDatasetId, (ids) => findDatasets(this.store, ids));
  }

  @ResolveField(() => [Dataset], { description: 'Those that exist.' })
  @Rule('parent')
  async sourceDatasets(@Parent() { sourceDatasetIds }: Pipe, @Batch() batch: Batch): Promise<Dataset[]> {
    const datasets = sourceDatasetIds.map((id) => batch(id, (ids) => findDatasets(this.store, ids)));
    return (await Promise.all(datasets)).filter((dataset) => dataset !== null);
  }

  @ResolveField(() => [Run], { description: 'Newest first.' })
  @Rule('parent')
  runs(
    @Parent() { id }: Pipe,
    @Batch() batch: Batch,
    @Args('first', { type: () => Int, defaultValue: 20 }) first: number,
    @Args('before', { type: () => ID, nullable: true }) before?: string,
  ): Promise<Run[] | null> {
    const count = pageSize('first', first, MAX_RUNS_PER_PIPE);
    return batch(id, (ids) => this.runRepository.newestOfEach(ids, count, parseCursor('before', before)));
  }
}
