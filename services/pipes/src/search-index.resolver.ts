import { Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { changeIndex, Hub, indexNameOf, readPosition, withIndex } from '@tahini/engine';
import type { ManagedIndex } from '@tahini/sdk';
import { Caller, IdArgument, Rule } from '@tahini/subgraph';
import { Pipe } from './pipe.type';
import { PipesService } from './pipes.service';
import { SearchIndex, UnmappedFields } from './search-index.types';

const PATIENCE_MS = 15_000;

@Resolver(() => Pipe)
export class SearchIndexResolver {
  constructor(
    private readonly hub: Hub,
    private readonly pipes: PipesService,
  ) {}

  @ResolveField(() => String, { nullable: true, description: 'The search index that its sink names.' })
  @Rule('parent')
  indexName(@Parent() pipe: Pipe): string | undefined {
    return indexNameOf(pipe.definition);
  }

  @ResolveField(() => SearchIndex, {
    nullable: true,
    description: 'What stands behind `indexName`. It asks the system.',
  })
  @Rule('read_data', { pipe: 'parent.id' })
  searchIndex(@Parent() pipe: Pipe): Promise<SearchIndex | null> {
    return this.ask(pipe, async (index) => {
      const indexes = await index.list();
      const { refill } = readPosition(pipe.pump?.position ?? null);
      return {
        indexes,
        heldBecause: indexes.some(({ role }) => role === 'next') ? refill?.heldBecause : undefined,
      };
    });
  }

  @ResolveField(() => UnmappedFields, {
    nullable: true,
    description: 'The fields that a sample of its documents has, and its configured mapping lacks.',
  })
  @Rule('read_data', { pipe: 'parent.id' })
  unmappedFields(@Parent() pipe: Pipe): Promise<UnmappedFields | null> {
    return this.ask(pipe, (index) => index.unmappedFields());
  }

  @Mutation(() => Pipe, { description: 'Makes a held index live as it is, or undoes a roll back.' })
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  async switchIndex(@Caller() caller: Caller, @IdArgument('pipeId') pipeId: string): Promise<Pipe> {
    await changeIndex(this.hub, caller.id, pipeId, 'switchOver');
    return this.pipes.get(pipeId);
  }

  @Mutation(() => Pipe, { description: 'Makes the index from before the last migration live again.' })
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  async rollBackIndex(@Caller() caller: Caller, @IdArgument('pipeId') pipeId: string): Promise<Pipe> {
    await changeIndex(this.hub, caller.id, pipeId, 'rollBack');
    return this.pipes.get(pipeId);
  }

  @Mutation(() => Pipe, { description: 'Deletes the index that is kept after a migration or a roll back.' })
  @Rule('write_config', { pipe: 'pipeId' })
  async deleteSpareIndex(@Caller() caller: Caller, @IdArgument('pipeId') pipeId: string): Promise<Pipe> {
    await changeIndex(this.hub, caller.id, pipeId, 'dropSpare');
    return this.pipes.get(pipeId);
  }

  private async ask<Result>(
    pipe: Pipe,
    work: (index: ManagedIndex) => Promise<Result>,
  ): Promise<Result | null> {
    if (indexNameOf(pipe.definition) === undefined) return null;
    return withIndex(this.hub, pipe.id, AbortSignal.timeout(PATIENCE_MS), work);
  }
}
