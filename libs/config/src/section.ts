import { decode, decodeNumber, getField, isDict, toDouble, type Value } from '@tahini/entity';
import { didYouMean } from '@tahini/problem';
import { z } from '@tahini/sdk';
import { type ConfigText, parseJson, reportOn } from './config-document';
import { isObstacle, MISSING_VARIABLE, type Report } from './findings';
import { fillVariables, type Variables } from './variables';

export const prose = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join('\n'))]);

/** Keys that any part of a config may have, and that change nothing. */
const NOTES = ['type', 'name', 'description', 'comment', 'metadata'];

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const kindOf = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;

const IN_WORDS: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'an object',
  record: 'an object',
  string: 'text',
};
const inWords = (kind: string): string => IN_WORDS[kind] ?? kind;

function explain(issue: z.core.$ZodIssue, help: string | undefined): [problem: string, remedy?: string] {
  const key = JSON.stringify(issue.path.findLast((step) => typeof step === 'string'));
  if (issue.input === undefined && issue.code !== 'custom') {
    return [`${key} is missing.`, `Add it. ${help ?? ''}`.trim()];
  }
  if (issue.code === 'invalid_type') {
    return [`${key} is ${inWords(kindOf(issue.input))}.`, `Make it ${inWords(issue.expected)}.`];
  }
  if (issue.code === 'invalid_value') {
    const choices = `Use ${issue.values.map((each) => JSON.stringify(each)).join(', ')}.`;
    const hint =
      typeof issue.input === 'string' ? didYouMean(issue.input, issue.values.map(String)) : undefined;
    return [`${key} cannot be ${JSON.stringify(issue.input)}.`, hint ?? choices];
  }
  return [issue.code === 'custom' ? issue.message : `${key} is not valid (${issue.message}).`, help];
}

/** Sesam's studio saves 0.1 as "~f0.1", and a variable is often text. Where a number is due, both count as one. */
function parseOptions<Schema extends z.ZodObject>(
  schema: Schema,
  options: Record<string, unknown>,
): z.ZodSafeParseResult<z.output<Schema>> {
  const result = schema.safeParse(options, { reportInput: true });
  let mended: unknown = options;
  for (const issue of result.error?.issues ?? []) {
    if (issue.code !== 'invalid_type' || issue.expected !== 'number' || typeof issue.input !== 'string')
      continue;
    const number = decodeNumber(issue.input.replace(/^~f/, ''));
    if (number !== undefined) mended = withValue(mended, issue.path, toDouble(number));
  }
  return mended === options ? result : schema.safeParse(mended, { reportInput: true });
}

function withValue(whole: unknown, [step, ...rest]: PropertyKey[], value: unknown): unknown {
  if (step === undefined) return value;
  if (Array.isArray(whole)) return whole.with(Number(step), withValue(whole[Number(step)], rest, value));
  return isObject(whole) ? { ...whole, [step]: withValue(whole[String(step)], rest, value) } : whole;
}

/** A part of a config, with its variables filled in. */
export class Section {
  private constructor(
    /** As JSON.parse gives it: right for options, where "~r" starts a password as well as a URI. */
    readonly plain: unknown,
    /** With transit types and every digit: right for data and DTL. */
    readonly exact: Value,
    readonly report: Report,
  ) {}

  static of(document: ConfigText, variables: Variables): Section {
    const tree = parseJson(document);
    const report = reportOn(document, tree);
    const text = fillVariables(document.text, tree, variables, report);
    return new Section(JSON.parse(text), decode(text), report);
  }

  get isAbsent(): boolean {
    return this.plain === undefined || this.plain === null;
  }

  get items(): Section[] | undefined {
    const { plain, exact } = this;
    if (!Array.isArray(plain) || !Array.isArray(exact)) return undefined;
    return plain.map((each, index) => new Section(each, exact[index]!, this.report.at(index)));
  }

  /** A variable in it is not set, so what it holds is not what its author meant. */
  get lacksVariable(): boolean {
    return this.report.own.some(({ code }) => code === MISSING_VARIABLE);
  }

  at(key: string): Section {
    const plain = isObject(this.plain) && Object.hasOwn(this.plain, key) ? this.plain[key] : undefined;
    return new Section(
      plain,
      (isDict(this.exact) ? getField(this.exact, key) : null) ?? null,
      this.report.at(key),
    );
  }

  /** True for an object, and for nothing at all. Anything else is reported. */
  expectObject(): boolean {
    if (this.isAbsent || isObject(this.plain)) return true;
    if (!this.lacksVariable) {
      this.report.add(
        'error',
        'invalid-option',
        `This is ${inWords(kindOf(this.plain))}.`,
        'Make it an object.',
      );
    }
    return false;
  }

  /** Gives the options of `schema`, or reports why not. A null option counts as not set. */
  read<Schema extends z.ZodObject>(
    schema: Schema,
    data: readonly string[] = [],
  ): z.output<Schema> | undefined {
    if (!this.expectObject()) return undefined;
    const options = Object.keys(schema.shape)
      .map((key) => [key, this.at(key)] as const)
      .filter(([, option]) => !option.isAbsent)
      .map(([key, option]) => [key, data.includes(key) ? option.exact : option.plain]);
    const result = parseOptions(schema, Object.fromEntries(options) as Record<string, unknown>);
    for (const issue of result.error?.issues ?? []) {
      const key = String(issue.path[0]);
      if (this.at(key).lacksVariable) continue;
      const help = (schema.shape[key] as z.ZodType | undefined)?.description;
      this.report
        .at(...(issue.path as (string | number)[]))
        .add('error', 'invalid-option', ...explain(issue, help));
    }
    return result.data;
  }

  /** For when `read` has failed, and each option has a default: only those at fault fall back to it. */
  salvage<Schema extends z.ZodObject>(schema: Schema): z.output<Schema> {
    const sound = Object.keys(schema.shape)
      .map((key) => [key, this.at(key)] as const)
      .filter(([, { isAbsent, report }]) => !isAbsent && !report.own.some(isObstacle))
      .map(([key, { plain }]) => [key, plain] as const);
    return parseOptions(schema, Object.fromEntries(sound)).data!;
  }

  /** Names each key that is not among `known`, so that none is ignored silently. */
  reportOtherKeys(known: readonly string[], unsupported: readonly string[] = []): void {
    for (const key of isObject(this.plain) ? Object.keys(this.plain) : []) {
      const { plain, isAbsent, report } = this.at(key);
      if (known.includes(key) || NOTES.includes(key) || isAbsent) continue;
      if (unsupported.includes(key) || key === '$conditional_properties') {
        if (plain === false) continue;
        report.add(
          'unsupported',
          'unsupported-option',
          `"${key}" is not supported.`,
          'Remove it to run without it.',
        );
      } else {
        report.add('warning', 'unused-option', `"${key}" is not used.`, didYouMean(key, known));
      }
    }
  }
}
