import { encode, isNumeric, Scalar, type Value } from '@tahini/entity';

/** JSON with no transit tags, for a system that knows none. A decimal is a number with all its digits. */
export function plainJson(value: Value, layout?: { indent?: number }, depth = 0): string {
  if (value instanceof Scalar) return isNumeric(value) ? value.text : JSON.stringify(value.text);
  if (typeof value !== 'object' || value === null) return encode(value);
  const write = (item: Value): string => plainJson(item, layout, depth + 1);
  // With a layout it is Python's: sorted keys, and spaces.
  const keys = Array.isArray(value) ? [] : layout ? Object.keys(value).sort() : Object.keys(value);
  const [open, close, items] = Array.isArray(value)
    ? ['[', ']', value.map(write)]
    : ['{', '}', keys.map((key) => `${JSON.stringify(key)}:${layout ? ' ' : ''}${write(value[key]!)}`)];
  if (layout?.indent === undefined || items.length === 0)
    return open + items.join(layout ? ', ' : ',') + close;
  const line = (level: number): string => `\n${' '.repeat(layout.indent! * level)}`;
  return open + items.map((item) => line(depth + 1) + item).join(',') + line(depth) + close;
}

export function isJsonText(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The text of an object or an array, which is sent as it is and not as a JSON string. */
export const isJsonDocument = (text: string): boolean => /^\s*[[{]/.test(text) && isJsonText(text);
