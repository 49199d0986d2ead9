import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { isJournaled, journal } from '@tahini/journal';
import { requestSeconds } from './metrics/process-metrics';

const REQUEST_ID_HEADER = 'x-request-id';

/** Apart from the caller's, which the proxy passes on. OpenSearch refuses a request with an id of another form than its own. */
export const GATEWAY_ID_HEADER = 'x-tahini-request-id';

const ROUTINE = new Set(['/api/health', '/api/ping', '/metrics', '*', '/*']);

/** The id that a proxy or the gateway gave, so that one request has one id everywhere. */
export function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers[GATEWAY_ID_HEADER] ?? headers[REQUEST_ID_HEADER];
  return typeof given === 'string' && /^[\w.:=-]{1,128}$/.test(given) ? given : randomUUID();
}

/** Counts and journals each request. A path or a query may hold a secret, so only the route and its `id` are named. */
export function observeRequests(server: FastifyInstance): void {
  server.addHook('onRequest', (request, { raw: response }, done) => {
    const startedAt = performance.now();
    response.setHeader(REQUEST_ID_HEADER, request.id);
    response.once('close', () => {
      const ms = performance.now() - startedAt;
      const { method, routeOptions, params } = request;
      const route = routeOptions.url ?? 'none';
      // 499 is nginx's status for a caller who left before the answer.
      const status = response.headersSent ? response.statusCode : 499;
      requestSeconds.observe({ method, route, status }, ms / 1000);
      const level = ROUTINE.has(route) && status < 400 ? 'debug' : 'info';
      if (!isJournaled(level)) return;
      journal(level, `${method} ${route} ${status}`, {
        requestId: request.id,
        method,
        route,
        id: (params as { id?: string } | undefined)?.id,
        status,
        ms: Math.round(ms * 10) / 10,
        address: request.ip,
      });
    });
    done();
  });
}
