import type { GraphQLDataSource, GraphQLDataSourceProcessOptions } from '@apollo/gateway';
import {
  createSourceEventStream,
  execute,
  parse,
  type DocumentNode,
  type ExecutionArgs,
  type ExecutionResult,
  type GraphQLSchema,
} from 'graphql';
import { LRUCache } from 'lru-cache';
import { type Caller, type GatewayContext, type SubgraphContext, toGraphQLError } from '@tahini/subgraph';
import { mapStream, type ResultStream } from './result-stream';

type Variables = Record<string, unknown> | undefined;

const CACHED_QUERY_CHARACTERS = 1 << 20;

const withoutInternals = ({ data, errors }: ExecutionResult, requestId?: string): ExecutionResult => ({
  data,
  errors: errors?.map((error) => toGraphQLError(error, requestId)),
});

/** Calls a subgraph in this process. The planner's operations are valid already, so it only executes them. */
export class LocalSubgraph implements GraphQLDataSource<GatewayContext> {
  private readonly documents = new LRUCache<string, DocumentNode>({
    maxSize: CACHED_QUERY_CHARACTERS,
    sizeCalculation: (_document, query) => query.length,
    memoMethod: (query) => parse(query, { noLocation: true }),
  });

  constructor(
    private readonly schema: GraphQLSchema,
    private readonly enter: (caller: Caller) => Promise<SubgraphContext>,
  ) {}

  async process({
    request,
    context,
  }: GraphQLDataSourceProcessOptions<GatewayContext>): Promise<ExecutionResult> {
    return withoutInternals(
      await execute(await this.argsOf(request.query!, request.variables, context as GatewayContext)),
      (context as GatewayContext).caller.requestId,
    );
  }

  async subscribe(
    query: string,
    variables: Variables,
    context: GatewayContext,
  ): Promise<ResultStream | ExecutionResult> {
    const args = await this.argsOf(query, variables, context);
    const events = await createSourceEventStream(args);
    if (!(Symbol.asyncIterator in events)) return withoutInternals(events);
    return mapStream(events as ResultStream, async (rootValue) => {
      // An event's fields go by the permissions of that moment. Nest takes no other context than it began with.
      Object.assign(args.contextValue as SubgraphContext, await this.enter(context.caller));
      return withoutInternals(await execute({ ...args, rootValue }));
    });
  }

  private async argsOf(
    query: string,
    variableValues: Variables,
    { caller }: GatewayContext,
  ): Promise<ExecutionArgs> {
    const contextValue = await this.enter(caller);
    return { schema: this.schema, document: this.documents.memo(query), variableValues, contextValue };
  }
}
