import { operationFromDocument, Supergraph, type Schema } from '@apollo/federation-internals';
import { buildOperationContext, executeQueryPlan, type GraphQLDataSource } from '@apollo/gateway';
import { QueryPlanner, type QueryPlan } from '@apollo/query-planner';
import { GraphQLError, type ExecutionArgs, type ExecutionResult, type GraphQLSchema } from 'graphql';
import type { GatewayContext } from '@tahini/subgraph';
import { mapStream, type ResultStream, type SubgraphSource } from './result-stream';

type RequestContext = Parameters<typeof executeQueryPlan>[2];

/** Stands in a plan for the subgraph that sent an event, and answers with that event. */
const EVENT = '(event)';

/** Apollo's gateway has no subscriptions. This subscribes in the owning subgraph and joins each event. */
export class Subscriptions {
  private readonly supergraph: Supergraph;
  private readonly apiSchema: Schema;
  private readonly supergraphSchema: GraphQLSchema;
  private readonly planner: QueryPlanner;

  constructor(
    supergraphSdl: string,
    private readonly subgraphs: Record<string, SubgraphSource>,
  ) {
    this.supergraph = Supergraph.build(supergraphSdl);
    this.apiSchema = this.supergraph.apiSchema();
    this.supergraphSchema = this.supergraph.schema.toGraphQLJSSchema();
    this.planner = new QueryPlanner(this.supergraph);
  }

  async subscribe(args: ExecutionArgs): Promise<ResultStream | ExecutionResult> {
    const { schema, document } = args;
    const operationName = args.operationName ?? undefined;
    const variables = args.variableValues ?? {};
    const context = args.contextValue as GatewayContext;

    const { node } = this.planner.buildQueryPlan(
      operationFromDocument(this.apiSchema, document, { operationName }),
    );
    if (node?.kind !== 'Subscription')
      return { errors: [new GraphQLError('The subscription selects nothing.')] };
    const { primary, rest } = node;
    const events = await this.subgraphs[primary.serviceName]!.subscribe(
      primary.operation,
      variables,
      context,
    );
    if (!(Symbol.asyncIterator in events)) return events;

    const plan: QueryPlan = {
      kind: 'QueryPlan',
      node: { kind: 'Sequence', nodes: [{ ...primary, serviceName: EVENT }, ...(rest ? [rest] : [])] },
    };
    const operation = buildOperationContext({ schema, operationDocument: document, operationName });
    return mapStream(events, (event) => {
      const sender: GraphQLDataSource = { process: () => Promise.resolve(event) };
      return executeQueryPlan(
        plan,
        { ...this.subgraphs, [EVENT]: sender },
        { request: { variables }, context, metrics: {} } as unknown as RequestContext,
        operation,
        this.supergraphSchema,
        this.apiSchema,
      );
    });
  }
}
