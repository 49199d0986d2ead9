import { type Dict, getField } from '@tahini/entity';
import { Problem, z } from '@tahini/sdk';
import { Compiler, type Piece, type Statement, textOfPieces } from './compile';
import { invalidTemplate, parseTemplate } from './syntax';
import { Budget, type Maybe, templateFailed } from './values';

export type { Piece } from './compile';

/** Of several, the first that has a name gives its value. */
export type Variables = Readonly<Record<string, Maybe>> | readonly Readonly<Record<string, Maybe>>[];

export interface Template {
  source: string;
  /** The variables that it reads. */
  names: ReadonlySet<string>;
  render(variables: Variables): string;
  pieces(variables: Variables): Piece[];
}

export interface TemplateOptions {
  /** Fills `$SECRET(name)` and `secret('name')`. */
  secret?: (name: string) => string;
}

function noSecrets(): never {
  throw templateFailed('This template cannot use secrets.');
}

/** Nesting without end, which a namespace that holds itself also is, overflows the stack. */
const tooDeep = (error: unknown): unknown =>
  error instanceof RangeError
    ? invalidTemplate('The template or one of its values is too large or too deep.')
    : error;

/** Compile once, render often. Both throw a Problem. A render ends after a fixed amount of work. */
export function compileTemplate(source: string, { secret = noSecrets }: TemplateOptions = {}): Template {
  const compiler = new Compiler();
  let program: Statement;
  try {
    // Jinja drops a final line break, which plain text should keep.
    program = compiler.block(
      /{[{%#]/.test(source) ? parseTemplate(source) : [{ type: 'StringLiteral', value: source }],
    );
  } catch (error) {
    throw tooDeep(error);
  }

  function pieces(variables: Variables): Piece[] {
    const layers = (Array.isArray(variables) ? variables : [variables]) as Dict[];
    const find = (name: string): Maybe => {
      for (const layer of layers) {
        const value = getField(layer, name);
        if (value !== undefined) return value;
      }
      return undefined;
    };
    const output: Piece[] = [];
    try {
      program({ find, assigned: new Map(), budget: new Budget(), secret }, output);
    } catch (error) {
      throw tooDeep(error);
    }
    return output;
  }

  return {
    source,
    names: compiler.names,
    pieces,
    render: (variables) => textOfPieces(pieces(variables)),
  };
}

/** Reports a template's faults as those of the option, so that `tahini check` finds them. */
export function checkTemplate(source: string, context: z.RefinementCtx, path: PropertyKey[] = []): void {
  try {
    compileTemplate(source);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    context.addIssue({ code: 'custom', message: error.message, path });
  }
}

/** An option that holds a template. */
export const templateOption = z.string().superRefine((source, context) => checkTemplate(source, context));
