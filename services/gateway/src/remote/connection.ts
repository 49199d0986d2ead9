import { type Dispatcher, Pool } from 'undici';
import { journal } from '@tahini/journal';
import { messageOf, Problem } from '@tahini/problem';
import { type Caller, GATEWAY_ID_HEADER, PASS_HEADER, type Passes } from '@tahini/subgraph';

const CONNECT_MS = 3000;

type Request = Dispatcher.RequestOptions & { headers: Record<string, string | string[] | undefined> };

/** Keep-alive connections to one subgraph. */
export class Connection {
  private readonly pool: Pool;
  private isDown = false;

  constructor(
    private readonly name: string,
    private readonly url: URL,
    private readonly passes: Passes,
  ) {
    this.pool = new Pool(url.origin, { connectTimeout: CONNECT_MS, headersTimeout: 0, bodyTimeout: 0 });
  }

  /** A request that changes nothing is tried twice, since its connection may lead to a replica that is leaving. */
  async send(
    request: Request,
    origin: Pick<Caller, 'address' | 'requestId'>,
    isRead: boolean,
  ): Promise<Dispatcher.ResponseData> {
    const headers = {
      ...request.headers,
      [PASS_HEADER]: this.passes.sign({ address: origin.address }),
      [GATEWAY_ID_HEADER]: origin.requestId,
    };
    try {
      const response = await this.pool.request({ ...request, headers });
      this.isDown = false;
      return response;
    } catch (error) {
      if ((request.signal as AbortSignal | undefined)?.aborted) throw this.unavailable();
      const isSilent = (error as { code?: string }).code?.endsWith('_TIMEOUT');
      if (isRead && !isSilent) return this.send(request, origin, false);
      if (!this.isDown)
        journal(
          'error',
          `The ${this.name} service at ${this.url.origin} does not answer: ${messageOf(error)}`,
        );
      this.isDown = true;
      throw this.unavailable();
    }
  }

  unavailable(): Problem {
    return new Problem('service-unavailable', {
      kind: 'unavailable',
      problem: `The hub's ${this.name} service does not answer.`,
      remedy: 'Try again in a moment.',
      extra: { service: this.name },
    });
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}
