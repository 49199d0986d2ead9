import type { GraphQLDataSource } from '@apollo/gateway';
import type { ExecutionResult } from 'graphql';
import { type GatewayContext, toGraphQLError } from '@tahini/subgraph';

export type ResultStream = AsyncIterableIterator<ExecutionResult>;

/** A subgraph as the gateway calls it, in this process or in another. */
export interface SubgraphSource extends GraphQLDataSource<GatewayContext> {
  subscribe(
    query: string,
    variables: Record<string, unknown> | undefined,
    context: GatewayContext,
  ): Promise<ResultStream | ExecutionResult>;
}

/** Not a generator: its return() would wait for the next event, and leave the source open until then. */
export function mapStream(
  source: ResultStream,
  map: (result: ExecutionResult) => ExecutionResult | Promise<ExecutionResult>,
): ResultStream {
  return {
    async next() {
      try {
        const step = await source.next();
        return step.done ? step : { done: false, value: await map(step.value) };
      } catch (error) {
        await source.return?.();
        throw toGraphQLError(error);
      }
    },
    async return() {
      await source.return?.();
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
