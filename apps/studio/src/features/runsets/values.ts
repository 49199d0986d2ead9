import { nodeAt } from '../editor/config-text';
import { freeId } from '../editor/free-id';

export interface NamedValue {
  name: string;
  json: string;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Text needs quotes only where it would read as something else, such as a number. */
export function typedOf(json: string): string {
  const text = json.startsWith('"') ? (JSON.parse(json) as string) : undefined;
  return text === undefined || isJson(text) || /[\r\n]/.test(text) ? json : text;
}

export const jsonOf = (typed: string): string => (isJson(typed) ? typed.trim() : JSON.stringify(typed));

/** As they are written under a key of a config. */
export const valuesIn = (config: string, key: string): NamedValue[] =>
  (nodeAt(config, [key])?.children ?? []).flatMap(({ type, children: [name, value] = [] }) =>
    type === 'property' && value
      ? { name: name!.value as string, json: config.slice(value.offset, value.offset + value.length) }
      : [],
  );

export const describeValues = (values: readonly NamedValue[]): string =>
  values.map(({ name, json }) => `${name} = ${typedOf(json)}`).join(', ');

/** An id for something that the user has only named. */
export function idFor(name: string, taken: readonly { id: string }[]): string {
  const stem =
    name
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join('-')
      .slice(0, 100) ?? 'unnamed';
  return freeId(
    stem,
    taken.map(({ id }) => id),
  );
}
