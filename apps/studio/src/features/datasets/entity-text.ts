import { format, type Node, parseTree } from 'jsonc-parser';

// An entity stays text from the hub to the screen, since JSON.parse would round its big integers and decimals.

export function prettyJson(json: string): string {
  // The library's applyEdits copies the whole text for each edit, which takes minutes for a large entity.
  let pretty = '';
  let done = 0;
  for (const { offset, length, content } of format(json, undefined, {
    insertSpaces: true,
    tabSize: 2,
    eol: '\n',
  })) {
    pretty += json.slice(done, offset) + content;
    done = offset + length;
  }
  return pretty + json.slice(done);
}

export const prettyEntities = (entities: readonly string[]): string => entities.map(prettyJson).join('\n');

/** Without the fields at its end in which every version differs. */
export const contentJson = (json: string): string =>
  prettyJson(`${json.slice(0, json.lastIndexOf(',"_updated":'))}}`);

export interface FieldPreview {
  text: string;
  isString: boolean;
}

const previewLength = 200;
const mostInnerFields = 6;

const clipped = (text: string): string =>
  text.length > previewLength ? `${text.slice(0, previewLength)}…` : text;

function previewOf({ type, value, offset, length }: Node, json: string): FieldPreview {
  if (type !== 'string') return { text: clipped(json.slice(offset, offset + length)), isString: false };
  const text = clipped(value as string);
  // In a table, the transit tag of a decimal or a time would read as "about".
  return /^~[fdt]/.test(text) ? { text: text.slice(2), isString: false } : { text, isString: true };
}

/** The start of each value, by key. With `flattens`, a small dict gives its own values, as `key.inner`. */
export function previewFields(json: string, flattens = true): Map<string, FieldPreview> {
  const fields = new Map<string, FieldPreview>();
  const add = (dict: Node | undefined, prefix: string): void => {
    for (const { children: [key, value] = [] } of dict?.children ?? []) {
      if (!key || !value) continue;
      const [name, size] = [prefix + (key.value as string), value.children?.length ?? 0];
      if (flattens && !prefix && value.type === 'object' && size > 0 && size <= mostInnerFields)
        add(value, `${name}.`);
      else fields.set(name, previewOf(value, json));
    }
  };
  add(parseTree(json), '');
  return fields;
}
