import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import type { INestApplicationContext } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { messageOf, Problem } from '@tahini/problem';

export interface Address {
  host: string;
  port: number;
}

export interface Listening {
  url: string;
  /** Gives the services' providers, and stops everything with `close()`. */
  application: INestApplicationContext;
  /** Takes no more connections, and waits until the open requests are answered or `giveUp` aborts. */
  drain(giveUp: AbortSignal): Promise<void>;
}

function drainOf(server: Server): Listening['drain'] {
  const open = new Set<ServerResponse>();
  const lastOfItsConnection = (response: ServerResponse): boolean => (response.shouldKeepAlive = false);
  server.prependListener('request', (_request, response) => {
    open.add(response.once('close', () => open.delete(response)));
    if (!server.listening) lastOfItsConnection(response);
  });
  return async (signal) => {
    server.close();
    open.forEach(lastOfItsConnection);
    for (const response of open) await once(response, 'close', { signal }).catch(() => undefined);
  };
}

async function bind(application: NestFastifyApplication, { host, port }: Address): Promise<string> {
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

/** Starts the application, or closes it if any step fails. */
export async function listen(
  application: NestFastifyApplication,
  address: Address,
  setUp?: () => Promise<void>,
): Promise<Listening> {
  try {
    await setUp?.();
    await application.init();
    const drain = drainOf(application.getHttpServer());
    return { url: await bind(application, address), application, drain };
  } catch (error) {
    await application.close();
    throw error;
  }
}
