import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { GraphQLError } from 'graphql';
import { journal } from '@tahini/journal';
import { Problem, type ProblemKind } from '@tahini/problem';
import { outageOf } from '@tahini/store';

const STATUSES: Record<ProblemKind, number> = {
  invalid: 400,
  unauthenticated: 401,
  denied: 403,
  missing: 404,
  conflict: 409,
  'too-large': 413,
  'too-often': 429,
  unavailable: 503,
};

const INTERNAL = 'internal-error';
const STATUSES_BY_CODE: Record<string, number> = { [INTERNAL]: 500, 'newer-edit': 412 };
const NOT_POSTGRES_TEXT = '22021';

/** What a caller may be told. An error that nobody expected goes to standard error instead. */
export function toProblem(error: unknown, requestId?: string): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof HttpException && error.getStatus() === STATUSES.missing) {
    return new Problem('no-such-route', {
      kind: 'missing',
      problem: 'Nothing answers this method at this path.',
    });
  }
  if ((Object(error) as { code?: string }).code === NOT_POSTGRES_TEXT) {
    return new Problem('invalid-text', { problem: 'An id or a name cannot hold the character U+0000.' });
  }
  const outage = outageOf(error);
  if (outage) return outage;
  // Only the stack: a database error's other fields hold the values of its query.
  journal('error', (error instanceof Error && error.stack) || String(error), { requestId });
  return new Problem(INTERNAL, {
    kind: 'unavailable',
    problem: 'Something went wrong in the hub.',
    remedy: 'Its standard error has the details.',
  });
}

/** For work that has no caller, and that is tried again. An outage is told of elsewhere. */
export function journalUnexpected(error: unknown): void {
  toProblem(error);
}

export const statusOf = ({ code, kind }: Problem): number => STATUSES_BY_CODE[code] ?? STATUSES[kind];

/** Errors about the query itself pass as they are. A resolver's error keeps its place in the result. */
export function toGraphQLError(error: unknown, requestId?: string): GraphQLError {
  const located = error instanceof GraphQLError ? error : undefined;
  const cause = located?.originalError ?? error;
  if (located && cause instanceof GraphQLError) return located;
  const { message, code, kind, extra } = toProblem(cause, requestId);
  return new GraphQLError(message, { path: located?.path, extensions: { ...extra, code, kind } });
}

export function sendProblem(reply: FastifyReply, problem: Problem): void {
  const { code, message, kind, extra } = problem;
  if (kind === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  reply
    .status(statusOf(problem))
    .type('application/json; charset=utf-8')
    .send({ ...extra, code, message });
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    // The gateway maps the errors of resolvers, since filters see only those of root fields.
    if (host.getType() !== 'http') throw error;
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const problem = toProblem(error, reply.request.id);
    if (reply.raw.headersSent) reply.raw.destroy();
    else sendProblem(reply, problem);
  }
}
