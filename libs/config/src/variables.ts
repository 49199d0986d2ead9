import { getNodePath, type Node } from 'jsonc-parser';
import { didYouMean } from '@tahini/problem';
import { type ConfigText, ID_RULE, InvalidConfig, isValidId, parseJson, reportOn } from './config-document';
import { MISSING_VARIABLE, type Report } from './findings';

/** Each value is JSON text. */
export type Variables = ReadonlyMap<string, string>;

const VARIABLE = /\$ENV\(([^()]*)\)/g;

export const mayNameVariables = (text: string): boolean => text.includes('$ENV(');

function isComment({ type, children }: Node): boolean {
  const head: unknown = children?.[0]?.value;
  return (type === 'array' || type === 'property') && head === 'comment';
}

function* stringsWithVariables(node: Node): Generator<Node> {
  if (node.type === 'string' && (node.value as string).includes('$ENV(')) yield node;
  if (!isComment(node)) for (const child of node.children ?? []) yield* stringsWithVariables(child);
}

/** Sorted, and each once. */
export function variablesNamedIn(config: ConfigText): string[] {
  if (!mayNameVariables(config.text)) return [];
  const strings = Array.from(stringsWithVariables(parseJson(config)), ({ value }) => value as string);
  return [
    ...new Set(strings.flatMap((text) => Array.from(text.matchAll(VARIABLE), ([, name]) => name!))),
  ].sort();
}

function fill(node: Node, variables: Variables, report: Report): string {
  const text = node.value as string;
  const isKey = node.parent?.type === 'property' && node.parent.children?.[0] === node;
  const whole = /^\$ENV\(([^()]*)\)$/.exec(text)?.[1];
  if (whole !== undefined && !isKey && variables.has(whole)) return variables.get(whole)!;
  const filled = text.replace(VARIABLE, (reference, name: string) => {
    const json = variables.get(name);
    if (json !== undefined) return json.startsWith('"') ? (JSON.parse(json) as string) : json;
    const remedy = didYouMean(name, variables.keys()) ?? "Add it to the profile's file, or under Settings.";
    report
      .at(...getNodePath(node))
      .add('warning', MISSING_VARIABLE, `The variable "${name}" is not set.`, remedy);
    return reference;
  });
  return JSON.stringify(filled);
}

/** Works on the text, so that a variable keeps its type and every digit. */
export function fillVariables(text: string, tree: Node, variables: Variables, report: Report): string {
  if (!mayNameVariables(text)) return text;
  let [filled, end] = ['', 0];
  for (const node of stringsWithVariables(tree)) {
    filled += text.slice(end, node.offset) + fill(node, variables, report);
    end = node.offset + node.length;
  }
  return filled + text.slice(end);
}

/** Reads a JSON object of variables. Of a repeated name the last counts. */
export function parseVariables(source: ConfigText): Variables {
  const tree = parseJson(source);
  const report = reportOn(source, tree);
  if (tree.type !== 'object') {
    report.add('error', 'not-an-object', 'Variables are a JSON object.', 'Write them as {"name": "value"}.');
  }
  const variables = new Map<string, string>();
  for (const { children: [key, value] = [] } of tree.type === 'object' ? tree.children! : []) {
    const name: unknown = key!.value;
    if (isValidId(name)) variables.set(name, source.text.slice(value!.offset, value!.offset + value!.length));
    else report.add('error', 'invalid-id', `${JSON.stringify(name)} cannot name a variable.`, ID_RULE);
  }
  if (report.findings.length > 0) throw new InvalidConfig(report.findings);
  return variables;
}

export function parseVariable(name: string, json: string): Variables {
  parseJson({ text: json });
  return parseVariables({ text: `{${JSON.stringify(name)}:${json}}` });
}

export const writeVariables = (variables: Variables): string =>
  `{${Array.from(variables, ([name, json]) => `\n  ${JSON.stringify(name)}: ${json}`).join()}\n}\n`;
