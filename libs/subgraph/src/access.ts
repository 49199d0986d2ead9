import type { IncomingHttpHeaders } from 'node:http';
import { createParamDecorator, Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { GqlExecutionContext } from '@nestjs/graphql';
import { parseCookie } from 'cookie';
import type { FastifyRequest } from 'fastify';
import { Hub } from '@tahini/engine';
import type { Arrival } from '@tahini/network';
import { type Actor, hasRole, HUB, type Resource, type Rights } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { checkOrigin } from './origin';
import { type DeclaredRule, RULE } from './rule';
import { type SubgraphContext } from './subgraph';

export interface Caller extends Actor {
  /** Names the browser login, when there is one. */
  loginId?: string;
  /** Names the named token, when there is one. `id` is then its owner's. */
  tokenId?: string;
  /** In a resolver: where the call came from, and by which way. */
  address?: string;
  requestId?: string;
  arrival?: Arrival;
}

export interface Login {
  caller: Caller;
  expiresAt: Date;
}

/** The auth service provides this. Both methods throw a Problem of kind `unauthenticated`. */
export abstract class Authenticator {
  abstract byToken(token: string): Promise<Login>;
  abstract byCookie(cookie: string): Promise<Login>;
}

export const LOGIN_COOKIE = 'tahini_login';

const SAFE_METHODS = ['GET', 'HEAD'];

/** What the guard has established for one REST request, or for one call from the gateway. */
interface Visit {
  caller?: Caller;
  rights: Rights;
}

const visits = new WeakMap<object, Visit>();

const isRest = (context: ExecutionContext): boolean => context.getType() === 'http';

// A reference resolver has no arguments, so its context comes second. GqlExecutionContext knows that.
const visitOf = (context: ExecutionContext): Visit | undefined =>
  visits.get(
    isRest(context) ? context.switchToHttp().getRequest() : GqlExecutionContext.create(context).getContext(),
  );

export const callerOf = (context: ExecutionContext): Caller | undefined => visitOf(context)?.caller;

/** Who is calling, in a REST route or a resolver. */
export const Caller = createParamDecorator((_: unknown, context) => callerOf(context));

/** What the caller may do, in a REST route or a resolver. It is read once for all the rows of a request. */
export const CallerRights = createParamDecorator((_: unknown, context) => visitOf(context)?.rights);

const bearerToken = ({ authorization = '' }: IncomingHttpHeaders): string | undefined =>
  /^bearer +(.*)$/i.exec(authorization)?.[1];

const notLoggedIn = (): Problem =>
  new Problem('login-needed', {
    kind: 'unauthenticated',
    problem: 'This needs a login.',
    remedy: 'Log in, or send "Authorization: Bearer TOKEN" with a token from "tahini token".',
  });

const noRole = (): Problem =>
  new Problem('no-role', {
    kind: 'denied',
    problem: 'Your account has no role.',
    remedy: 'Ask an administrator for one.',
  });

type Values = Record<string, unknown>;

function resourceOf(rule: DeclaredRule, context: ExecutionContext): Resource {
  const kind = (['pipe', 'system', 'dataset'] as const).find((each) => rule[each]);
  if (!kind) return HUB;
  const [name, key] = rule[kind]!.split('.') as [string, string?];
  const field = GqlExecutionContext.create(context);
  const id = isRest(context)
    ? context.switchToHttp().getRequest<{ params: Values }>().params[name]
    : key
      ? field.getRoot<Values>()[key]
      : field.getArgs<Values>()[name];
  if ((id === undefined || id === null) && rule.orHub) return HUB;
  if (typeof id !== 'string') throw new Error(`A rule names "${rule[kind]}", which holds no id.`);
  return { kind, id };
}

function enforce(rule: DeclaredRule, { caller, rights }: Visit, context: ExecutionContext): void {
  const { needs, canBePublic, toWrite } = rule;
  if (needs === 'login' || needs === 'parent' || needs === 'public') return;
  if (needs === 'administrator') return rights.requireAdministrator();
  if (caller && !canBePublic && !hasRole(caller)) throw noRole();
  if (needs === 'role') return;
  const resource = resourceOf(rule, context);
  const writes =
    toWrite && !SAFE_METHODS.includes(context.switchToHttp().getRequest<FastifyRequest>().method);
  const permission = writes ? toWrite : needs;
  if (!caller && !rights.may(permission, resource)) throw notLoggedIn();
  rights.require(permission, resource);
}

/** Decides who may call, for every REST route, GraphQL field and WebSocket. */
@Injectable()
export class Access implements CanActivate {
  /** By handler, since a field is asked about once for each row. */
  private readonly rules = new WeakMap<object, DeclaredRule>();

  constructor(
    private readonly authenticator: Authenticator,
    private readonly reflector: Reflector,
    private readonly hub: Hub,
  ) {}

  canActivate(context: ExecutionContext): boolean | Promise<boolean> {
    const rule = this.ruleOf(context);
    if (isRest(context)) return this.admitRequest(rule, context);
    const visit = visitOf(context);
    if (!visit) throw notLoggedIn();
    enforce(rule, visit, context);
    return true;
  }

  /** The context for one call into a subgraph. Its resolvers answer in no other. */
  async enter(caller: Caller): Promise<SubgraphContext> {
    const context = { caller, rights: await this.hub.rightsOf(caller) };
    visits.set(context, context);
    return context;
  }

  private ruleOf(context: ExecutionContext): DeclaredRule {
    const [handler, owner] = [context.getHandler(), context.getClass()];
    let rule = this.rules.get(handler);
    if (!rule) {
      rule = this.reflector.getAllAndOverride<DeclaredRule | undefined>(RULE, [handler, owner]) ?? {
        needs: 'administrator',
      };
      // An inherited method may have another rule in another class.
      if (Object.hasOwn(owner.prototype as object, handler.name)) this.rules.set(handler, rule);
    }
    return rule;
  }

  private async admitRequest(rule: DeclaredRule, context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const { method, headers } = request;
    // A browser adds the cookie by itself, but never a bearer token.
    const hasToken = bearerToken(headers) !== undefined;
    if (!SAFE_METHODS.includes(method) && !hasToken && (!rule.canBePublic || headers.cookie))
      checkOrigin(headers);
    if (rule.needs === 'public') return true;
    const caller =
      rule.canBePublic && !hasToken ? await this.callerIfAny(headers) : (await this.identify(headers)).caller;
    const visit = { caller, rights: await this.hub.rightsOf(caller) };
    visits.set(request, visit);
    enforce(rule, visit, context);
    return true;
  }

  async identify(headers: IncomingHttpHeaders): Promise<Login> {
    const token = bearerToken(headers);
    if (token !== undefined) return this.authenticator.byToken(token);
    const cookie = parseCookie(headers.cookie ?? '')[LOGIN_COOKIE];
    if (cookie) return this.authenticator.byCookie(cookie);
    throw notLoggedIn();
  }

  /** For public routes that also serve those who have logged in. */
  async callerIfAny(headers: IncomingHttpHeaders): Promise<Caller | undefined> {
    try {
      return (await this.identify(headers)).caller;
    } catch (error) {
      if (error instanceof Problem && error.kind === 'unauthenticated') return undefined;
      throw error;
    }
  }
}
