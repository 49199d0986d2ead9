import {
  type CallHandler,
  type CustomDecorator,
  type ExecutionContext,
  Injectable,
  type NestInterceptor,
  SetMetadata,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { GqlExecutionContext } from '@nestjs/graphql';
import type { FastifyRequest } from 'fastify';
import { type GraphQLResolveInfo, OperationTypeNode } from 'graphql';
import { from, lastValueFrom, type Observable } from 'rxjs';
import { Hub } from '@tahini/engine';
import { Problem } from '@tahini/problem';
import { type AuditScope, inAuditScope } from '@tahini/store';
import { callerOf } from './access';

const UNAUDITED = Symbol('unaudited');
/** Other arguments may hold a secret or data. */
const NAMES_SOMETHING = /^(id|name|\w+Ids?)$/;
const MAX_ACTION_LENGTH = 500;

/** For a route or a mutation that is no change to record. */
export const Unaudited = (reason: string): CustomDecorator<symbol> => SetMetadata(UNAUDITED, reason);

interface Call {
  address?: string;
  requestId?: string;
  /** None for a call that is recorded only if its handler says so. */
  action?: string;
}

function callOf(context: ExecutionContext): Call | undefined {
  if (context.getType() === 'http') {
    const { method, url, ip: address, id: requestId } = context.switchToHttp().getRequest<FastifyRequest>();
    if (method !== 'GET' && method !== 'HEAD')
      return { address, requestId, action: `${method} ${url.split('?')[0]}` };
    // A provider sends the browser back with a GET.
    return url.startsWith('/api/auth/') ? { address, requestId } : undefined;
  }
  const field = GqlExecutionContext.create(context);
  const { operation, fieldName } = field.getInfo<GraphQLResolveInfo>();
  if (operation.operation !== OperationTypeNode.MUTATION) return undefined;
  const names = Object.entries(field.getArgs<object>())
    .filter(([name]) => NAMES_SOMETHING.test(name))
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  const { address, requestId } = callerOf(context) ?? {};
  return { address, requestId, action: `${fieldName}(${names.join(', ')})` };
}

/**
 * Stands around every mutation, and every route that is not a read. The audit entries that a handler writes get the
 * caller's address, and if it writes none, this writes one.
 */
@Injectable()
export class AuditTrail implements NestInterceptor {
  constructor(
    private readonly hub: Hub,
    private readonly reflector: Reflector,
  ) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const call = this.reflector.get(UNAUDITED, context.getHandler()) ? undefined : callOf(context);
    if (!call) return next.handle();
    const scope: AuditScope = { address: call.address, requestId: call.requestId };
    const accountId = callerOf(context)?.id;
    const record = async (outcome = ''): Promise<void> => {
      // What an anonymous caller can do is logging in, and the auth service records that within its limits.
      if (scope.hasEntry || !call.action || accountId === undefined) return;
      const message = `Called ${call.action.slice(0, MAX_ACTION_LENGTH)}${outcome}.`;
      await this.hub.log({ kind: 'audit', path: 'api', message, accountId });
    };
    return from(
      inAuditScope(scope, async () => {
        const result: unknown = await lastValueFrom(next.handle()).catch(async (error: unknown) => {
          await record(` in vain (${error instanceof Problem ? error.code : 'internal-error'})`).catch(
            () => undefined,
          );
          throw error;
        });
        await record();
        return result;
      }),
    );
  }
}
