import { findNodeAtLocation, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { type ConfigPath, describe, didYouMean, Problem } from '@tahini/problem';
import { type ConfigKind, PLAIN_TYPES } from './config-kinds';
import { type Finding, Report, summarise } from './findings';

/** One config, as its author wrote it. */
export interface ConfigDocument {
  kind: ConfigKind;
  id: string;
  text: string;
  file?: string | null;
  /** Where the text starts in a file that holds several configs. */
  firstLine?: number;
}

const MAX_ID_LENGTH = 255;
const MAX_DEPTH = 200;

const SYNTAX: Record<string, [problem: string, remedy: string]> = {
  CommaExpected: ['A comma is missing.', 'Put one before this.'],
  ColonExpected: ['A colon is missing.', 'Put one between the key and its value.'],
  CloseBraceExpected: ['An object is not closed.', 'Add the missing }.'],
  CloseBracketExpected: ['A list is not closed.', 'Add the missing ].'],
  PropertyNameExpected: [
    'A key should come here.',
    'Add one in double quotes, or remove the comma before it.',
  ],
  ValueExpected: ['A value should come here.', 'Add one, or remove the comma before it.'],
  EndOfFileExpected: ['There is more text after the config.', 'Remove it, or put several configs in a list.'],
  InvalidCommentToken: ['JSON has no comments.', 'Use a "comment" key.'],
  InvalidSymbol: ['This is not JSON.', 'Put keys and text in double quotes.'],
  InvalidEscapeCharacter: ['This text has an unknown escape.', 'Write a backslash as \\\\.'],
  UnexpectedEndOfString: ['This text is not closed.', 'End it with a double quote on the same line.'],
};

/** Refuses a change, with everything that is wrong with it. */
export class InvalidConfig extends Problem {
  constructor(readonly findings: readonly Finding[]) {
    const failing = new Set(findings.filter(({ severity }) => severity === 'error').map(({ at }) => at.file));
    // A misspelt key is only a warning, but is often why another is missing.
    const errors = findings.filter(
      ({ severity, code, remedy, at }) =>
        severity === 'error' || (code === 'unused-option' && remedy && failing.has(at.file)),
    );
    super('invalid-config', {
      problem: errors.map(describe).join('\n'),
      extra: { findings: findings.map(summarise) },
    });
  }
}

/** What a failure to read a file says about it. Any other error is thrown on. */
export function findingsIn(error: unknown): readonly Finding[] {
  if (error instanceof InvalidConfig) return error.findings;
  if (!(error instanceof Problem)) throw error;
  const { code, problem, remedy, at = {} } = error;
  return [{ severity: 'error', code, problem, remedy, at }];
}

export type ConfigText = Pick<ConfigDocument, 'text'> & Partial<ConfigDocument>;

export const keyOf = ({ kind, id }: { kind: string; id: string }): string => `${kind}/${id}`;

/** What findings call it. */
export const labelOf = ({ file, kind, id }: ConfigText): string | undefined =>
  file ?? (kind && `${kind} "${id}"`);

function placeOf(source: ConfigText, offset: number, length: number): Finding['at'] {
  const { text, firstLine = 1 } = source;
  const lines = text.slice(0, offset).split('\n');
  const [line, column] = [firstLine + lines.length - 1, lines.at(-1)!.length + 1];
  return { file: labelOf(source), line, column, offset, length };
}

function refuse(at: Finding['at'], code: string, problem: string, remedy: string): never {
  throw new InvalidConfig([{ severity: 'error', code, problem, remedy, at }]);
}

function refuseDeepNesting(source: ConfigText): void {
  let depth = 0;
  for (const { 0: token, index } of source.text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g)) {
    if (token === ']' || token === '}') depth--;
    if ((token === '[' || token === '{') && ++depth > MAX_DEPTH) {
      refuse(placeOf(source, index, 1), 'too-deep', `This is nested over ${MAX_DEPTH} deep.`, 'Flatten it.');
    }
  }
}

