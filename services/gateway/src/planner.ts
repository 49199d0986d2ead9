import { operationFromDocument, type Schema, Supergraph } from '@apollo/federation-internals';
import { buildOperationContext, executeQueryPlan, type GraphQLDataSource } from '@apollo/gateway';
import { type QueryPlan, QueryPlanner } from '@apollo/query-planner';
import type { ExecutionArgs, ExecutionResult, GraphQLSchema } from 'graphql';

type RequestContext = Parameters<typeof executeQueryPlan>[2];

/** Plans and joins the operations that Apollo's gateway cannot, since it keeps its own planner to itself. */
export class Planner {
  readonly apiSchema: Schema;
  private readonly supergraphSchema: GraphQLSchema;
  private readonly planner: QueryPlanner;

  constructor(supergraphSdl: string) {
    const supergraph = Supergraph.build(supergraphSdl);
    this.apiSchema = supergraph.apiSchema();
    this.supergraphSchema = supergraph.schema.toGraphQLJSSchema();
    this.planner = new QueryPlanner(supergraph);
  }

  plan({ document, operationName }: ExecutionArgs): QueryPlan {
    return this.planner.buildQueryPlan(
      operationFromDocument(this.apiSchema, document, { operationName: operationName ?? undefined }),
    );
  }

  /** The answer is shaped by the types of `apiSchema`. */
  execute(
    plan: QueryPlan,
    sources: Record<string, GraphQLDataSource>,
    { schema, document, operationName, variableValues, contextValue }: ExecutionArgs,
    apiSchema = this.apiSchema,
  ): Promise<ExecutionResult> {
    return executeQueryPlan(
      plan,
      sources,
      {
        request: { variables: variableValues ?? {} },
        context: contextValue,
        metrics: {},
      } as unknown as RequestContext,
      buildOperationContext({
        schema,
        operationDocument: document,
        operationName: operationName ?? undefined,
      }),
      this.supergraphSchema,
      apiSchema,
    );
  }
}
