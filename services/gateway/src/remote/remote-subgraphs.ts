import type { OnApplicationShutdown } from '@nestjs/common';
import type { FastifyInstance } from 'fastify';
import { Identities, Passes, type Subgraph } from '@tahini/subgraph';
import type { SubgraphSource } from '../result-stream';
import { Connection } from './connection';
import { forward } from './forward';
import { RemoteSubgraph } from './remote-subgraph';
import { routesOf } from './routes';

export interface RemoteAddress {
  subgraph: Subgraph;
  url: URL;
}

/** The gateway's ways to the subgraphs that run in other processes. */
export class RemoteSubgraphs implements OnApplicationShutdown {
  readonly sources: Record<string, SubgraphSource> = {};
  private readonly connections = new Map<Subgraph, Connection>();

  constructor(addresses: RemoteAddress[], hubKey: Buffer) {
    for (const { subgraph, url } of addresses) {
      const connection = new Connection(subgraph.name, url, new Passes(hubKey));
      this.connections.set(subgraph, connection);
      this.sources[subgraph.name] = new RemoteSubgraph(connection, new Identities(hubKey));
    }
  }

  addRoutes(fastify: FastifyInstance): void {
    for (const [{ module }, connection] of this.connections) {
      for (const { method, url } of routesOf(module)) {
        fastify.route({
          method: method === 'ALL' ? fastify.supportedMethods : method,
          url,
          handler: (request, reply) => void forward(connection, request, reply),
        });
      }
    }
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(Array.from(this.connections.values(), (connection) => connection.close()));
  }
}