export function parseJson(source: ConfigText): Node {
  refuseDeepNesting(source);
  const errors: ParseError[] = [];
  const tree = parseTree(source.text, errors, { disallowComments: true });
  const [first] = errors;
  if (tree && !first) return tree;
  const [problem, remedy] = (first && SYNTAX[printParseErrorCode(first.error)]) ?? SYNTAX.InvalidSymbol!;
  return refuse(placeOf(source, first?.offset ?? 0, first?.length ?? 0), 'invalid-json', problem, remedy);
}

/** A finding about a key that is missing points at the object that lacks it. */
export function placeIn(source: ConfigText, path: ConfigPath, tree = parseJson(source)): Finding['at'] {
  const nodes = path.map((_, index) => findNodeAtLocation(tree, path.slice(0, index + 1)));
  const node = nodes.findLast(Boolean) ?? tree;
  const key = node.type === 'object' && node.parent?.type === 'property' && node.parent.children?.[0];
  const { offset, length } = key || (node.type === 'object' ? { offset: node.offset, length: 1 } : node);
  return { ...placeOf(source, offset, length), path };
}

export const reportOn = (source: ConfigText, tree?: Node): Report =>
  new Report((path) => placeIn(source, path, tree));

function kindOf(type: unknown, report: Report): ConfigKind | undefined {
  const kind = PLAIN_TYPES.find((each) => each === type);
  if (kind) return kind;
  if (typeof type === 'string' && type.startsWith('system:')) return 'system';
  const hint = typeof type === 'string' ? didYouMean(type, [...PLAIN_TYPES, 'system:url']) : undefined;
  const problem = type === undefined ? '"type" is missing.' : `${JSON.stringify(type)} is no type of config.`;
  report.add('error', 'unknown-type', problem, hint ?? 'Use "pipe", or a system type such as "system:url".');
  return undefined;
}

export const isValidId = (id: unknown): id is string =>
  typeof id === 'string' &&
  id.length <= MAX_ID_LENGTH &&
  /^[^/\p{Cc}\p{Cs}]+$/u.test(id) &&
  !/^\.+$/.test(id);

export const ID_RULE = `Use text of 1 to ${MAX_ID_LENGTH} characters, with no slash, and not only dots.`;

/** Reads just enough of a config to know what it is. */
export function identify(source: ConfigText): ConfigDocument {
  const tree = parseJson(source);
  const report = reportOn(source, tree);
  if (tree.type !== 'object') {
    refuse(
      placeOf(source, tree.offset, 1),
      'not-an-object',
      'A config is a JSON object.',
      'Start it with {.',
    );
  }
  const { _id: id, type } = JSON.parse(source.text) as Record<string, unknown>;
  const kind = kindOf(type, report.at('type'));
  if (kind === 'metadata') return { ...source, kind, id: 'node' };
  if (kind && isValidId(id)) return { ...source, kind, id };
  if (!isValidId(id)) {
    const problem = id === undefined ? '"_id" is missing.' : `${JSON.stringify(id)} cannot be an id.`;
    report.at('_id').add('error', 'invalid-id', problem, ID_RULE);
  }
  throw new InvalidConfig(report.findings);
}

/** Takes one config or a list of them. */
export const splitConfigs = (source: ConfigText): ConfigDocument[] => splitTexts(source).map(identify);

export function splitTexts(source: ConfigText): ConfigText[] {
  const tree = parseJson(source);
  if (tree.type !== 'array') return [source];
  let [firstLine, counted] = [1, 0];
  return (tree.children ?? []).map(({ offset, length }) => {
    firstLine += source.text.slice(counted, offset).split('\n').length - 1;
    counted = offset;
    return { file: source.file, text: source.text.slice(offset, offset + length), firstLine };
  });
}

export function refuseRepeats(documents: readonly ConfigDocument[]): void {
  const seen = new Map<string, ConfigDocument>();
  for (const document of documents) {
    const { kind, id } = document;
    const first = seen.get(keyOf(document));
    seen.set(keyOf(document), document);
    if (!first) continue;
    const report = reportOn(document).at('_id');
    const problem = `The ${kind} "${id}" is also defined ${first.file ? `in ${first.file}` : 'earlier'}.`;
    report.add('error', 'repeated-id', problem, 'Give one of them another "_id".');
    throw new InvalidConfig(report.findings);
  }
}
