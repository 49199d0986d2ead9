import valueParser from 'tedious/lib/value-parser.js';
import { Decimal } from '@tahini/entity';

interface Metadata {
  type: { name: string };
  scale?: number;
}

interface ValueParser {
  readValue: (
    buffer: Buffer,
    offset: number,
    metadata: Metadata,
    options: unknown,
  ) => { value: unknown; offset: number };
}

const DAY_MS = 86_400_000;
const YEAR_1_MS = -62_135_596_800_000;

/** A sign byte, then the units with the least byte first. */
function decimal(bytes: Buffer, scale: number): string {
  const units = BigInt(`0x${Buffer.from(bytes.subarray(1)).reverse().toString('hex')}`);
  return new Decimal(bytes[0] === 1 ? units : -units, scale).text;
}

/** Ten-thousandths. Of eight bytes, the high half comes first. */
function money(bytes: Buffer): string {
  const first = BigInt(bytes.readInt32LE(0));
  return new Decimal(bytes.length === 4 ? first : (first << 32n) + BigInt(bytes.readUInt32LE(4)), 4).text;
}

/** Ticks of 10^-scale seconds since midnight. */
function time(bytes: Buffer, scale: number): string {
  const ticks = bytes.readUIntLE(0, bytes.length);
  const clock = new Date(Math.floor(ticks / 10 ** scale) * 1000).toISOString().slice(11, 19);
  return scale === 0 ? clock : `${clock}.${String(ticks % 10 ** scale).padStart(scale, '0')}`;
}

/** A time, then three bytes of days since the year 1. */
function datetime2(bytes: Buffer, scale: number): string {
  const day = new Date(YEAR_1_MS + bytes.readUIntLE(bytes.length - 3, 3) * DAY_MS);
  return `${day.toISOString().slice(0, 10)} ${time(bytes.subarray(0, -3), scale)}`;
}

/** By the type's name in the driver. All but `Money` and `SmallMoney` start with a byte for their length. */
const decoders: Record<string, ((bytes: Buffer, scale: number) => string) | undefined> = {
  DecimalN: decimal,
  NumericN: decimal,
  Money: money,
  SmallMoney: money,
  MoneyN: money,
  Time: time,
  DateTime2: datetime2,
  // The time is in UTC, and the offset follows it.
  DateTimeOffset: (bytes, scale) => datetime2(bytes.subarray(0, -2), scale),
};

/** Inside a `sql_variant`: four bytes of length, the type, the number of bytes that describe it, those, the value. */
const variants: Record<number, string | undefined> = {
  0x6a: 'DecimalN',
  0x6c: 'NumericN',
  0x3c: 'Money',
  0x7a: 'SmallMoney',
  0x29: 'Time',
  0x2a: 'DateTime2',
  0x2b: 'DateTimeOffset',
};

function exactText(bytes: Buffer, { type: { name }, scale = 0 }: Metadata): string | undefined {
  if (name !== 'Variant') return decoders[name]!(name.endsWith('Money') ? bytes : bytes.subarray(1), scale);
  const start = 6 + bytes[5]!;
  return decoders[variants[bytes[4]!] ?? '']?.(bytes.subarray(start), bytes[start - 1]!);
}

/**
 * tedious turns decimals into floats and times into Dates, and has no option against it. Casting to text would need
 * each query rewritten, so its reader is wrapped instead, to give these as text from the same bytes (MS-TDS 2.2.5.5.1).
 */
export function keepEveryDigit(): void {
  const parser = valueParser as unknown as ValueParser;
  const { readValue } = parser;
  parser.readValue = (buffer, offset, metadata, options) => {
    const result = readValue(buffer, offset, metadata, options);
    const { name } = metadata.type;
    if (result.value !== null && (decoders[name] || name === 'Variant'))
      result.value = exactText(buffer.subarray(offset, result.offset), metadata) ?? result.value;
    if (result.value instanceof Date) result.value = result.value.toISOString();
    return result;
  };
}
