import { connect, redisUnreachable } from './redis';

const PATIENCE_MS = 5000;

/** From INFO, which managed servers allow where they forbid CONFIG. */
export async function readRedisFacts(url: string): Promise<{ version: string; evictionPolicy?: string }> {
  const redis = connect(
    { url },
    { lazyConnect: true, retryStrategy: null, connectTimeout: PATIENCE_MS, commandTimeout: PATIENCE_MS },
  );
  let cause: unknown;
  redis.once('error', (error) => (cause = error));
  try {
    await redis.connect();
    const info = await redis.info();
    const field = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
    return { version: field('redis_version') ?? '', evictionPolicy: field('maxmemory_policy') };
  } catch (error) {
    throw redisUnreachable(cause ?? error);
  } finally {
    redis.disconnect();
  }
}
