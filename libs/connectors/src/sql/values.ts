import { Bytes, Datetime, Decimal, decode, float, integer, type Value } from '@tahini/entity';
import type { Cell, Field, Kind } from './dialect';

export type Reading = Omit<Field, 'name'>;

const TIMESTAMP =
  /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d)(?:\.(\d*[1-9])?0*)?)? ?(?:Z|([-+])(\d\d)(?::?(\d\d))?(?::(\d\d))?)?$/;

/** A time with no offset counts as UTC. Undefined for what is no date, such as `infinity` or `0000-00-00`. */
export function parseTimestamp(text: string): Datetime | undefined {
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const [, day, time = '00:00:00', fraction, sign, hours, minutes = 0, seconds = 0] = match;
  const face = Datetime.parse(`${day}T${time}${fraction ? `.${fraction}` : ''}Z`);
  const offset = sign ? Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds) : 0;
  return face && offset ? plusSeconds(face, sign === '-' ? offset : -offset) : face;
}

export const plusSeconds = (instant: Datetime, seconds: number): Datetime | undefined =>
  Datetime.of(instant.nanoseconds + BigInt(seconds) * 1_000_000_000n);

/** As in `2024-03-01T00:30:00.25`. Further digits are cut, since rounding could reach the year 10000. */
export const faceText = ({ text }: Datetime, fractionDigits: number): string =>
  text.length === 10 ? `${text}T00:00:00` : text.slice(0, Math.min(text.length - 1, 20 + fractionDigits));

const fromText = (kind: Kind, read: (text: string) => Value): Reading => ({
  kind,
  read: read as (cell: Cell) => Value,
});

export const asIs = (kind: Kind): Reading => fromText(kind, (text) => text);

export const asTimestamp = (kind: Kind): Reading => fromText(kind, (text) => parseTimestamp(text) ?? text);

export const asInteger = fromText('integer', (text) =>
  text.length < 16 ? Number(text) : integer(BigInt(text)),
);

/** `NaN` and `Infinity` have no place in JSON, and stay text. */
export const asDecimal = fromText('number', (text) => Decimal.parse(text) ?? text);

export const asFloat: Reading = { kind: 'number', read: (cell) => float(Number(cell)) ?? String(cell) };

/** The shortest number that is the same 32-bit float: 0.1, not 0.10000000149011612. */
export const asSingle: Reading = {
  kind: 'number',
  read(cell) {
    const digits = [6, 7, 8].find((count) => Math.fround(+Number(cell).toPrecision(count)) === cell) ?? 9;
    return asFloat.read(Number(cell).toPrecision(digits));
  },
};

export const asBytes: Reading = { kind: 'bytes', read: (cell) => Bytes.of(cell as Uint8Array) };

export const asJson = fromText('json', (text) => decode(text, { ignoreTags: true }));
