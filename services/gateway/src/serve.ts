import fastifyStatic from '@fastify/static';
import type { DynamicModule } from '@nestjs/common';
import {
  createApplication,
  MetricsController,
  Outages,
  type Resources,
  type Subgraph,
} from '@tahini/subgraph';
import { contentSecurityPolicy } from './content-security-policy';
import { Graph, SUPERGRAPH } from './graph';
import { GraphqlController } from './graphql.controller';
import { HealthController } from './health.controller';
import { listen, type Listening } from './listen';
import { OpenApiController } from './openapi.controller';
import { type RemoteAddress, RemoteSubgraphs } from './remote/remote-subgraphs';
import { Sockets } from './sockets';
import { STUDIO_FOLDER, StudioController } from './studio.controller';

export interface GatewayOptions {
  resources: Resources;
  subgraphs: Subgraph[];
  /** Those that run in other processes. */
  remote?: RemoteAddress[];
  /** What `composeSupergraph` made of them all. */
  supergraph: string;
  studioFolder: string;
  host: string;
  port: number;
}

class GatewayModule {}

export const gatewayControllers = [
  GraphqlController,
  HealthController,
  MetricsController,
  OpenApiController,
  StudioController,
];

function gatewayModule({ supergraph, studioFolder, remote = [], resources }: GatewayOptions): DynamicModule {
  return {
    module: GatewayModule,
    controllers: gatewayControllers,
    providers: [
      { provide: SUPERGRAPH, useValue: supergraph },
      { provide: STUDIO_FOLDER, useValue: studioFolder },
      { provide: RemoteSubgraphs, useValue: new RemoteSubgraphs(remote, resources.key) },
      Graph,
      Sockets,
    ],
  };
}

/** The graph, the subgraphs' REST routes and the studio, on one port. */
export async function serveGateway(options: GatewayOptions): Promise<Listening> {
  const application = await createApplication(options.resources, options.subgraphs, [gatewayModule(options)]);
  return listen(application, options, async () => {
    application.useSecurityHeaders({
      contentSecurityPolicy: { useDefaults: false, directives: contentSecurityPolicy(options.studioFolder) },
      referrerPolicy: { policy: 'same-origin' },
      xFrameOptions: { action: 'deny' },
      // That is for the proxy that ends TLS to decide.
      strictTransportSecurity: false,
    });
    await application.register(fastifyStatic, { serve: false });
    application.get(Outages).watch();
    application.get(RemoteSubgraphs).addRoutes(application.getHttpAdapter().getInstance());
  });
}
