import { isIPv6, type AddressInfo } from 'node:net';
import fastifyStatic from '@fastify/static';
import type { DynamicModule, INestApplicationContext } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { messageOf, Problem } from '@tahini/problem';
import { createApplication, MetricsController, type Resources, type Subgraph } from '@tahini/subgraph';
import { contentSecurityPolicy } from './content-security-policy';
import { Graph, SUPERGRAPH } from './graph';
import { GraphqlController } from './graphql.controller';
import { HealthController } from './health.controller';
import { OpenApiController } from './openapi.controller';
import { Sockets } from './sockets';
import { STUDIO_FOLDER, StudioController } from './studio.controller';

export interface GatewayOptions {
  resources: Resources;
  subgraphs: Subgraph[];
  /** What `composeSupergraph` made of those subgraphs. */
  supergraph: string;
  studioFolder: string;
  host: string;
  port: number;
}

export interface RunningGateway {
  url: string;
  /** Gives the services' providers, and stops everything with `close()`. */
  application: INestApplicationContext;
}

class GatewayModule {}

export const gatewayControllers = [
  GraphqlController,
  HealthController,
  MetricsController,
  OpenApiController,
  StudioController,
];

function gatewayModule({ supergraph, studioFolder }: GatewayOptions): DynamicModule {
  return {
    module: GatewayModule,
    controllers: gatewayControllers,
    providers: [
      { provide: SUPERGRAPH, useValue: supergraph },
      { provide: STUDIO_FOLDER, useValue: studioFolder },
      Graph,
      Sockets,
    ],
  };
}

async function listen(application: NestFastifyApplication, host: string, port: number): Promise<string> {
  try {
    await application.listen(port, host);
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    throw new Problem(isTaken ? 'port-taken' : 'cannot-listen', {
      kind: 'unavailable',
      problem: isTaken
        ? `Port ${port} on ${host} is already in use.`
        : `Could not listen on port ${port} of ${host}: ${messageOf(error)}.`,
      remedy: isTaken ? 'Stop what uses it, or choose another with --port.' : 'Check --host and --port.',
    });
  }
  const reachable = ['0.0.0.0', '::'].includes(host) ? 'localhost' : isIPv6(host) ? `[${host}]` : host;
  return `http://${reachable}:${(application.getHttpServer().address() as AddressInfo).port}`;
}

/** The gateway with its subgraphs in the same process, their REST routes and the studio, on one port. */
export async function serveGateway(options: GatewayOptions): Promise<RunningGateway> {
  const application = await createApplication(options.resources, options.subgraphs, [gatewayModule(options)]);
  try {
    application.useSecurityHeaders({
      contentSecurityPolicy: { useDefaults: false, directives: contentSecurityPolicy(options.studioFolder) },
      referrerPolicy: { policy: 'same-origin' },
      xFrameOptions: { action: 'deny' },
      // That is for the proxy that ends TLS to decide.
      strictTransportSecurity: false,
    });
    await application.register(fastifyStatic, { serve: false });
    await application.init();
    return { url: await listen(application, options.host, options.port), application };
  } catch (error) {
    await application.close();
    throw error;
  }
}
