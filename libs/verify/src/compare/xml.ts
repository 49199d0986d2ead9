import { SaxesParser } from 'saxes';
import { compareBytes } from './bytes';

interface Element {
  name: string;
  attributes: [name: string, value: string][];
  children: Node[];
}
type Node = Element | { text: string } | { markup: string };

const REFERENCES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const reference = (character: string): string => REFERENCES[character] ?? `&#${character.charCodeAt(0)};`;

export const escapeText = (text: string): string => text.replace(/[&<>\r]/g, reference);
export const escapeAttribute = (text: string): string => text.replace(/[&<>"\t\n\r]/g, reference);

/** The byte order mark or the declaration names the encoding. */
function decodeXml(bytes: Buffer): string {
  const start = bytes.toString('latin1', 0, 200);
  const marked = { '\xff\xfe': 'utf-16le', '\xfe\xff': 'utf-16be' }[start.slice(0, 2)];
  const declared = /^<\?xml[^>]*encoding\s*=\s*["']([^"']+)/.exec(start)?.[1];
  const decoder = new TextDecoder(marked ?? declared, { fatal: true });
  // Unless it streams, Node reads windows-1252 as Latin-1, and € becomes a control character.
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

function parse(bytes: Buffer): { root: Element; standalone?: string } {
  const open: Element[] = [{ name: '', attributes: [], children: [] }];
  const add = (node: Node): void => void open.at(-1)!.children.push(node);
  let standalone: string | undefined;
  const parser = new SaxesParser();
  parser.on('xmldecl', (declaration) => (standalone = declaration.standalone));
  parser.on('opentag', ({ name, attributes }) => {
    const element = { name, attributes: Object.entries(attributes), children: [] };
    add(element);
    open.push(element);
  });
  parser.on('closetag', () => open.pop());
  parser.on('text', (text) => add({ text }));
  parser.on('cdata', (text) => add({ text }));
  parser.on('comment', (text) => add({ markup: `<!--${text}-->` }));
  parser.on('processinginstruction', ({ target, body }) => add({ markup: `<?${target} ${body}?>` }));
  parser.write(decodeXml(bytes)).close();
  return { root: open[0]!.children.find((node) => 'name' in node)!, standalone };
}

const isNamespace = ([name]: [string, string]): number => Number(/^xmlns(:|$)/.test(name));

/** As libxml2 does it: an element with text in it, even blank, is left as it is, with all that it holds. */
function print(node: Node, margin?: string): string {
  if ('text' in node) return escapeText(node.text);
  if ('markup' in node) return node.markup;
  const { name, attributes, children } = node;
  const start = attributes
    .toSorted((a, b) => isNamespace(b) - isNamespace(a))
    .reduce((tag, [key, value]) => `${tag} ${key}="${escapeAttribute(value)}"`, `<${name}`);
  if (children.length === 0) return `${start}/>`;
  const inner = margin && !children.some((child) => 'text' in child) ? `${margin}  ` : undefined;
  const content = children.map((child) => (inner ?? '') + print(child, inner)).join('');
  return `${start}>${content}${inner ? margin : ''}</${name}>`;
}

/** The document pretty-printed as UTF-8, or undefined if it does not parse. */
export function prettyXml(bytes: Buffer): Buffer | undefined {
  try {
    const { root, standalone } = parse(bytes);
    const declaration = `<?xml version='1.0' encoding='utf-8'${standalone ? ` standalone='${standalone}'` : ''}?>\n`;
    return Buffer.from(
      `${bytes.toString('latin1', 0, 6) === '<?xml ' ? declaration : ''}${print(root, '\n')}\n`,
    );
  } catch {
    return undefined;
  }
}

export function compareXml(expected: Buffer, actual: Buffer): string[] {
  const [left, right] = [prettyXml(expected), prettyXml(actual)];
  return left && right ? compareBytes(left, right) : compareBytes(expected, actual);
}
