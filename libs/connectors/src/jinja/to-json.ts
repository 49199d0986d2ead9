import { isDict, type Value } from '@tahini/entity';
import { plainJson } from '../json/text';

/** As Python writes it: with sorted keys, and spaces. */
export function toJson(value: Value, indent?: number, depth = 0): string {
  if (!Array.isArray(value) && !isDict(value)) return plainJson(value);
  const write = (item: Value): string => toJson(item, indent, depth + 1);
  const [open, close, items] = Array.isArray(value)
    ? ['[', ']', value.map(write)]
    : [
        '{',
        '}',
        Object.keys(value)
          .sort()
          .map((key) => `${JSON.stringify(key)}: ${write(value[key]!)}`),
      ];
  if (indent === undefined || items.length === 0) return open + items.join(', ') + close;
  const line = (level: number): string => `\n${' '.repeat(indent * level)}`;
  return open + items.map((item) => line(depth + 1) + item).join(',') + line(depth) + close;
}
