import { z } from '@tahini/sdk';
import type { Answer } from './answer';
import { isListed, isStatusList } from './status-codes';

/** A server that asks for a longer wait fails the run, which would otherwise hold a worker all that time. */
const LONGEST_WAIT = 3600;
const LONGEST_BACK_OFF = 60;
const RETRIES_WHEN_ASKED = 3;

const count = z.int().min(0).nullish();
const delay = z.number().min(0).max(LONGEST_WAIT).nullish();

export const rateLimitOptions = {
  rate_limiting_retries: count.describe(
    `How often to ask again after a 429, or a 503 with \`Retry-After\`. If it is not set: ${RETRIES_WHEN_ASKED} times, and only with \`Retry-After\`.`,
  ),
  rate_limiting_delay: delay.describe(
    `Seconds to wait before that, unless \`Retry-After\` says. If it is not set: 1, 2, 4 and so on, up to ${LONGEST_BACK_OFF}.`,
  ),
};

export const retryStrategy = z.record(
  z.string().refine((key) => key === 'default' || isStatusList(key), 'Use "default", or codes and ranges.'),
  z.object({
    max_read_retries: count,
    read_retry_delay: delay,
    max_retries_per_entity: count,
    batch_retries: count,
    write_retry_delay: delay,
  }),
);

export type RateLimit = z.output<z.ZodObject<typeof rateLimitOptions>>;

export interface RetryRules extends RateLimit {
  retry_strategy?: z.output<typeof retryStrategy> | null;
  isWrite?: boolean;
}

/** A date counts from the server's own clock, which may differ from the hub's. */
function secondsAskedFor(answer: Answer): number | undefined {
  const asked = answer.header('retry-after') ?? '';
  if (/^\d+(\.\d+)?$/.test(asked)) return Number(asked);
  const wait = Date.parse(asked) - (Date.parse(answer.header('date') ?? '') || Date.now());
  return Number.isNaN(wait) ? undefined : Math.max(0, wait / 1000);
}

function allowance(
  status: number,
  isAsked: boolean,
  rules: RetryRules,
): { retries: number; delay?: number | null } {
  const isLimited = status === 429 || (status === 503 && isAsked);
  if (isLimited && rules.rate_limiting_retries != null) {
    return { retries: rules.rate_limiting_retries, delay: rules.rate_limiting_delay };
  }
  const strategies = rules.retry_strategy ?? {};
  const rule = strategies[Object.keys(strategies).find((key) => isListed(status, key)) ?? 'default'];
  const retries = rules.isWrite
    ? (rule?.max_retries_per_entity ?? rule?.batch_retries)
    : rule?.max_read_retries;
  return {
    retries: retries ?? (isLimited && isAsked ? RETRIES_WHEN_ASKED : 0),
    delay: rules.isWrite ? rule?.write_retry_delay : rule?.read_retry_delay,
  };
}

export const backOffSeconds = (retriesMade: number): number => Math.min(2 ** retriesMade, LONGEST_BACK_OFF);

/** The seconds to wait before asking again, or undefined to give up. */
export function retryDelay(answer: Answer, retriesMade: number, rules: RetryRules): number | undefined {
  if (answer.status < 400) return undefined;
  const asked = secondsAskedFor(answer);
  const { retries, delay } = allowance(answer.status, asked !== undefined, rules);
  const seconds = asked ?? delay ?? backOffSeconds(retriesMade);
  return retriesMade < retries && seconds <= LONGEST_WAIT ? seconds : undefined;
}
