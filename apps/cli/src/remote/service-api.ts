import type { Readable } from 'node:stream';
import pLimit from 'p-limit';
import { type Dispatcher, request } from 'undici';
import { decode, type Dict } from '@tahini/entity';
import { messageOf, Problem, type ProblemKind } from '@tahini/problem';

export interface Call {
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string | undefined>;
  body?: string | Buffer | Readable;
  signal?: AbortSignal;
}

export type Reply = Dispatcher.ResponseData;

const REQUESTS_AT_A_TIME = 8;
const KINDS: Record<number, ProblemKind> = { 401: 'unauthenticated', 403: 'denied', 404: 'missing' };
const QUOTED_CHARACTERS = 200;

/** A path with each value percent-encoded. */
export const path = (text: TemplateStringsArray, ...values: string[]): string =>
  String.raw(text, ...values.map(encodeURIComponent));

/** For `catch`, where it is no error that something is not there. */
export function unlessMissing(error: unknown): undefined {
  if (error instanceof Problem && error.kind === 'missing') return undefined;
  throw error;
}

/** Several at a time, since each waits for the network. After a failure it begins no more. */
export function askAboutEach<Item, Answer>(
  items: readonly Item[],
  ask: (item: Item) => Promise<Answer>,
): Promise<Answer[]> {
  const limit = pLimit(REQUESTS_AT_A_TIME);
  return Promise.all(items.map((item) => limit(ask, item))).finally(() => limit.clearQueue());
}

function messageIn(text: string): string {
  try {
    const { message } = JSON.parse(text) as { message?: unknown };
    if (typeof message === 'string') return message;
  } catch {
    // A proxy's page, or Sesam's.
  }
  return text.replace(/\s+/g, ' ').slice(0, QUOTED_CHARACTERS);
}

/** The service API of a Tahini hub or a Sesam node. It follows no redirect, so the token goes nowhere else. */
export class ServiceApi {
  constructor(
    readonly url: string,
    private readonly token: string,
  ) {}

  async send(
    method: string,
    route: string,
    { query = {}, headers, body, signal }: Call = {},
  ): Promise<Reply> {
    const url = new URL(`${this.url}/api/${route}`);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const reply = await request(url, {
      method,
      headers: { accept: 'application/json', ...headers, authorization: `Bearer ${this.token}` },
      body,
      signal,
    }).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw this.unreachable(error);
    });
    const status = reply.statusCode;
    if (status < 300) return reply;
    const message = messageIn(await reply.body.text().catch(() => ''));
    throw new Problem('refused', {
      kind: KINDS[status] ?? (status >= 500 || status === 429 ? 'unavailable' : 'invalid'),
      problem: `${this.url} answered ${method} ${url.pathname} with ${status}:\n${message}`,
    });
  }

  async text(route: string, call?: Call): Promise<string> {
    return (await this.send('GET', route, call)).body.text().catch((error: unknown) => {
      throw this.unreachable(error);
    });
  }

  /** With exact values. */
  async json<Shape = Dict>(route: string, call?: Call): Promise<Shape> {
    const text = await this.text(route, call);
    try {
      return decode(text) as Shape;
    } catch {
      throw new Problem('not-json', {
        problem: `${this.url} did not answer GET /api/${route} with JSON.`,
        remedy: "Check that this is the hub's address.",
      });
    }
  }

  /** The id of a Tahini hub. A Sesam node has none. */
  async hubId(): Promise<string | undefined> {
    const { status } = await this.json<{ status?: { hub_id?: string } }>('');
    return status?.hub_id;
  }

  /** Sesam would ignore what makes these writes safe, such as If-Match. */
  async requireHubId(): Promise<string> {
    const id = await this.hubId();
    if (id !== undefined) return id;
    throw new Problem('not-tahini', {
      problem: `${this.url} is not a Tahini hub.`,
      remedy: 'Name one with --node.',
    });
  }

  async operate(route: string, fields: Record<string, string>): Promise<void> {
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    await (
      await this.send('POST', route, { headers, body: String(new URLSearchParams(fields)) })
    ).body.dump();
  }

  unreachable(error: unknown): Problem {
    return new Problem('unreachable', {
      kind: 'unavailable',
      problem: `The connection to ${this.url} failed: ${messageOf(error)}.`,
      remedy: 'Check the address, and that the hub runs.',
    });
  }
}
