import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BaseOptions, Consumer, Producer } from '@platformatic/kafka';
import { type Connection, Problem, underOutboundRules, untilAborted } from '@tahini/sdk';
import { trustOf } from '../tls';
import { isPassing, kafkaProblem } from './failures';
import { Registry } from './registry';
import type { KafkaConfig } from './system';

export interface Patience {
  milliseconds: number;
  signal: AbortSignal;
  isWorthRetrying?: (error: unknown) => boolean;
}

export class KafkaConnection implements Connection {
  private readonly clients: (Consumer | Producer)[] = [];
  private schemas?: Registry;

  constructor(private readonly config: KafkaConfig) {}

  get registry(): Registry {
    if (this.config.registry_url) return (this.schemas ??= new Registry(this.config));
    throw new Problem('no-registry', {
      problem: 'The format needs a schema registry.',
      remedy: 'Set "registry_url" on the system.',
    });
  }

  async test(signal: AbortSignal): Promise<string> {
    const client = await this.consumer();
    const { id, brokers } = await this.persist(() => client.metadata({ topics: [] }), {
      milliseconds: 30_000,
      signal,
      isWorthRetrying: () => false,
    });
    if (this.config.registry_url) await this.registry.test(signal);
    return `The cluster ${id} answers, with ${brokers.size} ${brokers.size === 1 ? 'broker' : 'brokers'}.`;
  }

  /** It never joins its group. */
  async consumer(groupId = 'tahini'): Promise<Consumer> {
    const { Consumer } = await import('./driver');
    return this.kept(new Consumer({ ...this.settings(), groupId }));
  }

  async producer(): Promise<Producer> {
    const { Producer, compatibilityPartitioner } = await import('./driver');
    // The driver's own partitioner would put a key in another partition than Java's does.
    const partitioner = (message: Parameters<typeof compatibilityPartitioner>[0], key?: Buffer): number =>
      key ? compatibilityPartitioner(message, key) : Math.floor(Math.random() * 2 ** 31);
    const settings = { ...this.settings(), partitioner, repeatOnStaleMetadata: false };
    return this.kept(new Producer<Buffer, Buffer, Buffer, Buffer>(settings));
  }

  /** Tries again while the cluster recovers. Each try looks up anew which broker leads each partition. */
  async persist<Result>(attempt: () => Promise<Result>, patience: Patience): Promise<Result> {
    const { milliseconds, signal, isWorthRetrying = isPassing } = patience;
    const limit = new AbortController();
    const stop = (): void => limit.abort(new Error(`No answer came within ${milliseconds} ms`));
    const timer = setTimeout(stop, milliseconds);
    signal.throwIfAborted();
    signal.addEventListener('abort', stop);
    let failure: unknown;
    try {
      for (let pause = 100; ; pause = Math.min(2 * pause, 1000)) {
        try {
          return await untilAborted(underOutboundRules(attempt), limit.signal);
        } catch (error) {
          failure = limit.signal.aborted ? (failure ?? error) : error;
          if (limit.signal.aborted || !isWorthRetrying(error)) throw error;
        }
        for (const client of this.clients) client.clearMetadata();
        await sleep(pause, undefined, { signal: limit.signal });
      }
    } catch {
      signal.throwIfAborted();
      throw kafkaProblem(failure);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.clients.map((client) => client.close()), this.schemas?.close()]);
  }

  private kept<Client extends Consumer | Producer>(client: Client): Client {
    // The driver listens only for a socket's first error, and a second would end the process.
    client.connections.on('connecting', ({ connection }) => connection.on('error', () => {}));
    this.clients.push(client);
    return client;
  }

  private settings(): BaseOptions {
    const {
      bootstrap_servers,
      sasl_username: username,
      sasl_password,
      sasl_mechanism,
      use_ssl,
    } = this.config;
    const bootstrapBrokers = bootstrap_servers.match(/[^\s,]+/g) ?? [];
    const hasNames = !bootstrapBrokers.some((broker) => isIP(broker.replace(/:\d+$|[[\]]/g, '')));
    return {
      clientId: 'tahini',
      bootstrapBrokers,
      retries: 0,
      connectTimeout: 10_000,
      timeout: 25_000,
      metadataMaxAge: 60_000,
      ...((use_ssl ?? Boolean(username)) && { tls: trustOf(this.config), tlsServerName: hasNames }),
      ...(username && { sasl: { mechanism: sasl_mechanism, username, password: sasl_password ?? '' } }),
    };
  }
}
