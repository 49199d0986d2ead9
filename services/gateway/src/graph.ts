import { ApolloGateway } from '@apollo/gateway';
import { ApolloServer, type ApolloServerPlugin } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { Inject, Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import {
  GraphQLError,
  OperationTypeNode,
  type ExecutionArgs,
  type ExecutionResult,
  type GraphQLSchema,
} from 'graphql';
import {
  Access,
  type Caller,
  type GatewayContext,
  type SubgraphContext,
  SubgraphSchemas,
} from '@tahini/subgraph';
import { LIMITS, limitSize } from './limits';
import { LocalSubgraph } from './local-subgraph';
import { RemoteSubgraphs } from './remote/remote-subgraphs';
import { partialAnswers } from './partial-answers';
import { Planner } from './planner';
import type { ResultStream, SubgraphSource } from './result-stream';
import { subscribe } from './subscriptions';

export const SUPERGRAPH = Symbol('supergraph');

const refuseSubscriptions: ApolloServerPlugin = {
  requestDidStart: () =>
    Promise.resolve({
      didResolveOperation: ({ operation }) =>
        operation?.operation === OperationTypeNode.SUBSCRIPTION
          ? Promise.reject(
              new GraphQLError('A subscription needs a WebSocket to this path, with graphql-ws.', {
                extensions: { code: 'BAD_REQUEST', http: { status: 400 } },
              }),
            )
          : Promise.resolve(),
    }),
};

/** The federated graph, whichever way a caller reaches it. */
@Injectable()
export class Graph implements OnApplicationBootstrap, OnApplicationShutdown {
  apollo!: ApolloServer<GatewayContext>;
  schema!: GraphQLSchema;
  private readonly subgraphs: Record<string, SubgraphSource> = {};
  private builtPlanner?: Planner;

  constructor(
    @Inject(SUPERGRAPH) private readonly supergraphSdl: string,
    private readonly schemas: SubgraphSchemas,
    private readonly access: Access,
    private readonly remote: RemoteSubgraphs,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const enter = (caller: Caller): Promise<SubgraphContext> => this.access.enter(caller);
    for (const [name, schema] of this.schemas) this.subgraphs[name] = new LocalSubgraph(schema, enter);
    Object.assign(this.subgraphs, this.remote.sources);
    // The gateway has no option for this, and reads the variable in its constructor.
    process.env.APOLLO_TELEMETRY_DISABLED = 'true';
    const gateway = new ApolloGateway({
      supergraphSdl: this.supergraphSdl,
      buildService: ({ name }) => this.subgraphs[name]!,
      __exposeQueryPlanExperimental: false,
    });
    gateway.onSchemaLoadOrUpdate(({ apiSchema }) => (this.schema = apiSchema));
    const apollo = new ApolloServer<GatewayContext>({
      gateway,
      introspection: true,
      includeStacktraceInErrorResponses: false,
      persistedQueries: false,
      stopOnTerminationSignals: false,
      parseOptions: { maxTokens: LIMITS.tokens },
      validationRules: [limitSize],
      plugins: [
        refuseSubscriptions,
        partialAnswers(() => this.planner(), this.subgraphs),
        ApolloServerPluginCacheControlDisabled(),
        ApolloServerPluginLandingPageDisabled(),
        ApolloServerPluginSchemaReportingDisabled(),
        ApolloServerPluginUsageReportingDisabled(),
      ],
    });
    await apollo.start();
    this.apollo = apollo;
  }

  async onApplicationShutdown(): Promise<void> {
    await this.apollo?.stop();
  }

  subscribe(args: ExecutionArgs): Promise<ResultStream | ExecutionResult> {
    return subscribe(this.planner(), this.subgraphs, args);
  }

  /** A second planner takes as long to build as the gateway's, so the start does not wait for it. */
  private planner(): Planner {
    return (this.builtPlanner ??= new Planner(this.supergraphSdl));
  }
}
