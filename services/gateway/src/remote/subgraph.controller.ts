import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { Controller, type OnApplicationBootstrap, Post, Res } from '@nestjs/common';
import type { GraphQLDataSourceProcessOptions } from '@apollo/gateway';
import type { FastifyReply } from 'fastify';
import { parse, validate, type GraphQLSchema } from 'graphql';
import { LRUCache } from 'lru-cache';
import { Problem } from '@tahini/problem';
import {
  Access,
  type GatewayContext,
  Identities,
  Public,
  RequestBody,
  SubgraphSchemas,
  toGraphQLError,
  Unaudited,
  UntilClosed,
} from '@tahini/subgraph';
import { LIMITS } from '../limits';
import { LocalSubgraph } from '../local-subgraph';
import type { ResultStream } from '../result-stream';
import { type Call, GRAPH_PATH, HEARTBEAT_MS, type Line } from './protocol';

/** The planner adds the keys of the rows to join to what the caller sent. */
const CALL_BYTES = 4 * LIMITS.bodyBytes;
const CHECKED_QUERY_CHARACTERS = 1 << 20;

const lineOf = (line: Line | object): string => `${JSON.stringify(line)}\n`;

/** Runs the gateway's operations in a subgraph that has a process of its own. */
@Controller(GRAPH_PATH)
export class SubgraphController implements OnApplicationBootstrap {
  private schema!: GraphQLSchema;
  private subgraph!: LocalSubgraph;
  private readonly subscribers = new Set<ServerResponse>();
  /** During an upgrade, the gateway may ask for a field or an argument that this version would pass over. */
  private readonly fits = new LRUCache<string, boolean>({
    maxSize: CHECKED_QUERY_CHARACTERS,
    sizeCalculation: (_fits, query) => query.length,
    memoMethod: (query) => validate(this.schema, parse(query)).length === 0,
  });

  constructor(
    private readonly schemas: SubgraphSchemas,
    private readonly identities: Identities,
    private readonly access: Access,
  ) {}

  onApplicationBootstrap(): void {
    [this.schema] = [...this.schemas.values()] as [GraphQLSchema];
    this.subgraph = new LocalSubgraph(this.schema, (caller) => this.access.enter(caller));
  }

  /** Public to the guard, which looks for credentials. The gateway's pass and the signed identity stand in for them. */
  @Post()
  @Public()
  @Unaudited('Each mutation is recorded by itself.')
  async answer(
    @RequestBody() body: RequestBody,
    @UntilClosed() closed: AbortSignal,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { query, variables, identity, isSubscription } = (await body.json(CALL_BYTES)) as Call;
    const context = { caller: this.identities.verify(identity) };
    if (!this.fits.memo(query)) {
      throw new Problem('other-subgraph', {
        kind: 'unavailable',
        problem:
          'It is of another version than the gateway, or the gateway has the address of another service.',
      });
    }
    const response = reply.hijack().raw.writeHead(200, { 'content-type': 'application/jsonl' });
    const heartbeat = setInterval(() => response.writableNeedDrain || response.write('\n'), HEARTBEAT_MS);
    try {
      const result = await (isSubscription
        ? this.subgraph.subscribe(query, variables, context)
        : this.subgraph.process({
            request: { query, variables },
            context,
          } as GraphQLDataSourceProcessOptions<GatewayContext>));
      if (Symbol.asyncIterator in result) await this.relay(result, response, closed);
      response.end(lineOf(Symbol.asyncIterator in result ? { hasEnded: true } : result));
    } catch (error) {
      if (!closed.aborted) response.end(lineOf({ hasFailed: true, errors: [toGraphQLError(error)] }));
    } finally {
      clearInterval(heartbeat);
    }
  }

  /** They would hold up a drain for ever. Their clients subscribe again, and reach another replica. */
  endSubscriptions(): void {
    for (const response of this.subscribers) response.destroy();
  }

  private async relay(events: ResultStream, response: ServerResponse, signal: AbortSignal): Promise<void> {
    const stop = (): unknown => events.return?.();
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    this.subscribers.add(response);
    try {
      response.write(lineOf({ hasBegun: true }));
      for await (const event of events)
        if (!response.write(lineOf(event))) await once(response, 'drain', { signal });
    } finally {
      this.subscribers.delete(response);
    }
  }
}
