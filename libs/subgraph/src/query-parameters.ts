import { createParamDecorator } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { didYouMean, Problem } from '@tahini/problem';

export const invalidParameter = (name: string, remedy: string): Problem =>
  new Problem('invalid-parameter', { problem: `The parameter "${name}" is not valid.`, remedy });

function wordAmong<Word extends string>(known: readonly Word[], name: string, text: string): Word {
  const word = known.find((each) => each === text.toLowerCase());
  if (word) return word;
  throw invalidParameter(name, `It takes ${known.join(', ')}.`);
}

class Parameters {
  constructor(readonly all: URLSearchParams) {}

  /** A misspelt or unsupported filter would otherwise give a wrong answer unnoticed. */
  allow(...known: string[]): this {
    const other = [...this.all.keys()].find((name) => !known.includes(name));
    if (other === undefined) return this;
    throw new Problem('unsupported-parameter', {
      problem: `The parameter "${other}" is not supported here.`,
      remedy: didYouMean(other, known) ?? `This route takes ${known.join(', ') || 'none'}.`,
    });
  }

  text(name: string): string | undefined {
    return this.all.get(name) || undefined;
  }

  /** One of `known`, in any case. */
  choice<Word extends string>(name: string, known: readonly Word[]): Word | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : wordAmong(known, name, text);
  }

  /** Any of `known`, with commas between. */
  choices<Word extends string>(name: string, known: readonly Word[]): Word[] | undefined {
    return this.text(name)
      ?.split(',')
      .map((text) => wordAmong(known, name, text));
  }

  flag(name: string, fallback = false): boolean {
    const text = this.text(name)?.toLowerCase();
    if (text === undefined) return fallback;
    if (text === 'true' || text === 'false') return text === 'true';
    throw invalidParameter(name, 'Give true or false.');
  }

  integer(name: string, least = 0): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^-?\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw invalidParameter(name, `Give a whole number, ${least} or more.`);
  }
}

export type QueryParameters = Parameters;

export const parametersOf = ({ url }: FastifyRequest): Parameters =>
  new Parameters(new URL(url, 'http://hub').searchParams);

export const QueryParameters = createParamDecorator((_: unknown, context) =>
  parametersOf(context.switchToHttp().getRequest()),
);

/** An AbortSignal that aborts when the reply has ended or the caller has gone. */
export const UntilClosed = createParamDecorator((_: unknown, context) => {
  const controller = new AbortController();
  const gone = new Problem('caller-gone', { problem: 'The caller closed the connection.' });
  context
    .switchToHttp()
    .getResponse<FastifyReply>()
    .raw.once('close', () => controller.abort(gone));
  return controller.signal;
});
