import { operationFromDocument, type OutputType, Supergraph } from '@apollo/federation-internals';
import { buildOperationContext, executeQueryPlan } from '@apollo/gateway';
import { QueryPlanner } from '@apollo/query-planner';
import type { ApolloServerPlugin, GraphQLRequestContextWillSendResponse } from '@apollo/server';
import { type ExecutionResult, OperationTypeNode } from 'graphql';
import type { GatewayContext } from '@tahini/subgraph';
import type { SubgraphSource } from './result-stream';

type Request = GraphQLRequestContextWillSendResponse<GatewayContext>;
type Ask = (request: Request) => Promise<ExecutionResult>;

/** Runs a query as if every field could be null. */
function askingLeniently(supergraphSdl: string, subgraphs: Record<string, SubgraphSource>): Ask {
  const supergraph = Supergraph.build(supergraphSdl);
  const planner = new QueryPlanner(supergraph);
  const joined = supergraph.schema.toGraphQLJSSchema();
  const lenient = supergraph.apiSchema().clone();
  for (const field of lenient.objectTypes().flatMap((type) => type.fields()))
    if (field.type?.kind === 'NonNullType') field.type = field.type.ofType as OutputType;

  return ({ schema, document, operationName: name, request, contextValue }) => {
    const operationName = name ?? undefined;
    return executeQueryPlan(
      planner.buildQueryPlan(operationFromDocument(supergraph.apiSchema(), document!, { operationName })),
      subgraphs,
      { request, context: contextValue, metrics: {} } as unknown as Parameters<typeof executeQueryPlan>[2],
      buildOperationContext({ schema, operationDocument: document!, operationName }),
      joined,
      lenient,
    );
  };
}

/**
 * GraphQL drops all above a failed field that cannot be null, often the whole answer. When the cause is a subgraph that
 * is down, the query is run again so that only that subgraph's fields are null.
 */
export function partialAnswers(
  supergraphSdl: string,
  subgraphs: Record<string, SubgraphSource>,
): ApolloServerPlugin<GatewayContext> {
  let ask: Ask | undefined;
  async function willSendResponse(request: Request): Promise<void> {
    const { body } = request.response;
    if (body.kind !== 'single' || request.operation?.operation !== OperationTypeNode.QUERY) return;
    const { singleResult: result } = body;
    if (!result.errors?.some(({ extensions }) => extensions?.code === 'service-unavailable')) return;
    result.data = (await (ask ??= askingLeniently(supergraphSdl, subgraphs))(request)).data;
  }
  return { requestDidStart: () => Promise.resolve({ willSendResponse }) };
}
