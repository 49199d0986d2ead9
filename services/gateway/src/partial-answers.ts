import type { OutputType, Schema } from '@apollo/federation-internals';
import type { ApolloServerPlugin, GraphQLRequestContextWillSendResponse } from '@apollo/server';
import { OperationTypeNode } from 'graphql';
import type { GatewayContext } from '@tahini/subgraph';
import type { Planner } from './planner';
import type { SubgraphSource } from './result-stream';

type Request = GraphQLRequestContextWillSendResponse<GatewayContext>;

function withNullableFields(schema: Schema): Schema {
  const lenient = schema.clone();
  for (const field of lenient.objectTypes().flatMap((type) => type.fields()))
    if (field.type?.kind === 'NonNullType') field.type = field.type.ofType as OutputType;
  return lenient;
}

/**
 * GraphQL drops all above a failed field that cannot be null, often the whole answer. When the cause is a subgraph that
 * is down, the query is run again so that only that subgraph's fields are null.
 */
export function partialAnswers(
  getPlanner: () => Planner,
  subgraphs: Record<string, SubgraphSource>,
): ApolloServerPlugin<GatewayContext> {
  let lenient: Schema | undefined;
  async function willSendResponse(request: Request): Promise<void> {
    const { body } = request.response;
    if (body.kind !== 'single' || request.operation?.operation !== OperationTypeNode.QUERY) return;
    const { singleResult: result } = body;
    if (!result.errors?.some(({ extensions }) => extensions?.code === 'service-unavailable')) return;
    const planner = getPlanner();
    const args = { ...request, document: request.document!, variableValues: request.request.variables };
    lenient ??= withNullableFields(planner.apiSchema);
    result.data = (await planner.execute(planner.plan(args), subgraphs, args, lenient)).data;
  }
  return { requestDidStart: () => Promise.resolve({ willSendResponse }) };
}
