export interface Prepared {
  name: string;
  text: string;
}

const names = new Map<string, string>();

/**
 * Each connection parses and plans this once, which is most of what a small query costs. It keeps it for good, so the
 * text must be one of a few, and name no dataset's table. One plan must suit all values.
 */
export function prepared(text: string): Prepared {
  if (!names.has(text)) names.set(text, `tahini_${names.size}`);
  return { name: names.get(text)!, text };
}
