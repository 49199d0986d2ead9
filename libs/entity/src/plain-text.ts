import { encode } from './encode';
import { Scalar } from './scalars';
import type { Value } from './value';

/** A value in a format that has only text: without its transit tag, or as JSON if it is a list or a dict. */
export function plainText(value: Value | undefined): string {
  if (typeof value === 'string') return value;
  if (value === undefined || value === null) return '';
  return value instanceof Scalar ? value.text : encode(value);
}
