import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { sendProblem, toProblem, UnreadBody } from '@tahini/subgraph';
import type { Connection } from './connection';

const OF_ONE_HOP = /^(connection|expect|http2-settings|keep-alive|te|trailer|transfer-encoding|upgrade)$/;

const endToEnd = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !OF_ONE_HOP.test(name)));

/** Streams a request to the subgraph that has its route, and the answer back. The subgraph checks the credentials. */
export async function forward(to: Connection, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const { method, url: path, headers, raw } = request;
  const gone = new AbortController();
  reply.raw.once('close', () => reply.raw.writableFinished || gone.abort());
  const unread = new UnreadBody(raw);
  // undici takes any async iterable. Given the request itself, it would destroy it on an early refusal.
  const body = unread.isPresent ? (unread.chunks() as unknown as Readable) : undefined;
  try {
    const response = await to.send(
      { method, path, headers: endToEnd(headers), body, signal: gone.signal },
      { address: request.ip, requestId: request.id },
      !body && (method === 'GET' || method === 'HEAD'),
    );
    const answered = { ...reply.getHeaders(), ...endToEnd(response.headers) } as OutgoingHttpHeaders;
    reply.hijack().raw.writeHead(response.statusCode, answered);
    // A failure from here on can only be told by cutting the connection, which the pipeline does.
    await pipeline(response.body, reply.raw).catch(() => undefined);
  } catch (error) {
    sendProblem(reply, toProblem(error));
  }
}
