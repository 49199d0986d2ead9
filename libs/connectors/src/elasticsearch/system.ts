import { type Connection, defineSystem, Problem, type SystemContext, z } from '@tahini/sdk';
import { tlsOptions } from '../tls';
import { isAbsolute } from '../url/address';
import type { Answer } from '../url/answer';
import type { Request, UrlConnection } from '../url/connection';
import { checkedHeaders } from '../url/headers';
import { rateLimitOptions } from '../url/retries';
import { connectToService, jsonOf } from '../url/service';

const options = z
  .object({
    hosts: z
      .array(z.string().min(1))
      .min(1)
      .default(['localhost:9200'])
      .describe(
        'Nodes of one cluster, each as `host:port` or a URL. The next is used when one does not answer.',
      ),
    authentication: z
      .enum(['basic'])
      .nullish()
      .describe('Without it, `username` and `password` are not sent.'),
    username: z.string().nullish().describe('For `basic` authentication.'),
    password: z.string().nullish().describe('For `basic` authentication.'),
    api_key: z
      .string()
      .nullish()
      .describe(
        "One of Elasticsearch's API keys, in its encoded form. Sesam lacks this option and those below.",
      ),
    timeout: z.number().positive().default(120).describe('Seconds to wait for a node.'),
    rate_limiting_retries: z
      .int()
      .min(0)
      .default(8)
      .describe('How often to send again what got a 429, be it a request or a document in one.'),
    rate_limiting_delay: rateLimitOptions.rate_limiting_delay,
    ...tlsOptions,
  })
  .superRefine(({ authentication, api_key, ...login }, context) => {
    const add = (option: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [option], message });
    if (authentication && api_key) add('api_key', '"api_key" cannot be combined with "authentication".');
    for (const option of authentication ? (['username', 'password'] as const) : [])
      if (login[option] == null) add(option, `"basic" authentication needs "${option}".`);
  });

const about = z.object({ version: z.object({ number: z.string(), distribution: z.string().optional() }) });

/** What a proxy answers for a node that is down. */
const goneStatuses = new Set([502, 504]);

const urlOf = (host: string): string =>
  isAbsolute(host) ? host : `http://${host}${/:\d+$|\//.test(host) ? '' : ':9200'}`;

export class Cluster implements Connection {
  private readonly nodes: UrlConnection[];
  private current = 0;

  constructor(
    readonly config: z.output<typeof options>,
    private readonly log: SystemContext['log'],
  ) {
    const { authentication, api_key, username, rate_limiting_retries, rate_limiting_delay } = config;
    if (username && !authentication)
      log('The system\'s "username" and "password" are not sent unless "authentication" is set.');
    this.nodes = config.hosts.map((host) =>
      connectToService(
        { ...config, url: urlOf(host.trim()), username: authentication && username },
        {
          ...(api_key && { headers: checkedHeaders({ authorization: `ApiKey ${api_key}` }) }),
          retries: { rate_limiting_retries, rate_limiting_delay },
          log,
        },
      ),
    );
  }

  /** Asks each node in turn until one answers, so the request must be fit to repeat. */
  async request(path: string, request: Request): Promise<Answer> {
    for (let tried = 1, at = this.current; ; tried++, at = (at + 1) % this.nodes.length) {
      const isLast = tried === this.nodes.length;
      try {
        const answer = await this.nodes[at]!.request(path, request);
        if (!isLast && goneStatuses.has(answer.status)) throw await answer.problem();
        this.current = at;
        return answer;
      } catch (error) {
        if (isLast || request.signal.aborted || !(error instanceof Problem)) throw error;
        this.log(`${error.message} The next host is tried.`);
      }
    }
  }

  async test(signal: AbortSignal): Promise<string> {
    const answer = await this.request('', { signal, retries: { rate_limiting_retries: 0 } });
    const { number, distribution } = (await jsonOf(answer, about)).version;
    return `${distribution === 'opensearch' ? 'OpenSearch' : 'Elasticsearch'} ${number} answers.`;
  }

  async close(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.close()));
  }
}

export const elasticsearchSystem = defineSystem({
  type: 'system:elasticsearch',
  summary: 'A cluster of Elasticsearch 7 or 8, or of OpenSearch.',
  config: options,
  example: { hosts: ['https://search.example.com:9200'] },
  connect: (config, { log }) => new Cluster(config, log),
});
