import { Datetime, Problem, type Value } from 'tahini/sdk';

export type Period = 'hour' | 'day' | 'week' | 'month' | 'year';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** Every zone is a whole number of these from UTC. */
const QUARTER_MS = HOUR_MS / 4;
const MOST_PERIODS = 2000;
const LABEL_LENGTHS = { hour: 16, day: 10, week: 10, month: 7, year: 4 };

/** Periods by the clock on the wall. Each is named by its start, so the names sort in order. */
export class Periods {
  private readonly zone: Intl.DateTimeFormat;
  private readonly shifts = new Map<number, number>();

  constructor(
    private readonly period: Period,
    timeZone: string,
  ) {
    try {
      this.zone = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
    } catch {
      throw new Problem('invalid-option', {
        problem: `There is no time zone "${timeZone}".`,
        remedy: 'Write it as in "Europe/Oslo".',
      });
    }
  }

  /** Undefined if it is no time. A date, and text without a zone, are as the wall has them already. */
  of(value: Value | undefined): string | undefined {
    const text = value instanceof Datetime ? value.text : value;
    if (typeof text !== 'string' || !/^\d{4}-\d\d-\d\d([T ]|$)/.test(text)) return undefined;
    const hasZone = /[T ].*(Z|[+-]\d\d:?\d\d)$/.test(text);
    const ms = Date.parse(hasZone || text.length === 10 ? text : `${text}Z`);
    return Number.isNaN(ms) ? undefined : this.nameOf(hasZone ? ms + this.shiftAt(ms) : ms);
  }

  /** With those in which nothing happened. */
  between(first: string, last: string): string[] {
    const names = [first];
    const time = new Date(`${first.replace(' ', 'T')}${'0000-01-01T00:00Z'.slice(first.length)}`);
    while (names.at(-1)! < last) {
      if (names.length === MOST_PERIODS)
        throw new Problem('too-many-periods', {
          problem: `From ${first} to ${last} is over ${MOST_PERIODS} periods.`,
          remedy: 'Choose a longer "period".',
        });
      const { period } = this;
      if (period === 'month' || period === 'year')
        time.setUTCMonth(time.getUTCMonth() + (period === 'year' ? 12 : 1));
      else time.setTime(time.getTime() + { hour: HOUR_MS, day: DAY_MS, week: 7 * DAY_MS }[period]);
      names.push(this.nameOf(time.getTime()));
    }
    return names;
  }

  private nameOf(wallMs: number): string {
    const sinceMonday = this.period === 'week' ? (new Date(wallMs).getUTCDay() + 6) % 7 : 0;
    const start = new Date(Math.floor(wallMs / HOUR_MS) * HOUR_MS - sinceMonday * DAY_MS);
    return start.toISOString().slice(0, LABEL_LENGTHS[this.period]).replace('T', ' ');
  }

  private shiftAt(ms: number): number {
    const quarter = Math.floor(ms / QUARTER_MS);
    let shift = this.shifts.get(quarter);
    if (shift === undefined) {
      const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(this.zone.format(ms)) ?? [];
      shift = (sign === '-' ? -60_000 : 60_000) * (60 * Number(hours) + Number(minutes));
      this.shifts.set(quarter, shift);
    }
    return shift;
  }
}
