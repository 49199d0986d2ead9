import { Problem } from '@tahini/problem';
import type { Queryable } from './store';

/** Node's codes for a failed connection, and Postgres's for that, for shutting down and for having too many. */
const CONNECTION_CODES = /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|08...|57P0.|53300)$/;
/** The driver gives these no code. */
const CONNECTION_MESSAGES = /^(Connection terminated|Client .* is not queryable)/;

// The hub reaches other servers only through connectors, and those report Problems of their own.
export function isPostgresAway(error: unknown): boolean {
  if (error instanceof Problem) return false;
  const { code = '', message = '', syscall } = Object(error) as Partial<NodeJS.ErrnoException>;
  return (
    syscall === 'connect' ||
    syscall === 'getaddrinfo' ||
    CONNECTION_CODES.test(code) ||
    CONNECTION_MESSAGES.test(message)
  );
}

export class PostgresAway extends Problem {
  constructor() {
    super('postgres-unreachable', {
      kind: 'unavailable',
      problem: 'The hub cannot reach Postgres.',
      remedy: 'It goes on by itself when Postgres is back.',
    });
  }
}

export class DiskFull extends Problem {
  constructor() {
    super('disk-full', {
      kind: 'unavailable',
      problem: "Postgres's disk is full, so nothing more can be stored.",
      remedy: 'Free some space or enlarge the disk, and the hub goes on by itself.',
    });
  }
}

const isDiskFull = (error: unknown): boolean => (Object(error) as { code?: string }).code === '53100';

/** The error as users are told it, if it is Postgres's trouble and no fault of the work that met it. */
export function outageOf(error: unknown): Problem | undefined {
  if (isDiskFull(error)) return new DiskFull();
  return isPostgresAway(error) ? new PostgresAway() : undefined;
}

/** SQL cannot ask for free space, so this has Postgres write a temporary file of 1 MB. It changes no data. */
export async function hasRoom(db: Queryable): Promise<boolean> {
  try {
    await db.query(
      `set local work_mem = '64kB'; select count(*) from unnest(array_fill(repeat('x', 4000), array[256]))`,
    );
    return true;
  } catch (error) {
    if (isDiskFull(error)) return false;
    // The server's limit on such files says nothing of its disk.
    if ((error as { code?: string }).code === '53400') return true;
    throw error;
  }
}
