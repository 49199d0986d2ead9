import { Problem } from '@tahini/problem';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
const FORMATS = ['text', 'json'] as const;

export type Level = (typeof LEVELS)[number];
type Format = (typeof FORMATS)[number];
type Fields = Record<string, string | number | null | undefined>;

let leastLevel: number | undefined;

function choice<Value extends string>(name: string, values: readonly Value[], fallback: Value): Value {
  const value = (process.env[name] || fallback) as Value;
  if (values.includes(value)) return value;
  throw new Problem('invalid-setting', {
    problem: `${name} is not valid.`,
    remedy: `Give one of: ${values.join(', ')}.`,
  });
}

function readLeastLevel(): number {
  const format = choice('TAHINI_LOG_FORMAT', FORMATS, 'text');
  const level = choice('TAHINI_LOG_LEVEL', LEVELS, format === 'json' ? 'info' : 'warn');
  return LEVELS.indexOf(level);
}

/** Call it before starting threads, which take these defaults from the environment. It refuses a wrong setting. */
export function setUpJournal(defaults: { service: string; format: Format }): void {
  process.env.TAHINI_LOG_FORMAT ||= defaults.format;
  process.env.TAHINI_LOG_SERVICE ||= defaults.service;
  leastLevel = readLeastLevel();
}

export function isJournaled(level: Level): boolean {
  leastLevel ??= readLeastLevel();
  return LEVELS.indexOf(level) >= leastLevel;
}

/** A line on standard error. It needs no server, so it also tells of their outages. */
export function journal(level: Level, message: string, fields?: Fields): void {
  if (isJournaled(level)) tell(level, message, fields);
}

/** As `journal`, whatever the least level: for what a command says to whoever runs it. */
export function tell(level: Level, message: string, fields: Fields = {}): void {
  const { TAHINI_LOG_FORMAT: format, TAHINI_LOG_SERVICE: service } = process.env;
  // The console keeps the lines of several threads whole, and survives a full disk.
  console.error(
    format === 'json'
      ? JSON.stringify({ time: new Date().toISOString(), level, service, message, ...fields })
      : message,
  );
}
