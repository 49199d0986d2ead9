import { IncomingMessage, maxHeaderSize } from 'node:http';
import type { DynamicModule, Provider, Type } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { Problem } from '@tahini/problem';
import { Events, PumpQueue } from '@tahini/queue';
import { Store } from '@tahini/store';
import { Access } from './access';
import { Identities, PASS_HEADER, Passes } from './identity';
import { AuditTrail } from './audit-trail';
import { ProblemFilter, sendProblem, toProblem } from './errors';
import { Gate } from './gate';
import { JSON_TYPE } from './json-text';
import { GATEWAY_ID_HEADER, observeRequests, requestIdOf } from './observe-requests';
import { Outages } from './outages';
import { graphOf, SubgraphSchemas, type Subgraph } from './subgraph';

/** Injects the hub's key, a Buffer. Derive a key from it for each purpose. */
export const HUB_KEY = Symbol('hub key');

/** What every service can inject. Whoever opened these closes them. */
export interface Resources {
  store: Store;
  events: Events;
  queue: PumpQueue;
  key: Buffer;
  providers?: Provider[];
  modules?: Type[];
}

const PROBES = new Set(['/api/health', '/api/ping']);

class ResourcesModule {}
class ApplicationModule {}

function provide({ store, events, queue, key, providers = [] }: Resources): DynamicModule {
  const exported = [
    { provide: Store, useValue: store },
    { provide: Events, useValue: events },
    { provide: PumpQueue, useValue: queue },
    { provide: HUB_KEY, useValue: key },
    { provide: Identities, useValue: new Identities(key) },
    Access,
    Gate,
    Outages,
    SubgraphSchemas,
    ...providers,
  ];
  return { module: ResourcesModule, global: true, providers: exported, exports: exported };
}

/**
 * Node gives every request with an Upgrade header to the WebSocket server, and only newer versions have an option
 * against it. Java's HTTP client offers an upgrade to HTTP/2 on ordinary requests.
 */
class UpgradingOnlyToWebSocket extends IncomingMessage {
  declare private asksForUpgrade: boolean;

  get upgrade(): boolean {
    return this.asksForUpgrade && this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(asks: boolean) {
    this.asksForUpgrade = asks;
  }
}

function createAdapter(): FastifyAdapter {
  const adapter = new FastifyAdapter({
    http: { IncomingMessage: UpgradingOnlyToWebSocket },
    genReqId: requestIdOf,
    forceCloseConnections: true,
    skipMiddie: true,
    routerOptions: { maxParamLength: maxHeaderSize },
    // Nest drops the last slash of a route, and Sesam's clients ask for the API's root with it.
    rewriteUrl: ({ url = '' }: IncomingMessage) => url.replace(/^\/api\/(?=\?|$)/, '/api'),
    frameworkErrors: (_error: unknown, _request: unknown, reply: FastifyReply) =>
      sendProblem(reply, new Problem('invalid-url', { problem: 'The path is not percent-encoded UTF-8.' })),
  });
  observeRequests(adapter.getInstance());
  // Fastify then leaves each body alone, whatever its type and size, and the route reads it with RequestBody.
  for (const method of ['POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']) {
    adapter.getInstance().addHttpMethod(method, { hasBody: false, overrideExisting: true });
  }
  adapter.getInstance().addHook('onRequest', (_request, reply, done) => {
    reply.header('cache-control', 'no-store');
    done();
  });
  // Sesam's client refuses a JSON reply whose type has the charset that Fastify adds.
  adapter.getInstance().addHook('onSend', (request, reply, payload, done) => {
    if (request.url.startsWith('/api') && reply.getHeader('content-type') === JSON_TYPE)
      reply.header('content-type', 'application/json');
    done(null, payload);
  });
  return adapter;
}

/** From here on, `request.ip` is the caller's real address. Probes come from anywhere, and learn nothing. */
function admitThrough(gate: Pick<Gate, 'admit'>, adapter: FastifyAdapter): void {
  adapter.getInstance().addHook('onRequest', (request, reply, done) => {
    if (PROBES.has(request.url)) return done();
    gate.admit(request.raw).then(
      (value) => {
        Object.defineProperty(request, 'ip', { value });
        done();
      },
      (error: unknown) => sendProblem(reply, toProblem(error)),
    );
  });
}

/** The gateway has applied the allow list, and knows the address. Its headers go no further, such as to a system. */
const byPass = (passes: Passes, gate: Gate): Pick<Gate, 'admit'> => ({
  async admit(request) {
    // Each process is scraped by itself, with a token.
    if (/^\/metrics(\?|$)/.test(request.url!)) return gate.admit(request);
    const pass = request.headers[PASS_HEADER]?.toString();
    delete request.headers[PASS_HEADER];
    delete request.headers[GATEWAY_ID_HEADER];
    return passes.verify(pass).address ?? 'unknown';
  },
});

/** One Nest application, not yet listening, in which nothing answers but as its `@Rule` says. */
export async function createApplication(
  resources: Resources,
  subgraphs: Subgraph[],
  modules: DynamicModule[] = [],
  { isBehindGateway = false } = {},
): Promise<NestFastifyApplication> {
  const root: DynamicModule = {
    module: ApplicationModule,
    imports: [
      provide(resources),
      ...subgraphs.flatMap((each) => [each.module, graphOf(each)]),
      ...(resources.modules ?? []),
      ...modules,
    ],
    providers: [
      { provide: APP_GUARD, useExisting: Access },
      { provide: APP_INTERCEPTOR, useClass: AuditTrail },
      { provide: APP_FILTER, useClass: ProblemFilter },
    ],
  };
  const adapter = createAdapter();
  const options = { logger: false, abortOnError: false, bodyParser: false } as const;
  const application = await NestFactory.create<NestFastifyApplication>(root, adapter, options);
  const gate = application.get(Gate);
  admitThrough(isBehindGateway ? byPass(new Passes(resources.key), gate) : gate, adapter);
  return application;
}
