import { JsonWriter, type Value } from '@tahini/entity';

const writer = new JsonWriter('plain');

/** JSON with no transit tags, for a system that knows none. */
export const plainJson = (value: Value): string => writer.write(value).takeText();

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
