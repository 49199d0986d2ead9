import { Args, Int, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { resultLines } from '@tahini/engine';
import type { Rights } from '@tahini/policy';
import { type NodeResult as StoredResult, Store } from '@tahini/store';
import { CallerRights, IdArgument, pageSize, Rule } from '@tahini/subgraph';
import { ResultsService } from './results.service';
import { NodeResult } from './types';

const MAX_ROWS = 1000;
const PAGE_CHARACTERS = 2 ** 20;

@Resolver(() => NodeResult)
export class ResultResolver {
  constructor(
    private readonly store: Store,
    private readonly results: ResultsService,
  ) {}

  @Query(() => NodeResult)
  @Rule('read_data')
  nodeResult(@CallerRights() rights: Rights, @IdArgument('id') id: string): Promise<StoredResult> {
    return this.results.get(rights, id);
  }

  @ResolveField(() => [String], {
    description: "A table's, in transit JSON. Fewer are given when they are large.",
  })
  @Rule('parent')
  async rows(
    @Parent() result: StoredResult,
    @Args('first', { type: () => Int, defaultValue: 100 }) first: number,
    @Args('skip', { type: () => Int, defaultValue: 0 }) skip: number,
  ): Promise<string[]> {
    const [rows, most] = [[] as string[], pageSize('first', first, MAX_ROWS)];
    let characters = 0;
    for await (const lines of resultLines(this.store, result, pageSize('skip', skip, 2 ** 31))) {
      for (const line of lines) {
        if (rows.length === most || characters > PAGE_CHARACTERS) return rows;
        rows.push(line);
        characters += line.length;
      }
    }
    return rows;
  }
}
