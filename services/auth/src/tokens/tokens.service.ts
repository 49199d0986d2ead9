import { Inject, Injectable } from '@nestjs/common';
import { issueToken } from '@tahini/keys';
import { isAdministrator, ROLE } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { Events } from '@tahini/queue';
import { refuseUnknownRoles, Store } from '@tahini/store';
import { type Caller, HUB_KEY } from '@tahini/subgraph';
import { lockAccount } from '../accounts/accounts.repository';
import { Audit } from '../audit.service';
import { checkName } from '../credentials';
import { useLogin } from '../logins/logins.repository';
import {
  deleteToken,
  insertToken,
  listTokens,
  revokeCommandTokens,
  type StoredToken,
} from './tokens.repository';

const LONGEST_DAYS = 3650;
const TOKENS_PER_ACCOUNT = 200;

const invalidToken = (problem: string, remedy?: string): Problem =>
  new Problem('invalid-token', { problem, remedy });

const denied = (problem: string): Problem => new Problem('token-denied', { kind: 'denied', problem });

/** A named token is a row, so that it can be revoked. The JWT names the row, and is not stored. */
@Injectable()
export class Tokens {
  constructor(
    private readonly store: Store,
    private readonly events: Events,
    private readonly audit: Audit,
    @Inject(HUB_KEY) private readonly hubKey: Buffer,
  ) {}

  /** An administrator's list has everyone's. A token that is not an administrator's sees only itself. */
  async list(caller: Caller): Promise<StoredToken[]> {
    if (isAdministrator(caller)) return listTokens(this.store);
    if (caller.loginId) return listTokens(this.store, caller.id);
    return (await listTokens(this.store)).filter(({ id }) => id === caller.tokenId);
  }

  async create(
    caller: Caller,
    fields: Pick<StoredToken, 'name' | 'roles' | 'expiresAt'>,
  ): Promise<{ token: StoredToken; jwt: string }> {
    const { expiresAt } = fields;
    const [name, roles] = [checkName(fields.name), [...new Set(fields.roles)].sort()];
    const days = (expiresAt.getTime() - Date.now()) / 86_400_000;
    if (caller.tokenId) throw denied('A named token cannot make another, which would outlive it.');
    if (roles.includes(ROLE.administrator) && !isAdministrator(caller))
      throw denied("Only an administrator can make an administrator's token.");
    if (roles.length === 0) throw invalidToken('A token needs a role.');
    if (!(days > 0 && days <= LONGEST_DAYS))
      throw invalidToken(`A token must expire in the future, within ${LONGEST_DAYS} days.`);

    const accountId = caller.loginId ? caller.id : null;
    const token = await this.store.transaction(async (tx) => {
      await refuseUnknownRoles(tx, roles);
      await lockAccount(tx, { id: caller.id });
      if (caller.loginId && !(await useLogin(tx, caller.loginId))) throw denied('The login has ended.');
      const others = await listTokens(tx, accountId);
      if (others.some((other) => other.name === name))
        throw invalidToken(`You have a token named "${name}" already.`, 'Choose another name, or revoke it.');
      if (others.length >= TOKENS_PER_ACCOUNT)
        throw invalidToken(`An account can have ${TOKENS_PER_ACCOUNT} tokens.`, 'Revoke one.');
      return insertToken(tx, { name, accountId, roles, expiresAt });
    });
    await this.audit.record(
      `Made the token "${name}", with ${roles.join(', ')}, until ${expiresAt.toISOString()}.`,
      caller.id,
    );
    return { token, jwt: await issueToken(this.hubKey, expiresAt, token.id) };
  }

  async revoke(caller: Caller, id: string): Promise<void> {
    const token = (await this.list(caller)).find((each) => each.id === id);
    if (!token) throw new Problem('unknown-token', { kind: 'missing', problem: 'There is no such token.' });
    await deleteToken(this.store, id);
    this.events.announce('login');
    await this.audit.record(`Revoked the token "${token.name}".`, caller.id);
  }

  async revokeCommandTokens(caller: Caller): Promise<Date> {
    const time = new Date();
    await this.store.transaction((tx) => revokeCommandTokens(tx, time));
    this.events.announce('login');
    await this.audit.record('Revoked every token from "tahini token".', caller.id);
    return time;
  }
}
