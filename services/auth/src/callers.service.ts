import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { actorOf, TASK_TOKEN_PREFIX } from '@tahini/engine';
import { COMMAND_CALLER_ID, type TokenClaims, verifyToken } from '@tahini/keys';
import { ROLE } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { findActsAsOfTask, Store } from '@tahini/store';
import { type Authenticator, type Caller, HUB_KEY, type Login } from '@tahini/subgraph';
import { digest } from './credentials';
import { useLogin } from './logins/logins.repository';
import { commandTokensRevokedAt, useToken } from './tokens/tokens.repository';

/** Tells whose a token or a login cookie is. */
@Injectable()
export class Callers implements Authenticator {
  /** Checking a signature is a fifth of a small request. Whether the token is revoked is asked each time. */
  private readonly verified = new LRUCache<string, TokenClaims>({ max: 1000 });

  constructor(
    private readonly store: Store,
    @Inject(HUB_KEY) private readonly hubKey: Buffer,
  ) {}

  async byToken(jwt: string): Promise<Login> {
    const { id, issuedAt, expiresAt } = await this.claimsOf(jwt);
    const caller = await (id === COMMAND_CALLER_ID
      ? this.commandCaller(issuedAt)
      : id.startsWith(TASK_TOKEN_PREFIX)
        ? this.taskCaller(id)
        : this.namedCaller(id));
    if (caller) return { caller, expiresAt };
    throw new Problem('token-revoked', { kind: 'unauthenticated', problem: 'The token has been revoked.' });
  }

  async byCookie(cookie: string): Promise<Login> {
    const loginId = digest(cookie);
    const login = await useLogin(this.store, loginId);
    if (login)
      return { caller: { id: login.accountId, roles: login.roles, loginId }, expiresAt: login.expiresAt };
    throw new Problem('login-ended', {
      kind: 'unauthenticated',
      problem: 'The login has ended.',
      remedy: 'Log in again.',
    });
  }

  private async claimsOf(jwt: string): Promise<TokenClaims> {
    const known = this.verified.get(jwt);
    if (known && known.expiresAt > new Date()) return known;
    const claims = await verifyToken(this.hubKey, jwt);
    this.verified.set(jwt, claims);
    return claims;
  }

  private async commandCaller(issuedAt: Date): Promise<Caller | undefined> {
    const revokedAt = await commandTokensRevokedAt(this.store);
    return revokedAt && issuedAt <= revokedAt
      ? undefined
      : { id: COMMAND_CALLER_ID, roles: [ROLE.administrator] };
  }

  /** A plugin's node has it while its task is open. As a named token, it can make no other. */
  private async taskCaller(tokenId: string): Promise<Caller | undefined> {
    const actsAs = await findActsAsOfTask(this.store, tokenId.slice(TASK_TOKEN_PREFIX.length));
    return actsAs && { ...(await actorOf(this.store, actsAs)), tokenId };
  }

  private async namedCaller(tokenId: string): Promise<Caller | undefined> {
    const token = await useToken(this.store, tokenId);
    if (!token) return undefined;
    const { accountId, roles, ownerRoles } = token;
    return accountId
      ? { id: accountId, roles, ownerRoles, tokenId }
      : { id: COMMAND_CALLER_ID, roles, tokenId };
  }
}
