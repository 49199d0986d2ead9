import { EventEmitter } from 'node:events';
import type { Redis } from 'ioredis';
import { connect, prefixOf, type RedisAddress, redisUnreachable } from './redis';

/** What changed in Postgres. The id is a dataset's for `dataset`, a pipe's for `pump`, `run` and `stop`, else empty. */
export type Topic = 'config' | 'dataset' | 'pump' | 'run' | 'runset' | 'node' | 'stop' | 'log' | 'login';

/** Hints, over Redis, that it is worth reading Postgres now. One may be lost, so listeners also poll. */
export class Events {
  private readonly listeners = new EventEmitter().setMaxListeners(0);

  private constructor(
    private readonly channel: string,
    private readonly publisher: Redis,
    private readonly subscriber: Redis,
  ) {
    subscriber.on('message', (_channel: string, message: string) => {
      const [topic, id] = JSON.parse(message) as [Topic, string];
      this.listeners.emit(topic, id);
    });
  }

  static async open(address: RedisAddress): Promise<Events> {
    const publisher = connect(address, { lazyConnect: true, enableOfflineQueue: false });
    const subscriber = connect(address, { lazyConnect: true });
    const events = new Events(`${prefixOf(address)}:events`, publisher, subscriber);
    let cause: unknown;
    publisher.once('error', (error) => (cause = error));
    try {
      await Promise.all([publisher.connect(), subscriber.connect()]);
      await subscriber.subscribe(events.channel);
      return events;
    } catch (error) {
      events.close();
      throw redisUnreachable(cause ?? error);
    }
  }

  async ping(): Promise<void> {
    await this.publisher.ping();
  }

  announce(topic: Topic, id = ''): void {
    this.publisher.publish(this.channel, JSON.stringify([topic, id])).catch(() => undefined);
  }

  /** Gives the function that stops listening. */
  on(topic: Topic, listener: (id: string) => void): () => void {
    this.listeners.on(topic, listener);
    return () => this.listeners.off(topic, listener);
  }

  close(): void {
    this.publisher.disconnect();
    this.subscriber.disconnect();
  }
}
