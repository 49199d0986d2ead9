import { Args, ID, Int, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import type { Catalog, Runset as Definition } from '@tahini/config';
import { deleteConfig, forgetScope, Hub, readValues } from '@tahini/engine';
import { onPipe, type Rights } from '@tahini/policy';
import { findLastRunsetRuns, findRunsetRuns, findScopes, type RunsetRun as StoredRun } from '@tahini/store';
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
import { listed, operatedBy, RunsetsService, savedConfigOf } from './runsets.service';
import { Cursor, Runset, RunsetRun } from './types';

const MAX_RUNS = 200;

const shown = (catalog: Catalog, runset: Definition): Runset => ({
  ...runset,
  ...savedConfigOf(catalog, runset),
});

@Resolver(() => Runset)
export class RunsetResolver {
  constructor(
    private readonly hub: Hub,
    private readonly service: RunsetsService,
  ) {}

  @Query(() => [Runset])
  @Rule('read_config')
  async runsets(): Promise<Runset[]> {
    const catalog = await this.hub.catalog();
    return Array.from(catalog.all('runset').values(), (runset) => shown(catalog, runset));
  }

  @Query(() => Runset, { nullable: true })
  @Rule('read_config')
  async runset(@IdArgument('id') id: string): Promise<Runset | undefined> {
    const catalog = await this.hub.catalog();
    const runset = catalog.all('runset').get(id);
    return runset && shown(catalog, runset);
  }

  @Mutation(() => Runset, { description: 'Without a revision it creates one.' })
  @Rule('write_config')
  async saveRunset(
    @Caller() caller: Caller,
    @Args('text') text: string,
    @RevisionArgument() revision?: number,
  ): Promise<Runset | undefined> {
    return this.runset(await this.service.save(caller, 'runset', text, revision));
  }

  @Mutation(() => ID, {
    description: 'Its pipes then run by their own pumps again. One with schedules cannot be deleted.',
  })
  @Rule('write_config')
  async deleteRunset(
    @Caller() caller: Caller,
    @IdArgument('id') id: string,
    @RevisionArgument() revision?: number,
  ): Promise<string> {
    await deleteConfig(this.hub, caller, 'runset', id, { revision });
    return id;
  }

  @Mutation(() => ID, {
    description: "The pipe's next full read deletes the entities that only these values gave.",
  })
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  async forgetCursor(
    @Caller() caller: Caller,
    @IdArgument('pipeId') pipeId: string,
    @Args('scope') scope: string,
  ): Promise<string> {
    await forgetScope(this.hub, caller.id, pipeId, scope);
    return pipeId;
  }

  @ResolveField(() => Boolean, { description: 'The caller has `run_pump_operation` for each of its steps.' })
  @Rule('parent')
  mayRun(@Parent() { steps }: Runset, @CallerRights() rights: Rights): boolean {
    return operatedBy(steps).every((resource) => rights.may('run_pump_operation', resource));
  }

  @ResolveField(() => RunsetRun, { nullable: true, description: 'Dry runs do not count.' })
  @Rule('parent')
  lastRun(@Parent() { id }: Runset, @Batch() batch: Batch): Promise<StoredRun | null> {
    return batch(id, async (ids) => {
      const runs = await findLastRunsetRuns(this.hub.store, 'runset', ids);
      return new Map(runs.map((run) => [run.runsetId, run]));
    });
  }

  @ResolveField(() => [RunsetRun], { description: 'Newest first.' })
  @Rule('parent')
  runs(
    @Parent() { id }: Runset,
    @Args('first', { type: () => Int, defaultValue: 20 }) first: number,
    @Args('before', { type: () => ID, nullable: true }) before?: string,
  ): Promise<StoredRun[]> {
    return findRunsetRuns(
      this.hub.store,
      id,
      pageSize('first', first, MAX_RUNS),
      parseCursor('before', before),
    );
  }

  @ResolveField(() => [Cursor])
  @Rule('parent')
  async cursors(@Parent() { steps }: Runset, @CallerRights() rights: Rights): Promise<Cursor[]> {
    const { pipes, variants } = await this.hub.catalog();
    const pipeIds = steps
      .flatMap(({ pipeId }) => pipeId ?? [])
      .filter((id) => rights.may('read_config', onPipe(id)));
    const inUse = new Set([...pipes.values(), ...variants].map(({ id, scope }) => `${id}/${scope}`));
    return (await findScopes(this.hub.store, pipeIds)).map((each) => ({
      ...each,
      values: listed(readValues(each.variables)),
      isUnused: !inUse.has(`${each.pipeId}/${each.scope}`),
      mayForget: rights.may('run_pump_operation', onPipe(each.pipeId)),
    }));
  }
}
