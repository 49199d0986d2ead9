import { Redis, type RedisOptions } from 'ioredis';
import { messageOf, Problem } from '@tahini/problem';

export interface RedisAddress {
  url: string;
  /** Keeps this hub's keys and channels apart from those of others on the same server. */
  hubId: string;
}

export const prefixOf = ({ hubId }: RedisAddress): string => `tahini:${hubId}`;

/** Reconnects for ever. Nothing is lost meanwhile, since Redis only wakes and Postgres is polled too. */
export function connect({ url }: Pick<RedisAddress, 'url'>, options: RedisOptions = {}): Redis {
  const retryStrategy = (attempt: number): number => Math.min(attempt * 100, 1000);
  return new Redis(url, { maxRetriesPerRequest: null, retryStrategy, ...options }).on(
    'error',
    () => undefined,
  );
}

export const redisUnreachable = (cause: unknown): Problem =>
  new Problem('redis-unreachable', {
    kind: 'unavailable',
    problem: `Could not connect to Redis: ${messageOf(cause)}.`,
    remedy: 'Check that it runs, and that REDIS_URL is right if you set it.',
  });
