import {
  Bytes,
  Datetime,
  Decimal,
  encode,
  isFloat,
  isNumeric,
  plainText,
  TimeZone,
  toDecimal,
  type Value,
} from '@tahini/entity';
import { Problem } from '@tahini/sdk';
import { isJsonDocument, plainJson } from '../json/text';
import type { TableColumn } from './dialect';
import { faceText, parseTimestamp } from './values';

const NUMBER = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?$|^NaN$|^-?Infinity$/;
const HAS_OFFSET = /\d:\d\d(?:\.\d+)? ?(?:Z|[-+][\d:]+)$/;

/** The first test is the quick one. */
const isWellFormed = (text: string): boolean => !/[\ud800-\udfff]/.test(text) || !/\p{Cs}/u.test(text);

/** As PostgreSQL reads it inside the braces of an array. */
export const arrayItem = (text: string | null): string =>
  text === null
    ? 'NULL'
    : `"${text.includes('"') || text.includes('\\') ? text.replace(/["\\]/g, '\\$&') : text}"`;

/** Turns values into the text that a column's type is read from. */
export class Cells {
  constructor(
    private readonly zone: TimeZone,
    private readonly fractionDigits: number,
  ) {}

  of(value: Value, column: TableColumn): string | null {
    if (value === null) return null;
    const text = this.text(value, column);
    const objection =
      text === undefined
        ? `it takes ${column.type}, and the value is ${encode(value).slice(0, 100)}`
        : isWellFormed(text)
          ? column.objectsTo?.(text)
          : 'the text has half of a surrogate pair';
    if (!objection) return text!;
    throw new Problem('unfit-value', {
      problem: `The column "${column.name}" cannot hold the value: ${objection}.`,
      remedy: 'Change the value with a transform, or change the column.',
    });
  }

  /** Undefined for what some databases would quietly turn into 0, 1900-01-01 or a rounded number. */
  private text(value: NonNullable<Value>, column: TableColumn): string | undefined {
    switch (column.kind) {
      case 'integer': {
        if (typeof value === 'boolean' || Number.isInteger(value)) return String(Number(value));
        const number = isNumeric(value) ? toDecimal(value) : Decimal.parse(plainText(value).trim());
        return number?.whole?.toString();
      }
      case 'number': {
        // In full, 1e300 has more digits than some databases read.
        if (isFloat(value) && /float|real|double/i.test(column.type)) return String(value);
        if (isNumeric(value)) return toDecimal(value).text;
        const text = typeof value === 'boolean' ? String(Number(value)) : plainText(value).trim();
        return NUMBER.test(text) ? (Decimal.parse(text)?.text ?? text) : undefined;
      }
      case 'boolean':
        return typeof value === 'boolean' ? String(Number(value)) : plainText(value).trim() || undefined;
      case 'bytes':
        if (value instanceof Bytes) return Buffer.from(value.text, 'base64').toString('hex');
        return typeof value === 'string' ? Buffer.from(value).toString('hex') : undefined;
      case 'date':
      case 'time':
      case 'local':
      case 'instant':
        return this.time(value, column);
      case 'json':
        return typeof value === 'string' && isJsonDocument(value) ? value : plainJson(value);
      case 'array':
        return typeof value === 'string' && value.startsWith('{') ? value : this.array([value].flat());
      case 'set':
        return [value].flat().map(plainText).join();
      default:
        return plainText(value);
    }
  }

  private array(items: Value[]): string {
    const texts = items.map((item) => {
      if (item === null) return arrayItem(null);
      if (Array.isArray(item)) return this.array(item);
      return arrayItem(
        item instanceof Bytes ? `\\x${Buffer.from(item.bytes).toString('hex')}` : plainText(item),
      );
    });
    return `{${texts.join()}}`;
  }

  private time(value: Value, { kind }: TableColumn): string | undefined {
    const given = typeof value === 'string' ? parseTimestamp(value) : value;
    // The database knows forms that are not read here, such as `infinity` and `10:30`.
    if (given === undefined) return (value as string).trim() || undefined;
    if (!(given instanceof Datetime)) return undefined;
    const isFace = typeof value === 'string' ? !HAS_OFFSET.test(value) : given.text.length === 10;
    if (kind === 'instant') {
      const instant = isFace ? this.zone.fromLocal(given) : given;
      return instant && `${faceText(instant, this.fractionDigits)}+00:00`;
    }
    // A source gives a date as its midnight in UTC.
    const isDay = kind === 'date' && given.text.endsWith('T00:00:00Z');
    const local = isFace || isDay || this.zone === TimeZone.UTC ? given : this.zone.toLocal(given);
    const face = local && faceText(local, this.fractionDigits);
    return kind === 'date' ? face?.slice(0, 10) : kind === 'time' ? face?.slice(11) : face;
  }
}
