import { OLDEST_POSTGRES, OLDEST_REDIS } from '@tahini/launcher';
import { readRedisFacts } from '@tahini/queue';
import { DiskFull, hasRoom, readServerFacts, type Store } from '@tahini/store';
import { fail, type Finding, troublesOr, warn } from './finding';
import { isAtLeast } from './machine';

/** What one more worker may open. */
const WORKER_CONNECTIONS = 30;
const CLOCK_GAP_SECONDS = 5;

export async function checkPostgres(store: Store): Promise<Finding[]> {
  const facts = await readServerFacts(store);
  const { version, encoding, unsafeSettings, freeConnections, locks, locksToRestore } = facts;
  const gap = Math.round(Math.abs(facts.now.getTime() - Date.now()) / 1000);
  const full = new DiskFull();
  return troublesOr(
    `Postgres ${version} answers, and has room to write.`,
    facts.major < OLDEST_POSTGRES &&
      fail(`Postgres ${version} is too old.`, `Use ${OLDEST_POSTGRES} or later.`),
    encoding !== 'UTF8' &&
      fail(`The database's encoding is ${encoding}.`, 'Use one created with ENCODING UTF8.'),
    facts.isReadOnly &&
      fail('The database is read-only.', 'Name the primary server in DATABASE_URL, and check its disk.'),
    !(await hasRoom(store)) && fail(full.problem, full.remedy!),
    unsafeSettings.length > 0 &&
      warn(
        `With ${unsafeSettings.join(' and ')} off, a crash can lose acknowledged entities.`,
        'Turn that on.',
      ),
    freeConnections < WORKER_CONNECTIONS &&
      warn(
        `Only ${freeConnections} more connections are allowed, and a busy worker takes ${WORKER_CONNECTIONS}.`,
        'Raise max_connections.',
      ),
    locksToRestore > locks &&
      warn(
        `A restore of this hub takes about ${locksToRestore} locks, and this server has room for ${locks}.`,
        'Raise max_locks_per_transaction.',
      ),
    gap > CLOCK_GAP_SECONDS &&
      warn(
        `Its clock is ${gap} s from this machine's, which shifts schedules.`,
        'Set both by a time server.',
      ),
  );
}

export async function checkRedis(url: string): Promise<Finding[]> {
  const { version, evictionPolicy = 'noeviction' } = await readRedisFacts(url);
  return troublesOr(
    `Redis ${version} answers.`,
    !isAtLeast(version, OLDEST_REDIS) &&
      fail(`Redis ${version} is too old.`, `Use ${OLDEST_REDIS} or later.`),
    evictionPolicy !== 'noeviction' &&
      warn(
        `With the policy ${evictionPolicy} it may evict jobs, which delays runs.`,
        'Set maxmemory-policy to noeviction.',
      ),
  );
}
